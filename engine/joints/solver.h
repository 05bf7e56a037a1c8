/// The passes over trees of joints, which are compiled once for each vector width. Trees of one
/// topology are solved side by side, one in each lane. With RW_LANES the states here are those of
/// all lanes.
#ifndef RW_JOINTS_SOLVER_H
#define RW_JOINTS_SOLVER_H

#include "dynamics/joint_frames.h"
#include "dynamics/motion.h"

enum {
    RW_MAX_LANES = 8
};

/// A joint's place in its tree. Each link cuts off a leaf of what the earlier ones have left.
typedef struct rw_link_topology {
    uint32_t nodes[2];      ///< by side, counted within the tree
    uint16_t kind;          ///< an rw_joint_kind
    bool is_pin;            ///< it closes a loop, and does no more than hold two anchors together
    bool is_ball;           ///< as in rw_joint
    bool first[2], last[2]; ///< whether no earlier, or no later, link of the tree has the node
} rw_link_topology;

/// A body as the joints see it for a subtick.
typedef union rw_node_state {
    struct {
        rw_word slot;    ///< a vacant one for the world
        rw_word target;  ///< the same if it is dynamic, or else 0
        rw_word touches; ///< all ones if it is near enough to something to have a contact
        rw_real rough_inverse_mass, rough_inverse_inertia; ///< its inverse mass, roughly
        rw_vector inverse_mass;
        rw_inertia inverse_inertia;
    };
    rw_real c[RW_ROW_LENGTH(5 + RW_DIM + RW_TRIANGLE(RW_PLANES))];
} rw_node_state;

/// What a subtick starts from and, in the same place, what it leaves.
typedef union rw_link_outcome {
    struct {
        rw_real angle; ///< of a hinge
        rw_real impulses[RW_JOINT_IMPULSES];
        rw_vector force; ///< this and the next two are means over the subtick
        rw_bivector torque;
        rw_real motor_force;
        rw_real armature_speed;
        rw_real error_speed;     ///< the most that a rigid row gives way in a substep, as a speed
        rw_word broken, driving; ///< all ones if so; the latter if its motor is getting somewhere
    };
    rw_real c[RW_ROW_LENGTH(6 + RW_JOINT_IMPULSES + RW_DOFS)];
} rw_link_outcome;

/// As in rw_joint_settings. A rod or a rope has its length as limits.
typedef union rw_link_settings {
    struct {
        rw_real lower, upper, break_force, break_torque;
        rw_real rest, stiffness, damping;
        rw_real
            geometric_stiffness; ///< kg, against a sideways flutter of a taut rod, rope or spring
        rw_real motor_speed, max_force, effort, armature;
    };
    rw_real c[12];
} rw_link_settings;

typedef struct rw_link_state {
    rw_link_settings settings;
    rw_link_outcome outcome;
    union {
        rw_joint_frames start;
        rw_real start_row[RW_ROW_LENGTH((3 + 2 * RW_DIM) * RW_DIM)];
    };
} rw_link_state;

/// What a ball joint has beside its link's state, in the frame of its base's mount.
typedef union rw_ball_state {
    struct {
        rw_ball_memory memory;
        rw_vector rest[RW_DIM]; ///< the axes of the body's mount there
        rw_bivector motor_spin, effort;
        rw_real lower_twist, upper_twist;
    };
    rw_real c[RW_ROW_LENGTH(5 * RW_PLANES + RW_DIM * RW_DIM + 2)];
} rw_ball_state;

enum {
    RW_BALL_STATE_ROWS = 2,               ///< in whose place a block keeps that
    RW_MAX_LINK_ROWS = 2 + 3 * RW_PLANES, ///< which a ball joint has
};

/// Trees of one topology that share no dynamic body.
typedef struct rw_tree_block {
    const struct rw_joint_solver *solver;
    const rw_link_topology *topologies;
    uint32_t link_count, node_count, row_count;
    uint32_t count;             ///< of trees; the other lanes repeat the first
    bool closes_loop;           ///< each is one joint that closes a loop
    uint32_t in_loop;           ///< a bit for each lane whose group has a loop-closing joint
    float *links[RW_MAX_LANES]; ///< the state of each tree's first link
    float *balls[RW_MAX_LANES]; ///< likewise, if it has a ball joint
    const uint32_t *nodes[RW_MAX_LANES]; ///< where each tree's nodes have their states
    size_t offset;                       ///< of its memory
} rw_tree_block;

/// The bodies' arrays are those of dynamics/motion.h, seen as plain floats.
typedef struct rw_tree_task {
    float *states, *step_states, *nodes;
    char *memory;
    float substep, time; ///< s
    float bias_rate;     ///< 1/s, of a tree's errors
    bool raised;         ///< above level 0
    bool is_last;        ///< substep of the subtick
    uint32_t lanes;      ///< a bit for each that RW_SOLVE_TREES_AGAIN is for
} rw_tree_task;

typedef enum rw_tree_pass {
    RW_PREPARE_TREES,
    RW_WARM_START_TREES,  ///< applies again the last substep's impulses of loop-closing joints
    RW_SOLVE_TREES,       ///< does that for the others, and solves
    RW_SOLVE_TREES_AGAIN, ///< solves again, after an impact
    RW_RELAX_TREES, ///< follows the bodies' steps, and takes back the speed that the bias left
    RW_RELAX_TREES_AGAIN,
    RW_FINISH_TREES, ///< writes the outcomes
    RW_TREE_PASS_COUNT,
} rw_tree_pass;

typedef struct rw_joint_solver {
    uint32_t lanes;
    size_t state_size, node_size, link_size, row_size; ///< of a block's memory
    void (*passes[RW_TREE_PASS_COUNT])(const rw_tree_task *task, const rw_tree_block *block);
} rw_joint_solver;

RW_INLINE uint32_t rw_max_rows(const rw_link_topology *topology)
{
    if (topology->is_ball)
        return RW_MAX_LINK_ROWS;
    static const uint8_t rows[RW_JOINT_KIND_COUNT] = {
        [RW_POINT_JOINT] = RW_DIM + 1,   [RW_HINGE_JOINT] = RW_DOFS + 2,
        [RW_SLIDER_JOINT] = RW_DOFS + 2, [RW_WELD_JOINT] = RW_DOFS,
        [RW_ROD_JOINT] = RW_DIM + 1,     [RW_ROPE_JOINT] = RW_DIM + 1,
        [RW_SPRING_JOINT] = RW_DIM + 3,  [RW_DRAG_JOINT] = RW_DIM,
    };
    return rows[topology->kind];
}

/// With the rows in whose place a block keeps a ball joint's state, and the factors between rows.
RW_INLINE uint32_t rw_room_in_rows(const rw_link_topology *topology)
{
    const uint32_t factors_per_row = 2 * RW_DOFS + RW_PLANES;
    uint32_t rows = rw_max_rows(topology), factors = rows * (rows - 1) / 2;
    return topology->is_ball * RW_BALL_STATE_ROWS + rows +
           (factors + factors_per_row - 1) / factors_per_row;
}

/// For any tree. Those of 8 lanes need AVX2.
const rw_joint_solver *rw_tree_solver_4(void);
const rw_joint_solver *rw_tree_solver_8(void);

/// For pins at level 0.
const rw_joint_solver *rw_pin_solver_4(void);
const rw_joint_solver *rw_pin_solver_8(void);

#endif
