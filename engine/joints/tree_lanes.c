/// Solves a tree of joints exactly, in time linear in its size, whatever the ratios of its masses.
///
/// Going from the leaves inward, each row folds into the inverse mass of the bodies that it holds,
/// so that later rows feel all that hangs behind it. Going back out, each row learns what the later
/// ones did. This is an LDL factorisation with no fill, as in Baraff's "Linear-Time Dynamics using
/// Lagrange Multipliers", but on inverse masses, which locked axes and static bodies also have.
#include "joints/tree_lanes.h"

#include "joints/tuning.h"

_Static_assert(sizeof(rw_row) >= (2 * RW_DOFS + RW_PLANES) * sizeof(rw_real), "room for factors");
_Static_assert(RW_MAX_LINK_ROWS >= RW_DOFS + 2, "a hinge has no more rows than a ball joint");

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

RW_INLINE rw_spatial_vector on_side(const rw_link_impulse *impulse, int side)
{
    return (rw_spatial_vector){
        {side == RW_BODY ? impulse->linear : rw_negate(impulse->linear), impulse->angular[side]}};
}

/// The side whose node later links have. The last link of a tree has none, and either will do.
RW_INLINE int inner_side(const rw_link *link)
{
    return link->topology->last[RW_BASE] ? RW_BODY : RW_BASE;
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
        for (int k = 0; k < link->used_count; k++) {
            const rw_row *row = link->used[k];
            add_scaled(&column, &row->response, -(row->response.c[i] * row->mass));
        }
        node->constrained[i] = column;
    }
}

/// Adds a row to the LDL factors of its link's used rows.
RW_INLINE void factor_row(rw_link *link, rw_row *row)
{
    rw_spatial_vector alone[2]; // the response, without those rows
    RW_EACH_SIDE (side) {
        rw_spatial_vector unit = on_side(&row->jacobian, side);
        alone[side] = link->topology->first[side]
                          ? rw_response_of(link->nodes[side]->state, &unit)
                          : image_of(link->nodes[side]->constrained, &unit, row->is_torque);
    }
    int count = link->used_count++;
    link->used[count] = row;
    rw_real speeds[RW_MAX_LINK_ROWS], *factors = &link->factors[RW_TRIANGLE(count - 1)];
    rw_real own_speed = rw_speed_between(row, &alone[0], &alone[1]);
    const rw_real *earlier = link->factors;
    for (int k = 0; k < count; k++) {
        rw_real speed = rw_speed_between(link->used[k], &alone[0], &alone[1]);
        for (int j = 0; j < k; j++)
            speed += *earlier++ * speeds[j];
        speeds[k] = speed;
        factors[k] = -speed * link->used[k]->mass;
        own_speed += factors[k] * speed;
    }
    row->mass = rw_only_if(row->free, 1 / (rw_max(own_speed, rw_splat(0)) + row->compliances[0]));
    if (link->topology->last[inner_side(link)])
        return;
    rw_spatial_vector response = inner_side(link) == RW_BODY ? alone[RW_BODY] : alone[RW_BASE];
    for (int k = 0; k < count; k++)
        add_scaled(&response, &link->used[k]->response, factors[k]);
    row->response = response;
}

static void factor_link(rw_link *link)
{
    link->used_count = 0;
    RW_EACH_ROW (row, link->rows, link) {
        row->change = rw_splat(0);
        if (row < link->bounded || rw_any(row->free))
            factor_row(link, row);
    }
    if (!link->topology->last[inner_side(link)])
        constrain_node(link, inner_side(link));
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

static void apply_to_link(const rw_link *link, const rw_link_impulse *impulse)
{
    for (int side = 0; side < 2; side++) {
        rw_spatial_vector own = on_side(impulse, side);
        apply_to_node(link->nodes[side], &own);
    }
}

void rw_add_velocity_changes(const rw_link *link, float factor)
{
    rw_link_impulse sum = rw_no_link_impulse();
    RW_EACH_ROW (row, link->rows, link)
        rw_add_row_impulse(&sum, row, row->impulse);
    RW_EACH_SIDE (side) {
        rw_spatial_vector own = on_side(&sum, side);
        rw_spatial_vector change = rw_response_of(link->nodes[side]->state, &own);
        add_scaled(&link->nodes[side]->velocity_change, &change, rw_splat(factor));
    }
}

void rw_warm_start_tree(const rw_solver_tree *tree)
{
    RW_EACH_LINK (link, tree) {
        rw_link_impulse sum = rw_no_link_impulse();
        bool any = false;
        RW_EACH_ROW (row, link->rows, link) {
            if (!tree->closes_loop)
                row->impulse = rw_only_if(~row->free, row->impulse);
            if (tree->closes_loop || rw_any(row->impulse != 0)) {
                rw_add_row_impulse(&sum, row, row->impulse);
                any = true;
            }
        }
        if (any)
            apply_to_link(link, &sum);
    }
}

/// What keeps a row from being satisfied at this speed.
RW_INLINE rw_real excess_of(const rw_row *row, rw_real speed, bool relaxing)
{
    return speed + (row->biases[relaxing] + row->compliances[relaxing] * row->impulse);
}

/// Satisfies a link's rows in turn, and hands the velocity that this leaves on to the next link.
RW_INLINE void propose_inward(const rw_link *link, bool relaxing)
{
    const rw_spatial_vector *guesses[2];
    RW_EACH_SIDE (side)
        guesses[side] =
            link->topology->first[side] ? &link->nodes[side]->velocity : &link->nodes[side]->guess;
    rw_real excesses[RW_MAX_LINK_ROWS];
    const rw_real *factor = link->factors;
    for (int i = 0; i < link->used_count; i++) {
        rw_row *row = link->used[i];
        rw_real excess = excess_of(row, rw_speed_between(row, guesses[0], guesses[1]), relaxing);
        for (int k = 0; k < i; k++)
            excess += *factor++ * excesses[k];
        excesses[i] = excess;
        row->change = excess * -row->mass;
    }
    int inner = inner_side(link);
    if (link->topology->last[inner])
        return;
    rw_spatial_vector guess = *guesses[inner];
    for (int i = 0; i < link->used_count; i++)
        add_scaled(&guess, &link->used[i]->response, link->used[i]->change);
    link->nodes[inner]->guess = guess;
}

/// Tells a link's rows what the later ones did, and adds their impulses to its nodes'.
RW_INLINE void propose_outward(const rw_link *link)
{
    int inner = inner_side(link);
    bool is_last = link->topology->last[inner];
    const rw_spatial_vector *later = &link->nodes[inner]->impulse;
    rw_real changes[RW_MAX_LINK_ROWS];
    rw_link_impulse sum = rw_no_link_impulse();
    for (int i = link->used_count; i-- > 0;) {
        rw_row *row = link->used[i];
        rw_real change = row->change;
        if (!is_last)
            change -= rw_spatial_dot(&row->response, later) * row->mass;
        for (int k = link->used_count - 1; k > i; k--)
            change += link->factors[RW_TRIANGLE(k - 1) + i] * changes[k];
        row->change = changes[i] = change;
        rw_add_row_impulse(&sum, row, change);
    }
    RW_EACH_SIDE (side) {
        rw_spatial_vector own = on_side(&sum, side);
        if (!link->topology->last[side])
            RW_EACH (i, RW_DOFS)
                own.c[i] += later->c[i];
        link->nodes[side]->impulse = own;
    }
}

/// Finds the change of each free row's impulse, and their sum for each node.
static void propose(const rw_solver_tree *tree, bool relaxing)
{
    RW_EACH_LINK (link, tree)
        propose_inward(link, relaxing);
    for (const rw_link *link = tree->links_end; link-- > tree->links;)
        propose_outward(link);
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
    rw_link_impulse change = rw_no_link_impulse();
    rw_add_row_impulse(&change, row, *impulse - row->impulse);
    apply_to_link(link, &change);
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
            rw_real excess = excess_of(row, rw_speed_of_row(link, row), relaxing);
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
