#include "sim/commands.h"

#define MIN_SPEED 0.01f

bool apply_set_gravity(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    float gravity[RW_MAX_DIMENSION] = {0};
    if (message->set_gravity.gravity.count == 0)
        return fail_field(c->why, "gravity", "is missing; give [0] for none");
    if (!read_vector(c, "gravity", message->set_gravity.gravity, gravity) ||
        !engine_ok(c, rw_world_set_gravity(context->world->physics, gravity, &c->error)))
        return false;
    if (context->changes)
        context->changes->gravity = write_vector(c, gravity);
    return true;
}

bool apply_pause(command_context *context, const msg_ClientMessage *message)
{
    context->world->paused = message->pause.paused;
    if (context->changes) {
        context->changes->has_paused = true;
        context->changes->paused = message->pause.paused;
    }
    return true;
}

bool apply_set_speed(command_context *context, const msg_ClientMessage *message)
{
    float speed = message->set_speed.speed;
    if (speed < MIN_SPEED || speed > 1)
        return fail_field(context->convert.why, "speed", "must be from %g to 1, but is %g",
                          (double)MIN_SPEED, (double)speed);
    context->world->speed = speed;
    if (context->changes) {
        context->changes->has_speed = true;
        context->changes->speed = speed;
    }
    return true;
}
