/// Bounces, as Newton's impulses with friction, one at a time in the order in which they happen.
/// They are outside the warm start. Each hands its blow on to the next body, as in a cradle.
#include "step/impacts.h"

#include "core/tuning.h"
#include "joints/hooks.h"
#include "world/level.h"
#include "world/monitor.h"

/// A contact's two bodies, by side.
typedef struct couple {
    const rw_world *world;
    rw_contact contact;
    uint32_t slots[2];
    rw_motion velocities[2];
    rw_motion impulses[2]; ///< that they have been given
} couple;

static void open_couple(const rw_world *world, uint32_t pair, couple *both)
{
    both->world = world;
    rw_read_contact(world, rw_pair_at(world, pair), &both->contact);
    both->slots[0] = both->contact.a;
    both->slots[1] = both->contact.b;
    RW_EACH (side, 2) {
        both->velocities[side] = world->bodies.movers[both->slots[side]].velocity;
        both->impulses[side] = (rw_motion){.c = {0}};
    }
}

static rw_vector arm_of(const couple *both, int side, rw_vector offset)
{
    return rw_add(side ? both->contact.anchor_b : both->contact.anchor_a, offset);
}

/// How b's point at this offset moves relative to a's.
static rw_vector relative_at(const couple *both, const rw_motion *a, const rw_motion *b,
                             rw_vector offset)
{
    return rw_sub(rw_velocity_at(b, arm_of(both, 1, offset)),
                  rw_velocity_at(a, arm_of(both, 0, offset)));
}

static float closing_at(const couple *both, const rw_motion *a, const rw_motion *b, uint32_t point)
{
    return -rw_dot(relative_at(both, a, b, both->contact.points[point].offset),
                   both->contact.normal);
}

static float closing_now(const couple *both, uint32_t point)
{
    return closing_at(both, &both->velocities[0], &both->velocities[1], point);
}

/// Gives b an impulse at an offset, and a its opposite.
static void push(couple *both, rw_vector offset, rw_vector impulse)
{
    for (int side = 0; side < 2; side++) {
        rw_motion own = {.c = {0}};
        own.linear = side ? impulse : rw_negate(impulse);
        own.angular = rw_wedge(arm_of(both, side, offset), own.linear);
        rw_motion response =
            rw_response_to(&both->world->bodies, both->slots[side], own.linear, own.angular);
        both->velocities[side] = rw_motion_add_scaled(both->velocities[side], response, 1);
        both->impulses[side] = rw_motion_add_scaled(both->impulses[side], own, 1);
    }
}

/// The mass that an impulse along a unit direction feels, or 0 if nothing yields.
static float mass_along(const couple *both, rw_vector offset, rw_vector direction)
{
    float give = 0;
    for (int side = 0; side < 2; side++) {
        rw_vector arm = arm_of(both, side, offset);
        rw_motion response = rw_response_to(&both->world->bodies, both->slots[side], direction,
                                            rw_wedge(arm, direction));
        give += rw_dot(rw_velocity_at(&response, arm), direction);
    }
    return give > 1e-30f ? 1 / give : 0;
}

static float gap_at(const couple *both, uint32_t point)
{
    const rw_mover *movers = both->world->bodies.movers;
    float stepped =
        closing_at(both, &movers[both->slots[0]].step, &movers[both->slots[1]].step, point);
    return rw_max(both->contact.points[point].separation - stepped, 0);
}

/// A bounce ends where what presses the two together would soon bring them back.
static float least_bounce(const couple *both, uint32_t point, float closing)
{
    const rw_world *world = both->world;
    const rw_ledger *ledgers = world->bodies.ledgers;
    const rw_ledger *a = &ledgers[both->slots[0]], *b = &ledgers[both->slots[1]];
    float before = closing_at(both, &a->last_velocity, &b->last_velocity, point);
    // Other contacts hand a force on, but are no source of one.
    float most = fabsf(closing_at(both, &a->free, &b->last_velocity, point) - before) +
                 fabsf(closing_at(both, &a->last_velocity, &b->free, point) - before);
    return rw_max(RW_BOUNCE_SUBTICKS * (float)world->def.substeps * rw_min(closing - before, most),
                  rw_least_impact_speed(world));
}

/// The time into this substep at which the two bounce, or INFINITY.
static float time_of_impact(const couple *both)
{
    const rw_contact *contact = &both->contact;
    float delay = INFINITY;
    for (uint32_t i = 0; i < contact->count && contact->restitution > 0; i++) {
        const rw_contact_point *point = &contact->points[i];
        float closing = closing_now(both, i), gap = gap_at(both, i);
        // A point that carries more than the blow is being squeezed, not struck.
        if (gap < closing * (RW_BOUNCE_REACH * both->world->subtick.substep) &&
            closing > least_bounce(both, i, closing) &&
            closing * mass_along(both, point->offset, contact->normal) > point->impulse)
            delay = rw_min(delay, gap / closing);
    }
    return delay;
}

/// The points that meet at one moment.
typedef struct blow {
    uint32_t count, points[RW_MAX_POINTS];
    float masses[RW_MAX_POINTS], rebounds[RW_MAX_POINTS];
    rw_vector middle;
    float speed; ///< of the fastest
} blow;

static blow blow_at(const couple *both, float delay)
{
    const float level = 0.01f; // rad: a face that is tilted less lands flat
    const rw_contact *contact = &both->contact;
    float gaps[RW_MAX_POINTS];
    uint32_t first = 0;
    for (uint32_t i = 0; i < contact->count; i++) {
        gaps[i] = gap_at(both, i) - closing_now(both, i) * delay;
        first = gaps[i] < gaps[first] ? i : first;
    }
    blow found = {0};
    for (uint32_t i = 0; i < contact->count; i++) {
        rw_vector offset = contact->points[i].offset;
        float closing = rw_max(closing_now(both, i), 0);
        if (gaps[i] > 1e-7f + level * rw_length(rw_sub(offset, contact->points[first].offset)) &&
            i != first)
            continue;
        found.points[found.count] = i;
        found.masses[found.count] = mass_along(both, offset, contact->normal);
        found.rebounds[found.count++] = contact->restitution * closing;
        found.middle = rw_add(found.middle, offset);
        found.speed = rw_max(found.speed, closing);
    }
    found.middle = rw_scale(found.middle, 1 / (float)found.count);
    return found;
}

/// Stops what sliding it can, and returns the new sum of its impulses.
static rw_vector rub(couple *both, rw_vector offset, rw_vector so_far, float limit)
{
    rw_vector slip =
        rw_reject(relative_at(both, &both->velocities[0], &both->velocities[1], offset),
                  both->contact.normal);
    rw_vector sum = rw_add_scaled(so_far, slip, -mass_along(both, offset, rw_normalize(slip)));
    // Scaled first, since the square of an impulse can overflow.
    float excess = rw_length(rw_scale(sum, 1 / limit));
    sum = excess > 1 ? rw_scale(sum, 1 / excess) : sum;
    push(both, offset, rw_sub(sum, so_far));
    return sum;
}

static void strike(couple *both, const blow *met)
{
    const rw_contact *contact = &both->contact;
    float impulses[RW_MAX_POINTS] = {0}, total = 0;
    rw_vector friction = {0};
    for (int round = 0; round < RW_BOUNCE_ITERATIONS; round++) {
        float changed = 0;
        for (uint32_t k = 0; k < met->count; k++) {
            float lack = met->rebounds[k] + closing_now(both, met->points[k]);
            float impulse = rw_max(met->masses[k] * lack, -impulses[k]);
            push(both, contact->points[met->points[k]].offset, rw_scale(contact->normal, impulse));
            impulses[k] += impulse;
            total += impulse;
            changed += fabsf(impulse);
        }
        if (contact->friction * total > 1e-30f)
            friction = rub(both, met->middle, friction, contact->friction * total);
        if (changed <= 1e-5f * total)
            break;
    }
}

/// Twice the work of the impulses is this before them plus this after them.
static float power_of(const couple *both, const rw_motion *a, const rw_motion *b)
{
    float power = 0;
    RW_EACH (i, RW_MOTION_LENGTH)
        power += both->impulses[0].c[i] * a->c[i] + both->impulses[1].c[i] * b->c[i];
    return power;
}

/// Gives the real bodies a multiple of the impulses. They will move at their new velocity for the
/// whole substep, so they step back by as much as that is too early.
static void apply(rw_world *world, const couple *both, float factor, float delay)
{
    for (int side = 0; side < 2; side++) {
        uint32_t slot = both->slots[side];
        if (rw_body_at(world, slot)->kind != RW_DYNAMIC)
            continue;
        const rw_motion *impulse = &both->impulses[side];
        rw_motion change = rw_response_to(&world->bodies, slot, impulse->linear, impulse->angular);
        rw_mover *mover = &world->bodies.movers[slot];
        rw_ledger *ledger = &world->bodies.ledgers[slot];
        mover->velocity = rw_motion_add_scaled(mover->velocity, change, factor);
        mover->step = rw_motion_add_scaled(mover->step, change, -factor * delay);
        ledger->free = rw_motion_add_scaled(ledger->free, change, factor);
    }
    rw_pass_on_through_joints(world, both->slots[0], both->slots[1]);
}

/// Scales the impulses so that they add no energy, and so that the bodies part as fast although
/// joints hold them. Returns the factor.
static float deliver(rw_world *world, const couple *both, float delay)
{
    const rw_motion *a = &world->bodies.movers[both->slots[0]].velocity;
    const rw_motion *b = &world->bodies.movers[both->slots[1]].velocity;
    float before = power_of(both, a, b);
    float alone = power_of(both, &both->velocities[0], &both->velocities[1]) - before;
    float wanted = rw_min(alone, -2 * before);
    if (!(wanted > 0 && wanted < INFINITY))
        return 0;
    bool joined = false;
    RW_EACH (side, 2)
        joined |= rw_body_at(world, both->slots[side])->kind == RW_DYNAMIC &&
                  rw_body_at(world, both->slots[side])->first_joint != RW_NONE;
    if (!joined) {
        apply(world, both, wanted / alone, delay);
        return wanted / alone;
    }
    apply(world, both, 1, 0);
    float factor = wanted / rw_max(power_of(both, a, b) - before, 1e-4f * alone);
    apply(world, both, factor - 1, 0);
    return factor;
}

static void log_hit(rw_world *world, const rw_contact *contact, rw_vector offset, float speed,
                    float impulse)
{
    const rw_body *a = rw_body_at(world, contact->a), *b = rw_body_at(world, contact->b);
    rw_vector centre = rw_add(b->centre, world->bodies.ledgers[contact->b].travel.linear);
    rw_event *event =
        rw_log_event(&world->events, RW_CONTACT_HIT, a->id, b->id,
                     rw_add(centre, rw_add(contact->anchor_b, offset)), contact->normal);
    event->speed = speed;
    event->impulse = impulse;
}

static void bounce(rw_world *world, uint32_t pair)
{
    couple both;
    open_couple(world, pair, &both);
    float delay = time_of_impact(&both);
    if (delay == INFINITY)
        return;
    blow met = blow_at(&both, delay);
    strike(&both, &met);
    rw_motion before[2];
    RW_EACH (side, 2)
        before[side] = world->bodies.movers[both.slots[side]].velocity;
    float factor = deliver(world, &both, delay);
    if (factor == 0)
        return;
    log_hit(world, &both.contact, met.middle, met.speed,
            factor * rw_dot(both.impulses[1].linear, both.contact.normal));
    for (int side = 0; side < 2; side++) {
        uint32_t slot = both.slots[side];
        // So that the blow is not taken for a steady force.
        rw_motion *last = &world->bodies.ledgers[slot].last_velocity;
        *last = rw_motion_add_scaled(
            *last, rw_motion_add_scaled(world->bodies.movers[slot].velocity, before[side], -1), 1);
        if (rw_body_at(world, slot)->kind == RW_DYNAMIC && !rw_body_at(world, slot)->listed) {
            rw_body_at(world, slot)->listed = true;
            *rw_append(&world->scratch->struck) = slot;
        }
    }
}

static int compare_impacts(const void *first, const void *second)
{
    const rw_ordered_impact *a = first, *b = second;
    return a->delay != b->delay ? RW_COMPARE(a->delay, b->delay) : rw_compare_pair_keys(a, b);
}

static void foresee(rw_world *world, uint32_t pair)
{
    couple both;
    open_couple(world, pair, &both);
    float delay = time_of_impact(&both);
    if (delay < INFINITY)
        *rw_append(&world->scratch->impacts) =
            (rw_ordered_impact){rw_key_of_pair(world, pair), delay, {.pair = pair}};
}

static void foresee_around_struck(rw_world *world)
{
    rw_indices *struck = &world->scratch->struck;
    for (uint32_t i = 0; i < struck->count; i++) {
        rw_body_at(world, struck->items[i])->listed = false;
        RW_EACH_EDGE (edge, world, struck->items[i])
            if (rw_has_contact(rw_pair_at(world, edge / 2)) &&
                !rw_body_at(world, rw_body_at_edge(world, edge ^ 1))->listed)
                foresee(world, edge / 2);
    }
    struck->count = 0;
}

bool rw_resolve_bounces(rw_world *world)
{
    rw_scratch *scratch = world->scratch;
    for (uint32_t share = 0; share < scratch->share_count; share++) {
        for (uint32_t i = 0; i < scratch->found[share].hits.count; i++)
            foresee(world, scratch->found[share].hits.items[i].pair);
        scratch->found[share].hits.count = 0;
    }
    bool any = scratch->impacts.count > 0;
    for (int round = 0; round < RW_BOUNCE_ROUNDS && scratch->impacts.count > 0; round++) {
        rw_sort(&scratch->impacts, compare_impacts);
        for (uint32_t i = 0; i < scratch->impacts.count && rw_report_solving(world); i++)
            bounce(world, scratch->impacts.items[i].found.pair);
        scratch->impacts.count = 0;
        foresee_around_struck(world);
    }
    scratch->impacts.count = 0;
    return any;
}

void rw_report_hits(rw_world *world)
{
    rw_scratch *scratch = world->scratch;
    for (uint32_t share = 0; share < scratch->share_count; share++) {
        for (uint32_t i = 0; i < scratch->found[share].hits.count; i++) {
            rw_contact_hit hit = scratch->found[share].hits.items[i];
            *rw_append(&scratch->impacts) =
                (rw_ordered_impact){rw_key_of_pair(world, hit.pair), 0, hit};
        }
        rw_recycle(&scratch->found[share].hits);
    }
    rw_sort(&scratch->impacts, rw_compare_pair_keys);
    for (uint32_t i = 0; i < scratch->impacts.count; i++) {
        const rw_contact_hit *hit = &scratch->impacts.items[i].found;
        rw_contact contact;
        rw_read_contact(world, rw_pair_at(world, hit->pair), &contact);
        log_hit(world, &contact, (rw_vector){0}, hit->speed, hit->impulse);
    }
    rw_recycle(&scratch->impacts);
}
