#include "characters/character_move.h"

#include "collision/distance.h"
#include "query/probe.h"

/// m. A character keeps this far from everything, so that its casts start in the clear.
static const float CLEARANCE = 0.005f;

/// It stands on a floor that is within this many clearances.
static const float FLOOR_REACH = 1.3f;

typedef struct mover {
    const rw_world *world;
    const rw_character *def;
    rw_probe probe; ///< its ray starts where the character has got to
    rw_probe_filter filter;
    rw_vector up;
    float min_floor_cos; ///< of the normal of a floor
    rw_character_move move;
} mover;

/// Something within reach of the character.
typedef struct contact {
    uint32_t slot, id; ///< the id is 0 for nothing
    float score;
    rw_gap gap;
} contact;

/// What it stands on, and what it is deepest in.
typedef struct nearby_contacts {
    const mover *m;
    contact floor, deepest;
} nearby_contacts;

static rw_vector *position_of(mover *m)
{
    return &m->probe.ray.origin;
}

/// On the edge of a step the normal is steep, so a ray looks at the surface just behind the edge.
static bool is_floor(const mover *m, const rw_obstacle *obstacle, const rw_gap *gap)
{
    float rise = rw_dot(gap->normal, m->up), nudge = m->probe.skin;
    if (rise >= m->min_floor_cos || rise < 0.05f)
        return rise >= m->min_floor_cos;
    rw_vector behind =
        rw_add_scaled(gap->point, rw_normalize(rw_reject(gap->normal, m->up)), -0.2f * nudge);
    rw_ray ray = {rw_add_scaled(behind, m->up, nudge), rw_negate(m->up), 2 * nudge};
    rw_cast_hit impact;
    return rw_cast_ray(&ray, obstacle->convex, &obstacle->pose, &impact) &&
           rw_dot(impact.normal, m->up) >= m->min_floor_cos;
}

/// Breaks ties by values alone, since obstacles come in no fixed order.
static void keep_better(contact *best, const rw_obstacle *obstacle, rw_gap gap, float score)
{
    int order = best->id == 0 ? 1 : RW_COMPARE(score, best->score);
    order = order ? order : RW_COMPARE(best->id, obstacle->id);
    for (int i = 0; i < 2 * RW_DIM && order == 0; i++)
        order = i < RW_DIM ? RW_COMPARE(gap.point.c[i], best->gap.point.c[i])
                           : RW_COMPARE(gap.normal.c[i - RW_DIM], best->gap.normal.c[i - RW_DIM]);
    if (order > 0)
        *best = (contact){obstacle->slot, obstacle->id, score, gap};
}

static void add_contact(void *context, const rw_obstacle *obstacle)
{
    nearby_contacts *nearby = context;
    const rw_probe *probe = &nearby->m->probe;
    float reach = FLOOR_REACH * probe->skin;
    rw_gap gap = rw_gap_between(obstacle->convex, &obstacle->pose, probe->convex,
                                &(rw_pose){.frame = probe->frame}, reach);
    if (gap.distance > reach)
        return;
    bool floor = is_floor(nearby->m, obstacle, &gap);
    gap.point = rw_add(gap.point, probe->ray.origin);
    keep_better(&nearby->deepest, obstacle, gap, -gap.distance);
    if (floor)
        keep_better(&nearby->floor, obstacle, gap, -gap.distance);
}

static nearby_contacts find_contacts(const mover *m)
{
    nearby_contacts nearby = {.m = m};
    rw_probe wide = m->probe;
    wide.skin *= FLOOR_REACH;
    rw_visit_near(m->world, &wide, &m->filter, add_contact, &nearby);
    return nearby;
}

/// Moves in a straight line as far as it can. The id of what it returns is 0 if that was all the
/// way.
static rw_probe_hit advance(mover *m, rw_vector shift)
{
    rw_ray *ray = &m->probe.ray;
    rw_probe_hit hit = {0};
    ray->length = rw_length(shift);
    if (ray->length < 1e-6f)
        return hit;
    ray->direction = rw_scale(shift, 1 / ray->length);
    rw_cast_probe(m->world, &m->probe, &m->filter, &hit);
    ray->origin =
        rw_add_scaled(ray->origin, ray->direction, hit.id ? hit.impact.distance : ray->length);
    return hit;
}

static void record_push(mover *m, const rw_probe_hit *hit, rw_vector normal)
{
    const rw_body *body = rw_body_at(m->world, hit->slot);
    float speed = rw_dot(rw_vector_from(m->def->walk), normal);
    if (body->kind != RW_DYNAMIC || body->mass > m->def->push_mass || speed >= 0)
        return;
    for (rw_character_push *push = m->move.pushes; push < m->move.pushes + RW_DIM; push++) {
        if (push->id == 0 || push->id == hit->id) {
            *push = (rw_character_push){hit->id, rw_scale(normal, speed)};
            return;
        }
    }
}

/// Moves, and goes on along what it meets. When it walks, what is too steep counts as upright, so
/// that it is not climbed; otherwise a floor ends a fall.
static void slide(mover *m, rw_vector shift, bool walking)
{
    rw_vector walls[RW_DIM + 2];
    for (int count = 0; count < RW_DIM + 2;) {
        rw_probe_hit hit = advance(m, shift);
        if (hit.id == 0 || (!walking && rw_dot(shift, m->up) < 0 && find_contacts(m).floor.id != 0))
            return;
        rw_vector normal = hit.impact.normal;
        if (walking && rw_dot(normal, m->up) < m->min_floor_cos) {
            normal = rw_normalize(rw_reject(normal, m->up));
            record_push(m, &hit, normal);
        }
        walls[count++] = normal;
        shift = rw_scale(shift, 1 - hit.impact.distance / m->probe.ray.length);
        for (int k = 0; k < 8 * count; k++) // projecting in turn finds the way along a crease
            shift = rw_add_scaled(shift, walls[k % count],
                                  -1.001f * rw_min(rw_dot(shift, walls[k % count]), 0));
    }
}

/// Goes down onto a floor, if there is one within that depth, and returns what it then stands on.
static contact snap_to_floor(mover *m, float depth)
{
    rw_vector start = *position_of(m);
    advance(m, rw_scale(m->up, -depth));
    contact floor = find_contacts(m).floor;
    if (floor.id == 0)
        *position_of(m) = start;
    return floor;
}

/// Walks straight on, or if that is blocked, up and over.
static void walk_on_ground(mover *m, rw_vector shift, const contact *floor)
{
    mover stepping = *m;
    rw_vector start = *position_of(m);
    slide(m, shift, true);
    float progress = rw_dot(rw_sub(*position_of(m), start), shift), whole = rw_dot(shift, shift);
    float height = m->def->step_height;
    if (progress < 0.99f * whole && height > 0) {
        advance(&stepping, rw_scale(m->up, height));
        slide(&stepping, shift, true);
        contact step =
            snap_to_floor(&stepping, rw_dot(rw_sub(*position_of(&stepping), start), m->up));
        if (step.id != 0 &&
            rw_dot(rw_sub(step.gap.point, floor->gap.point), m->up) <= height + m->probe.skin &&
            rw_dot(rw_sub(*position_of(&stepping), start), shift) > progress + 0.005f * whole)
            *m = stepping;
    }
    m->move.grounded = snap_to_floor(m, height + FLOOR_REACH * m->probe.skin).id != 0;
}

/// Leaves what has moved into it, and returns what it then stands on.
static contact depenetrate(mover *m)
{
    nearby_contacts nearby = find_contacts(m);
    for (int round = 0; round < RW_DIM + 2; round++) {
        rw_gap gap = nearby.deepest.gap;
        if (nearby.deepest.id == 0 || gap.distance > 0.5f * m->probe.skin)
            break;
        *position_of(m) = rw_add_scaled(*position_of(m), gap.normal, m->probe.skin - gap.distance);
        nearby = find_contacts(m);
    }
    return nearby.floor;
}

/// Moves at a level velocity, and returns what the walls have left of that.
static rw_vector coast(mover *m, rw_vector velocity, float dt)
{
    rw_vector start = *position_of(m), shift = rw_scale(velocity, dt);
    slide(m, shift, true);
    rw_vector way = rw_reject(rw_sub(*position_of(m), start), m->up);
    bool is_blocked = rw_length(rw_sub(way, shift)) > 0.1f * m->probe.skin;
    return is_blocked ? rw_scale(way, 1 / dt) : velocity;
}

rw_character_move rw_plan_character_move(const rw_world *world, uint32_t slot,
                                         const rw_character_state *character)
{
    const rw_character *def = &character->def;
    const rw_body *body = rw_body_at(world, slot);
    const rw_convex *convex = &body->shape->parts->convex;
    rw_vector gravity = rw_vector_from(world->def.gravity);
    mover m = {
        .world = world,
        .def = def,
        .probe = {convex,
                  body->pose.frame,
                  {.origin = body->pose.origin},
                  rw_min(CLEARANCE, 0.05f * convex->radius)},
        .filter = {.as_layer = body->layer, .ignored = {body->id}, .group = body->group},
        .up = rw_normalize(rw_negate(gravity)),
        .min_floor_cos = rw_phase_of(def->max_slope).cos - 1e-4f,
    };
    float dt = world->tick_time, fall = rw_length(gravity) * body->gravity_scale * dt;
    rw_vector shift = rw_scale(rw_reject(rw_vector_from(def->walk), m.up), dt);
    float climb = rw_dot(world->bodies.states[slot].velocity.linear, m.up) - fall;
    contact floor = depenetrate(&m);
    if (climb > 0 && floor.gap.distance > 1.1f * m.probe.skin) // a jump has only just begun
        floor.id = 0;
    // A conveyor stays where it is, so it carries as a walk does: over its steps, and off its end.
    rw_vector conveying = {0};
    if (floor.id != 0 && rw_body_at(world, floor.slot)->conveys) {
        conveying =
            rw_reject(world->bodies.surface_velocities[floor.slot].vector, floor.gap.normal);
        shift = rw_add_scaled(shift, conveying, dt);
    }
    if (floor.id != 0 && def->jump == 0) {
        walk_on_ground(&m, shift, &floor);
    } else {
        slide(&m, shift, true);
        slide(&m, rw_scale(m.up, (floor.id != 0 ? def->jump - 0.5f * fall : climb) * dt), false);
        m.move.grounded = find_contacts(&m).floor.id != 0;
    }
    if (floor.id != 0) { // the floor moves in the same tick, and so is not in the way
        rw_vector arm = rw_sub(floor.gap.point, rw_body_at(world, floor.slot)->centre);
        const rw_motion *motion = &world->bodies.states[floor.slot].velocity;
        m.move.floor = def->jump == 0 ? floor.id : 0;
        m.move.floor_point = arm;
        // Taken halfway through the turn, so that it does not spiral off a turntable.
        arm = rw_add_scaled(arm, rw_contract(arm, motion->angular), 0.5f * dt);
        rw_vector ride = rw_velocity_at(motion, arm);
        m.filter.ignored[1] = floor.id;
        slide(&m, rw_scale(ride, dt), true);
        m.move.carried = rw_reject(rw_add(ride, conveying), m.up);
    } else {
        m.move.carried = coast(&m, character->carried, dt);
    }
    rw_vector way = rw_sub(*position_of(&m), body->pose.origin);
    float distance = rw_length(way);
    if (distance > 0.004f * m.probe.skin) // less is the rounding of a character that stands still
        m.move.velocity = rw_scale(way, rw_min(1 / dt, RW_MAX_SPEED / distance));
    return m.move;
}
