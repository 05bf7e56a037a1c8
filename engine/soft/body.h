/// Soft bodies, as a world keeps them.
#ifndef RW_SOFT_BODY_H
#define RW_SOFT_BODY_H

#include "soft/contact.h"
#include "soft/kernels.h"
#include "world/world.h"

#include "rotorwire/soft.h"

/// Another body that a soft body touches, or a sensor that it is in.
typedef struct rw_touch {
    uint32_t id;
    uint32_t sensor; ///< 0 or 1
} rw_touch;

typedef RW_ARRAY(rw_touch) rw_touches;

/// A point between nodes that bore on a rigid part at the end of the last tick.
typedef struct rw_cached_contact {
    uint32_t body, part; ///< the body by id
    uint32_t count, nodes[RW_DIM];
    float weights[RW_DIM];
} rw_cached_contact;

/// What MATRIX keeps of a node.
typedef struct rw_matrix_node {
    rw_vector acceleration;
    rw_vector remainder; ///< of its travel, too small for the position to take yet
} rw_matrix_node;

/// All that decides a soft body's future.
typedef struct rw_soft_state {
    uint32_t id;
    rw_soft_model model;
    rw_soft_settings settings; ///< it owns the name; `layer` and `material` count as below
    uint32_t layer, material;
    bool awake;
    uint32_t resting;    ///< ticks in a row
    float peak_speed;    ///< m/s, the most that a node has had in those
    rw_vector drift;     ///< the velocity of the centre of mass in the first of them
    uint32_t recovering; ///< ticks for which it is still led back to its shape

    uint32_t node_count;
    /// Whole metres near the body. Positions count from here, and so stay fine wherever it goes.
    rw_vector origin;
    rw_particle *particles;   ///< and a spare one, all zeros
    rw_matrix_node *smoothed; ///< NULL for XPBD
    rw_vector *still_at;      ///< where the nodes were in the first tick of its rest
    float *masses;
    rw_vector *rest_positions; ///< in a frame of their own

    rw_symmetric rest_lengths; ///< of floats; it has no rows if the body has links
    RW_ARRAY(rw_soft_link) links;
    rw_indices cells; ///< n + 1 nodes each
    RW_ARRAY(float) cell_volumes;
    rw_indices faces; ///< n nodes each
    RW_ARRAY(rw_attachment) attachments;
    RW_ARRAY(rw_cached_contact) cached_contacts;
    rw_touches touches; ///< by ascending id; of two soft bodies, the earlier lists the later
} rw_soft_state;

/// What follows from the links, the cells and the masses.
typedef struct rw_soft_constraints {
    RW_ARRAY(rw_link_batch) links;
    RW_ARRAY(rw_cell_batch) cells;
    uint32_t cell_count;  ///< of those that have a volume
    float *cells_at_node; ///< how many
    /// Bounds on the square of the fastest vibration, at a stiffness and a volume stiffness of 1.
    float link_eigenvalue, cell_eigenvalue;
    float max_degree;  ///< the most links at one node
    float link_moment; ///< the sum of each strength times the square of its rest length
    bool has_shape;    ///< its cells hang together, and the rest positions fit their volumes
    uint64_t link_hash, cell_hash;
} rw_soft_constraints;

/// What follows from the nodes' motion, from the body's origin.
typedef struct rw_soft_bounds {
    rw_bounds now, swept; ///< of the nodes, and of their ways in a tick
    rw_vector shift;      ///< midway between theirs in a tick
    float tick_time;      ///< s
    float skin;           ///< m
    float margin;         ///< m, within which a contact is made
    float top_speed;
} rw_soft_bounds;

struct rw_soft_body {
    rw_soft_state state;
    uint32_t slot; ///< and its proxy, which is in no tree while it is disabled
    uint64_t user_data;
    rw_soft_constraints constraints;
    rw_soft_surface surface;
    rw_soft_bounds bounds;

    // These last for a tick.
    rw_particle *probes;
    rw_soft_contacts contacts;
    RW_ARRAY(rw_soft_hit) hits;
    RW_ARRAY(rw_attachment_constraint) attachment_constraints;
    RW_ARRAY(rw_soft_pair) pairs; ///< those past `pair_count` are kept for their memory
    uint32_t pair_count;
    uint32_t crushed; ///< cells, in the last step
    uint32_t place;   ///< among the awake
    uint32_t parent;  ///< the place of an earlier body of its group, or its own
    rw_soft_body *next_in_group;
};

/// Soft bodies that touch, or share a partner. They take their steps and fall asleep together.
typedef struct rw_soft_group {
    rw_soft_body *first;
    uint32_t first_partner;
    uint32_t steps; ///< a substep
    bool warm;      ///< it has taken one in this tick
} rw_soft_group;

#define RW_EACH_MEMBER(body, group)                                                                \
    for (rw_soft_body * (body) = (group)->first; body; (body) = (body)->next_in_group)

#define RW_EACH_PARTNER(partner, softs, group)                                                     \
    for (rw_partner * (partner) = rw_partner_at(softs, (group)->first_partner); partner;           \
         (partner) = rw_partner_at(softs, (partner)->next))

#define RW_EACH_SOFT_PAIR(pair, body)                                                              \
    for (uint32_t pair##_at = 0; pair##_at < (body)->pair_count; pair##_at++)                      \
        for (rw_soft_pair * (pair) = &(body)->pairs.items[pair##_at]; pair; (pair) = NULL)

/// Something in a tree, with a key that orders it by ids alone.
typedef struct rw_neighbour {
    uint64_t key;
    uint32_t proxy;
} rw_neighbour;

/// Where a node lies from the rigid part or the soft body at hand.
typedef struct rw_node_gap {
    uint64_t round; ///< in which it was taken
    bool attached;  ///< to that part's body, so it does not collide with it
    float distance;
    rw_vector normal;
    float closing; ///< m in a tick; only toward a soft body
} rw_node_gap;

/// A world has this from its first soft body on.
struct rw_softs {
    RW_POOL(rw_soft_body *) all;
    rw_id_map by_id;
    RW_ARRAY(rw_soft_body *) awake; ///< by ascending id while a tick is solved
    rw_broad_phase broad_phase;
    size_t parts; ///< as RW_MAX_SOFT_PARTS counts them
    uint32_t nodes;
    rw_map attachments_by_body; ///< a tally by rigid id
    RW_ARRAY(rw_tear) tears;
    const rw_soft_kernels *kernels;

    // These last for a tick at most.
    RW_ARRAY(rw_soft_group) groups;
    RW_ARRAY(rw_partner) partners;
    rw_indices partner_by_slot; ///< may be stale: the partner's own slot tells
    RW_ARRAY(rw_neighbour) neighbours;
    RW_ARRAY(rw_node_gap) node_gaps;
    uint64_t gap_round;
    rw_touches touches;
};

RW_INLINE rw_partner *rw_partner_at(const rw_softs *softs, uint32_t index)
{
    return index == RW_NONE ? NULL : &softs->partners.items[index];
}

/// Makes all node gaps stale, and room for those of a body's nodes. Returns the new round.
uint64_t rw_begin_node_gaps(rw_softs *softs, const rw_soft_body *body);

/// NULL if there is no soft body of this id.
rw_soft_body *rw_soft_body_of(const rw_world *world, uint32_t id);

/// The same, with an error.
rw_status rw_find_soft_body(const rw_world *world, uint32_t id, rw_soft_body **body,
                            rw_error *error);

RW_INLINE bool rw_is_dense(const rw_soft_state *state)
{
    return state->rest_lengths.rows > 0;
}

RW_INLINE float *rw_rest_length_at(const rw_soft_state *state, uint32_t a, uint32_t b)
{
    return rw_symmetric_at(&state->rest_lengths, a, b);
}

RW_INLINE uint32_t rw_link_count(const rw_soft_state *state)
{
    return rw_is_dense(state) ? RW_TRIANGLE(state->node_count - 1) : state->links.count;
}

/// A matrix is gone through by diagonals, along which few links share a node.
RW_INLINE rw_soft_link rw_link_at(const rw_soft_state *state, uint32_t index)
{
    if (!rw_is_dense(state))
        return state->links.items[index];
    uint32_t count = state->node_count, a = index % count, b = (a + 1 + index / count) % count;
    return (rw_soft_link){a, b, *rw_rest_length_at(state, a, b), 1};
}

RW_INLINE const uint32_t *rw_cell_at(const rw_soft_state *state, uint32_t index)
{
    return &state->cells.items[(size_t)index * (RW_DIM + 1)];
}

RW_INLINE rw_vector rw_node_position(const rw_soft_state *state, uint32_t node)
{
    return rw_add(state->origin, state->particles[node].position);
}

/// A rigid body's centre of mass from this one's origin, as finely as if that were the world's.
RW_INLINE rw_vector rw_centre_from(const rw_soft_state *state, const rw_body *rigid)
{
    return rw_add(rw_sub(rigid->centre, state->origin), rigid->remainder);
}

/// The same for its pose.
RW_INLINE rw_pose rw_pose_from(const rw_soft_state *state, const rw_body *rigid)
{
    const rw_frame *frame = &rigid->pose.frame;
    return (rw_pose){rw_sub(rw_centre_from(state, rigid), rw_rotate(frame, rigid->shape->centre)),
                     *frame};
}

RW_INLINE void rw_set_pinned(rw_soft_state *state, uint32_t node, bool pinned)
{
    state->particles[node].inverse_mass = pinned ? 0 : 1 / state->masses[node];
    if (pinned)
        state->particles[node].velocity = (rw_vector){0};
}

/// n!, which is the outer product of a cell's edges over its volume.
RW_INLINE double rw_cells_in_a_cube(void)
{
    double count = 1;
    RW_EACH_AXIS (i)
        count *= i + 1;
    return count;
}

size_t rw_soft_parts(const rw_soft_state *state);

/// Gives an empty state this many nodes, all zeros.
void rw_allocate_nodes(rw_soft_state *state, uint32_t count);

/// Holds the nodes to the speed that input may have. False if one is past all bounds.
bool rw_limit_nodes(rw_soft_state *state);

void rw_stop_nodes(rw_soft_state *state);

void rw_soft_state_free(rw_soft_state *state);

/// Adds a body's attachments to the tally, or with -1 takes them out.
void rw_count_attachments(rw_softs *softs, const rw_soft_state *state, int change);

/// Lists it as awake or does not, and takes its proxy to the tree for that.
void rw_set_soft_awake(rw_world *world, rw_soft_body *body, bool awake);

#endif
