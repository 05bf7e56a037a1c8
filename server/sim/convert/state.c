#include "sim/convert/state.h"

#include <inttypes.h>
#include <stdio.h>

#include "proto/protobuf.h"
#include "sim/convert/body.h"
#include "sim/convert/geometry.h"
#include "sim/convert/joint.h"
#include "sim/convert/soft.h"

static double_list write_doubles(converter *c, const double *values, size_t count)
{
    return (double_list){arena_copy(c->memory, values, count * sizeof *values), count};
}

static const char *write_hash(converter *c, uint64_t hash)
{
    size_t size = 2 * sizeof hash + 1;
    char *text = arena_allocate(c->memory, size);
    snprintf(text, size, "%016" PRIx64, hash);
    return text;
}

msg_State write_state(converter *c, const rw_world *world)
{
    rw_totals totals = rw_world_totals(world);
    msg_State state = {
        .tick = rw_world_tick(world),
        .dimension = c->dimension,
        .hash = write_hash(c, rw_world_hash(world)),
        .kinetic_energy = totals.kinetic_energy,
        .potential_energy = totals.potential_energy,
        .momentum = write_doubles(c, totals.momentum, c->dimension),
        .angular_momentum = write_doubles(c, totals.angular_momentum, rw_plane_count(c->dimension)),
    };
    uint32_list ids = write_body_ids(c, world);
    msg_BodyState *bodies = LIST_EXTEND(state.bodies, ids.count, c->memory);
    for (size_t i = 0; i < ids.count; i++)
        bodies[i] = write_body_state(c, world, ids.items[i]);
    ids = write_soft_ids(c, world);
    for (size_t i = 0; i < ids.count; i++)
        *LIST_APPEND(state.soft_bodies, c->memory) = write_soft_state(c, world, ids.items[i], true);
    ids = write_joint_ids(c, world, 0);
    for (size_t i = 0; i < ids.count; i++)
        *LIST_APPEND(state.joints, c->memory) = write_joint_state(c, world, ids.items[i]);
    return state;
}

msg_Snapshot write_snapshot(converter *c, const rw_world *world)
{
    size_t count = rw_world_counts(world).moving_bodies;
    msg_Snapshot snapshot = {.tick = rw_world_tick(world)};
    uint32_t *ids = LIST_EXTEND(snapshot.ids, count, c->memory);
    float *positions = LIST_EXTEND(snapshot.positions, count * c->dimension, c->memory);
    float *rotors = LIST_EXTEND(snapshot.rotors, count * rw_rotor_length(c->dimension), c->memory);
    rw_world_read_poses(world, (uint32_t)count, ids, positions, rotors);
    uint32_list soft = write_soft_ids(c, world);
    msg_SoftBodyState *states = LIST_EXTEND(snapshot.soft_bodies, soft.count, c->memory);
    for (size_t i = 0; i < soft.count; i++)
        states[i] = write_soft_state(c, world, soft.items[i], false);
    return snapshot;
}

msg_Changes write_tick_changes(converter *c, const rw_world *world)
{
    rw_events events = rw_world_events(world);
    msg_Changes changes = {
        .removed = write_integers(c, events.escaped, events.escaped_count),
        .removed_joints = write_integers(c, events.lost_joints, events.lost_joint_count),
    };
    write_tears(c, world, &changes);
    return changes;
}

bool changes_lack_shapes(const msg_Changes *changes)
{
    for (size_t i = 0; i < changes->changed.count; i++)
        if (!changes->changed.items[i].which_shape)
            return true;
    return false;
}

/// Leaves out a body that has no shape to give, since the same changes remove it.
static void add_shapes(converter *c, const rw_world *physics, msg_Changes *changes)
{
    const msg_Body *given = changes->changed.items;
    size_t count = changes->changed.count;
    memset(&changes->changed, 0, sizeof changes->changed);
    for (size_t i = 0; i < count; i++) {
        msg_Body body = given[i];
        if (body.which_shape || write_shape_of(c, physics, body.id, &body))
            *LIST_APPEND(changes->changed, c->memory) = body;
    }
}

bool changes_drop_teleports(msg_Changes *changes)
{
    changes->teleports.count = 0;
    msg_Changes news = *changes;
    news.has_sender = false;
    return !protobuf_is_empty(&msg_Changes_schema, &news);
}

msg_ServerMessage compose_changes(converter *c, const rw_world *physics, msg_Changes changes,
                                  bool adds_shapes)
{
    changes.tick = rw_world_tick(physics);
    if (adds_shapes)
        add_shapes(c, physics, &changes);
    write_changed_geometries(c, physics, &changes);
    return SERVER_MESSAGE(changes, changes);
}
