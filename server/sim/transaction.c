#include "sim/transaction.h"

#include <stdlib.h>
#include <uv.h>

#include "base/duration.h"
#include "proto/protobuf.h"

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
    claims claims;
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

static savepoint *take_savepoint(world *source)
{
    uint64_t start = uv_hrtime();
    savepoint *point = allocate(sizeof *point);
    *point =
        (savepoint){rw_world_take_snapshot(source->physics), claims_copy(&source->claims),
                    source->last_id, source->last_joint_id, .has_authors = source->has_authors};
    uint64_t limit = REDO_PER_SNAPSHOT * (uv_hrtime() - start);
    point->redo_limit = limit < MAX_REDO_TIME ? limit : MAX_REDO_TIME;
    return point;
}

/// Leaves its snapshot to the caller.
static void free_savepoint(savepoint *point)
{
    claims_free(&point->claims);
    arena_free(&point->memory);
    buffer_free(&point->encoded);
    free(point);
}

void savepoint_drop(world *changed)
{
    if (!changed->savepoint)
        return;
    rw_world_free_snapshot(changed->physics, changed->savepoint->physics);
    free_savepoint(changed->savepoint);
    changed->savepoint = NULL;
}

static void drop_if_stale(world *changed)
{
    const savepoint *point = changed->savepoint;
    if (point->depth == 0 && point->redo_time > point->redo_limit)
        savepoint_drop(changed);
}

static void append(world *changed, redo_entry entry, uint64_t start)
{
    savepoint *point = changed->savepoint;
    *LIST_APPEND(point->log, &point->memory) = entry;
    point->redo_time += uv_hrtime() - start;
    point->is_dirty = true;
    drop_if_stale(changed);
}

bool world_apply(command_context *context, command_handler *handler,
                 const msg_ClientMessage *message)
{
    world *changed = context->world;
    uint64_t start = uv_hrtime();
    if (!handler(context, message))
        return false;
    savepoint *point = changed->savepoint;
    if (!point)
        return true;
    point->encoded.size = 0;
    protobuf_encode(&msg_ClientMessage_schema, message, &point->encoded);
    span bytes = {arena_copy(&point->memory, point->encoded.data, point->encoded.size),
                  point->encoded.size};
    const char *player = context->player ? arena_copy_text(&point->memory, context->player) : NULL;
    append(changed, (redo_entry){handler, context->sender, player, bytes}, start);
    return true;
}

bool world_step_monitored(world *stepped, rw_monitor *monitor, void *context)
{
    uint64_t start = stepped->savepoint ? uv_hrtime() : 0;
    bool is_whole = rw_world_step_monitored(stepped->physics, monitor, context);
    if (stepped->savepoint)
        append(stepped, (redo_entry){0}, start);
    return is_whole;
}

void world_step(world *stepped)
{
    world_step_monitored(stepped, NULL, NULL);
}

/// The world is deterministic, so what was accepted then is accepted again.
static void redo(world *changed, const redo_entry *entry)
{
    if (!entry->handler) {
        rw_world_step(changed->physics);
        return;
    }
    arena memory = {0};
    failure why;
    msg_ClientMessage message;
    command_context context = {.world = changed,
                               .convert = world_converter(changed, &memory, &why),
                               .sender = entry->sender,
                               .player = entry->player};
    if (!protobuf_decode(&msg_ClientMessage_schema, entry->message, &message, &memory, SIZE_MAX,
                         &why) ||
        !entry->handler(&context, &message))
        abort();
    arena_free(&memory);
}

static void roll_back(world *changed)
{
    savepoint *point = changed->savepoint;
    changed->savepoint = NULL;
    rw_world_restore_snapshot(changed->physics, point->physics);
    claims dropped = changed->claims;
    changed->claims = point->claims;
    point->claims = dropped;
    changed->last_id = point->last_id;
    changed->last_joint_id = point->last_joint_id;
    changed->has_authors = point->has_authors;
    roster_free(&changed->names);
    for (size_t i = 0; i < point->log_start; i++)
        redo(changed, &point->log.items[i]);
    changed->paused = point->paused;
    changed->speed = point->speed;
    free_savepoint(point);
}

void transaction_begin(world *changed)
{
    if (!changed->savepoint)
        changed->savepoint = take_savepoint(changed);
    savepoint *point = changed->savepoint;
    if (point->depth++ > 0)
        return;
    point->log_start = point->log.count;
    point->is_dirty = false;
    point->paused = changed->paused;
    point->speed = changed->speed;
}

void transaction_touch(world *changed)
{
    changed->savepoint->is_dirty = true;
}

bool transaction_end(world *changed, bool keep)
{
    savepoint *point = changed->savepoint;
    if (--point->depth == 0 && !keep && point->is_dirty)
        roll_back(changed);
    else
        drop_if_stale(changed);
    return keep;
}
