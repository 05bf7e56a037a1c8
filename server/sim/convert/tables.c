#include "sim/convert/tables.h"

#include <stdlib.h>

rw_material read_material(const msg_Material *message)
{
    return (rw_material){
        .name = message->name,
        .friction = message->has_friction ? message->friction : RW_DEFAULT_FRICTION,
        .restitution = message->restitution,
        .rolling_resistance = message->rolling_resistance,
    };
}

msg_Material write_material(rw_material material)
{
    return (msg_Material){
        .name = name_or_default(material.name),
        .has_friction = true,
        .friction = material.friction,
        .restitution = material.restitution,
        .has_rolling_resistance = material.rolling_resistance != 0,
        .rolling_resistance = material.rolling_resistance,
    };
}

rw_material_pair read_material_pair(const msg_MaterialPair *message)
{
    return (rw_material_pair){
        .a = message->a,
        .b = message->b,
        .has_friction = message->has_friction,
        .friction = message->friction,
        .has_restitution = message->has_restitution,
        .restitution = message->restitution,
    };
}

msg_MaterialPair write_material_pair(rw_material_pair pair)
{
    return (msg_MaterialPair){
        .a = name_or_default(pair.a),
        .b = name_or_default(pair.b),
        .has_friction = pair.has_friction,
        .friction = pair.friction,
        .has_restitution = pair.has_restitution,
        .restitution = pair.restitution,
    };
}

void write_table_entries(converter *c, const rw_world *world, msg_Scene *scene)
{
    for (uint32_t i = 0; i < rw_world_layer_count(world); i++)
        *LIST_APPEND(scene->layers, c->memory) = rw_world_layer_name(world, i);
    for (uint32_t i = 0; i < rw_world_material_count(world); i++)
        *LIST_APPEND(scene->materials, c->memory) = write_material(rw_world_material(world, i));
}

void write_table_cells(converter *c, const rw_world *world, msg_Scene *scene)
{
    uint32_t rules = rw_world_list_layer_rules(world, NULL);
    uint32_t pairs = rw_world_list_material_pairs(world, NULL);
    rw_table_cell *cells = allocate((rules > pairs ? rules : pairs) * sizeof *cells);
    rw_world_list_layer_rules(world, cells);
    for (uint32_t i = 0; i < rules; i++)
        *LIST_APPEND(scene->layer_rules, c->memory) = (msg_LayerRule){
            .a = scene->layers.items[cells[i].a], .b = scene->layers.items[cells[i].b]};
    rw_world_list_material_pairs(world, cells);
    for (uint32_t i = 0; i < pairs; i++)
        *LIST_APPEND(scene->material_pairs, c->memory) =
            write_material_pair(rw_world_material_pair(world, cells[i].a, cells[i].b));
    free(cells);
}
