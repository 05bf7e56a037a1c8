#include "world/stand_in.h"

#include "convert/body.h"
#include "convert/joint.h"
#include "convert/scene.h"
#include "convert/soft.h"

void cast_joint(cast *named, const world *real, uint32_t id, arena *memory)
{
    rw_joint_def def;
    if (rw_world_read_joint(real->physics, id, &def, NULL) != RW_OK)
        return;
    *LIST_APPEND(named->joints, memory) = id;
    *LIST_APPEND(named->bodies, memory) = def.body;
    *LIST_APPEND(named->bodies, memory) = def.base;
}

static msg_Scene write_excerpt(converter *c, const rw_world *real, const cast *named)
{
    uint32_list ids = named->bodies, joints = named->joints;
    msg_Scene scene = write_bare_scene(c, real);
    ids_sort(ids);
    for (size_t i = 0; i < ids.count; i++) {
        rw_body_def unused;
        bool repeats = i > 0 && ids.items[i] == ids.items[i - 1];
        if (!repeats && rw_world_read_body(real, ids.items[i], &unused, NULL) == RW_OK)
            *LIST_APPEND(scene.bodies, c->memory) = write_body(c, real, ids.items[i]);
        rw_soft_def soft;
        if (!repeats && rw_world_read_soft_body(real, ids.items[i], &soft, NULL) == RW_OK) {
            msg_SoftBody *written = LIST_APPEND(scene.soft_bodies, c->memory);
            *written = write_soft_body(c, real, ids.items[i]);
            written->attachments.count = 0; // which have no say in what is accepted
        }
    }
    ids_sort(joints);
    for (size_t i = 0; i < joints.count; i++) {
        if (i == 0 || joints.items[i] != joints.items[i - 1])
            *LIST_APPEND(scene.joints, c->memory) = write_joint(c, real, joints.items[i]);
    }
    return scene;
}

static void use_up_ids(world *made, const world *real, const msg_Scene *scene)
{
    rw_body_def passer_by = rw_default_body_def();
    passer_by.id = real->last_id;
    passer_by.kind = RW_STATIC;
    bool passes = made->last_id < real->last_id &&
                  rw_world_add_body(made->physics, &passer_by, NULL, NULL) == RW_OK;
    rw_joint_def tie = rw_default_joint_def(RW_POINT_JOINT);
    tie.id = real->last_joint_id;
    tie.body = scene->bodies.count > 0 ? scene->bodies.items[0].id : real->last_id;
    if (made->last_joint_id < real->last_joint_id &&
        rw_world_add_joint(made->physics, &tie, NULL, NULL) == RW_OK)
        rw_world_remove_joint(made->physics, tie.id, NULL);
    if (passes)
        rw_world_remove_body(made->physics, real->last_id, NULL);
    made->last_id = real->last_id;
    made->last_joint_id = real->last_joint_id;
}

static void count_offstage(world *made, const world *real)
{
    inventory all = world_inventory(real), present = world_inventory(made);
    made->offstage = (inventory){all.bodies - present.bodies, all.joints - present.joints,
                                 all.soft_nodes - present.soft_nodes};
    made->offstage_work = world_soft_work(real) - world_soft_work(made);
}

bool world_stand_in(world *made, const world *real, const cast *named, failure *why)
{
    arena memory = {0};
    converter c = world_converter(real, &memory, NULL);
    msg_Scene scene =
        named ? write_excerpt(&c, real->physics, named) : write_scene(&c, real->physics);
    claims_write(&real->claims, &scene, &memory);
    bool ok = world_load(made, &scene, (world_options){0}, why);
    if (ok) {
        use_up_ids(made, real, &scene);
        count_offstage(made, real);
    }
    arena_free(&memory);
    return ok;
}
