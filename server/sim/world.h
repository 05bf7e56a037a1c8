/// A world as commands see it: the engine's world, and what the server keeps beside that.
///
/// Every change and every tick goes through this module, so that a transaction can be rolled back.
/// To roll back, a world rewinds to a savepoint and redoes what it has done since. That serves
/// until that would take several times as long as taking a new one. So transactions add a fixed
/// share to the cost of what the world does anyway, however large it is.
#ifndef SERVER_SIM_WORLD_H
#define SERVER_SIM_WORLD_H

#include "sim/body_texts.h"
#include "sim/name_index.h"
#include "sim/schedule.h"
#include "sim/seats.h"

enum {
    MAX_NOTE_BYTES = 1024, ///< of a scene's description, and of its view
    MAX_HISTORY_TICKS = 120,
    MAX_WORLD_DATA_BYTES = 64 << 10,
};

/// Nanoseconds. sim/ has no clock of its own, and takes one from a caller that wants time limits.
typedef uint64_t clock_function(void);

/// How much one world may hold, below what the engine can.
typedef struct world_limits {
    uint32_t bodies; ///< rigid and soft
    uint32_t joints;
    uint32_t contacts;        ///< pairs of shapes that touch, or nearly do
    uint32_t hull_points;     ///< that are given for one body or query
    uint32_t soft_nodes;      ///< of all soft bodies
    uint32_t schedules;       ///< that wait
    clock_function *cpu_time; ///< by which a player's long command is cut off, or NULL
} world_limits;

#define DEFAULT_WORLD_LIMITS                                                                       \
    .bodies = 100000, .joints = 100000, .contacts = 500000, .hull_points = 4096,                   \
    .soft_nodes = 100000, .schedules = MAX_SCHEDULES

typedef struct world {
    rw_world *physics;
    uint32_t dimension;
    char scene_name[RW_MAX_NAME_BYTES + 1];
    char description[MAX_NOTE_BYTES + 1];
    char view[MAX_NOTE_BYTES + 1];
    uint32_t history; ///< the past ticks that whoever serves it should keep for queries
    uint32_t last_id; ///< the highest that was ever given out
    uint32_t last_joint_id;
    name_index names, joint_names;
    body_texts owners, data;
    seat_table seats;
    schedule_queue schedules;
    uint32_t max_contacts; ///< 0 for no limit
    bool has_authors;      ///< a player has added or moved something
    bool paused;
    float speed;

    // These only save time, and have no say in the world's future.
    struct savepoint *savepoint; ///< to roll back from, or NULL
    clock_function *clock;       ///< tells when to take a new one; without it, steps are counted
    map encoded_shapes;          ///< the large ones of the last checkpoint, by hash
} world;

/// What a command acts on, and what comes of it.
typedef struct command_context {
    world *world;
    converter convert;
    /// Filled for the clients, unless NULL. A changed body has only a shape that is new.
    msg_Changes *changes;
    uint32_t sender;            ///< a client's id, or 0 for a scene
    encoding reply_encoding;    ///< for the outcome of a schedule
    const char *player;         ///< the sender's identity, or NULL if it may act on any body
    const world_limits *limits; ///< NULL for none, as for what has been accepted before
    bool keeps_holders;         ///< as in world_options
    bool needs_no_rollback;     ///< a failure drops the world, or the command has passed before
    bool only_checks;           ///< changeBody and changeJoint then stop short of the change
    uint64_t deadline;          ///< from start_timing, or 0
    msg_Reply reply;            ///< only its result is filled
    schedule_ref cancelled;     ///< by this command; all zeros for none
} command_context;

/// Validates the whole command, then applies it. If it fails, nothing has changed.
typedef bool command_handler(command_context *context, const msg_ClientMessage *message);

/// `why` may be NULL for writing.
static inline converter world_converter(const world *source, arena *memory, failure *why)
{
    return (converter){.dimension = source->dimension, .memory = memory, .why = why};
}

/// For a command from nobody, with no limits.
static inline command_context world_context(world *target, msg_Changes *changes, arena *memory,
                                            failure *why)
{
    return (command_context){target, world_converter(target, memory, why), .changes = changes};
}

/// For a command of this client's, with no limits. `player` is NULL or "" if it is an admin's.
static inline command_context sender_context(world *target, uint32_t sender, const char *player,
                                             msg_Changes *changes, arena *memory, failure *why)
{
    command_context context = world_context(target, changes, memory, why);
    context.sender = sender;
    context.player = player && player[0] ? player : NULL;
    return context;
}

/// Calls a handler that changes the world.
bool world_apply(command_context *context, command_handler *handler,
                 const msg_ClientMessage *message);

/// Advances it by a tick.
void world_step(world *self);

/// The same, unless the monitor aborts the tick. Then the world must be rolled back.
bool world_step_monitored(world *self, rw_monitor *monitor, void *context);

void transaction_begin(world *self);

/// For a command that has changed the world, and may yet fail.
void transaction_touch(world *self);

/// Keeps the changes or rolls them back, and returns `keep`. If a transaction inside another one is
/// not kept, the outer one must not be either.
bool transaction_end(world *self, bool keep);

/// All that decides a world's future at one moment. Its pace is not part of that.
typedef struct world_mark world_mark;

/// The caller frees it with world_free_mark, before the world.
world_mark *world_take_mark(world *self);

void world_free_mark(world *self, world_mark *mark);

// These five are not for use inside a transaction.

/// Goes back, or forward, to any of its marks, which all stay valid.
void world_rewind(world *self, const world_mark *mark);

/// Unlike the other limits this one has a say in the world's future, so it is saved with it.
void world_limit_contacts(world *self, uint32_t limit);

/// As rw_world_set_force, for what rw_world_check_force has passed.
void world_set_force(world *self, uint32_t id, const float *force, const float *torque);

/// Likewise, as rw_world_drive_joint.
void world_drive_joint(world *self, uint32_t id, const float *effort, const float *motor_speed);

/// As rw_world_skip_tick.
void world_skip_tick(world *self);

/// Gives out no id up to these any more.
void world_skip_ids(world *self, uint32_t last_id, uint32_t last_joint_id);

/// Gives a msg_Body or a msg_SoftBody its owner and its data.
#define WRITE_TEXTS(c, source, body)                                                               \
    ((body)->owner = arena_copy_text((c)->memory, texts_get(&(source)->owners, (body)->id)),       \
     (body)->data = arena_copy_text((c)->memory, texts_get(&(source)->data, (body)->id)))

/// The world as it is now, as a scene that can be loaded.
msg_Scene world_describe(const world *self, converter *c);

/// Its entry for listWorlds, but for its name and its clients.
msg_WorldInfo world_summarize(const world *self);

/// A Welcome but for the client's rights. Without a converter it has no scene.
msg_Welcome world_welcome(const world *self, const char *name, converter *c);

/// Takes one of all zeros too, and leaves one.
void world_free(world *self);

#endif
