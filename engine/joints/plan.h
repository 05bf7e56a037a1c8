/// The joints that are awake, laid out for the solver.
///
/// Joined dynamic bodies form a group. Most of a group's joints make a tree, which is solved
/// exactly. Those that would close a loop, and drag joints, are loose: each is a tree of its own.
#ifndef RW_JOINTS_PLAN_H
#define RW_JOINTS_PLAN_H

#include "joints/stance.h"

/// A dynamic body in a group, or one side of a link that does not yield.
typedef struct rw_joint_node {
    uint32_t slot; ///< RW_NONE for the world
    uint32_t group;
    bool yields;
    bool diagonal;              ///< its mobility is, and so `scales` says it all
    bool moves, touches;        ///< it is awake; it is near enough to something to have a contact
    rw_motion *velocity, *free; ///< the body's, and its ledger's
    rw_motion scales;
    float linear_ease, angular_ease; ///< the same, roughly, as two numbers
    float spin_retention;            ///< in a substep
    float load, most_load, leverage; ///< N, N and N m: of its joints' forces
    float strain;                    ///< of that load, as RW_JOINT_STRAIN counts it
    rw_vector shift;                 ///< so far in this subtick
    rw_frame turn;
    // Scratch for the tree at hand.
    rw_motion held[RW_FREEDOMS]; ///< its mobility, given the links so far
    rw_motion guess;             ///< its velocity, given the same
    rw_motion impulse;
    rw_motion mobility[RW_FREEDOMS]; ///< its inverse mass and inertia, as columns
} rw_joint_node;

/// One way in which a link acts. It wants speed + bias + compliance impulse = 0, within its bounds.
typedef struct rw_row {
    rw_motion action[2];   ///< of a unit impulse on each side. It also measures the row's speed.
    rw_motion response[2]; ///< to a unit impulse, given the rows before it
    float impulse;         ///< so far in this substep
    float biases[2];       ///< in pushing, and in relaxing
    float compliances[2];  ///< likewise; the first is the larger
    float mass;            ///< that it feels, given the rows before it
    float low, high;
    float change;         ///< of its impulse, as proposed
    float total;          ///< of its impulses in this tick
    uint8_t place;        ///< of its impulse in the joint
    bool free;            ///< its impulse is solved for, and not held at a bound
    struct rw_row *rival; ///< acts in the same way, so the two cannot both be free
} rw_row;

/// A joint in a tree.
typedef struct rw_joint_link {
    rw_joint_record *record;
    rw_joint_node *nodes[2];
    rw_row *rows;
    uint32_t row_count;
    uint32_t bounded_from;  ///< the rows before this have no bounds
    bool first[2], last[2]; ///< whether no earlier, or no later, link of its tree has the node
    bool keeps[2];          ///< whether no earlier link of its group has it
    uint8_t kind;  ///< the joint's, like the next two, so that most substeps need not read it
    bool governed; ///< it has a spring, a motor or a limit
    bool breakable;
    bool loose, broken;
    bool driving;        ///< its motor is getting somewhere
    float mending;       ///< 1/s, of its error
    float bracing;       ///< kg, against a sideways flutter of a taut rod, rope or spring
    rw_stance start;     ///< of this subtick
    rw_vector levers[2]; ///< now
    rw_vector swerve;    ///< of those, as its rows allow for it
} rw_joint_link;

RW_INLINE bool rw_is_rigid(const rw_joint_link *link, const rw_row *row)
{
    return link->kind != RW_DRAG_JOINT && row->place != RW_SPRING_PLACE && row->compliances[1] == 0;
}

/// Links in an order in which each cuts off a leaf of what is left.
typedef struct rw_joint_links {
    rw_joint_link *begin, *end;
} rw_joint_links;

#define RW_EACH_LINK(link, links)                                                                  \
    for (rw_joint_link * (link) = (links).begin; (link) < (links).end; (link)++)

typedef struct rw_group {
    rw_joint_links all;
    rw_joint_link *first_loose; ///< the links before it are the tree
} rw_group;

typedef struct rw_draft_link rw_draft_link;
typedef struct rw_draft_node rw_draft_node;

struct rw_joint_plan {
    RW_ARRAY(rw_group) groups;
    RW_ARRAY(rw_joint_link) links;
    RW_ARRAY(rw_joint_node) nodes;
    RW_ARRAY(rw_row) rows;
    RW_ARRAY(rw_draft_link) draft_links;
    RW_ARRAY(rw_draft_node) draft_nodes;
    rw_indices node_of_slot; ///< of the dynamic bodies that are awake
    rw_indices due;          ///< the groups of the subtick at hand
    uint32_t substeps_left;
    rw_motion stillness; ///< the velocity of the world
};

/// Brings the plan up to date. The order within a group follows from its joints' ids alone.
rw_joint_plan *rw_plan_joints(rw_world *world);

void rw_joint_plan_destroy(rw_joint_plan *plan);

/// After a subtick: what the load on a group and the gaps in its loops ask of its level.
void rw_note_load_demands(const rw_world *world, const rw_group *group);

/// Writes a link's rows, for how it stands at the start of a tick or after a substep.
void rw_write_rows(rw_joint_link *link, bool moved, float substep);

/// Brings the rows' allowance for turning up to date with the spins.
void rw_correct_swerve(rw_joint_link *link, float substep);

/// Works out the responses and masses of a tree's free rows.
void rw_factor_tree(rw_joint_links tree);

/// Applies again those of the last substep's impulses that solving the tree will not find anew.
void rw_warm_tree(rw_joint_links tree);

/// Gives a tree's bodies the impulses that its rows ask for.
void rw_solve_tree(rw_joint_links tree, bool relaxing, float substep);

#endif
