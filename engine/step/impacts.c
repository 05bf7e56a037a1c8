/// Bounces, as Newton's impulses with friction, one at a time in the order in which they happen.
/// They are outside the warm start. Each hands its impulse on to the next body, as in a cradle.
#include "step/impacts.h"

#include "core/tuning.h"
#include "joints/passes.h"
#include "world/level.h"
#include "world/monitor.h"

/// A contact's two bodies, by side.
typedef struct body_pair {
    const rw_world *world;
    rw_contact contact;
    uint32_t slots[2];
    rw_motion velocities[2];
    rw_motion impulses[2]; ///< that they have been given
    rw_vector conveying;   ///< how b's surface runs relative to a's, across the normal
} body_pair;

static void read_body_pair(const rw_world *world, uint32_t pair, body_pair *bodies)
{
    bodies->world = world;
    rw_read_contact(world, rw_pair_at(world, pair), &bodies->contact);
    bodies->slots[0] = bodies->contact.a;
    bodies->slots[1] = bodies->contact.b;
    const rw_vector_row *surfaces = world->bodies.surface_velocities;
    bodies->conveying =
        rw_reject(rw_sub(surfaces[bodies->slots[1]].vector, surfaces[bodies->slots[0]].vector),
                  bodies->contact.normal);
    RW_EACH (side, 2) {
        bodies->velocities[side] = world->bodies.states[bodies->slots[side]].velocity;
        bodies->impulses[side] = (rw_motion){.c = {0}};
    }
}

static rw_vector arm_of(const body_pair *bodies, int side, rw_vector offset)
{
    return rw_add(side ? bodies->contact.anchor_b : bodies->contact.anchor_a, offset);
}

/// How b's point at this offset moves relative to a's.
static rw_vector relative_at(const body_pair *bodies, const rw_motion *a, const rw_motion *b,
                             rw_vector offset)
{
    return rw_sub(rw_velocity_at(b, arm_of(bodies, 1, offset)),
                  rw_velocity_at(a, arm_of(bodies, 0, offset)));
}

static float closing_at(const body_pair *bodies, const rw_motion *a, const rw_motion *b,
                        uint32_t point)
{
    return -rw_dot(relative_at(bodies, a, b, bodies->contact.points[point].offset),
                   bodies->contact.normal);
}

static float closing_now(const body_pair *bodies, uint32_t point)
{
    return closing_at(bodies, &bodies->velocities[0], &bodies->velocities[1], point);
}

/// Gives b an impulse at an offset, and a its opposite.
static void apply_impulse(body_pair *bodies, rw_vector offset, rw_vector impulse)
{
    for (int side = 0; side < 2; side++) {
        rw_motion own = {.c = {0}};
        own.linear = side ? impulse : rw_negate(impulse);
        own.angular = rw_wedge(arm_of(bodies, side, offset), own.linear);
        rw_motion response =
            rw_response_to(&bodies->world->bodies, bodies->slots[side], own.linear, own.angular);
        bodies->velocities[side] = rw_motion_add_scaled(bodies->velocities[side], response, 1);
        bodies->impulses[side] = rw_motion_add_scaled(bodies->impulses[side], own, 1);
    }
}

/// The mass that an impulse along a unit direction feels, or 0 if neither body can move that way.
static float mass_along(const body_pair *bodies, rw_vector offset, rw_vector direction)
{
    float inverse_mass = 0;
    for (int side = 0; side < 2; side++) {
        rw_vector arm = arm_of(bodies, side, offset);
        rw_motion response = rw_response_to(&bodies->world->bodies, bodies->slots[side], direction,
                                            rw_wedge(arm, direction));
        inverse_mass += rw_dot(rw_velocity_at(&response, arm), direction);
    }
    return inverse_mass > 1e-30f ? 1 / inverse_mass : 0;
}

static float gap_at(const body_pair *bodies, uint32_t point)
{
    const rw_body_state *states = bodies->world->bodies.states;
    float stepped =
        closing_at(bodies, &states[bodies->slots[0]].delta, &states[bodies->slots[1]].delta, point);
    return rw_max(bodies->contact.points[point].separation - stepped, 0);
}

/// The speed at which a point closes, by its causes.
typedef struct approach {
    float carried; ///< over from the last substep
    float pressed; ///< by this substep's forces
    /// By the warm start of other contacts. The solver may take that back, so a bounce that turned
    /// it round would make energy, again and again where a body is wedged.
    float unsettled;
} approach;

static approach approach_at(const body_pair *bodies, uint32_t point, float closing)
{
    const rw_motion *last[2], *free[2];
    RW_EACH (side, 2) {
        last[side] = &bodies->world->bodies.rare_states[bodies->slots[side]].last_velocity;
        free[side] = &bodies->world->bodies.step_states[bodies->slots[side]].free_velocity;
    }
    float before = closing_at(bodies, last[0], last[1], point);
    // Other contacts hand a force on, but are no source of one.
    float most = fabsf(closing_at(bodies, free[0], last[1], point) - before) +
                 fabsf(closing_at(bodies, last[0], free[1], point) - before);
    float pressed = rw_min(closing - before, most);
    return (approach){before, pressed, closing - before - pressed};
}

/// A bounce ends where what presses the two together would soon bring them back.
static bool is_fast_enough(const rw_world *world, approach speed)
{
    return speed.carried + speed.pressed >
           rw_max(RW_BOUNCE_SUBTICKS * (float)world->def.substeps * speed.pressed,
                  rw_min_impact_speed(world));
}

/// The time into this substep at which the two bounce, or INFINITY.
static float time_of_impact(const body_pair *bodies)
{
    const rw_contact *contact = &bodies->contact;
    float delay = INFINITY;
    for (uint32_t i = 0; i < contact->count && contact->restitution > 0; i++) {
        const rw_contact_point *point = &contact->points[i];
        float closing = closing_now(bodies, i), gap = gap_at(bodies, i);
        // A point that carries more than the impact is being squeezed, not struck.
        if (gap < closing * (RW_BOUNCE_LOOKAHEAD * bodies->world->subtick.substep) &&
            is_fast_enough(bodies->world, approach_at(bodies, i, closing)) &&
            closing * mass_along(bodies, point->offset, contact->normal) > point->impulse)
            delay = rw_min(delay, gap / closing);
    }
    return delay;
}

/// The points that meet at one moment.
typedef struct impact {
    uint32_t count, points[RW_MAX_POINTS];
    float masses[RW_MAX_POINTS], rebounds[RW_MAX_POINTS];
    rw_vector middle;
    float speed; ///< of the fastest
} impact;

static impact impact_at(const body_pair *bodies, float delay)
{
    const float flat_angle = 0.01f; // rad: a face that is tilted less lands flat
    const rw_contact *contact = &bodies->contact;
    float gaps[RW_MAX_POINTS];
    uint32_t first = 0;
    for (uint32_t i = 0; i < contact->count; i++) {
        gaps[i] = gap_at(bodies, i) - closing_now(bodies, i) * delay;
        first = gaps[i] < gaps[first] ? i : first;
    }
    impact hit = {0};
    for (uint32_t i = 0; i < contact->count; i++) {
        rw_vector offset = contact->points[i].offset;
        if (gaps[i] >
                1e-7f + flat_angle * rw_length(rw_sub(offset, contact->points[first].offset)) &&
            i != first)
            continue;
        float closing = closing_now(bodies, i);
        float unsettled = approach_at(bodies, i, closing).unsettled;
        closing = rw_max(closing - unsettled, 0);
        hit.points[hit.count] = i;
        hit.masses[hit.count] = mass_along(bodies, offset, contact->normal);
        hit.rebounds[hit.count++] = contact->restitution * closing - unsettled;
        hit.middle = rw_add(hit.middle, offset);
        hit.speed = rw_max(hit.speed, closing);
    }
    hit.middle = rw_scale(hit.middle, 1 / (float)hit.count);
    return hit;
}

/// Stops what sliding it can, and returns the new sum of its impulses.
static rw_vector solve_friction(body_pair *bodies, rw_vector offset, rw_vector accumulated,
                                float limit)
{
    rw_vector slip =
        rw_reject(relative_at(bodies, &bodies->velocities[0], &bodies->velocities[1], offset),
                  bodies->contact.normal);
    slip = rw_add(slip, bodies->conveying);
    rw_vector sum =
        rw_add_scaled(accumulated, slip, -mass_along(bodies, offset, rw_normalize(slip)));
    // Scaled first, since the square of an impulse can overflow.
    float excess = rw_length(rw_scale(sum, 1 / limit));
    sum = excess > 1 ? rw_scale(sum, 1 / excess) : sum;
    apply_impulse(bodies, offset, rw_sub(sum, accumulated));
    return sum;
}

static void solve_impact(body_pair *bodies, const impact *first_impact)
{
    const rw_contact *contact = &bodies->contact;
    float impulses[RW_MAX_POINTS] = {0}, total = 0;
    rw_vector friction = {0};
    for (int round = 0; round < RW_BOUNCE_ITERATIONS; round++) {
        float changed = 0;
        for (uint32_t k = 0; k < first_impact->count; k++) {
            float lack = first_impact->rebounds[k] + closing_now(bodies, first_impact->points[k]);
            float impulse = rw_max(first_impact->masses[k] * lack, -impulses[k]);
            apply_impulse(bodies, contact->points[first_impact->points[k]].offset,
                          rw_scale(contact->normal, impulse));
            impulses[k] += impulse;
            total += impulse;
            changed += fabsf(impulse);
        }
        if (contact->friction * total > 1e-30f)
            friction =
                solve_friction(bodies, first_impact->middle, friction, contact->friction * total);
        if (changed <= 1e-5f * total)
            break;
    }
}

/// Twice the work of the impulses is this before them plus this after them. That of a conveyor's
/// drive does not count.
static float power_of(const body_pair *bodies, const rw_motion *a, const rw_motion *b)
{
    float power = rw_dot(bodies->impulses[1].linear, bodies->conveying);
    RW_EACH (i, RW_MOTION_LENGTH)
        power += bodies->impulses[0].c[i] * a->c[i] + bodies->impulses[1].c[i] * b->c[i];
    return power;
}

/// Gives the real bodies a multiple of the impulses. They will move at their new velocity for the
/// whole substep, so they step back by as much as that is too early.
static void apply(rw_world *world, const body_pair *bodies, float factor, float delay)
{
    for (int side = 0; side < 2; side++) {
        uint32_t slot = bodies->slots[side];
        if (rw_body_at(world, slot)->kind != RW_DYNAMIC)
            continue;
        const rw_motion *impulse = &bodies->impulses[side];
        rw_motion change = rw_response_to(&world->bodies, slot, impulse->linear, impulse->angular);
        rw_body_state *state = &world->bodies.states[slot];
        rw_step_state *step_state = &world->bodies.step_states[slot];
        state->velocity = rw_motion_add_scaled(state->velocity, change, factor);
        state->delta = rw_motion_add_scaled(state->delta, change, -factor * delay);
        step_state->free_velocity = rw_motion_add_scaled(step_state->free_velocity, change, factor);
    }
    rw_propagate_through_joints(world, bodies->slots[0], bodies->slots[1]);
}

/// Scales the impulses so that they add no energy, and so that the bodies part as fast although
/// joints hold them. Returns the factor.
static float apply_scaled(rw_world *world, const body_pair *bodies, float delay)
{
    const rw_motion *a = &world->bodies.states[bodies->slots[0]].velocity;
    const rw_motion *b = &world->bodies.states[bodies->slots[1]].velocity;
    float before = power_of(bodies, a, b);
    float alone = power_of(bodies, &bodies->velocities[0], &bodies->velocities[1]) - before;
    float wanted = rw_min(alone, -2 * before);
    if (!(wanted > 0 && wanted < INFINITY))
        return 0;
    bool joined = false;
    RW_EACH (side, 2)
        joined |= rw_body_at(world, bodies->slots[side])->kind == RW_DYNAMIC &&
                  rw_body_at(world, bodies->slots[side])->first_joint != RW_NONE;
    if (!joined) {
        apply(world, bodies, wanted / alone, delay);
        return wanted / alone;
    }
    // A loop of joints is still settling, which can hide the response to a small impulse. So the
    // impulse grows by steps, and the response is measured again after each.
    const float most_growth = 10, most_factor = 1e4f;
    float factor = 1, growth = most_growth;
    apply(world, bodies, factor, 0);
    while (growth == most_growth && factor < most_factor) {
        float response = power_of(bodies, a, b) - before;
        growth = response * most_growth > wanted ? wanted / response : most_growth;
        apply(world, bodies, factor * (growth - 1), 0);
        factor *= growth;
    }
    return factor;
}

static void log_hit(rw_world *world, const rw_contact *contact, rw_vector offset, float speed,
                    float impulse)
{
    const rw_body *a = rw_body_at(world, contact->a), *b = rw_body_at(world, contact->b);
    rw_vector centre = rw_add(b->centre, world->bodies.step_states[contact->b].travel.linear);
    rw_event *event =
        rw_log_event(&world->events, RW_CONTACT_HIT, a->id, b->id,
                     rw_add(centre, rw_add(contact->anchor_b, offset)), contact->normal);
    event->speed = speed;
    event->impulse = impulse;
}

static void bounce(rw_world *world, uint32_t pair)
{
    body_pair bodies;
    read_body_pair(world, pair, &bodies);
    float delay = time_of_impact(&bodies);
    if (delay == INFINITY)
        return;
    impact first_impact = impact_at(&bodies, delay);
    solve_impact(&bodies, &first_impact);
    rw_motion before[2];
    RW_EACH (side, 2)
        before[side] = world->bodies.states[bodies.slots[side]].velocity;
    float factor = apply_scaled(world, &bodies, delay);
    if (factor == 0)
        return;
    log_hit(world, &bodies.contact, first_impact.middle, first_impact.speed,
            factor * rw_dot(bodies.impulses[1].linear, bodies.contact.normal));
    for (int side = 0; side < 2; side++) {
        uint32_t slot = bodies.slots[side];
        // So that the impact is not taken for a steady force.
        rw_motion *last = &world->bodies.rare_states[slot].last_velocity;
        *last = rw_motion_add_scaled(
            *last, rw_motion_add_scaled(world->bodies.states[slot].velocity, before[side], -1), 1);
        rw_body *body = rw_body_at(world, slot);
        if (body->kind == RW_DYNAMIC && !body->listed &&
            !rw_absorbs_bounce(body, bodies.contact.restitution)) {
            body->listed = true;
            *rw_append(&world->scratch->struck) = slot;
        }
    }
}

static int compare_impacts(const void *first, const void *second)
{
    const rw_ordered_impact *a = first, *b = second;
    return a->delay != b->delay ? RW_COMPARE(a->delay, b->delay) : rw_compare_pair_keys(a, b);
}

static void queue_bounce(rw_world *world, uint32_t pair)
{
    body_pair bodies;
    read_body_pair(world, pair, &bodies);
    float delay = time_of_impact(&bodies);
    if (delay < INFINITY)
        *rw_append(&world->scratch->impacts) =
            (rw_ordered_impact){rw_key_of_pair(world, pair), delay, {.pair = pair}};
}

static void queue_bounces_around_struck(rw_world *world)
{
    rw_indices *struck = &world->scratch->struck;
    for (uint32_t i = 0; i < struck->count; i++) {
        rw_body_at(world, struck->items[i])->listed = false;
        RW_EACH_EDGE (edge, world, struck->items[i])
            if (rw_has_contact(rw_pair_at(world, edge / 2)) &&
                !rw_body_at(world, rw_body_at_edge(world, edge ^ 1))->listed)
                queue_bounce(world, edge / 2);
    }
    struck->count = 0;
}

bool rw_resolve_bounces(rw_world *world)
{
    rw_scratch *scratch = world->scratch;
    for (uint32_t slice = 0; slice < scratch->slice_count; slice++) {
        for (uint32_t i = 0; i < scratch->contact_outputs[slice].hits.count; i++)
            queue_bounce(world, scratch->contact_outputs[slice].hits.items[i].pair);
        scratch->contact_outputs[slice].hits.count = 0;
    }
    bool any = scratch->impacts.count > 0;
    uint32_t budget = 2 * scratch->impacts.count + RW_EXTRA_BOUNCES;
    for (int round = 0;
         round < RW_BOUNCE_ROUNDS && scratch->impacts.count > 0 && scratch->impacts.count <= budget;
         round++) {
        budget -= scratch->impacts.count;
        rw_sort(&scratch->impacts, compare_impacts);
        for (uint32_t i = 0; i < scratch->impacts.count && rw_report_solving(world); i++)
            bounce(world, scratch->impacts.items[i].hit.pair);
        scratch->impacts.count = 0;
        queue_bounces_around_struck(world);
    }
    scratch->impacts.count = 0;
    return any;
}

void rw_report_hits(rw_world *world)
{
    rw_scratch *scratch = world->scratch;
    for (uint32_t slice = 0; slice < scratch->slice_count; slice++) {
        for (uint32_t i = 0; i < scratch->contact_outputs[slice].hits.count; i++) {
            rw_contact_hit hit = scratch->contact_outputs[slice].hits.items[i];
            *rw_append(&scratch->impacts) =
                (rw_ordered_impact){rw_key_of_pair(world, hit.pair), 0, hit};
        }
        rw_clear_scratch(&scratch->contact_outputs[slice].hits);
    }
    rw_sort(&scratch->impacts, rw_compare_pair_keys);
    for (uint32_t i = 0; i < scratch->impacts.count; i++) {
        const rw_contact_hit *hit = &scratch->impacts.items[i].hit;
        rw_contact contact;
        rw_read_contact(world, rw_pair_at(world, hit->pair), &contact);
        log_hit(world, &contact, (rw_vector){0}, hit->speed, hit->impulse);
    }
    rw_clear_scratch(&scratch->impacts);
}
