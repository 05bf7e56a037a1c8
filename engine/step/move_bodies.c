/// Turns the solver's travel into poses, once a subtick.
#include "step/stages.h"

#include "api/bodies.h"
#include "core/tuning.h"
#include "dynamics/inertia.h"
#include "joints/store.h"
#include "step/sleep.h"
#include "world/body_check.h"
#include "world/colliders.h"
#include "world/keep.h"
#include "world/level.h"

enum {
    BODIES_PER_SLICE = 32
};

RW_INLINE void orient(const rw_world *world, rw_body *body, rw_rotor rotor)
{
    float square = 0;
    RW_EACH (i, RW_EVEN_BLADES)
        square += rotor.c[i] * rotor.c[i];
    if (fabsf(square - 1) < 0.01f) // or else the turn was too large for a float to tell
        body->rotor = rw_rotor_renormalize(rotor);
    if (RW_DIM >= 6 && (world->tick + body->id) % RW_ROTOR_REBUILD_INTERVAL == 0)
        body->rotor = rw_rotor_of_frame(rw_rotor_frame(body->rotor), body->rotor);
    rw_update_pose(body);
}

RW_INLINE void turn(const rw_world *world, rw_body *body, rw_bivector angles)
{
    orient(world, body, rw_rotor_mul(rw_rotor_of_angles(angles), body->rotor));
}

/// Whether joints, and not its own momentum, decided how a body turned in this tick. It must then
/// end up where they believe it to be.
static bool is_turned_by_joints(const rw_world *world, uint32_t slot, rw_bivector spin)
{
    rw_bivector change = rw_bivector_sub(spin, world->bodies.step_states[slot].first_spin);
    bool is_forced = rw_bivector_length(change) > 0.5f * rw_bivector_length(spin);
    RW_EACH_JOINT_END (end, world, slot) // an armature would not let it tumble
        if (is_forced ||
            (end % 2 == RW_BODY && rw_joint_at(world, end / 2)->joint.settings.armature > 0))
            return true;
    return false;
}

/// The solver held the body's inertia fixed. As it turns, its momentum stays and its spin changes.
static void tumble(rw_world *world, uint32_t slot, rw_bivector angles, rw_bivector *spin)
{
    rw_body *body = rw_body_at(world, slot);
    rw_bivector moments = body->shape->moments, mean_momentum = body->momentum;
    rw_frame before = rw_principal_axes(body);
    bool pushed = false;
    RW_EACH_PLANE (p)
        pushed |= spin->c[p] != world->bodies.step_states[slot].first_spin.c[p];
    if (pushed) {
        body->momentum = rw_momentum_of_spin(&before, moments, *spin);
        mean_momentum = rw_momentum_of_spin(&before, moments,
                                            rw_bivector_scale(angles, 1 / world->subtick.time));
    }
    if (pushed &&
        (rw_bivector_length(angles) < RW_MIN_TUMBLE || is_turned_by_joints(world, slot, *spin)))
        turn(world, body, angles);
    else
        orient(world, body,
               rw_tumble(body->rotor, before, moments, mean_momentum, world->subtick.time));

    rw_frame after = rw_principal_axes(body);
    float energy = rw_bivector_dot(*spin, body->momentum);
    *spin = rw_spin_of_momentum(&after, moments, body->momentum);
    // A thin body that was struck late in the tick has turned by another momentum than it ends
    // with, which could give it any spin about its length. Then the momentum turns along.
    if (pushed && rw_bivector_dot(*spin, body->momentum) > 1.01f * energy) {
        body->momentum = rw_rotate_bivector(&after, rw_unrotate_bivector(&before, body->momentum));
        *spin = rw_spin_of_momentum(&after, moments, body->momentum);
    }
}

RW_INLINE void move_body(rw_world *world, uint32_t slot, rw_thread_scratch *thread)
{
    rw_body *body = rw_body_at(world, slot);
    const rw_shape *shape = body->shape;
    const rw_motion *travel = &world->bodies.step_states[slot].travel;
    rw_motion *velocity = &world->bodies.states[slot].velocity;
    rw_shift_centre(body, travel->linear);
    if (body->tumbles)
        tumble(world, slot, travel->angular, &velocity->angular);
    else
        turn(world, body, travel->angular);
    if (!shape->isotropic && body->kind == RW_DYNAMIC)
        rw_update_inverse_mass(&world->bodies, slot);
    if (body->conveys)
        rw_update_surface_velocity(&world->bodies, slot);

    float speed = rw_length(velocity->linear), spin = rw_bivector_length(velocity->angular);
    if (speed > 0.5f * RW_MAX_SPEED || spin > 0.5f * RW_MAX_SPIN)
        rw_limit_motion(body, velocity);
    float distance = rw_length(travel->linear), angle = rw_bivector_length(travel->angular);
    if (!isfinite(speed + spin + angle) ||
        !(rw_is_in_bounds(world, body->centre, 0) || rw_stop_at_bounds(world, slot)) ||
        !rw_is_in_range(body->pose.origin)) {
        *rw_append(&thread->escaped) = body->id;
        return;
    }
    rw_motion_bound *bound = &world->bodies.motion_bounds[slot];
    float time = world->subtick.time, turned = angle * shape->outer_radius;
    if (world->clock == RW_WHOLE_TICK && world->def.allow_sleep)
        rw_update_sleep_timers(world, slot, speed + spin * shape->outer_radius, distance + turned,
                               rw_length(rw_sub(travel->linear, bound->shift)));
    float far = shape->inner_radius > 0 ? RW_SWEEP_FRACTION * shape->inner_radius : body->skin;
    if (body->kind == RW_DYNAMIC && !body->sensor && distance > far) {
        rw_vector predicted = rw_scale(bound->next_shift, time / world->tick_time);
        *rw_append(&thread->fast_bodies) =
            (rw_fast_body){slot, 1, time, rw_length(rw_sub(travel->linear, predicted)) > far};
    }
    bound->shift = travel->linear;
    bound->turn = rw_surface_speed(body, travel->angular, angle);
    rw_predict_motion(world, slot);
    // A body at rest is looked at now and then too, since its proxies may have to shrink.
    body->proxy_slack -= distance + bound->turn;
    if (body->proxy_slack <= rw_length(bound->next_shift) + bound->next_turn ||
        (world->tick + body->id) % RW_PROXY_INTERVAL == 0)
        rw_list_refits(world, slot, &thread->refits);
}

static void move_slice(void *context, rw_slice slice)
{
    rw_world *world = context;
    rw_range range = rw_range_of(slice, world->subtick.slots->count);
    for (uint32_t i = range.begin; i < range.end; i++)
        move_body(world, world->subtick.slots->items[i], &world->scratch->threads[slice.index]);
}

static void remove_escaped(rw_world *world)
{
    rw_event_log *log = &world->events;
    uint32_t first = log->escaped.count;
    RW_EACH_THREAD (thread, world) {
        for (uint32_t i = 0; i < thread->escaped.count; i++)
            *rw_append(&log->escaped) = thread->escaped.items[i];
        rw_clear_scratch(&thread->escaped);
    }
    rw_sort_from(&log->escaped, first, rw_compare_indices);
    uint32_t first_event = log->list.count;
    for (uint32_t i = first; i < log->escaped.count; i++) {
        uint32_t slot = rw_id_map_find(&world->bodies.by_id, log->escaped.items[i]);
        rw_remove_joints_of(world, slot, true);
        rw_remove_body_at(world, slot);
    }
    rw_sort_events_from(log, first_event);
}

void rw_move_bodies(rw_world *world)
{
    rw_workers_run(world->workers, world->subtick.slots->count, BODIES_PER_SLICE, move_slice,
                   world);
    RW_EACH_THREAD (thread, world) {
        for (uint32_t i = 0; i < thread->refits.count; i++)
            rw_broad_phase_move(&world->broad_phase, thread->refits.items[i].collider,
                                thread->refits.items[i].bounds);
        rw_clear_scratch(&thread->refits);
    }
    remove_escaped(world);
}
