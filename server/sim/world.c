#include "sim/world.h"

#include <stdlib.h>

#include "base/duration.h"
#include "proto/protobuf.h"
#include "sim/convert/geometry.h"
#include "sim/convert/scene.h"

/// Going back redoes at most this much work, and this many times that of taking the savepoint.
#define MAX_REDO_TIME (100 * MILLISECOND)
#define REDO_PER_SAVEPOINT 8

/// A command that was applied, or a tick.
typedef struct redo_entry {
    command_handler *handler; ///< NULL for a tick
    uint32_t sender;
    const char *player;
    span message;
} redo_entry;

/// All that a batch or a tick can change, but for the pace.
typedef struct world_state {
    rw_mark *physics;
    body_texts owners, data;
    seat_table seats;
    uint32_t last_id, last_joint_id;
    bool has_authors;
} world_state;

struct world_mark {
    world_state state;
    schedule_queue schedules;
    uint32_t max_contacts;
};

typedef struct savepoint {
    world_state state;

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

static void free_tables(world *self)
{
    texts_free(&self->owners);
    texts_free(&self->data);
    seats_free(&self->seats);
}

static world_state state_take(world *self)
{
    return (world_state){rw_world_mark(self->physics),
                         texts_copy(&self->owners),
                         texts_copy(&self->data),
                         seats_copy(&self->seats),
                         self->last_id,
                         self->last_joint_id,
                         .has_authors = self->has_authors};
}

static void state_restore(world *self, const world_state *state)
{
    rw_world_rewind(self->physics, state->physics);
    free_tables(self);
    self->owners = texts_copy(&state->owners);
    self->data = texts_copy(&state->data);
    self->seats = seats_copy(&state->seats);
    self->last_id = state->last_id;
    self->last_joint_id = state->last_joint_id;
    self->has_authors = state->has_authors;
    name_index_free(&self->names);
    name_index_free(&self->joint_names);
}

static void state_free(world *self, world_state *state)
{
    rw_world_free_mark(self->physics, state->physics);
    texts_free(&state->owners);
    texts_free(&state->data);
    seats_free(&state->seats);
}

static savepoint *take_savepoint(world *self)
{
    uint64_t start = now(self);
    savepoint *point = allocate(sizeof *point);
    point->state = state_take(self);
    uint64_t limit = REDO_PER_SAVEPOINT * cost_since(self, start);
    point->redo_limit = limit < MAX_REDO_TIME ? limit : MAX_REDO_TIME;
    return point;
}

static void free_savepoint(world *self, savepoint *point)
{
    state_free(self, &point->state);
    arena_free(&point->memory);
    buffer_free(&point->encoded);
    free(point);
}

static void savepoint_drop(world *self)
{
    if (self->savepoint)
        free_savepoint(self, self->savepoint);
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
    uint64_t start = now(self); // even with no savepoint, since the command may take one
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
    bool is_whole = seats_step(&self->seats, self->physics, monitor, context);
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
        seats_step(&self->seats, self->physics, NULL, NULL);
        return;
    }
    arena memory = {0};
    failure why;
    msg_ClientMessage message;
    command_context context = world_context(self, NULL, &memory, &why);
    context.sender = entry->sender;
    context.player = entry->player;
    context.needs_no_rollback = true;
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
    state_restore(self, &point->state);
    for (size_t i = 0; i < point->log_start; i++)
        redo(self, &point->log.items[i]);
    self->paused = point->paused;
    self->speed = point->speed;
    free_savepoint(self, point);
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

world_mark *world_take_mark(world *self)
{
    world_mark *mark = allocate(sizeof *mark);
    *mark =
        (world_mark){state_take(self), schedule_queue_copy(&self->schedules), self->max_contacts};
    return mark;
}

void world_rewind(world *self, const world_mark *mark)
{
    savepoint_drop(self);
    state_restore(self, &mark->state);
    schedule_queue_free(&self->schedules);
    self->schedules = schedule_queue_copy(&mark->schedules);
    self->max_contacts = mark->max_contacts;
}

void world_free_mark(world *self, world_mark *mark)
{
    state_free(self, &mark->state);
    schedule_queue_free(&mark->schedules);
    free(mark);
}

void world_limit_contacts(world *self, uint32_t limit)
{
    savepoint_drop(self);
    self->max_contacts = limit;
    rw_world_limit_pairs(self->physics, limit);
}

void world_set_force(world *self, uint32_t id, const float *force, const float *torque)
{
    savepoint_drop(self);
    rw_world_set_force(self->physics, id, force, torque, NULL);
}

void world_drive_joint(world *self, uint32_t id, const float *effort, const float *motor_speed)
{
    savepoint_drop(self);
    rw_world_drive_joint(self->physics, id, effort, motor_speed, NULL);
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
    for (size_t i = 0; i < scene.bodies.count; i++)
        WRITE_TEXTS(c, self, &scene.bodies.items[i]);
    for (size_t i = 0; i < scene.soft_bodies.count; i++)
        WRITE_TEXTS(c, self, &scene.soft_bodies.items[i]);
    for (size_t i = 0; i < self->seats.count; i++)
        *LIST_APPEND(scene.seats, c->memory) =
            seat_describe(&self->seats.items[i], self->physics, c);
    scene.data = arena_copy_text(c->memory, texts_get(&self->data, THE_WORLD));
    scene.name = self->scene_name;
    scene.description = self->description;
    scene.view = self->view;
    scene.history = self->history;
    return scene;
}

msg_WorldInfo world_summarize(const world *self)
{
    rw_counts counts = rw_world_counts(self->physics);
    return (msg_WorldInfo){
        .scene_name = self->scene_name,
        .dimension = self->dimension,
        .tick_rate = rw_world_settings(self->physics)->tick_rate,
        .tick = rw_world_tick(self->physics),
        .paused = self->paused,
        .bodies = counts.bodies,
        .held_bodies = counts.held_bodies,
        .overloaded = counts.held_bodies > 0,
    };
}

msg_Welcome world_welcome(const world *self, const char *name, converter *c)
{
    msg_Welcome welcome = {
        .server_version = ROTORWIRE_VERSION,
        .world = name,
        .tick = rw_world_tick(self->physics),
        .paused = self->paused,
        .has_speed = self->speed != 1,
        .speed = self->speed,
        .dimension = self->dimension,
        .has_scene = c != NULL,
    };
    if (c) {
        welcome.scene = world_describe(self, c);
        write_welcome_geometries(c, self->physics, &welcome);
    }
    return welcome;
}

void world_free(world *self)
{
    savepoint_drop(self);
    rw_world_destroy(self->physics);
    map_free(&self->encoded_shapes);
    schedule_queue_free(&self->schedules);
    name_index_free(&self->names);
    name_index_free(&self->joint_names);
    free_tables(self);
    *self = (world){0};
}
