/// What a block of trees works on during a subtick. No lane's result depends on another lane.
#ifndef RW_JOINTS_TREE_LANES_H
#define RW_JOINTS_TREE_LANES_H

#include "joints/solver.h"

/// A velocity and a spin, or an impulse and an angular one, with no padding.
typedef union rw_screw {
    struct {
        rw_vector linear;
        rw_bivector angular;
    };
    rw_real c[RW_FREEDOMS];
} rw_screw;

/// Negative zeros, for which a compiler uses registers instead of filling memory.
RW_INLINE rw_screw rw_no_screw(void)
{
    rw_screw zeros;
    RW_EACH (i, RW_FREEDOMS)
        zeros.c[i] = rw_splat(-0.0f);
    return zeros;
}

/// It lasts for one pass.
typedef struct rw_node {
    const rw_node_state *state;
    rw_screw velocity;
    rw_screw pushed; ///< its part of that which the ledger has yet to learn of
    // Scratch for solving.
    rw_screw guess; ///< its velocity, given the links so far
    rw_screw impulse;
    rw_screw held[RW_FREEDOMS]; ///< its mobility given the same, as columns
} rw_node;

/// One way in which a link acts. It wants speed + bias + compliance impulse = 0, within its bounds.
typedef struct rw_row {
    rw_screw action[2];     ///< of a unit impulse on each side. It also measures the row's speed.
    rw_screw response[2];   ///< to a unit impulse, given the rows before it
    rw_real mass;           ///< that it feels, given the same; 0 unless it is free
    rw_real impulse;        ///< so far in this substep
    rw_real change;         ///< of that, as proposed
    rw_real total;          ///< of its impulses in this subtick
    rw_real biases[2];      ///< in pushing, and in relaxing
    rw_real compliances[2]; ///< likewise; the first is the larger
    rw_mask free;           ///< its impulse is solved for, and not held at a bound
    uint8_t place;          ///< of its impulse in the joint
    bool rigid;             ///< it is no spring
    rw_real low, high;
} rw_row;

typedef struct rw_link {
    const rw_link_form *form;
    rw_node *nodes[2];
    rw_row *rows, *bounded, *end; ///< the rows before `bounded` have no bounds
    rw_row *motor, *limit;        ///< or NULL. They act in the same way, so only one can be free
    /// Whether any lane has these. In the others their rows do nothing.
    bool sprung, driven, limited, braced, breakable;
    bool has_broken;     ///< in some lane
    rw_vector levers[2]; ///< now
    rw_vector swerve;    ///< of those, as its rows allow for it
    rw_link_state state;
} rw_link;

typedef struct rw_tree {
    rw_node *nodes, *nodes_end;
    rw_link *links, *links_end;
    bool loose;
} rw_tree;

#define RW_EACH_NODE(node, tree)                                                                   \
    for (rw_node * (node) = (tree)->nodes; (node) < (tree)->nodes_end; (node)++)
#define RW_EACH_LINK(link, tree)                                                                   \
    for (rw_link * (link) = (tree)->links; (link) < (tree)->links_end; (link)++)
#define RW_EACH_ROW(row, first, link) for (rw_row * (row) = (first); (row) < (link)->end; (row)++)

/// Writes a link's rows for its start, or with `travels` for where its two bodies have got to.
void rw_write_rows(const rw_tree_task *task, const rw_tree *tree, rw_link *link,
                   const rw_screw *travels);

/// Makes the link's rows do nothing in the lanes where it is broken.
void rw_drop_broken_rows(rw_link *link);

/// Brings the rows' allowance for turning up to date with the spins.
void rw_correct_swerve(rw_link *link, float substep, const rw_mask *lanes);

/// Works out the responses and masses of the free rows.
void rw_factor_tree(const rw_tree *tree);

/// Applies again those of the last substep's impulses that solving the tree will not find anew.
void rw_warm_tree(const rw_tree *tree);

/// Adds to what the link's nodes were pushed by a multiple of what its impulses do to them.
void rw_note_pushes(const rw_link *link, float factor);

/// Gives the nodes of these lanes the impulses that the rows ask for.
void rw_solve_tree(const rw_tree *tree, bool relaxing, float substep, const rw_mask *lanes);

#endif
