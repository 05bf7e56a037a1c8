/// The table of every command in the protocol: who may send it, and how it is to be treated.
#ifndef SERVER_SIM_COMMANDS_H
#define SERVER_SIM_COMMANDS_H

#include "sim/world.h"

enum {
    MAX_BATCH_COMMANDS = 65536,
    MAX_STEP_TICKS = 100000000,
};

typedef struct command {
    msg_Role role;            ///< the least that may send it
    command_handler *handler; ///< NULL if it needs more than a world; see room/handlers.c

    bool is_recorded;    ///< it decides the world's future, so it is journalled and replayed
    bool is_batchable;   ///< and can be scheduled
    bool sets_only_pace; ///< so a replay takes it too
    bool is_step;        ///< the caller then runs its ticks
    bool replaces_world;
    bool returns_state;  ///< which the caller adds to the reply, after any ticks
    bool returns_secret; ///< so no session may keep its reply
    bool takes_memory;   ///< and keeps it
    bool spans_worlds;   ///< so a client that is confined to one may not send it
    bool runs_in_background;
    bool reaches_clients; ///< other than its sender
    bool has_no_reply;
} command;

/// Never NULL: for no command, or one that is not supported, it gives a row with no handler.
const command *command_for(const msg_ClientMessage *message);

/// The command's key in JSON, or "" if the message holds none.
const char *command_name(const msg_ClientMessage *message);

/// Whether it changes the sender's own world.
static inline bool command_is_change(const command *kind)
{
    return kind->is_recorded || kind->is_step || kind->replaces_world;
}

/// Whether it has an effect that the journal of the sender's world knows nothing of.
static inline bool command_acts_outside(const command *kind)
{
    return kind->runs_in_background || kind->spans_worlds || kind->reaches_clients;
}

/// Whether it is a query that names the tick at which it is to see the world.
bool query_names_tick(const msg_ClientMessage *message, uint64_t *tick);

static inline bool reset_gives_scene(const msg_Reset *reset)
{
    return reset->has_scene || span_of(reset->scene_text).size > 0;
}

/// Those of a batch or a schedule, and otherwise none.
msg_Batch commands_within(const msg_ClientMessage *message);

/// Whether the command, or one inside it, may leave the process larger.
bool command_takes_memory(const msg_ClientMessage *message);

/// Runs a command's handler, or refuses one that has none.
command_handler command_apply;

/// Checks what does not depend on a world: how many commands there are, and of which kinds.
bool batch_check(const msg_Batch *batch, failure *why);

/// Puts a batch's command before the place of a failure, and returns false.
bool batch_blame(const msg_Batch *batch, size_t index, failure *why);

#endif
