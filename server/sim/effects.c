#include "sim/effects.h"

#include "sim/convert/frame.h"

#define MAX_INPUT_VALUE 1e6f
#define MAX_COOLDOWN 86400.0f

/// What a body or a joint had before an input added to it.
typedef struct own_settings {
    uint32_t body, joint;
    float force[RW_MAX_DIMENSION], torque[RW_MAX_PLANES], walk[RW_MAX_DIMENSION];
    rw_joint_settings of_joint;
} own_settings;

static bool holds_body(const msg_SeatInput *input)
{
    return input->force.count > 0 || input->torque.count > 0 || input->walk.count > 0;
}

static bool holds_joint(const msg_SeatInput *input)
{
    return input->motor_speed != 0 || input->effort != 0 || input->rest != 0;
}

static bool check_range(failure *why, const char *field, float value, float least, float most)
{
    return (value >= least && value <= most) ||
           fail_field(why, field, "must be from %g to %g, but is %g", (double)least, (double)most,
                      (double)value);
}

bool effect_check_form(converter *c, const msg_SeatInput *input)
{
    float unused[RW_MAX_PLANES];
    if (!input->body && (holds_body(input) || input_is_trigger(input)))
        return fail_field(c->why, "body", "is missing");
    if (!input->joint && holds_joint(input))
        return fail_field(c->why, "joint", "is missing");
    return check_range(c->why, "min", input_min(input), -MAX_INPUT_VALUE, 0) &&
           check_range(c->why, "max", input_max(input), 0, MAX_INPUT_VALUE) &&
           check_range(c->why, "cooldown", input->cooldown, 0, MAX_COOLDOWN) &&
           read_vector(c, "force", input->force, unused) &&
           read_bivector(c, "torque", input->torque, unused) &&
           read_vector(c, "walk", input->walk, unused) &&
           read_vector(c, "impulse", input->impulse, unused) &&
           read_bivector(c, "angularImpulse", input->angular_impulse, unused);
}

/// `frame` is NULL for the world's.
static void add_amount(float_list amount, float value, const body_frame *frame,
                       void (*turn)(const body_frame *, float *), size_t length, float *sum)
{
    float scaled[RW_MAX_PLANES] = {0};
    for (size_t i = 0; i < amount.count; i++)
        scaled[i] = value * amount.items[i];
    if (frame && amount.count > 0)
        turn(frame, scaled);
    for (size_t i = 0; i < length; i++)
        sum[i] += scaled[i];
}

/// Adds a vector and a bivector of the input's to a pair of sums.
static void add_amounts(const rw_world *physics, const msg_SeatInput *input, const float *rotor,
                        float value, const float_list amounts[2], float *vector, float *bivector)
{
    uint32_t n = rw_world_settings(physics)->dimension;
    body_frame own = input->local ? frame_of_rotor(n, rotor) : (body_frame){0};
    const body_frame *frame = input->local ? &own : NULL;
    add_amount(amounts[0], value, frame, frame_turn_vector, n, vector);
    if (bivector)
        add_amount(amounts[1], value, frame, frame_turn_bivector, rw_plane_count(n), bivector);
}

static void add_to_body(const rw_world *physics, const msg_SeatInput *input, float value,
                        rw_body_def *def)
{
    add_amounts(physics, input, def->rotor, value, (float_list[]){input->force, input->torque},
                def->force, def->torque);
    if (def->character.enabled)
        add_amounts(physics, input, def->rotor, value, (float_list[2]){input->walk},
                    def->character.walk, NULL);
}

static void add_to_joint(const msg_SeatInput *input, float value, rw_joint_settings *settings)
{
    settings->motor_speed += value * input->motor_speed;
    settings->effort += value * input->effort;
    settings->rest += value * input->rest;
}

static float jump_at(const msg_SeatInput *input, float value)
{
    return value * input->jump > 0 ? value * input->jump : 0;
}

static bool check_body_takes(converter *c, rw_world *physics, const msg_SeatInput *input,
                             float value)
{
    rw_body_def def;
    if (rw_world_read_body(physics, input->body, &def, NULL) != RW_OK)
        return fail(c->why, FAILURE_NOT_FOUND, "no rigid body %u", input->body) ||
               failure_within(c->why, "body");
    if (!def.character.enabled && (input->walk.count > 0 || input->jump != 0))
        return fail_field(c->why, input->jump != 0 ? "jump" : "walk",
                          "is only for a character, which the body %u is not", input->body);
    add_to_body(physics, input, value, &def);
    def.character.jump = jump_at(input, value);
    return engine_ok(c, rw_world_check_body(physics, &def, &c->error));
}

static bool check_joint_takes(converter *c, rw_world *physics, const msg_SeatInput *input,
                              float value)
{
    rw_joint_def def;
    if (rw_world_read_joint(physics, input->joint, &def, NULL) != RW_OK)
        return fail(c->why, FAILURE_NOT_FOUND, "no joint %u", input->joint) ||
               failure_within(c->why, "joint");
    add_to_joint(input, value, &def.settings);
    return engine_ok(c, rw_world_check_joint(physics, &def, &c->error));
}

bool effect_check_target(converter *c, rw_world *physics, const msg_SeatInput *input)
{
    const float ends[] = {input_min(input), input_max(input)};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if ((input->body && !check_body_takes(c, physics, input, ends[i])) ||
            (input->joint && !check_joint_takes(c, physics, input, ends[i])))
            return false;
    }
    return true;
}

void effect_hold(rw_world *physics, const msg_SeatInput *input, float value, buffer *undo)
{
    own_settings own = {0};
    rw_body_def body;
    if (holds_body(input) && rw_world_read_body(physics, input->body, &body, NULL) == RW_OK) {
        memcpy(own.force, body.force, sizeof own.force);
        memcpy(own.torque, body.torque, sizeof own.torque);
        memcpy(own.walk, body.character.walk, sizeof own.walk);
        add_to_body(physics, input, value, &body);
        bool moves = body.kind != RW_STATIC && !body.disabled;
        own.body = moves && rw_world_write_body(physics, &body, NULL) == RW_OK ? body.id : 0;
    }
    rw_joint_def joint;
    if (holds_joint(input) && rw_world_read_joint(physics, input->joint, &joint, NULL) == RW_OK) {
        own.of_joint = joint.settings;
        add_to_joint(input, value, &joint.settings);
        own.joint = rw_world_write_joint(physics, &joint, NULL) == RW_OK ? joint.id : 0;
    }
    if (own.body || own.joint)
        buffer_append(undo, &own, sizeof own);
}

void effect_trigger(rw_world *physics, const msg_SeatInput *input, float value)
{
    rw_body_def body;
    if (rw_world_read_body(physics, input->body, &body, NULL) != RW_OK)
        return;
    if (body.character.enabled && jump_at(input, value) > 0) {
        body.character.jump = jump_at(input, value);
        rw_world_write_body(physics, &body, NULL);
    }
    rw_impulse impulse = {0};
    add_amounts(physics, input, body.rotor, value,
                (float_list[]){input->impulse, input->angular_impulse}, impulse.linear,
                impulse.angular);
    rw_world_apply_impulse(physics, input->body, &impulse, NULL);
}

void effects_undo(rw_world *physics, span undo)
{
    const own_settings *all = (const own_settings *)undo.data;
    for (size_t i = undo.size / sizeof *all; i-- > 0;) {
        rw_body_def body;
        if (all[i].body && rw_world_read_body(physics, all[i].body, &body, NULL) == RW_OK) {
            memcpy(body.force, all[i].force, sizeof body.force);
            memcpy(body.torque, all[i].torque, sizeof body.torque);
            memcpy(body.character.walk, all[i].walk, sizeof body.character.walk);
            rw_world_write_body(physics, &body, NULL);
        }
        rw_joint_def joint;
        if (all[i].joint && rw_world_read_joint(physics, all[i].joint, &joint, NULL) == RW_OK) {
            joint.settings = all[i].of_joint;
            rw_world_write_joint(physics, &joint, NULL);
        }
    }
}
