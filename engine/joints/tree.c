/// Solves a tree of joints exactly, in time linear in its size, whatever the ratios of its masses.
///
/// Going from the leaves inward, each row folds into the mobility of the bodies that it holds, so
/// that later rows feel all that hangs behind it. Going back out, each row learns what the later
/// ones did. This is an LDL factorisation with no fill, as in Baraff's "Linear-Time Dynamics using
/// Lagrange Multipliers", but on inverse masses, which locked axes and static bodies also have.
#include "joints/plan.h"

#include "joints/tuning.h"

/// Sums are taken four floats abreast on every machine, so that they round alike.
typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));

#define EACH_QUAD(q) RW_EACH (q, RW_MOTION_LENGTH / 4)
#define QUAD(motion, q) (((quad *)(motion)->c)[q])
#define EACH_ROW(row, link, from)                                                                  \
    for (rw_row * (row) = (link)->rows + (from); (row) < (link)->rows + (link)->row_count; (row)++)

RW_INLINE void add_scaled(rw_motion *sum, const rw_motion *term, float s)
{
    EACH_QUAD (q)
        QUAD(sum, q) += QUAD(term, q) * s;
}

RW_INLINE void add_to_both(rw_motion *sums, const rw_motion *terms, float s)
{
    RW_EACH_SIDE (side)
        add_scaled(&sums[side], &terms[side], s);
}

RW_INLINE float dot_both(const rw_motion *a, const rw_motion *b)
{
    quad sums[2];
    RW_EACH_SIDE (side) {
        sums[side] = QUAD(&a[side], 0) * QUAD(&b[side], 0);
        RW_EACH (q, RW_MOTION_LENGTH / 4 - 1)
            sums[side] += QUAD(&a[side], q + 1) * QUAD(&b[side], q + 1);
    }
    quad sum = sums[0] + sums[1];
    sum += (quad){sum[2], sum[3], sum[0], sum[1]};
    return sum[0] + sum[1];
}

RW_INLINE rw_motion image_of(const rw_motion *columns, const rw_motion *impulse)
{
    rw_motion image;
    EACH_QUAD (q)
        QUAD(&image, q) = QUAD(&columns[0], q) * impulse->c[0];
    RW_EACH (i, RW_FREEDOMS - 1)
        add_scaled(&image, &columns[i + 1], impulse->c[i + 1]);
    return image;
}

/// What an impulse does to a body by itself.
RW_INLINE rw_motion response_of(const rw_joint_node *node, const rw_motion *impulse)
{
    if (!node->diagonal)
        return image_of(node->mobility, impulse);
    rw_motion response;
    EACH_QUAD (q)
        QUAD(&response, q) = QUAD(&node->scales, q) * QUAD(impulse, q);
    return response;
}

/// Takes from a node's mobility what a link's rows forbid.
static void hold_node(const rw_joint_link *link, int side)
{
    rw_joint_node *node = link->nodes[side];
    const rw_motion *before = link->first[side] ? node->mobility : node->held;
    EACH_QUAD (q) {
        quad held[RW_FREEDOMS];
        RW_EACH (i, RW_FREEDOMS)
            held[i] = QUAD(&before[i], q);
        EACH_ROW (row, link, 0) {
            if (!row->free)
                continue;
            quad scaled = QUAD(&row->response[side], q) * row->mass;
            RW_EACH (i, RW_FREEDOMS)
                held[i] -= scaled * row->response[side].c[i];
        }
        RW_EACH (i, RW_FREEDOMS)
            QUAD(&node->held[i], q) = held[i];
    }
}

static void factor_link(rw_joint_link *link)
{
    EACH_ROW (row, link, 0) {
        if (!row->free)
            continue;
        rw_motion response[2];
        RW_EACH_SIDE (side)
            response[side] = link->first[side]
                                 ? response_of(link->nodes[side], &row->action[side])
                                 : image_of(link->nodes[side]->held, &row->action[side]);
        for (const rw_row *before = link->rows; before < row; before++)
            if (before->free)
                add_to_both(response, before->response,
                            -dot_both(row->action, before->response) * before->mass);
        RW_EACH_SIDE (side)
            row->response[side] = response[side];
        row->mass = 1 / (rw_max(dot_both(row->action, response), 0) + row->compliances[0]);
    }
    RW_EACH_SIDE (side)
        if (!link->last[side])
            hold_node(link, side);
}

void rw_factor_tree(rw_joint_links tree)
{
    RW_EACH_LINK (link, tree)
        factor_link(link);
}

/// The ledger learns of it too, or it would pass for the work of contacts.
RW_INLINE void push_node(rw_joint_node *node, const rw_motion *impulse)
{
    if (!node->yields)
        return;
    rw_motion change = response_of(node, impulse);
    add_scaled(node->velocity, &change, 1);
    add_scaled(node->free, &change, 1);
}

static void push_row(const rw_joint_link *link, const rw_row *row, float impulse)
{
    rw_motion impulses[2] = {{.c = {0}}, {.c = {0}}};
    add_to_both(impulses, row->action, impulse);
    RW_EACH_SIDE (side)
        push_node(link->nodes[side], &impulses[side]);
}

static void set_impulse(const rw_joint_link *link, rw_row *row, float impulse)
{
    push_row(link, row, impulse - row->impulse);
    row->impulse = impulse;
}

void rw_warm_tree(rw_joint_links tree)
{
    RW_EACH_LINK (link, tree) {
        EACH_ROW (row, link, 0) {
            if (row->free && !link->loose)
                row->impulse = 0;
            else if (row->impulse != 0)
                push_row(link, row, row->impulse);
        }
    }
}

/// What keeps a row from being satisfied, as a speed.
RW_INLINE float excess_of(const rw_row *row, const rw_motion *velocities, bool relaxing)
{
    return dot_both(row->action, velocities) +
           (row->biases[relaxing] + row->compliances[relaxing] * row->impulse);
}

/// Finds the change of each free row's impulse, and their sum for each node.
static void propose(rw_joint_links tree, bool relaxing)
{
    RW_EACH_LINK (link, tree) {
        rw_motion guesses[2];
        RW_EACH_SIDE (side)
            guesses[side] =
                link->first[side] ? *link->nodes[side]->velocity : link->nodes[side]->guess;
        EACH_ROW (row, link, 0) {
            if (!row->free)
                continue;
            row->change = excess_of(row, guesses, relaxing) * -row->mass;
            add_to_both(guesses, row->response, row->change);
        }
        RW_EACH_SIDE (side)
            link->nodes[side]->guess = guesses[side];
    }
    for (rw_joint_link *link = tree.end; link-- > tree.begin;) {
        rw_motion impulses[2];
        RW_EACH_SIDE (side)
            impulses[side] = link->last[side] ? (rw_motion){.c = {0}} : link->nodes[side]->impulse;
        for (uint32_t i = link->row_count; i-- > 0;) {
            rw_row *row = &link->rows[i];
            if (!row->free)
                continue;
            row->change -= dot_both(row->response, impulses) * row->mass;
            add_to_both(impulses, row->action, row->change);
        }
        RW_EACH_SIDE (side)
            link->nodes[side]->impulse = impulses[side];
    }
}

static void accept(rw_joint_links tree)
{
    RW_EACH_LINK (link, tree) {
        EACH_ROW (row, link, 0)
            if (row->free)
                row->impulse += row->change;
        RW_EACH_SIDE (side)
            if (link->first[side])
                push_node(link->nodes[side], &link->nodes[side]->impulse);
    }
}

/// Holds at its bound each row that would pass it, and if time is up every other row that has one.
/// Returns whether there was any.
static bool hold_rows(rw_joint_links tree, bool time_is_up)
{
    bool any = false;
    RW_EACH_LINK (link, tree) {
        EACH_ROW (row, link, link->bounded_from) {
            if (!row->free)
                continue;
            float wanted = row->impulse + row->change;
            bool passes = wanted < row->low || wanted > row->high;
            if (!passes && !time_is_up)
                continue;
            set_impulse(link, row, rw_clamp(passes ? wanted : row->impulse, row->low, row->high));
            row->free = false;
            any = true;
        }
    }
    return any;
}

/// Frees the rows that would leave their bound. Returns whether there was any.
static bool free_rows(rw_joint_links tree, bool relaxing)
{
    bool any = false;
    RW_EACH_LINK (link, tree) {
        EACH_ROW (row, link, link->bounded_from) {
            if (row->free || (row->rival && row->rival->free))
                continue;
            rw_motion velocities[2] = {*link->nodes[0]->velocity, *link->nodes[1]->velocity};
            float excess = excess_of(row, velocities, relaxing);
            row->free = (excess < -RW_JOINT_TOLERANCE && row->impulse < row->high) ||
                        (excess > RW_JOINT_TOLERANCE && row->impulse > row->low);
            any |= row->free;
        }
    }
    return any;
}

/// A drag joint bounds the length of its whole impulse.
static void accept_drag(const rw_joint_link *link, float substep)
{
    double square = 0;
    EACH_ROW (row, link, 0) {
        row->change += row->impulse;
        square += (double)row->change * row->change;
    }
    double most = link->record->joint.settings.max_force * substep;
    float scale = square > most * most ? (float)(most / sqrt(square)) : 1;
    EACH_ROW (row, link, 0)
        set_impulse(link, row, scale * row->change);
}

// Which rows are at their bounds seldom changes, so there is mostly one round.
void rw_solve_tree(rw_joint_links tree, bool relaxing, float substep)
{
    for (int round = 0;; round++) {
        propose(tree, relaxing);
        if (tree.begin->kind == RW_DRAG_JOINT) {
            accept_drag(tree.begin, substep);
            return;
        }
        if (!hold_rows(tree, round >= 2 * RW_JOINT_ROUNDS)) {
            accept(tree);
            if (round >= RW_JOINT_ROUNDS || !free_rows(tree, relaxing))
                return;
        }
        rw_factor_tree(tree);
    }
}
