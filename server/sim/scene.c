#include "sim/scene.h"

#include <stdlib.h>

#include "sim/convert/scene.h"
#include "sim/convert/shape.h"
#include "sim/handlers.h"

enum {
    DEFAULT_DIMENSION = 3,
};

/// Makes the command that adds one entry of a scene's list, and returns the entry's id.
typedef uint32_t entry_reader(const msg_Scene *scene, size_t index, msg_ClientMessage *command);

typedef struct numbered_list {
    const char *name;
    size_t count, limit;
    entry_reader *read;
    command_handler *add;
} numbered_list;

typedef struct numbered_entry {
    uint32_t id;
    const numbered_list *list;
    size_t index; ///< in that
} numbered_entry;

/// A world while it is loaded.
typedef struct loader {
    world *world;
    const world_limits *limits;
    bool keeps_holders;
} loader;

static bool apply(loader target, command_handler *handler, const msg_ClientMessage *message,
                  const char *list, size_t index, failure *why)
{
    arena memory = {0};
    command_context context = world_context(target.world, NULL, &memory, why);
    context.limits = target.limits;
    context.keeps_holders = target.keeps_holders;
    context.needs_no_rollback = true;
    bool ok = handler(&context, message) || failure_within_item(why, list, index);
    arena_free(&memory);
    return ok;
}

/// Applies a member of ClientMessage's oneof, made from entry `index` of the scene's `list`.
#define APPLY(target, member, value, list, index, why)                                             \
    apply(target, apply_##member, &(msg_ClientMessage){.member = (value)}, list, index, why)

static bool load_layers(loader target, const msg_Scene *scene, failure *why)
{
    bool ok = true;
    for (size_t i = 0; ok && i < scene->layers.count; i++) {
        const char *name = scene->layers.items[i];
        ok = strcmp(name, "default") == 0 || APPLY(target, add_layer, name, "layers", i, why);
    }
    for (size_t i = 0; ok && i < scene->layer_rules.count; i++)
        ok = APPLY(target, set_layer_rule, scene->layer_rules.items[i], "layerRules", i, why);
    return ok;
}

static bool check_material_is_new(const msg_Scene *scene, size_t index, failure *why)
{
    const char *name = name_or_default(scene->materials.items[index].name);
    for (size_t i = 0; i < index; i++) {
        if (strcmp(name, name_or_default(scene->materials.items[i].name)) == 0) {
            fail_field(why, "name", "\"%s\" is already the name of materials[%zu]", name, i);
            return failure_within_item(why, "materials", index);
        }
    }
    return true;
}

static bool load_materials(loader target, const msg_Scene *scene, failure *why)
{
    bool ok = true;
    for (size_t i = 0; ok && i < scene->materials.count; i++) {
        // Only "default" and a repeated name add no material, so the search is made twice at most.
        uint32_t before = rw_world_material_count(target.world->physics);
        ok = APPLY(target, set_material, scene->materials.items[i], "materials", i, why) &&
             (rw_world_material_count(target.world->physics) > before ||
              check_material_is_new(scene, i, why));
    }
    for (size_t i = 0; ok && i < scene->material_pairs.count; i++)
        ok = APPLY(target, set_material_pair, scene->material_pairs.items[i], "materialPairs", i,
                   why);
    return ok;
}

/// Entries without an id come last, and get theirs from the engine.
static int compare_ids(const void *left, const void *right)
{
    const numbered_entry *a = left;
    const numbered_entry *b = right;
    if (a->id != b->id)
        return a->id - 1 < b->id - 1 ? -1 : 1;
    if (a->list != b->list)
        return a->list < b->list ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static bool check_id_is_new(const numbered_entry *order, size_t at, failure *why)
{
    if (at == 0 || order[at].id == 0 || order[at].id != order[at - 1].id)
        return true;
    fail_field(why, "id", "%u is already the id of %s[%zu]", order[at].id, order[at - 1].list->name,
               order[at - 1].index);
    return failure_within_item(why, order[at].list->name, order[at].index);
}

static uint32_t body_entry(const msg_Scene *scene, size_t index, msg_ClientMessage *command)
{
    command->spawn = scene->bodies.items[index];
    return command->spawn.id;
}

/// Whether it is attached to a body that is added after it.
static bool is_attached_late(const msg_SoftBody *body)
{
    bool late = false;
    for (size_t i = 0; body->id != 0 && i < body->attachments.count; i++)
        late |= body->attachments.items[i].body > body->id;
    return late;
}

static uint32_t soft_entry(const msg_Scene *scene, size_t index, msg_ClientMessage *command)
{
    command->spawn_soft = scene->soft_bodies.items[index];
    if (is_attached_late(&command->spawn_soft))
        command->spawn_soft.attachments.count = 0;
    return command->spawn_soft.id;
}

static uint32_t joint_entry(const msg_Scene *scene, size_t index, msg_ClientMessage *command)
{
    command->add_joint = scene->joints.items[index];
    command->add_joint.has_position = command->add_joint.has_speed = false;
    return command->add_joint.id;
}

/// The lists share their ids, which the engine takes in ascending order only.
static bool load_numbered(loader target, const msg_Scene *scene, const numbered_list *lists,
                          size_t list_count, failure *why)
{
    size_t count = 0;
    for (const numbered_list *list = lists; list < lists + list_count; list++) {
        if (!check_count(why, list->name, list->count, list->limit))
            return false;
        count += list->count;
    }
    msg_ClientMessage command = {0};
    numbered_entry *order = allocate(count * sizeof *order), *next = order;
    for (const numbered_list *list = lists; list < lists + list_count; list++) {
        for (size_t i = 0; i < list->count; i++)
            *next++ = (numbered_entry){list->read(scene, i, &command), list, i};
    }
    qsort(order, count, sizeof *order, compare_ids);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const numbered_list *list = order[i].list;
        list->read(scene, order[i].index, &command);
        ok = check_id_is_new(order, i, why) &&
             apply(target, list->add, &command, list->name, order[i].index, why);
    }
    free(order);
    return ok;
}

static bool attach_late(loader target, const msg_Scene *scene, failure *why)
{
    bool ok = true;
    for (size_t i = 0; ok && i < scene->soft_bodies.count; i++) {
        const msg_SoftBody *body = &scene->soft_bodies.items[i];
        msg_ChangeSoftBody change = {.id = body->id,
                                     .attach = {body->attachments.items, body->attachments.count}};
        ok = !is_attached_late(body) || APPLY(target, change_soft, change, "softBodies", i, why);
    }
    return ok;
}

/// Only once all joints are there is it known what hangs on each.
static bool move_joints(loader target, const msg_Scene *scene, failure *why)
{
    uint32_t next_id = target.world->last_joint_id;
    for (size_t i = 0; i < scene->joints.count; i++)
        next_id -= scene->joints.items[i].id == 0;
    bool ok = true;
    for (size_t i = 0; ok && i < scene->joints.count; i++) {
        const msg_Joint *joint = &scene->joints.items[i];
        msg_Joint change = {.id = joint->id ? joint->id : ++next_id,
                            .has_position = joint->has_position,
                            .position = joint->position,
                            .has_speed = joint->has_speed,
                            .speed = joint->speed};
        ok = !(change.has_position || change.has_speed) ||
             APPLY(target, change_joint, change, "joints", i, why);
    }
    return ok;
}

static bool load_bodies_and_joints(loader target, const msg_Scene *scene, failure *why)
{
    const numbered_list bodies[] = {
        {"bodies", scene->bodies.count, RW_MAX_BODIES, body_entry, apply_spawn},
        {"softBodies", scene->soft_bodies.count, RW_MAX_BODIES, soft_entry, apply_spawn_soft},
    };
    numbered_list joints = {"joints", scene->joints.count, RW_MAX_JOINTS, joint_entry,
                            apply_add_joint};
    return load_numbered(target, scene, bodies, COUNT_OF(bodies), why) &&
           attach_late(target, scene, why) && load_numbered(target, scene, &joints, 1, why) &&
           move_joints(target, scene, why);
}

static bool load_seats_and_data(loader target, const msg_Scene *scene, failure *why)
{
    bool ok = check_size(why, "data", span_of(scene->data).size, MAX_WORLD_DATA_BYTES);
    if (ok)
        texts_set(&target.world->data, target.world->physics, THE_WORLD, scene->data);
    for (size_t i = 0; ok && i < scene->seats.count; i++)
        ok = APPLY(target, add_seat, scene->seats.items[i], "seats", i, why);
    return ok;
}

bool check_dimension(uint32_t dimension, failure *why)
{
    return (dimension >= RW_MIN_DIMENSION && dimension <= rw_highest_dimension()) ||
           fail_field(why, "dimension", "must be from %d to %u, but is %u", RW_MIN_DIMENSION,
                      rw_highest_dimension(), dimension);
}

static bool choose_dimension(const msg_Scene *scene, uint32_t wanted, converter *c)
{
    uint32_t own = scene->dimension ? scene->dimension : DEFAULT_DIMENSION;
    c->dimension = wanted ? wanted : own;
    if (!check_dimension(own, c->why))
        return false;
    if (c->dimension < own)
        return fail_field(c->why, "dimension", "is %u, and can be raised but not lowered to %u",
                          own, wanted);
    for (size_t i = 0; c->dimension > own && i < scene->bodies.count; i++)
        if (!check_shape_lifts(c, &scene->bodies.items[i], own))
            return failure_within_item(c->why, "bodies", i);
    return true;
}

static bool load_text(char *kept, size_t limit, const char *field, const char *given, failure *why)
{
    span text = span_of(given);
    if (!check_size(why, field, text.size, limit))
        return false;
    memcpy(kept, text.data, text.size);
    return true;
}

static bool load_labels(world *target, const msg_Scene *scene, failure *why)
{
    return load_text(target->scene_name, RW_MAX_NAME_BYTES, "name", scene->name, why) &&
           load_text(target->description, MAX_NOTE_BYTES, "description", scene->description, why) &&
           load_text(target->view, MAX_NOTE_BYTES, "view", scene->view, why);
}

static bool load_history(world *target, const msg_Scene *scene, failure *why)
{
    target->history = scene->history;
    return scene->history <= MAX_HISTORY_TICKS ||
           fail_field(why, "history", "must be at most %d ticks, but is %u", MAX_HISTORY_TICKS,
                      scene->history);
}

static bool create_physics(world *target, const msg_Scene *scene, world_options options,
                           failure *why)
{
    converter c = {.why = why};
    rw_world_def def;
    if (!choose_dimension(scene, options.dimension, &c) || !read_settings(&c, scene, &def))
        return false;
    target->dimension = def.dimension;
    def.threads = options.threads ? options.threads : 1;
    def.profile = options.profile;
    if (!engine_ok(&c, rw_world_create(&def, &target->physics, &c.error)))
        return false;
    if (options.expects_progress)
        rw_world_expect_progress(target->physics);
    return true;
}

bool world_load(world *loaded, const msg_Scene *scene, world_options options, failure *why)
{
    *loaded = (world){.speed = 1};
    loader target = {loaded, options.limits, options.keeps_holders};
    bool ok = load_labels(loaded, scene, why) && load_history(loaded, scene, why) &&
              create_physics(loaded, scene, options, why) && load_layers(target, scene, why) &&
              load_materials(target, scene, why) && load_bodies_and_joints(target, scene, why) &&
              load_seats_and_data(target, scene, why);
    if (!ok)
        world_free(loaded);
    return ok;
}
