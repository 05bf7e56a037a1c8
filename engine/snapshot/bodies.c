#include "snapshot/sections.h"

#include "core/check.h"
#include "joints/store.h"
#include "world/colliders.h"
#include "world/island.h"
#include "world/level.h"

void rw_require_position(rw_serializer *stream, rw_vector position)
{
    const float farthest = 4 * RW_DIM * RW_MAX_COORDINATE;
    if (stream->source)
        rw_serializer_require(
            stream, rw_check_numbers(NULL, "", position.c, RW_DIM, -farthest, farthest) == RW_OK,
            "holds a position that no world can have");
}

/// Simulation version 1 let a rotor of 6D drift away from any rotation. It gets the nearest.
static void serialize_rotor(rw_serializer *stream, rw_rotor *rotor)
{
    RW_SERIALIZE_FLOATS(stream, *rotor);
    rw_rotor repaired = *rotor;
    if (!stream->source || rw_rotor_repair(&repaired))
        return;
    repaired = *rotor = rw_rotor_of_frame(rw_rotor_frame(*rotor), *rotor);
    rw_serializer_require(stream, rw_rotor_repair(&repaired), "holds a rotor that is no rotation");
}

static void serialize_sleep(rw_serializer *stream, rw_world *world, uint32_t slot)
{
    rw_body *body = rw_body_at(world, slot);
    bool awake = rw_serialize_word(stream, rw_is_awake(body));
    uint32_t resting = rw_serialize_word(stream, body->resting);
    if (stream->source && body->kind != RW_STATIC) {
        rw_set_awake(world, slot, awake);
        body->resting = resting;
    }
}

/// What was saved is brought within what a step can leave, and is not refused.
static void clamp_loaded_body(rw_world *world, uint32_t slot)
{
    rw_body *body = rw_body_at(world, slot);
    rw_motion *velocity = &world->bodies.states[slot].velocity;
    if (body->kind == RW_STATIC) {
        *velocity = (rw_motion){.c = {0}};
        world->bodies.motion_bounds[slot] = (rw_motion_bound){0};
    } else if (rw_check_length(NULL, "", velocity->linear.c, RW_DIM, RW_MAX_SPEED) != RW_OK ||
               rw_check_length(NULL, "", velocity->angular.c, RW_PLANES, RW_MAX_SPIN) != RW_OK) {
        rw_limit_motion(body, velocity);
    }
    body->pose.frame = rw_rotor_frame(body->rotor);
    rw_update_inverse_mass(&world->bodies, slot);
    rw_update_surface_velocity(&world->bodies, slot);
}

/// Those of a static body follow from its pose. Version 1 has them too, but they are replaced.
static void serialize_proxies(rw_serializer *stream, rw_world *world, uint32_t slot)
{
    if (stream->source) // out of any tree, so that they get leaves with their new bounds
        rw_update_collider_trees(world, slot);
    if (stream->version >= 2 && rw_body_at(world, slot)->kind == RW_STATIC)
        return;
    RW_EACH_COLLIDER (collider, world, slot) {
        rw_proxy *proxy = &world->broad_phase.proxies.items[collider];
        RW_SERIALIZE_FLOATS(stream, proxy->bounds);
        bool moved = rw_serialize_word(stream, proxy->moved);
        if (stream->source) {
            proxy->moved = moved;
            proxy->searched = rw_no_bounds();
        }
    }
}

/// What version 2 added.
static void serialize_level(rw_serializer *stream, rw_world *world, uint32_t slot)
{
    rw_body *body = rw_body_at(world, slot);
    uint32_t level = rw_serialize_word(stream, body->level),
             coasting = rw_serialize_word(stream, body->coasting);
    bool promoted = rw_serialize_word(stream, body->promoted),
         buried = rw_serialize_word(stream, body->buried);
    RW_SERIALIZE_FLOATS(stream, body->remainder);
    RW_SERIALIZE_FLOATS(stream, body->demand);
    RW_SERIALIZE_FLOATS(stream, body->tolerance);
    RW_SERIALIZE_FLOATS(stream, body->strain);
    RW_SERIALIZE_FLOATS(stream, body->peak_speed);
    RW_SERIALIZE_FLOATS(stream, body->proxy_slack);
    bool may_rise = body->kind == RW_DYNAMIC && rw_is_awake(body);
    bool fits = level < (may_rise ? RW_LEVELS : 1) && body->tolerance >= 1 && body->strain >= 0 &&
                body->strain <= RW_WHOLE_TICK * RW_WHOLE_TICK && rw_length(body->remainder) < 8;
    if (stream->source &&
        rw_serializer_require(stream, fits, "holds a body that no tick can leave")) {
        rw_set_level(world, slot, level, false);
        body->coasting = coasting;
        body->promoted = promoted;
        body->buried = buried;
    }
}

/// With ample room for rounding, and for a rotor that has drifted.
static void require_centre_near_origin(rw_serializer *stream, const rw_body *body)
{
    if (!stream->source)
        return;
    float apart = rw_length(rw_sub(body->centre, body->pose.origin));
    rw_serializer_require(stream, apart <= 2 * rw_length(body->shape->centre) + 16,
                          "holds a body that is far from its own centre of mass");
}

static void serialize_body(rw_serializer *stream, rw_world *world, uint32_t slot)
{
    rw_body *body = rw_body_at(world, slot);
    rw_motion *velocity = &world->bodies.states[slot].velocity;
    rw_serialize_constant(stream, body->id, RW_OTHER_WORLD);
    rw_serialize_constant(stream, body->shape->part_count, RW_OTHER_WORLD);
    serialize_sleep(stream, world, slot);
    RW_SERIALIZE_FLOATS(stream, body->pose.origin);
    RW_SERIALIZE_FLOATS(stream, body->centre);
    serialize_rotor(stream, &body->rotor);
    RW_SERIALIZE_FLOATS(stream, velocity->linear);
    RW_SERIALIZE_FLOATS(stream, velocity->angular);
    rw_require_position(stream, body->pose.origin);
    rw_require_position(stream, body->centre);
    require_centre_near_origin(stream, body);
    RW_SERIALIZE_FLOATS(stream, body->momentum);
    RW_SERIALIZE_FLOATS(stream, world->bodies.motion_bounds[slot]);
    serialize_proxies(stream, world, slot);
    if (stream->version >= 2)
        serialize_level(stream, world, slot);
    else
        body->remainder = (rw_vector){0};
    if (stream->source)
        clamp_loaded_body(world, slot);
    if (stream->source && !stream->error && body->kind == RW_STATIC)
        rw_place_colliders(world, slot);
}

void rw_serialize_bodies(rw_serializer *stream, rw_world *world)
{
    rw_serialize_constant(stream, world->bodies.by_id.size, RW_OTHER_WORLD);
    RW_EACH_BY_ID (slot, &world->bodies.by_id)
        if (!stream->error)
            serialize_body(stream, world, slot);
}

static bool splits_an_island(const rw_world *world, const rw_joint_record *record)
{
    const uint32_t *slots = record->slots;
    return !record->joint.disabled && rw_is_dynamic(world, slots[0]) &&
           rw_is_dynamic(world, slots[1]) &&
           rw_is_awake(rw_body_at(world, slots[0])) != rw_is_awake(rw_body_at(world, slots[1]));
}

static void serialize_joint(rw_serializer *stream, const rw_world *world, rw_joint_record *record)
{
    rw_joint *joint = &record->joint;
    rw_serialize_constant(stream, joint->id, RW_OTHER_WORLD);
    rw_serializer_require(stream, !splits_an_island(world, record),
                          "joins an awake body to a sleeping one");
    RW_EACH_SIDE (side) {
        RW_SERIALIZE_FLOATS(stream, joint->anchors[side]);
        rw_require_position(stream, joint->anchors[side]);
        serialize_rotor(stream, &joint->rotors[side]);
        if (stream->source)
            record->frames[side] = rw_rotor_frame(joint->rotors[side]);
    }
    rw_serialize_floats(stream, &joint->angle,
                        offsetof(rw_joint, armature_speed) - offsetof(rw_joint, angle));
    if (joint->is_ball)
        RW_SERIALIZE_FLOATS(stream, joint->ball);
    else if (joint->settings.armature > 0)
        RW_SERIALIZE_FLOATS(stream, joint->armature_speed);
}

void rw_serialize_joints(rw_serializer *stream, rw_world *world)
{
    rw_joints none = {0}, *joints = world->joints ? world->joints : &none;
    uint32_t last_id = rw_serialize_word(stream, joints->last_id);
    rw_serializer_require(stream, last_id >= joints->last_id, RW_OTHER_WORLD);
    if (!rw_serialize_constant(stream, joints->by_id.size, RW_OTHER_WORLD) || last_id == 0)
        return;
    if (stream->source) {
        joints = rw_joints_of(world);
        joints->last_id = last_id;
        joints->planned = false;
    }
    RW_EACH_BY_ID (index, &joints->by_id)
        serialize_joint(stream, world, rw_joint_at(world, index));
}
