/// The commands on a world as a whole: its layers, materials, gravity and pace.
#include "sim/handlers.h"

#include "sim/convert/scene.h"

#define MIN_SPEED 0.01f

bool apply_add_layer(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    rw_status status = rw_world_add_layer(context->world->physics, message->add_layer, &c->error);
    c->error.field[0] = '\0'; // the command is a bare name, with no field to blame
    if (!engine_ok(c, status))
        return false;
    ANNOUNCE(context, added_layers, message->add_layer);
    return true;
}

bool apply_set_layer_rule(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    msg_LayerRule rule = message->set_layer_rule;
    rule.a = name_or_default(rule.a);
    rule.b = name_or_default(rule.b);
    if (!engine_ok(c, rw_world_set_layer_rule(context->world->physics, rule.a, rule.b, rule.collide,
                                              &c->error)))
        return false;
    ANNOUNCE(context, layer_rules, rule);
    return true;
}

bool apply_set_material(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    rw_material material = read_material(&message->set_material);
    if (!engine_ok(c, rw_world_set_material(context->world->physics, &material, &c->error)))
        return false;
    ANNOUNCE(context, materials, write_material(material));
    return true;
}

bool apply_set_material_pair(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    rw_material_pair pair = read_material_pair(&message->set_material_pair);
    if (!engine_ok(c, rw_world_set_material_pair(context->world->physics, &pair, &c->error)))
        return false;
    ANNOUNCE(context, material_pairs, write_material_pair(pair));
    return true;
}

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
