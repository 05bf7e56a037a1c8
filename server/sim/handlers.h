/// The handlers of the commands that need only a world. commands.c has the table that lists them.
#ifndef SERVER_SIM_HANDLERS_H
#define SERVER_SIM_HANDLERS_H

#include "sim/world.h"

// body_commands.c
command_handler apply_impulse, apply_set_layer, apply_spawn, apply_change_body, apply_remove;
command_handler apply_spawn_soft, apply_change_soft;

// joint_commands.c
command_handler apply_add_joint, apply_change_joint, apply_remove_joint;

/// Removes the drag joints that the sender added.
void release_held_joints(command_context *context);

// world_commands.c
command_handler apply_add_layer, apply_set_layer_rule, apply_set_material, apply_set_material_pair;
command_handler apply_set_gravity, apply_pause, apply_set_speed;

// queries.c
command_handler query_ray_cast, query_ray_casts, query_shape_cast, query_overlap;
command_handler query_scene, query_inspect;

/// Adds an entry to one of the lists of Changes. The entry is computed only if someone listens.
#define ANNOUNCE(context, list, ...)                                                               \
    do {                                                                                           \
        if ((context)->changes)                                                                    \
            *LIST_APPEND((context)->changes->list, (context)->convert.memory) = (__VA_ARGS__);     \
    } while (0)

#endif
