/// Solves a tree of joints exactly, in time linear in its size, whatever the ratios of its masses.
///
/// Going from the leaves inward, each row folds into the mobility of the bodies that it holds, so
/// that later rows feel all that hangs behind it. Going back out, each row learns what the later
/// ones did. This is an LDL factorisation with no fill, as in Baraff's "Linear-Time Dynamics using
/// Lagrange Multipliers", but on inverse masses, which locked axes and static bodies also have.
#include "joints/tree_lanes.h"

#include "joints/tuning.h"

/// Above 3D a matrix written out in full is more code than a cache holds.
#if RW_DIM <= 3
#define EACH_COLUMN(i) RW_EACH (i, RW_FREEDOMS)
#else
#define EACH_COLUMN(i) for (int(i) = 0; (i) < RW_FREEDOMS; (i)++)
#endif

RW_INLINE void add_scaled(rw_screw *sum, const rw_screw *term, rw_real s)
{
    RW_EACH (i, RW_FREEDOMS)
        sum->c[i] += term->c[i] * s;
}

RW_INLINE void add_to_both(rw_screw *sums, const rw_screw *terms, rw_real s)
{
    RW_EACH_SIDE (side)
        add_scaled(&sums[side], &terms[side], s);
}

RW_INLINE rw_real dot(const rw_screw *a, const rw_screw *b)
{
    return rw_dot(a->linear, b->linear) + rw_bivector_dot(a->angular, b->angular);
}

RW_INLINE rw_real dot_both(const rw_screw *a, const rw_screw *b)
{
    return dot(&a[0], &b[0]) + dot(&a[1], &b[1]);
}

RW_INLINE rw_screw image_of(const rw_screw *columns, const rw_screw *impulse)
{
    rw_screw image = rw_no_screw();
    EACH_COLUMN(i)
    add_scaled(&image, &columns[i], impulse->c[i]);
    return image;
}

/// What an impulse does to a body by itself.
RW_INLINE rw_screw response_of(const rw_node *node, const rw_screw *impulse)
{
    return (rw_screw){{rw_stretch(impulse->linear, node->state->inverse_mass),
                       rw_inertia_apply(&node->state->inverse_inertia, impulse->angular)}};
}

RW_INLINE rw_screw own_column(const rw_node *node, int i)
{
    rw_screw column = rw_no_screw();
    if (i < RW_DIM)
        column.c[i] = node->state->inverse_mass.c[i];
    else
        RW_EACH_PLANE (p)
            column.angular.c[p] = RW_ENTRY(&node->state->inverse_inertia, i - RW_DIM, p);
    return column;
}

/// Takes from a node's mobility what a link's rows forbid.
static void hold_node(const rw_link *link, int side)
{
    rw_node *node = link->nodes[side];
    bool is_first = link->form->first[side];
    EACH_COLUMN(i)
    {
        rw_screw column = is_first ? own_column(node, i) : node->held[i];
        RW_EACH_ROW(row, link->rows, link)
        add_scaled(&column, &row->response[side], -(row->response[side].c[i] * row->mass));
        node->held[i] = column;
    }
}

static void factor_link(const rw_link *link)
{
    RW_EACH_ROW(row, link->rows, link)
    {
        rw_screw response[2];
        RW_EACH_SIDE (side)
            response[side] = link->form->first[side]
                                 ? response_of(link->nodes[side], &row->action[side])
                                 : image_of(link->nodes[side]->held, &row->action[side]);
        for (const rw_row *before = link->rows; before < row; before++)
            add_to_both(response, before->response,
                        -dot_both(row->action, before->response) * before->mass);
        RW_EACH_SIDE (side)
            row->response[side] = response[side];
        rw_real give = rw_max(dot_both(row->action, response), rw_splat(0)) + row->compliances[0];
        row->mass = rw_only_if(row->free, 1 / give);
    }
    for (int side = 0; side < 2; side++)
        if (!link->form->last[side])
            hold_node(link, side);
}

void rw_factor_tree(const rw_tree *tree)
{
    RW_EACH_LINK (link, tree)
        factor_link(link);
}

RW_INLINE void push_node(rw_node *node, const rw_screw *impulse)
{
    rw_screw change = response_of(node, impulse);
    RW_EACH (i, RW_FREEDOMS) {
        node->velocity.c[i] += change.c[i];
        node->pushed.c[i] += change.c[i];
    }
}

static void push_link(const rw_link *link, const rw_screw *impulses)
{
    for (int side = 0; side < 2; side++)
        push_node(link->nodes[side], &impulses[side]);
}

void rw_note_pushes(const rw_link *link, float factor)
{
    rw_screw impulses[2] = {rw_no_screw(), rw_no_screw()};
    RW_EACH_ROW(row, link->rows, link)
    add_to_both(impulses, row->action, row->impulse);
    RW_EACH_SIDE (side) {
        rw_screw change = response_of(link->nodes[side], &impulses[side]);
        add_scaled(&link->nodes[side]->pushed, &change, rw_splat(factor));
    }
}

void rw_warm_tree(const rw_tree *tree)
{
    RW_EACH_LINK (link, tree) {
        rw_screw impulses[2] = {rw_no_screw(), rw_no_screw()};
        bool any = false;
        RW_EACH_ROW(row, link->rows, link)
        {
            if (!tree->loose)
                row->impulse = rw_only_if(~row->free, row->impulse);
            if (tree->loose || rw_any(row->impulse != 0)) {
                add_to_both(impulses, row->action, row->impulse);
                any = true;
            }
        }
        if (any)
            push_link(link, impulses);
    }
}

/// What keeps a row from being satisfied, as a speed.
RW_INLINE rw_real excess_of(const rw_row *row, const rw_screw *velocities, bool relaxing)
{
    return dot_both(row->action, velocities) +
           (row->biases[relaxing] + row->compliances[relaxing] * row->impulse);
}

/// Finds the change of each free row's impulse, and their sum for each node.
static void propose(const rw_tree *tree, bool relaxing)
{
    RW_EACH_LINK (link, tree) {
        rw_screw guesses[2];
        RW_EACH_SIDE (side)
            guesses[side] = *(link->form->first[side] ? &link->nodes[side]->velocity
                                                      : &link->nodes[side]->guess);
        RW_EACH_ROW(row, link->rows, link)
        {
            row->change = excess_of(row, guesses, relaxing) * -row->mass;
            add_to_both(guesses, row->response, row->change);
        }
        RW_EACH_SIDE (side)
            if (!link->form->last[side])
                link->nodes[side]->guess = guesses[side];
    }
    for (rw_link *link = tree->links_end; link-- > tree->links;) {
        rw_screw impulses[2];
        RW_EACH_SIDE (side)
            impulses[side] = link->form->last[side] ? rw_no_screw() : link->nodes[side]->impulse;
        for (rw_row *row = link->end; row-- > link->rows;) {
            row->change -= dot_both(row->response, impulses) * row->mass;
            add_to_both(impulses, row->action, row->change);
        }
        RW_EACH_SIDE (side)
            link->nodes[side]->impulse = impulses[side];
    }
}

static void accept(const rw_tree *tree, const rw_mask *lanes)
{
    RW_EACH_LINK (link, tree)
        RW_EACH_ROW(row, link->rows, link)
    row->impulse += rw_only_if(*lanes, row->change);
    RW_EACH_NODE(node, tree)
    {
        rw_screw impulse;
        RW_EACH (i, RW_FREEDOMS)
            impulse.c[i] = rw_only_if(*lanes, node->impulse.c[i]);
        push_node(node, &impulse);
    }
}

static void set_impulse(const rw_link *link, rw_row *row, const rw_real *impulse)
{
    rw_screw impulses[2] = {rw_no_screw(), rw_no_screw()};
    add_to_both(impulses, row->action, *impulse - row->impulse);
    push_link(link, impulses);
    row->impulse = *impulse;
}

/// Holds at its bound each row that would pass it, and if time is up every other row that has one.
/// Returns the lanes in which there was any.
RW_INLINE rw_mask hold_rows(const rw_tree *tree, rw_mask lanes, bool time_is_up)
{
    rw_mask any = {0};
    RW_EACH_LINK (link, tree) {
        RW_EACH_ROW(row, link->bounded, link)
        {
            rw_real wanted = row->impulse + row->change;
            rw_mask passes = (wanted < row->low) | (wanted > row->high);
            rw_mask held = lanes & row->free & (time_is_up ? lanes : passes);
            if (!rw_any(held))
                continue;
            rw_real impulse = rw_select(
                held, rw_clamp(rw_select(passes, wanted, row->impulse), row->low, row->high),
                row->impulse);
            set_impulse(link, row, &impulse);
            row->free &= ~held;
            any |= held;
        }
    }
    return any;
}

/// Frees the rows that would leave their bound. Returns the lanes in which there was any.
RW_INLINE rw_mask free_rows(const rw_tree *tree, rw_mask lanes, bool relaxing)
{
    rw_mask any = {0};
    RW_EACH_LINK (link, tree) {
        RW_EACH_ROW(row, link->bounded, link)
        {
            const rw_row *rival = row == link->motor ? link->limit : link->motor;
            rw_screw velocities[2] = {link->nodes[0]->velocity, link->nodes[1]->velocity};
            rw_real excess = excess_of(row, velocities, relaxing);
            rw_mask leaves = ((excess < -RW_JOINT_TOLERANCE) & (row->impulse < row->high)) |
                             ((excess > RW_JOINT_TOLERANCE) & (row->impulse > row->low));
            leaves &= lanes & ~(rival ? row->free | rival->free : row->free);
            row->free |= leaves;
            any |= leaves;
        }
    }
    return any;
}

/// A drag joint bounds the length of its whole impulse.
static void accept_drag(const rw_link *link, float substep, const rw_mask *lanes)
{
    // In units of the bound, since the square of an impulse can overflow.
    rw_real most = link->state.settings.max_force * substep, square = rw_splat(0);
    RW_EACH_ROW(row, link->rows, link)
    {
        row->change += row->impulse;
        rw_real share = row->change / rw_max(most, rw_splat(1e-30f));
        square += share * share;
    }
    rw_real scale = rw_only_if(most > 0, 1 / rw_sqrt(rw_max(square, rw_splat(1))));
    RW_EACH_ROW(row, link->rows, link)
    {
        rw_real impulse = rw_select(*lanes, scale * row->change, row->impulse);
        set_impulse(link, row, &impulse);
    }
}

// Which rows are at their bounds seldom changes, so there is mostly one round.
void rw_solve_tree(const rw_tree *tree, bool relaxing, float substep, const rw_mask *lanes)
{
    rw_mask open = *lanes;
    for (int round = 0;; round++) {
        propose(tree, relaxing);
        if (tree->links->form->kind == RW_DRAG_JOINT) {
            accept_drag(tree->links, substep, lanes);
            return;
        }
        rw_mask held = hold_rows(tree, open, round >= 2 * RW_JOINT_ROUNDS), done = open & ~held;
        open = held;
        if (rw_any(done)) {
            accept(tree, &done);
            if (round < RW_JOINT_ROUNDS)
                open |= free_rows(tree, done, relaxing);
        }
        if (!rw_any(open))
            return;
        rw_factor_tree(tree);
    }
}
