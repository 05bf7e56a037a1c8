#include "sim/commands.h"

#include "sim/convert/tables.h"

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
