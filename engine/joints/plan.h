/// The joints that are awake, laid out for the solver.
///
/// Joined dynamic bodies form a group. Most of a group's joints make a tree, which is solved
/// exactly. Each joint that would close a loop is a tree of its own, and so is a drag joint, which
/// counts as one of those. Trees of one colour share no dynamic body. The loop-closing ones have
/// the colours above 0.
#ifndef RW_JOINTS_PLAN_H
#define RW_JOINTS_PLAN_H

#include <stdatomic.h>

#include "joints/frames.h"
#include "joints/solver.h"

/// A dynamic body in a group, or one side of a link that is not dynamic.
typedef struct rw_joint_node {
    uint32_t slot; ///< RW_NONE for the world
    uint32_t group;
    bool is_dynamic;
    float reach;                    ///< of its shape, or infinite if it is not dynamic
    float spin_retention;           ///< in a substep
    float load, max_load, leverage; ///< N, N and N m: of its joints' forces
    float armature;                 ///< kg m^2, of its joints together
    float strain;                   ///< of that load, as RW_JOINT_STRAIN counts it
} rw_joint_node;

typedef struct rw_joint_link {
    rw_joint_record *record;
    uint32_t nodes[2];
    bool closes_loop;
    // What its nodes and its group need of it in a subtick.
    bool drives;
    float load, armature, leverages[2], error_speed;
} rw_joint_link;

typedef struct rw_joint_tree {
    rw_range links;
    rw_range nodes; ///< of the plan's tree_nodes
    uint32_t group;
    uint32_t color;
    uint32_t rows;
    uint64_t topology; ///< a hash
    /// Where it is solved in the subtick at hand.
    uint32_t block, lane;
} rw_joint_tree;

typedef struct rw_joint_group {
    rw_range links, nodes, trees;
    bool has_loop;
} rw_joint_group;

/// What one level has.
typedef struct rw_joint_batch {
    rw_indices groups;
    rw_indices trees; ///< by colour, and then by topology
    uint32_t link_count;
} rw_joint_batch;

/// A gear or a tendon in a subtick. Its sides are its leader and its follower.
typedef struct rw_coupling_state {
    rw_joint_record *record;
    const rw_joint_record *sides[2];
    rw_joint_gradient gradients[2];
    float factors[2];
    uint32_t slots[2][2]; ///< of each joint's bodies, or RW_NONE for one that it cannot move
    float position;       ///< from its rest
    float inverse_mass;   ///< at most
    float total;          ///< of its impulses in this subtick
} rw_coupling_state;

typedef struct rw_draft_link rw_draft_link;
typedef struct rw_draft_node rw_draft_node;

struct rw_joint_plan {
    RW_ARRAY(rw_joint_group) groups;
    RW_ARRAY(rw_joint_tree) trees;
    rw_indices tree_nodes;
    RW_ARRAY(rw_joint_link) links;
    RW_ARRAY(rw_link_topology) topologies; ///< by link, as are the next
    RW_ARRAY(rw_link_state) link_states;
    RW_ARRAY(rw_ball_state) ball_states;   ///< likewise, and without room unless there is one
    RW_ARRAY(rw_joint_record *) couplings; ///< by id; they are in no group
    RW_ARRAY(rw_joint_node) nodes;
    RW_ARRAY(rw_node_state) node_states;
    RW_ARRAY(rw_draft_link) draft_links;
    RW_ARRAY(rw_draft_node) draft_nodes;
    RW_ARRAY(const rw_joint_tree *) sorted_trees;
    rw_indices node_of_slot; ///< of the dynamic bodies that are awake
    rw_joint_batch batches[RW_BATCHES];

    // For the subtick at hand.
    const rw_indices *packed; ///< the trees that the blocks are of, or NULL
    atomic_bool has_broken;
    RW_ARRAY(rw_tree_block) blocks;
    RW_ARRAY(rw_range) colors; ///< of blocks
    RW_ARRAY(rw_coupling_state) due_couplings;
    rw_indices damped; ///< nodes whose spin is
    char *memory;
    size_t memory_size;
    uint32_t substeps_left;
};

#define RW_EACH_IN(i, range) for (uint32_t i = (range).begin; (i) < (range).end; (i)++)

/// For a loop over the links: asks for the start of a later one's record.
RW_INLINE void rw_prefetch_record_after(const rw_joint_plan *plan, uint32_t link, size_t size)
{
    rw_prefetch(rw_item_ahead(&plan->links, link, 4).record, size);
}

/// Brings the plan up to date. The order within a group follows from its joints' ids alone.
rw_joint_plan *rw_plan_joints(rw_world *world);

/// The groups and trees of the world's subtick.
const rw_joint_batch *rw_due_joints(const rw_world *world);

void rw_joint_plan_destroy(rw_joint_plan *plan);

/// These two fill in the states of links, and then of a group's nodes, for the start of a subtick.
void rw_load_links(const rw_world *world, rw_range links);
void rw_load_group(const rw_world *world, const rw_joint_group *group);

/// These two take the links' outcomes back to their joints, and then to a group's bodies.
void rw_store_links(const rw_world *world, rw_range links);
void rw_store_group(const rw_world *world, const rw_joint_group *group);

/// Within a tick a joint keeps the load of its last subtick, and at the end the mean of all.
void rw_average_load(const rw_world *world, rw_joint_record *record);

/// The group of a body that is awake, or NULL.
const rw_joint_group *rw_group_of(const rw_world *world, uint32_t slot);

rw_tree_task rw_tree_task_of(const rw_world *world);

/// After an impulse on one of its bodies, in the solving half of a substep.
void rw_solve_tree_again(const rw_world *world, const rw_joint_tree *tree);

/// After a subtick: what the load on a group and the gaps in its loops ask of its level.
void rw_add_load_demands(const rw_world *world, const rw_joint_group *group);

#endif
