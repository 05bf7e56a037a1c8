#include "sim/world.h"

#include <stdlib.h>

#include "base/duration.h"
#include "proto/protobuf.h"
#include "sim/convert/scene.h"

/// Going back redoes at most this much work, and this many times that of taking the snapshot.
#define MAX_REDO_TIME (100 * MILLISECOND)
#define REDO_PER_SNAPSHOT 8

/// A command that was applied, or a tick.
typedef struct redo_entry {
    command_handler *handler; ///< NULL for a tick
    uint32_t sender;
    const char *player;
    span message;
} redo_entry;

typedef struct savepoint {
    rw_snapshot *physics;
    owner_table owners;
    uint32_t last_id, last_joint_id;
    bool has_authors;

    LIST(redo_entry) log;
    arena memory;
    buffer encoded;
    uint64_t redo_time, redo_limit;

    // Of the transaction that is open.
    uint32_t depth;
    size_t log_start;
    bool is_dirty; ///< the world has changed since it began
    bool paused;
    float speed;
} savepoint;

static uint64_t now(const world *self)
{
    return self->clock ? self->clock() : 0;
}

static uint64_t cost_since(const world *self, uint64_t start)
{
    return self->clock ? self->clock() - start : 1;
}

static savepoint *take_savepoint(world *self)
{
    uint64_t start = now(self);
    savepoint *point = allocate(sizeof *point);
    *point = (savepoint){rw_world_take_snapshot(self->physics), owners_copy(&self->owners),
                         self->last_id, self->last_joint_id, .has_authors = self->has_authors};
    uint64_t limit = REDO_PER_SNAPSHOT * cost_since(self, start);
    point->redo_limit = limit < MAX_REDO_TIME ? limit : MAX_REDO_TIME;
    return point;
}

/// Leaves its snapshot to the caller.
static void free_savepoint(savepoint *point)
{
    owners_free(&point->owners);
    arena_free(&point->memory);
    buffer_free(&point->encoded);
    free(point);
}

static void savepoint_drop(world *self)
{
    if (!self->savepoint)
        return;
    rw_world_free_snapshot(self->physics, self->savepoint->physics);
    free_savepoint(self->savepoint);
    self->savepoint = NULL;
}

static void drop_if_stale(world *self)
{
    const savepoint *point = self->savepoint;
    if (point->depth == 0 && point->redo_time > point->redo_limit)
        savepoint_drop(self);
}

static void append(world *self, redo_entry entry, uint64_t start)
{
    savepoint *point = self->savepoint;
    *LIST_APPEND(point->log, &point->memory) = entry;
    point->redo_time += cost_since(self, start);
    point->is_dirty = true;
    drop_if_stale(self);
}

bool world_apply(command_context *context, command_handler *handler,
                 const msg_ClientMessage *message)
{
    world *self = context->world;
    // A player's command may take the savepoint itself.
    uint64_t start = self->savepoint || context->player ? now(self) : 0;
    if (!handler(context, message))
        return false;
    savepoint *point = self->savepoint;
    if (!point)
        return true;
    point->encoded.size = 0;
    protobuf_encode(&msg_ClientMessage_schema, message, &point->encoded);
    span bytes = {arena_copy(&point->memory, point->encoded.data, point->encoded.size),
                  point->encoded.size};
    const char *player = context->player ? arena_copy_text(&point->memory, context->player) : NULL;
    append(self, (redo_entry){handler, context->sender, player, bytes}, start);
    return true;
}

bool world_step_monitored(world *self, rw_monitor *monitor, void *context)
{
    uint64_t start = self->savepoint ? now(self) : 0;
    bool is_whole = rw_world_step_monitored(self->physics, monitor, context);
    if (self->savepoint)
        append(self, (redo_entry){0}, start);
    return is_whole;
}

void world_step(world *self)
{
    world_step_monitored(self, NULL, NULL);
}

/// The world is deterministic, so what was accepted then is accepted again.
static void redo(world *self, const redo_entry *entry)
{
    if (!entry->handler) {
        rw_world_step(self->physics);
        return;
    }
    arena memory = {0};
    failure why;
    msg_ClientMessage message;
    command_context context = world_context(self, NULL, &memory, &why);
    context.sender = entry->sender;
    context.player = entry->player;
    if (!protobuf_decode(&msg_ClientMessage_schema, entry->message, &message, &memory, SIZE_MAX,
                         &why) ||
        !entry->handler(&context, &message))
        abort();
    arena_free(&memory);
}

static void roll_back(world *self)
{
    savepoint *point = self->savepoint;
    self->savepoint = NULL;
    rw_world_restore_snapshot(self->physics, point->physics);
    owner_table dropped = self->owners;
    self->owners = point->owners;
    point->owners = dropped;
    self->last_id = point->last_id;
    self->last_joint_id = point->last_joint_id;
    self->has_authors = point->has_authors;
    name_index_free(&self->names);
    for (size_t i = 0; i < point->log_start; i++)
        redo(self, &point->log.items[i]);
    self->paused = point->paused;
    self->speed = point->speed;
    free_savepoint(point);
}

void transaction_begin(world *self)
{
    if (!self->savepoint)
        self->savepoint = take_savepoint(self);
    savepoint *point = self->savepoint;
    if (point->depth++ > 0)
        return;
    point->log_start = point->log.count;
    point->is_dirty = false;
    point->paused = self->paused;
    point->speed = self->speed;
}

void transaction_touch(world *self)
{
    self->savepoint->is_dirty = true;
}

bool transaction_end(world *self, bool keep)
{
    savepoint *point = self->savepoint;
    if (--point->depth == 0 && !keep && point->is_dirty)
        roll_back(self);
    else
        drop_if_stale(self);
    return keep;
}

void world_limit_contacts(world *self, uint32_t limit)
{
    savepoint_drop(self);
    self->max_contacts = limit;
    rw_world_limit_pairs(self->physics, limit);
}

void world_skip_tick(world *self)
{
    savepoint_drop(self);
    rw_world_skip_tick(self->physics);
}

void world_skip_ids(world *self, uint32_t last_id, uint32_t last_joint_id)
{
    savepoint_drop(self);
    if (last_id > self->last_id)
        self->last_id = last_id;
    if (last_joint_id > self->last_joint_id)
        self->last_joint_id = last_joint_id;
    rw_world_skip_ids(self->physics, last_id, last_joint_id);
}

msg_Scene world_describe(const world *self, converter *c)
{
    msg_Scene scene = write_scene(c, self->physics);
    owners_write(&self->owners, &scene, c->memory);
    scene.name = self->scene_name;
    scene.description = self->description;
    scene.view = self->view;
    return scene;
}

void world_free(world *self)
{
    savepoint_drop(self);
    rw_world_destroy(self->physics);
    map_free(&self->encoded_shapes);
    schedule_queue_free(&self->schedules);
    name_index_free(&self->names);
    owners_free(&self->owners);
    *self = (world){0};
}
