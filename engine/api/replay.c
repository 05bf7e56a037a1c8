/// The calls by which a world follows what another version of the simulation recorded.
#include "joints/store.h"

#include "core/check.h"
#include "rotorwire/replay.h"
#include "soft/bounds.h"
#include "soft/check.h"
#include "soft/tear.h"
#include "soft/wake.h"
#include "world/body_check.h"
#include "world/keep.h"

void rw_world_skip_ids(rw_world *world, uint32_t last_id, uint32_t last_joint_id)
{
    if (last_id > world->last_id)
        world->last_id = last_id;
    if (last_joint_id > (world->joints ? world->joints->last_id : 0))
        rw_joints_of(world)->last_id = last_joint_id;
}

void rw_world_skip_tick(rw_world *world)
{
    rw_begin_tick_events(&world->events);
    world->tick++;
    world->events.published = world->events.list.count;
    for (uint32_t i = 0; i < world->bodies.awake.count; i++) {
        uint32_t slot = world->bodies.awake.items[i];
        world->bodies.states[slot].velocity = (rw_motion){.c = {0}};
        rw_body_at(world, slot)->momentum = (rw_bivector){0};
    }
    if (!world->softs)
        return;
    world->softs->tears.count = 0;
    for (uint32_t i = 0; i < world->softs->awake.count; i++)
        rw_stop_nodes(&world->softs->awake.items[i]->state);
}

/// The factor that makes a rate of what was covered in a tick, but none above the limit.
static float per_second(const rw_world *world, float covered, float limit)
{
    return rw_min(1 / world->tick_time, 0.999f * limit / rw_max(covered, 1e-30f));
}

static rw_vector velocity_over(const rw_world *world, rw_vector shift)
{
    return rw_scale(shift, per_second(world, rw_length(shift), RW_MAX_SPEED));
}

/// The turn is taken to be small. The factor is the start of the series for asin(x) / x.
static rw_bivector spin_between(const rw_world *world, rw_rotor from, rw_rotor to)
{
    rw_rotor turn = rw_rotor_mul(to, rw_rotor_reverse(from));
    rw_bivector sines;
    RW_EACH_PLANE (p)
        sines.c[p] = turn.c[rw_blade_of_plane(p)];
    float factor = 1 + rw_bivector_dot(sines, sines) / 6;
    rw_bivector angles = rw_bivector_scale(sines, turn.c[0] < 0 ? 2 * factor : -2 * factor);
    return rw_bivector_scale(angles, per_second(world, rw_bivector_length(angles), RW_MAX_SPIN));
}

rw_status rw_world_move_body(rw_world *world, uint32_t id, const float *position,
                             const float *rotor, rw_error *error)
{
    uint32_t slot;
    rw_rotor turned;
    rw_body_def def;
    RW_TRY(rw_find_body(world, "id", id, &slot, error));
    RW_TRY(rw_check_point("position", position, error));
    RW_TRY(rw_check_rotor(rotor, &turned, error));
    RW_TRY(rw_world_read_body(world, id, &def, error));
    const rw_body *body = rw_body_at(world, slot);
    rw_pose pose = {rw_vector_from(position), rw_rotor_frame(turned)};
    rw_vector centre = rw_to_world(&pose, body->shape->centre);
    rw_vector_write(rw_add(pose.origin, rw_shift_into_bounds(world, centre)), def.position);
    rw_rotor_write(&turned, def.rotor);
    if (!def.disabled) {
        rw_vector_write(velocity_over(world, rw_sub(centre, body->centre)), def.velocity);
        rw_bivector_write(spin_between(world, body->rotor, turned), def.spin);
    }
    return rw_world_write_body(world, &def, error);
}

rw_status rw_world_move_soft_body(rw_world *world, uint32_t id, const float *positions,
                                  size_t node_count, rw_error *error)
{
    rw_soft_body *body;
    RW_TRY(rw_find_soft_body(world, id, &body, error));
    rw_soft_state *state = &body->state;
    if (node_count != state->node_count)
        return rw_fail(error, RW_INVALID, "positions", "are for %zu nodes, but body %u has %u",
                       node_count, id, state->node_count);
    RW_TRY(rw_check_numbers(error, "positions", positions, node_count * RW_DIM, -RW_MAX_COORDINATE,
                            RW_MAX_COORDINATE));
    rw_wake_soft_with_neighbours(world, body);
    for (size_t node = 0; node < node_count; node++) {
        rw_particle *particle = &state->particles[node];
        rw_vector position = rw_sub(rw_vector_from(&positions[node * RW_DIM]), state->origin);
        if (particle->inverse_mass > 0 && !state->settings.disabled)
            particle->velocity = velocity_over(world, rw_sub(position, particle->position));
        particle->position = position;
    }
    rw_move_soft_into_bounds(world, body);
    return RW_OK;
}

rw_status rw_world_tear(rw_world *world, uint32_t id, const uint32_t *nodes, size_t link_count,
                        rw_error *error)
{
    rw_soft_body *body;
    RW_TRY(rw_find_soft_body(world, id, &body, error));
    RW_TRY_EACH(i, "nodes", link_count,
                rw_check_ends(&body->state, nodes[2 * i], nodes[2 * i + 1], error));
    rw_map torn = {0};
    for (size_t i = 0; i < link_count; i++)
        rw_map_set(&torn, rw_unordered_key(nodes[2 * i], nodes[2 * i + 1]), 0);
    rw_wake_soft_with_neighbours(world, body);
    rw_remove_torn_links(world->softs, body, &torn);
    rw_update_soft_bounds(world, body);
    return RW_OK;
}
