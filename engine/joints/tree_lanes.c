/// Solves a tree of joints exactly, in time linear in its size, whatever the ratios of its masses.
///
/// Going from the leaves inward, each row folds into the inverse mass of the bodies that it holds,
/// so that later rows feel all that hangs behind it. Going back out, each row learns what the later
/// ones did. This is an LDL factorisation with no fill, as in Baraff's "Linear-Time Dynamics using
/// Lagrange Multipliers", but on inverse masses, which locked axes and static bodies also have.
#include "joints/tree_lanes.h"

#include "joints/tuning.h"

/// Above 3D a matrix written out in full is more code than a cache holds.
#if RW_DIM <= 3
#define EACH_COLUMN(i) RW_EACH (i, RW_DOFS)
#else
#define EACH_COLUMN(i) for (int(i) = 0; (i) < RW_DOFS; (i)++)
#endif

RW_INLINE void add_scaled(rw_spatial_vector *sum, const rw_spatial_vector *term, rw_real s)
{
    RW_EACH (i, RW_DOFS)
        sum->c[i] += term->c[i] * s;
}

RW_INLINE void add_to_both(rw_spatial_vector *sums, const rw_spatial_vector *terms, rw_real s)
{
    RW_EACH_SIDE (side)
        add_scaled(&sums[side], &terms[side], s);
}

RW_INLINE rw_real dot_both(const rw_spatial_vector *a, const rw_spatial_vector *b)
{
    return rw_spatial_dot(&a[0], &b[0]) + rw_spatial_dot(&a[1], &b[1]);
}

RW_INLINE rw_spatial_vector image_of(const rw_spatial_vector *columns,
                                     const rw_spatial_vector *impulse, bool is_torque)
{
    rw_spatial_vector image = rw_spatial_zero();
    EACH_COLUMN (i)
        if (!is_torque || i >= RW_DIM)
            add_scaled(&image, &columns[i], impulse->c[i]);
    return image;
}

/// The row's speed at these velocities. A torque leaves out the half that it does not feel.
RW_INLINE rw_real measure(const rw_row *row, const rw_spatial_vector *velocities, bool is_torque)
{
    if (!is_torque)
        return dot_both(row->jacobian, velocities);
    return rw_bivector_dot(
        row->jacobian[RW_BODY].angular,
        rw_bivector_sub(velocities[RW_BODY].angular, velocities[RW_BASE].angular));
}

RW_INLINE rw_spatial_vector own_column(const rw_solver_node *node, int i)
{
    rw_spatial_vector column = rw_spatial_zero();
    if (i < RW_DIM)
        column.c[i] = node->state->inverse_mass.c[i];
    else
        RW_EACH_PLANE (p)
            column.angular.c[p] = RW_ENTRY(&node->state->inverse_inertia, i - RW_DIM, p);
    return column;
}

/// Takes from a node's inverse mass what a link's rows forbid.
static void constrain_node(const rw_link *link, int side)
{
    rw_solver_node *node = link->nodes[side];
    bool is_first = link->topology->first[side];
    EACH_COLUMN (i) {
        rw_spatial_vector column = is_first ? own_column(node, i) : node->constrained[i];
        RW_EACH_USED_ROW (row, link)
            add_scaled(&column, &row->response[side], -(row->response[side].c[i] * row->mass));
        node->constrained[i] = column;
    }
}

RW_INLINE void factor_row(const rw_link *link, rw_row *row, bool is_torque)
{
    rw_spatial_vector response[2];
    RW_EACH_SIDE (side)
        response[side] =
            link->topology->first[side]
                ? rw_response_of(link->nodes[side]->state, &row->jacobian[side])
                : image_of(link->nodes[side]->constrained, &row->jacobian[side], is_torque);
    for (const rw_row *before = link->rows; before < row; before++)
        if (before->is_used)
            add_to_both(response, before->response,
                        -measure(row, before->response, is_torque) * before->mass);
    RW_EACH_SIDE (side)
        row->response[side] = response[side];
    rw_real inverse_mass =
        rw_max(measure(row, response, is_torque), rw_splat(0)) + row->compliances[0];
    row->mass = rw_only_if(row->free, 1 / inverse_mass);
}

static void factor_link(const rw_link *link)
{
    RW_EACH_ROW (row, link->rows, link) {
        row->is_used = row < link->bounded || rw_any(row->free);
        row->change = rw_splat(0);
        if (row->is_used && row->is_torque)
            factor_row(link, row, true);
        else if (row->is_used)
            factor_row(link, row, false);
    }
    for (int side = 0; side < 2; side++)
        if (!link->topology->last[side])
            constrain_node(link, side);
}

void rw_factor_tree(const rw_solver_tree *tree)
{
    RW_EACH_LINK (link, tree)
        factor_link(link);
}

RW_INLINE void apply_to_node(rw_solver_node *node, const rw_spatial_vector *impulse)
{
    rw_spatial_vector change = rw_response_of(node->state, impulse);
    RW_EACH (i, RW_DOFS) {
        node->velocity.c[i] += change.c[i];
        node->velocity_change.c[i] += change.c[i];
    }
}

static void apply_to_link(const rw_link *link, const rw_spatial_vector *impulses)
{
    for (int side = 0; side < 2; side++)
        apply_to_node(link->nodes[side], &impulses[side]);
}

void rw_add_velocity_changes(const rw_link *link, float factor)
{
    rw_spatial_vector impulses[2] = {rw_spatial_zero(), rw_spatial_zero()};
    RW_EACH_ROW (row, link->rows, link)
        add_to_both(impulses, row->jacobian, row->impulse);
    RW_EACH_SIDE (side) {
        rw_spatial_vector change = rw_response_of(link->nodes[side]->state, &impulses[side]);
        add_scaled(&link->nodes[side]->velocity_change, &change, rw_splat(factor));
    }
}

void rw_warm_start_tree(const rw_solver_tree *tree)
{
    RW_EACH_LINK (link, tree) {
        rw_spatial_vector impulses[2] = {rw_spatial_zero(), rw_spatial_zero()};
        bool any = false;
        RW_EACH_ROW (row, link->rows, link) {
            if (!tree->closes_loop)
                row->impulse = rw_only_if(~row->free, row->impulse);
            if (tree->closes_loop || rw_any(row->impulse != 0)) {
                add_to_both(impulses, row->jacobian, row->impulse);
                any = true;
            }
        }
        if (any)
            apply_to_link(link, impulses);
    }
}

/// What keeps a row from being satisfied, as a speed.
RW_INLINE rw_real excess_of(const rw_row *row, const rw_spatial_vector *velocities, bool relaxing)
{
    return measure(row, velocities, row->is_torque) +
           (row->biases[relaxing] + row->compliances[relaxing] * row->impulse);
}

/// Finds the change of each free row's impulse, and their sum for each node.
static void propose(const rw_solver_tree *tree, bool relaxing)
{
    RW_EACH_LINK (link, tree) {
        rw_spatial_vector guesses[2];
        RW_EACH_SIDE (side)
            guesses[side] = *(link->topology->first[side] ? &link->nodes[side]->velocity
                                                          : &link->nodes[side]->guess);
        RW_EACH_USED_ROW (row, link) {
            row->change = excess_of(row, guesses, relaxing) * -row->mass;
            add_to_both(guesses, row->response, row->change);
        }
        RW_EACH_SIDE (side)
            if (!link->topology->last[side])
                link->nodes[side]->guess = guesses[side];
    }
    for (rw_link *link = tree->links_end; link-- > tree->links;) {
        rw_spatial_vector impulses[2];
        RW_EACH_SIDE (side)
            impulses[side] =
                link->topology->last[side] ? rw_spatial_zero() : link->nodes[side]->impulse;
        for (rw_row *row = link->end; row-- > link->rows;) {
            if (!row->is_used)
                continue;
            row->change -= dot_both(row->response, impulses) * row->mass;
            add_to_both(impulses, row->jacobian, row->change);
        }
        RW_EACH_SIDE (side)
            link->nodes[side]->impulse = impulses[side];
    }
}

static void accept(const rw_solver_tree *tree, const rw_mask *lanes)
{
    RW_EACH_LINK (link, tree)
        RW_EACH_ROW (row, link->rows, link)
            row->impulse += rw_only_if(*lanes, row->change);
    RW_EACH_NODE (node, tree) {
        rw_spatial_vector impulse;
        RW_EACH (i, RW_DOFS)
            impulse.c[i] = rw_only_if(*lanes, node->impulse.c[i]);
        apply_to_node(node, &impulse);
    }
}

static void set_impulse(const rw_link *link, rw_row *row, const rw_real *impulse)
{
    rw_spatial_vector impulses[2] = {rw_spatial_zero(), rw_spatial_zero()};
    add_to_both(impulses, row->jacobian, *impulse - row->impulse);
    apply_to_link(link, impulses);
    row->impulse = *impulse;
}

/// Holds at its bound each row that would pass it, and if time is up every other row that has one.
/// Returns the lanes in which there was any.
RW_INLINE rw_mask clamp_rows(const rw_solver_tree *tree, rw_mask lanes, bool time_is_up)
{
    rw_mask any = {0};
    RW_EACH_LINK (link, tree) {
        RW_EACH_ROW (row, link->bounded, link) {
            rw_real wanted = row->impulse + row->change;
            rw_mask passes = (wanted < row->low) | (wanted > row->high);
            rw_mask constrained = lanes & row->free & (time_is_up ? lanes : passes);
            if (!rw_any(constrained))
                continue;
            rw_real impulse = rw_select(
                constrained, rw_clamp(rw_select(passes, wanted, row->impulse), row->low, row->high),
                row->impulse);
            set_impulse(link, row, &impulse);
            row->free &= ~constrained;
            any |= constrained;
        }
    }
    return any;
}

/// Frees the rows that would leave their bound. Returns the lanes in which there was any.
RW_INLINE rw_mask free_rows(const rw_solver_tree *tree, rw_mask lanes, bool relaxing)
{
    rw_mask any = {0};
    RW_EACH_LINK (link, tree) {
        RW_EACH_ROW (row, link->bounded, link) {
            const rw_row *opposing = row == link->motor ? link->limit : link->motor;
            rw_spatial_vector velocities[2] = {link->nodes[0]->velocity, link->nodes[1]->velocity};
            rw_real excess = excess_of(row, velocities, relaxing);
            rw_mask leaves = ((excess < -RW_JOINT_TOLERANCE) & (row->impulse < row->high)) |
                             ((excess > RW_JOINT_TOLERANCE) & (row->impulse > row->low));
            leaves &= lanes & ~(opposing ? row->free | opposing->free : row->free);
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
    RW_EACH_ROW (row, link->rows, link) {
        row->change += row->impulse;
        rw_real fraction = row->change / rw_max(most, rw_splat(1e-30f));
        square += fraction * fraction;
    }
    rw_real scale = rw_only_if(most > 0, 1 / rw_sqrt(rw_max(square, rw_splat(1))));
    RW_EACH_ROW (row, link->rows, link) {
        rw_real impulse = rw_select(*lanes, scale * row->change, row->impulse);
        set_impulse(link, row, &impulse);
    }
}

// Which rows are at their bounds seldom changes, so there is mostly one round.
void rw_solve_tree(const rw_solver_tree *tree, bool relaxing, float substep, const rw_mask *lanes)
{
    rw_mask open = *lanes;
    for (int round = 0;; round++) {
        propose(tree, relaxing);
        if (tree->links->topology->kind == RW_DRAG_JOINT) {
            accept_drag(tree->links, substep, lanes);
            return;
        }
        rw_mask constrained = clamp_rows(tree, open, round >= 2 * RW_JOINT_ROUNDS),
                done = open & ~constrained;
        open = constrained;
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
