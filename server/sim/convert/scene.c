#include "sim/convert/scene.h"

#include "sim/convert/body.h"
#include "sim/convert/joint.h"
#include "sim/convert/soft.h"
#include "sim/convert/tables.h"

bool read_settings(converter *c, const msg_Scene *scene, rw_world_def *def)
{
    *def = rw_default_world_def(c->dimension);
    if (scene->tick_rate)
        def->tick_rate = scene->tick_rate;
    if (scene->substeps)
        def->substeps = scene->substeps;
    if (scene->has_allow_sleep)
        def->allow_sleep = scene->allow_sleep;
    return read_vector(c, "gravity", scene->gravity, def->gravity) &&
           read_corner(c, "bounds.min", scene->bounds.min, def->bounds_min) &&
           read_corner(c, "bounds.max", scene->bounds.max, def->bounds_max);
}

msg_Scene write_scene(converter *c, const rw_world *world)
{
    const rw_world_def *def = rw_world_settings(world);
    msg_Scene scene = {
        .dimension = def->dimension,
        .gravity = write_vector(c, def->gravity),
        .tick_rate = def->tick_rate,
        .substeps = def->substeps,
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
        *LIST_APPEND(scene.joints, c->memory) = write_joint(c, world, ids.items[i]);
    return scene;
}
