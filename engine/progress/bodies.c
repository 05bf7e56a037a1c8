#include "progress/sections.h"

#include "core/check.h"
#include "joints/joint.h"
#include "world/colliders.h"
#include "world/level.h"
#include "world/sleep.h"

void rw_require_place(rw_tape *tape, rw_vector place)
{
    const float farthest = 4 * RW_DIM * RW_MAX_COORDINATE;
    if (tape->source)
        rw_tape_require(tape,
                        rw_check_numbers(NULL, "", place.c, RW_DIM, -farthest, farthest) == RW_OK,
                        "holds a position that no world can have");
}

/// Simulation version 1 let a rotor of 6D drift away from any rotation. It gets the nearest.
static void tape_rotor(rw_tape *tape, rw_rotor *rotor)
{
    RW_TAPE_FLOATS(tape, *rotor);
    rw_rotor mended = *rotor;
    if (!tape->source || rw_rotor_mend(&mended))
        return;
    mended = *rotor = rw_rotor_of_frame(rw_rotor_frame(*rotor), *rotor);
    rw_tape_require(tape, rw_rotor_mend(&mended), "holds a rotor that is no rotation");
}

static void tape_sleep(rw_tape *tape, rw_world *world, uint32_t slot)
{
    rw_body *body = rw_body_at(world, slot);
    bool awake = rw_tape_word(tape, rw_is_awake(body));
    uint32_t resting = rw_tape_word(tape, body->resting);
    if (tape->source && body->kind != RW_STATIC) {
        rw_set_awake(world, slot, awake);
        body->resting = resting;
    }
}

/// What was saved is brought within what a step can leave, and is not refused.
static void settle_body(rw_world *world, uint32_t slot)
{
    rw_body *body = rw_body_at(world, slot);
    rw_motion *velocity = &world->bodies.movers[slot].velocity;
    if (body->kind == RW_STATIC) {
        *velocity = (rw_motion){.c = {0}};
        world->bodies.drifts[slot] = (rw_drift){0};
    } else if (rw_check_length(NULL, "", velocity->linear.c, RW_DIM, RW_MAX_SPEED) != RW_OK ||
               rw_check_length(NULL, "", velocity->angular.c, RW_PLANES, RW_MAX_SPIN) != RW_OK) {
        rw_limit_motion(body, velocity);
    }
    body->pose.frame = rw_rotor_frame(body->rotor);
    rw_update_mobility(&world->bodies, slot);
}

/// Those of a static body follow from its pose. Version 1 has them too, but they are replaced.
static void tape_proxies(rw_tape *tape, rw_world *world, uint32_t slot)
{
    if (tape->source) // out of any tree, so that they get leaves with their new bounds
        rw_transplant_colliders(world, slot);
    if (tape->version >= 2 && rw_body_at(world, slot)->kind == RW_STATIC)
        return;
    RW_EACH_COLLIDER (collider, world, slot) {
        rw_proxy *proxy = &world->forest.proxies.items[collider];
        RW_TAPE_FLOATS(tape, proxy->bounds);
        bool moved = rw_tape_word(tape, proxy->moved);
        if (tape->source)
            proxy->moved = moved;
    }
}

/// What version 2 added.
static void tape_level(rw_tape *tape, rw_world *world, uint32_t slot)
{
    rw_body *body = rw_body_at(world, slot);
    uint32_t level = rw_tape_word(tape, body->level), coasting = rw_tape_word(tape, body->coasting);
    bool promoted = rw_tape_word(tape, body->promoted);
    RW_TAPE_FLOATS(tape, body->remainder);
    RW_TAPE_FLOATS(tape, body->demand);
    RW_TAPE_FLOATS(tape, body->tolerance);
    RW_TAPE_FLOATS(tape, body->strain);
    RW_TAPE_FLOATS(tape, body->pace);
    bool may_rise = body->kind == RW_DYNAMIC && rw_is_awake(body);
    bool fits = level < (may_rise ? RW_LEVELS : 1) && body->tolerance >= 1 && body->strain >= 0 &&
                body->strain <= RW_WHOLE_TICK * RW_WHOLE_TICK && rw_length(body->remainder) < 8;
    if (tape->source && rw_tape_require(tape, fits, "holds a body that no tick can leave")) {
        rw_set_level(world, slot, level, false);
        body->coasting = coasting;
        body->promoted = promoted;
    }
}

/// With ample room for rounding, and for a rotor that has drifted.
static void require_centre_near_origin(rw_tape *tape, const rw_body *body)
{
    if (!tape->source)
        return;
    float apart = rw_length(rw_sub(body->centre, body->pose.origin));
    rw_tape_require(tape, apart <= 2 * rw_length(body->shape->centre) + 16,
                    "holds a body that is far from its own centre of mass");
}

static void tape_body(rw_tape *tape, rw_world *world, uint32_t slot)
{
    rw_body *body = rw_body_at(world, slot);
    rw_motion *velocity = &world->bodies.movers[slot].velocity;
    rw_tape_expect(tape, body->id, RW_OTHER_WORLD);
    rw_tape_expect(tape, body->shape->part_count, RW_OTHER_WORLD);
    tape_sleep(tape, world, slot);
    RW_TAPE_FLOATS(tape, body->pose.origin);
    RW_TAPE_FLOATS(tape, body->centre);
    tape_rotor(tape, &body->rotor);
    RW_TAPE_FLOATS(tape, velocity->linear);
    RW_TAPE_FLOATS(tape, velocity->angular);
    rw_require_place(tape, body->pose.origin);
    rw_require_place(tape, body->centre);
    require_centre_near_origin(tape, body);
    RW_TAPE_FLOATS(tape, body->momentum);
    RW_TAPE_FLOATS(tape, world->bodies.drifts[slot]);
    tape_proxies(tape, world, slot);
    if (tape->version >= 2)
        tape_level(tape, world, slot);
    else
        body->remainder = (rw_vector){0};
    if (tape->source)
        settle_body(world, slot);
    if (tape->source && !tape->fault && body->kind == RW_STATIC)
        rw_place_colliders(world, slot);
}

void rw_tape_bodies(rw_tape *tape, rw_world *world)
{
    rw_tape_expect(tape, world->bodies.by_id.size, RW_OTHER_WORLD);
    RW_EACH_LISTED (slot, &world->bodies.by_id)
        if (!tape->fault)
            tape_body(tape, world, slot);
}

static void tape_joint(rw_tape *tape, rw_joint_record *record)
{
    rw_joint *joint = &record->joint;
    rw_tape_expect(tape, joint->id, RW_OTHER_WORLD);
    RW_EACH_SIDE (side) {
        RW_TAPE_FLOATS(tape, joint->anchors[side]);
        rw_require_place(tape, joint->anchors[side]);
        tape_rotor(tape, &joint->rotors[side]);
        if (tape->source)
            record->frames[side] = rw_rotor_frame(joint->rotors[side]);
    }
    rw_tape_floats(tape, &joint->angle, sizeof *joint - offsetof(rw_joint, angle));
}

void rw_tape_joints(rw_tape *tape, rw_world *world)
{
    rw_joints none = {0}, *joints = world->joints ? world->joints : &none;
    uint32_t last_id = rw_tape_word(tape, joints->last_id);
    rw_tape_require(tape, last_id >= joints->last_id, RW_OTHER_WORLD);
    if (!rw_tape_expect(tape, joints->by_id.size, RW_OTHER_WORLD) || last_id == 0)
        return;
    if (tape->source) {
        joints = rw_joints_of(world);
        joints->last_id = last_id;
        joints->planned = false;
    }
    RW_EACH_LISTED (index, &joints->by_id)
        tape_joint(tape, rw_joint_at(world, index));
}
