#include "sim/convert/joint.h"

#include <math.h>

_Static_assert((int)msg_Joint_Kind_TENDON == RW_TENDON_JOINT &&
                   RW_JOINT_KIND_COUNT == RW_TENDON_JOINT + 1,
               "the schema and the engine number the kinds of joint alike");

// clang-format off
#define EACH_SETTING(act)                                                                          \
    act(settings, length) act(settings, rest) act(settings, stiffness) act(settings, damping)      \
    act(settings, lower) act(settings, upper) act(settings, motor_speed) act(settings, max_force)  \
    act(settings, effort) act(settings, break_force) act(settings, break_torque)                   \
    act(settings, armature) act(ball, lower_twist) act(ball, upper_twist) act(coupling, ratio)
// clang-format on

static bool spans_a_distance(rw_joint_kind kind)
{
    return kind == RW_ROD_JOINT || kind == RW_ROPE_JOINT || kind == RW_SPRING_JOINT;
}

static bool is_coupling(rw_joint_kind kind)
{
    return kind == RW_GEAR_JOINT || kind == RW_TENDON_JOINT;
}

static bool gives_base_anchor(const msg_Joint *message)
{
    return message->base_anchor.count > 0 || message->target.count > 0;
}

static bool gives_direction(const msg_Joint *message)
{
    return message->axis.count > 0 || message->plane.count > 0;
}

static bool check_said_once(converter *c, const msg_Joint *message, rw_joint_kind kind)
{
    if (message->target.count > 0 && kind != RW_DRAG_JOINT)
        return fail_field(c->why, "target", "is for a drag joint; a %s joint has a baseAnchor",
                          rw_joint_kind_name(kind));
    if (message->target.count > 0 && message->base_anchor.count > 0)
        return fail_field(c->why, "target", "cannot be given together with baseAnchor");
    if (message->has_on_body && (message->anchor.count > 0 || gives_direction(message)))
        return fail_field(c->why, "onBody", "cannot be given together with anchor, axis or plane");
    if (message->has_on_base && (gives_base_anchor(message) || gives_direction(message)))
        return fail_field(c->why, "onBase",
                          "cannot be given together with baseAnchor, target, axis or plane");
    return true;
}

/// Mounts a copy of the definition where the message's fields in the world frame put it.
static bool place(converter *c, const rw_world *world, const msg_Joint *message, bool has_base,
                  rw_joint_def *placed)
{
    float anchor[RW_MAX_DIMENSION], base_anchor[RW_MAX_DIMENSION] = {0};
    float axis[RW_MAX_DIMENSION], plane[RW_MAX_PLANES];
    rw_joint_placement placement = {
        .anchor = message->anchor.count > 0 ? anchor : NULL,
        .base_anchor = has_base || gives_base_anchor(message) ? base_anchor : NULL,
        .axis = message->axis.count > 0 ? axis : NULL,
        .plane = message->plane.count > 0 ? plane : NULL,
    };
    if (!check_said_once(c, message, placed->kind) ||
        !read_vector(c, "anchor", message->anchor, anchor) ||
        !read_vector(c, "baseAnchor", message->base_anchor, base_anchor) ||
        !read_vector(c, "target", message->target, base_anchor) ||
        !read_vector(c, "axis", message->axis, axis) ||
        !read_bivector(c, "plane", message->plane, plane))
        return false;
    rw_status status = rw_world_place_joint(world, &placement, placed, &c->error);
    const char *stem = "base_anchor";
    if (status != RW_OK && message->target.count > 0 &&
        strncmp(c->error.field, stem, strlen(stem)) == 0)
        memcpy(c->error.field, "target", sizeof "target");
    return engine_ok(c, status);
}

static bool read_mount(converter *c, const char *field, const msg_Mount *message, rw_mount *mount)
{
    *mount = (rw_mount){.rotor = {1}};
    return (read_vector(c, "position", message->position, mount->position) &&
            read_rotor(c, "rotor", message->rotor, mount->rotor)) ||
           failure_within(c->why, field);
}

/// Messages hold only finite numbers, so a huge one stands for no limit.
static void lift(float *limit)
{
    if (fabsf(*limit) >= 1e30f)
        *limit = copysignf(INFINITY, *limit);
}

static bool read_plain_fields(converter *c, const msg_Joint *message, rw_joint_def *def)
{
    if (span_of(message->name).size > 0)
        def->name = message->name;
    if (message->has_collide)
        def->collide = message->collide;
    if (message->has_disabled)
        def->disabled = message->disabled;
#define READ(part, setting)                                                                        \
    if (message->has_##setting)                                                                    \
        def->part.setting = message->setting;
    EACH_SETTING(READ)
    lift(&def->settings.lower);
    lift(&def->settings.upper);
    lift(&def->settings.break_force);
    lift(&def->settings.break_torque);
    lift(&def->ball.lower_twist);
    lift(&def->ball.upper_twist);
    return read_bivector(c, "restRotation", message->rest_rotation, def->ball.rest_rotation) &&
           read_bivector(c, "motorSpin", message->motor_spin, def->ball.motor_spin) &&
           read_bivector(c, "torque", message->torque, def->ball.torque) &&
           (!message->has_on_body || read_mount(c, "onBody", &message->on_body, &def->on_body)) &&
           (!message->has_on_base || read_mount(c, "onBase", &message->on_base, &def->on_base));
}

bool read_new_joint(converter *c, const rw_world *world, const msg_Joint *message,
                    rw_joint_def *def)
{
    if (message->has_ratio) // which the default of a gear's rest depends on
        def->coupling.ratio = message->ratio;
    if (!place(c, world, message, message->has_on_base && !is_coupling(def->kind), def))
        return false;
    if (message->has_on_body && !message->has_on_base && !gives_base_anchor(message))
        return fail_field(c->why, "onBody", "needs onBase, baseAnchor or target beside it");
    if ((message->has_on_body || message->has_on_base) && spans_a_distance(def->kind) &&
        !message->has_length)
        return fail_field(c->why, "length", "is missing, and needed with onBody or onBase");
    def->id = message->id;
    return read_plain_fields(c, message, def);
}

bool read_joint_fields(converter *c, const rw_world *world, const msg_Joint *message,
                       rw_joint_def *def)
{
    rw_joint_def placed = *def;
    bool places =
        message->anchor.count > 0 || gives_base_anchor(message) || gives_direction(message);
    if (places && !place(c, world, message, !is_coupling(def->kind), &placed))
        return false;
    if (message->anchor.count > 0)
        memcpy(def->on_body.position, placed.on_body.position, sizeof def->on_body.position);
    if (gives_base_anchor(message))
        memcpy(def->on_base.position, placed.on_base.position, sizeof def->on_base.position);
    if (gives_direction(message)) {
        memcpy(def->on_body.rotor, placed.on_body.rotor, sizeof def->on_body.rotor);
        memcpy(def->on_base.rotor, placed.on_base.rotor, sizeof def->on_base.rotor);
    }
    return read_plain_fields(c, message, def);
}

static msg_Mount write_mount(converter *c, const rw_mount *mount)
{
    return (msg_Mount){write_vector(c, mount->position), write_rotor(c, mount->rotor)};
}

msg_Joint write_joint(converter *c, const rw_world *world, uint32_t id)
{
    rw_joint_def def;
    rw_world_read_joint(world, id, &def, NULL);
    uint32_t planes = rw_plane_count(c->dimension);
    msg_Joint message = {
        .id = id,
        .name = arena_copy_text(c->memory, def.name), // a batch may go on to remove the joint
        .has_kind = true,
        .kind = (msg_Joint_Kind)def.kind,
        .body = def.body,
        .base = def.base,
        .has_collide = def.collide != is_coupling(def.kind),
        .collide = def.collide,
        .has_disabled = def.disabled,
        .disabled = def.disabled,
        .has_on_body = true,
        .on_body = write_mount(c, &def.on_body),
        .has_on_base = true,
        .on_base = write_mount(c, &def.on_base),
        .holder = def.holder,
        .rest_rotation = write_unless_zero(c, def.ball.rest_rotation, planes),
        .motor_spin = write_unless_zero(c, def.ball.motor_spin, planes),
        .torque = write_unless_zero(c, def.ball.torque, planes),
        .follower = def.coupling.follower,
        .leader = def.coupling.leader,
    };
    rw_joint_def defaults = rw_default_joint_def(def.kind);
#define WRITE(part, setting)                                                                       \
    message.setting = def.part.setting;                                                            \
    message.has_##setting = def.part.setting != defaults.part.setting;
    EACH_SETTING(WRITE)
    // The defaults of these depend on how the joint is placed.
    message.has_length = spans_a_distance(def.kind);
    message.has_rest |= is_coupling(def.kind);
    if (def.kind == RW_DRAG_JOINT)
        message.has_stiffness = message.has_damping = message.has_max_force = true;
    return message;
}

msg_Joint write_joint_with_turns(converter *c, const rw_world *world, uint32_t id)
{
    msg_Joint message = write_joint(c, world, id);
    if (message.kind == msg_Joint_Kind_HINGE && rw_world_list_couplings(world, id, 0, NULL) > 0) {
        message.position = write_joint_state(c, world, id).position;
        message.has_position = fabsf(message.position) > 3;
    }
    return message;
}

msg_JointState write_joint_state(converter *c, const rw_world *world, uint32_t id)
{
    rw_joint_def def;
    rw_joint_state state;
    rw_world_read_joint(world, id, &def, NULL);
    rw_world_read_joint_state(world, id, &state, NULL);
    return (msg_JointState){
        .id = id,
        .name = def.name,
        .position = state.position,
        .speed = state.speed,
        .force = write_vector(c, state.force),
        .torque = write_bivector(c, state.torque),
        .motor_force = state.motor_force,
    };
}

uint32_list write_joint_ids(converter *c, const rw_world *world, uint32_t body)
{
    uint32_list ids = {0};
    uint32_t count = rw_world_list_joints(world, body, 0, NULL);
    if (count > 0)
        rw_world_list_joints(world, body, count, LIST_EXTEND(ids, count, c->memory));
    return ids;
}

uint32_list with_couplings(converter *c, const rw_world *world, uint32_list joints)
{
    uint32_list all = {0};
    for (size_t i = 0; i < joints.count; i++) {
        uint32_t count = rw_world_list_couplings(world, joints.items[i], 0, NULL);
        uint32_t *added = LIST_EXTEND(all, 1 + count, c->memory);
        added[0] = joints.items[i];
        rw_world_list_couplings(world, joints.items[i], count, added + 1);
    }
    if (all.count == joints.count)
        return joints;
    ids_sort(all);
    size_t kept = 1;
    for (size_t i = 1; i < all.count; i++)
        if (all.items[i] != all.items[kept - 1])
            all.items[kept++] = all.items[i];
    all.count = kept;
    return all;
}
