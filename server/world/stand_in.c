#include "world/stand_in.h"

#include "convert/body.h"
#include "convert/scene.h"

static msg_Scene write_excerpt(converter *c, const rw_world *real, uint32_list ids)
{
    msg_Scene scene = write_bare_scene(c, real);
    ids_sort(ids);
    for (size_t i = 0; i < ids.count; i++) {
        rw_body_def unused;
        bool repeats = i > 0 && ids.items[i] == ids.items[i - 1];
        if (!repeats && rw_world_read_body(real, ids.items[i], &unused, NULL) == RW_OK)
            *LIST_APPEND(scene.bodies, c->memory) = write_body(c, real, ids.items[i]);
    }
    return scene;
}

static void use_up_ids(world *made, uint32_t last_id)
{
    rw_body_def passer_by = rw_default_body_def();
    passer_by.id = last_id;
    passer_by.kind = RW_STATIC;
    if (made->last_id < last_id &&
        rw_world_add_body(made->physics, &passer_by, NULL, NULL) == RW_OK)
        rw_world_remove_body(made->physics, last_id, NULL);
    made->last_id = last_id;
}

bool world_stand_in(world *made, const world *real, const uint32_list *bodies, failure *why)
{
    arena memory = {0};
    converter c = world_converter(real, &memory, NULL);
    msg_Scene scene =
        bodies ? write_excerpt(&c, real->physics, *bodies) : write_scene(&c, real->physics, NULL);
    bool ok = world_load(made, &scene, (world_options){0}, why);
    if (ok)
        use_up_ids(made, real->last_id);
    arena_free(&memory);
    return ok;
}
