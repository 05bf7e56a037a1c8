/// Every command of the protocol: who handles it, and how it is to be treated.
#ifndef SERVER_ROOM_COMMANDS_H
#define SERVER_ROOM_COMMANDS_H

#include "room/services.h"

typedef struct command {
    msg_Role role; ///< the least that may send it. With none, nobody may.

    /// One of these three. A command that needs only the world can be batched and scheduled.
    command_handler *apply;
    service *serve;
    /// For an errand that goes on in tasks of its own, which end with errand_finish.
    void (*launch)(scheduler *threads, struct registry *worlds, request *asked);

    bool spans_worlds;    ///< so a client that is confined to one may not send it
    bool takes_memory;    ///< and keeps it
    bool decides_future;  ///< like all that have `apply`
    bool sets_pace;       ///< and no more, so a replay takes it too
    bool tells_state;     ///< its reply holds the State, once the ticks owed have passed
    bool waits_for_step;  ///< of another client
    bool ends_step;       ///< of another client
    bool is_errand;       ///< it may take long and needs no stage, so another thread serves it
    bool is_heard;        ///< by other clients
    bool goes_unanswered; ///< it gets no reply
} command;

/// Never NULL: a message with no command, or one that is not supported, gets a service that says
/// so.
const command *command_for(const msg_ClientMessage *message);

static inline bool command_is_recorded(const command *kind)
{
    return kind->apply || kind->decides_future;
}

/// Whether it changes the sender's own world.
static inline bool command_is_change(const command *kind)
{
    return command_is_recorded(kind) || kind->waits_for_step || kind->ends_step;
}

/// Whether it has an effect that the journal of the sender's world knows nothing of.
static inline bool command_acts_outside(const command *kind)
{
    return kind->is_errand || kind->spans_worlds || kind->is_heard;
}

/// Not for a command that is launched.
static inline bool command_perform(const command *kind, call *asked,
                                   const msg_ClientMessage *message)
{
    return kind->apply ? world_apply(&asked->context, kind->apply, message)
                       : kind->serve(asked, message);
}

/// The command's key in JSON, or "" if the message holds none.
const char *command_name(const msg_ClientMessage *message);

/// Makes `why` the request's refusal, with the command's name before its place.
void refuse_command(request *refused, failure why);

#endif
