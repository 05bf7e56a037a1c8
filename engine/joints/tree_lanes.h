/// What a block of trees works on during a subtick. No lane's result depends on another lane.
#ifndef RW_JOINTS_TREE_LANES_H
#define RW_JOINTS_TREE_LANES_H

#include "joints/block_lanes.h"

/// It lasts for one pass.
typedef struct rw_solver_node {
    const rw_node_state *state;
    rw_spatial_vector velocity;
    rw_spatial_vector velocity_change; ///< its part of that which the free velocity has yet to get
    // Scratch for solving.
    rw_spatial_vector guess; ///< its velocity, given the links so far
    rw_spatial_vector impulse;
    rw_spatial_vector constrained[RW_DOFS]; ///< its inverse mass given the same, as columns
} rw_solver_node;

/// What a link applies to its two sides. The base gets the opposite of the linear part.
typedef struct rw_link_impulse {
    rw_vector linear;
    rw_bivector angular[2];
} rw_link_impulse;

/// One way in which a link acts. It wants speed + bias + compliance impulse = 0, within its bounds.
typedef struct rw_row {
    rw_link_impulse jacobian; ///< what a unit impulse applies. It also measures the row's speed
    /// Of the node that later links have, to a unit impulse, given the rows before it.
    rw_spatial_vector response;
    rw_real mass;            ///< that it feels, given the same; 0 unless it is free
    rw_real impulse;         ///< so far in this substep
    rw_real change;          ///< of that, as proposed
    rw_real total;           ///< of its impulses in this subtick
    rw_real biases[2];       ///< in solving, and in relaxing
    rw_real compliances[2];  ///< likewise; the first is the larger
    rw_mask free;            ///< its impulse is solved for, and not held at a bound
    rw_real *saved_impulse;  ///< in its link's state
    rw_real *armature_speed; ///< likewise, or NULL
    bool is_torque; ///< it applies a torque to the body, the opposite to the base, and no force
    bool rigid;     ///< it is no spring
    rw_real low, high;
    rw_real armature_share; ///< of that speed, which it takes from its bias when a substep begins
} rw_row;

typedef struct rw_link {
    const rw_link_topology *topology;
    rw_solver_node *nodes[2];
    rw_row *rows, *bounded, *end; ///< the rows before `bounded` have no bounds
    rw_ball_state *ball;          ///< or NULL
    rw_row *motor, *limit;        ///< or NULL. They act in the same way, so only one can be free
    /// Whether any lane has these. In the others their rows do nothing.
    bool sprung, driven, limited, taut, breakable, has_armature;
    bool has_broken;       ///< in some lane
    rw_vector levers[2];   ///< now
    rw_vector centripetal; ///< of those, as its rows allow for it
    int used_count;
    rw_row *used[RW_MAX_LINK_ROWS]; ///< that were free in some lane when the tree was factored
    /// Row after row of those, how much of the excess of each earlier one is passed on to it.
    rw_real *factors;
    rw_link_state state;
} rw_link;

typedef struct rw_solver_tree {
    rw_solver_node *nodes, *nodes_end;
    rw_link *links, *links_end;
    bool closes_loop;
} rw_solver_tree;

#define RW_EACH_NODE(node, tree)                                                                   \
    for (rw_solver_node * (node) = (tree)->nodes; (node) < (tree)->nodes_end; (node)++)
#define RW_EACH_LINK(link, tree)                                                                   \
    for (rw_link * (link) = (tree)->links; (link) < (tree)->links_end; (link)++)
#define RW_EACH_ROW(row, first, link) for (rw_row * (row) = (first); (row) < (link)->end; (row)++)

/// An effort alone is part of the armature's row. That saves a row, and the rounding of a light
/// body that is flung by the one and caught by the other.
RW_INLINE rw_mask rw_drives_armature(const rw_link_settings *settings)
{
    return (settings->armature > 0) & (settings->max_force == 0);
}

RW_INLINE rw_real rw_speed_between(const rw_row *row, const rw_spatial_vector *base,
                                   const rw_spatial_vector *body)
{
    const rw_link_impulse *jacobian = &row->jacobian;
    if (row->is_torque)
        return rw_bivector_dot(jacobian->angular[RW_BODY],
                               rw_bivector_sub(body->angular, base->angular));
    return rw_dot(jacobian->linear, rw_sub(body->linear, base->linear)) +
           (rw_bivector_dot(jacobian->angular[RW_BASE], base->angular) +
            rw_bivector_dot(jacobian->angular[RW_BODY], body->angular));
}

RW_INLINE rw_real rw_speed_of_row(const rw_link *link, const rw_row *row)
{
    return rw_speed_between(row, &link->nodes[RW_BASE]->velocity, &link->nodes[RW_BODY]->velocity);
}

/// Negative zeros, as in rw_spatial_zero.
RW_INLINE rw_link_impulse rw_no_link_impulse(void)
{
    rw_spatial_vector zero = rw_spatial_zero();
    return (rw_link_impulse){zero.linear, {zero.angular, zero.angular}};
}

RW_INLINE void rw_add_row_impulse(rw_link_impulse *sum, const rw_row *row, rw_real impulse)
{
    sum->linear = rw_add_scaled(sum->linear, row->jacobian.linear, impulse);
    RW_EACH_SIDE (side)
        RW_EACH_PLANE (p)
            sum->angular[side].c[p] += row->jacobian.angular[side].c[p] * impulse;
}

/// Writes a link's rows for its start, or with `travels` for where its two bodies have got to.
void rw_write_rows(const rw_tree_task *task, const rw_solver_tree *tree, rw_link *link,
                   const rw_spatial_vector *travels);

/// A substep begins, in which the armatures want to keep their speeds.
void rw_add_armature_biases(const rw_link *link);

/// The armatures take on the speeds of their joints.
void rw_update_armatures(const rw_link *link);

/// Makes the link's rows do nothing in the lanes where it is broken.
void rw_drop_broken_rows(rw_link *link);

/// Brings the rows' allowance for turning up to date with the spins.
void rw_correct_centripetal(rw_link *link, float substep, const rw_mask *lanes);

/// Works out the responses and masses of the free rows.
void rw_factor_tree(const rw_solver_tree *tree);

/// Applies again those of the last substep's impulses that solving the tree will not find anew.
void rw_warm_start_tree(const rw_solver_tree *tree);

/// Adds a multiple of what the link's impulses do to its nodes to their `velocity_change`.
void rw_add_velocity_changes(const rw_link *link, float factor);

/// Gives the nodes of these lanes the impulses that the rows ask for.
void rw_solve_tree(const rw_solver_tree *tree, bool relaxing, float substep, const rw_mask *lanes);

#endif
