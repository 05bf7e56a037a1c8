#include "sim/convert/scene.h"

#include <stdlib.h>

#include "sim/convert/body.h"
#include "sim/convert/joint.h"
#include "sim/convert/soft.h"

bool read_settings(converter *c, const msg_Scene *scene, rw_world_def *def)
{
    *def = rw_default_world_def(c->dimension);
    if (scene->tick_rate)
        def->tick_rate = scene->tick_rate;
    if (scene->substeps)
        def->substeps = scene->substeps;
    def->max_substeps = scene->max_substeps;
    if (scene->has_allow_sleep)
        def->allow_sleep = scene->allow_sleep;
    return read_vector(c, "gravity", scene->gravity, def->gravity) &&
           read_corner(c, "bounds.min", scene->bounds.min, def->bounds_min) &&
           read_corner(c, "bounds.max", scene->bounds.max, def->bounds_max);
}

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

static void write_table_entries(converter *c, const rw_world *world, msg_Scene *scene)
{
    for (uint32_t i = 0; i < rw_world_layer_count(world); i++)
        *LIST_APPEND(scene->layers, c->memory) = rw_world_layer_name(world, i);
    for (uint32_t i = 0; i < rw_world_material_count(world); i++)
        *LIST_APPEND(scene->materials, c->memory) = write_material(rw_world_material(world, i));
}

/// Those that differ from the default.
static void write_table_cells(converter *c, const rw_world *world, msg_Scene *scene)
{
    uint32_t rules = rw_world_list_layer_rules(world, NULL);
    uint32_t pairs = rw_world_list_material_pairs(world, NULL);
    rw_table_cell *cells = allocate((rules > pairs ? rules : pairs) * sizeof *cells);
    rw_world_list_layer_rules(world, cells);
    for (uint32_t i = 0; i < rules; i++)
        *LIST_APPEND(scene->layer_rules, c->memory) =
            (msg_LayerRule){.a = rw_world_layer_name(world, cells[i].a),
                            .b = rw_world_layer_name(world, cells[i].b)};
    rw_world_list_material_pairs(world, cells);
    for (uint32_t i = 0; i < pairs; i++)
        *LIST_APPEND(scene->material_pairs, c->memory) =
            write_material_pair(rw_world_material_pair(world, cells[i].a, cells[i].b));
    free(cells);
}

msg_Scene write_scene(converter *c, const rw_world *world)
{
    const rw_world_def *def = rw_world_settings(world);
    msg_Scene scene = {
        .dimension = def->dimension,
        .gravity = write_vector(c, def->gravity),
        .tick_rate = def->tick_rate,
        .substeps = def->substeps,
        .max_substeps = def->max_substeps,
        .has_allow_sleep = true,
        .allow_sleep = def->allow_sleep,
        .has_bounds = true,
        .bounds = {write_vector(c, def->bounds_min), write_vector(c, def->bounds_max)},
    };
    write_table_entries(c, world, &scene);
    write_table_cells(c, world, &scene);
    uint32_list ids = write_body_ids(c, world);
    msg_Body *bodies = LIST_EXTEND(scene.bodies, ids.count, c->memory);
    for (size_t i = 0; i < ids.count; i++)
        bodies[i] = write_body(c, world, ids.items[i]);
    ids = write_soft_ids(c, world);
    for (size_t i = 0; i < ids.count; i++)
        *LIST_APPEND(scene.soft_bodies, c->memory) = write_soft_body(c, world, ids.items[i]);
    ids = write_joint_ids(c, world, 0);
    for (size_t i = 0; i < ids.count; i++)
        *LIST_APPEND(scene.joints, c->memory) = write_joint_with_turns(c, world, ids.items[i]);
    return scene;
}
