/// Turns the solver's travel into poses, once a subtick.
#include "step/stages.h"

#include "api/bodies.h"
#include "core/tuning.h"
#include "dynamics/turn.h"
#include "joints/store.h"
#include "step/sleep.h"
#include "world/body_check.h"
#include "world/colliders.h"
#include "world/keep.h"
#include "world/level.h"

enum {
    BODIES_PER_SLICE = 32,
    BODIES_PER_BATCH = 16,
};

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

RW_INLINE void write_turn(const rw_world *world, uint32_t slot, rw_turn_row *row)
{
    row->rotor = rw_body_at(world, slot)->rotor;
    row->angles = world->bodies.step_states[slot].travel.angular;
}

static void write_tumble(const rw_world *world, uint32_t slot, rw_tumble_row *row)
{
    const rw_body *body = rw_body_at(world, slot);
    write_turn(world, slot, &row->turn);
    row->turn.frame = body->pose.frame;
    row->spin = world->bodies.states[slot].velocity.angular;
    row->momentum = body->momentum;
    row->principal = body->shape->principal;
    row->moments = body->shape->moments;
    row->mass = body->mass;
    bool pushed = false;
    RW_EACH_PLANE (p)
        pushed |= row->spin.c[p] != world->bodies.step_states[slot].first_spin.c[p];
    row->pushed = pushed;
    row->follows = pushed && (rw_bivector_length(row->turn.angles) < RW_MIN_TUMBLE ||
                              is_turned_by_joints(world, slot, row->spin));
}

RW_INLINE void read_turn(rw_world *world, uint32_t slot, const rw_turn_row *row)
{
    rw_body *body = rw_body_at(world, slot);
    rw_shift_centre(body, world->bodies.step_states[slot].travel.linear);
    body->rotor = row->rotor;
    rw_set_frame(body, &row->frame);
    bool rebuilds = RW_DIM >= 6 && (world->tick + body->id) % RW_ROTOR_REBUILD_INTERVAL == 0;
    if (rebuilds) {
        body->rotor = rw_rotor_of_frame(row->frame, row->rotor);
        rw_update_pose(body);
    }
    if (!body->shape->isotropic && body->kind == RW_DYNAMIC && (!body->tumbles || rebuilds))
        rw_update_inverse_mass(&world->bodies, slot);
}

static void read_tumble(rw_world *world, uint32_t slot, const rw_tumble_row *row)
{
    rw_body *body = rw_body_at(world, slot);
    body->momentum = row->momentum;
    world->bodies.states[slot].velocity.angular = row->spin;
    if (!body->held)
        world->bodies.inertias[slot].inverse = row->inverse_inertia;
    read_turn(world, slot, &row->turn);
}

/// Gives up to a batch of bodies their new poses.
static void update_poses(rw_world *world, const uint32_t *slots, uint32_t count)
{
    rw_turn_row turns[BODIES_PER_BATCH];
    rw_tumble_row tumbles[BODIES_PER_BATCH];
    rw_turn_row *turn = turns;
    rw_tumble_row *tumble = tumbles;
    for (uint32_t i = 0; i < count; i++) {
        if (rw_body_at(world, slots[i])->tumbles)
            write_tumble(world, slots[i], tumble++);
        else
            write_turn(world, slots[i], turn++);
    }
    rw_turn_rows(turns->c, (uint32_t)(turn - turns));
    rw_tumble_rows(tumbles->c, (uint32_t)(tumble - tumbles), world->subtick.time);
    turn = turns;
    tumble = tumbles;
    for (uint32_t i = 0; i < count; i++) {
        if (rw_body_at(world, slots[i])->tumbles)
            read_tumble(world, slots[i], tumble++);
        else
            read_turn(world, slots[i], turn++);
    }
}

/// Sees to all that follows from a body's new pose. Returns whether its proxies need a look.
RW_INLINE bool finish_move(rw_world *world, uint32_t slot, rw_thread_scratch *thread)
{
    rw_body *body = rw_body_at(world, slot);
    const rw_shape *shape = body->shape;
    const rw_motion *travel = &world->bodies.step_states[slot].travel;
    rw_motion *velocity = &world->bodies.states[slot].velocity;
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
        return false;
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
    return (body->proxy_slack <= rw_length(bound->next_shift) + bound->next_turn) |
           ((world->tick + body->id) % RW_PROXY_INTERVAL == 0);
}

static void move_slice(void *context, rw_slice slice)
{
    rw_world *world = context;
    rw_thread_scratch *thread = &world->scratch->threads[slice.index];
    rw_range range = rw_range_of(slice, world->subtick.slots->count);
    for (uint32_t first = range.begin; first < range.end; first += BODIES_PER_BATCH) {
        const uint32_t *slots = &world->subtick.slots->items[first];
        uint32_t count =
            range.end - first < BODIES_PER_BATCH ? range.end - first : BODIES_PER_BATCH;
        update_poses(world, slots, count);
        uint32_t refits = 0; // a bit for each, so that no branch waits for a body's square roots
        for (uint32_t i = 0; i < count; i++)
            refits |= (uint32_t)finish_move(world, slots[i], thread) << i;
        for (; refits; refits &= refits - 1)
            rw_list_refits(world, slots[__builtin_ctz(refits)], &thread->refits);
    }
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
