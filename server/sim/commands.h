/// The one way in which a world changes, whether the command came from a scene or from a socket.
#ifndef SERVER_SIM_COMMANDS_H
#define SERVER_SIM_COMMANDS_H

#include "sim/world.h"

/// What a command acts on, and what comes of it.
typedef struct command_context {
    world *world;
    converter convert;
    /// Filled for every client to hear, unless NULL. A changed body has only a shape that is new.
    msg_Changes *changes;
    uint32_t sender;            ///< a client's id, or 0 for a scene
    const char *player;         ///< the sender's identity, or NULL if it may act on any body
    const world_limits *limits; ///< NULL for none, as for what has been accepted before
    bool keeps_holders;         ///< as in world_options
    bool only_checks;           ///< changeBody and changeJoint then stop short of the change
    uint64_t deadline;          ///< from start_timing, or 0
    msg_Reply reply;            ///< only its result is filled
} command_context;

/// Validates the whole command, then applies it. If it fails, nothing has changed.
typedef bool command_handler(command_context *context, const msg_ClientMessage *message);

/// The way to call a handler on a world that has been loaded, so that it can be rolled back.
bool world_apply(command_context *context, command_handler *handler,
                 const msg_ClientMessage *message);

// body_commands.c
command_handler apply_impulse, apply_set_layer, apply_spawn, apply_change_body, apply_remove;

// joint_commands.c
command_handler apply_add_joint, apply_change_joint, apply_remove_joint;

/// Removes the drag joints that the sender added.
void release_held_joints(command_context *context);

// soft_commands.c
command_handler apply_spawn_soft, apply_change_soft;

// table_commands.c
command_handler apply_add_layer, apply_set_layer_rule, apply_set_material, apply_set_material_pair;

// setting_commands.c
command_handler apply_set_gravity, apply_pause, apply_set_speed;

/// Adds an entry to one of the lists of Changes. The entry is computed only if someone listens.
#define ANNOUNCE(context, list, ...)                                                               \
    do {                                                                                           \
        if ((context)->changes)                                                                    \
            *LIST_APPEND((context)->changes->list, (context)->convert.memory) = (__VA_ARGS__);     \
    } while (0)

#endif
