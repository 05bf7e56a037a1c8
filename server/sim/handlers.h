/// The handlers of the commands that need only a world. commands.c has the table that lists them.
#ifndef SERVER_SIM_HANDLERS_H
#define SERVER_SIM_HANDLERS_H

#include "sim/world.h"

// body_commands.c
command_handler apply_impulse, apply_set_layer, apply_spawn, apply_change_body, apply_remove;
command_handler apply_spawn_soft, apply_change_soft;

// joint_commands.c
command_handler apply_add_joint, apply_change_joint, apply_remove_joint;

/// For a body that is given by an id or by a name. Leaves `found` as it is if neither is given.
bool find_body(command_context *context, const char *name_field, uint32_t id, const char *name,
               uint32_t *found);

/// Removes the drag joints that the sender added.
void release_held_joints(command_context *context);

// seat_commands.c
command_handler apply_add_seat, apply_remove_seat, apply_sit, apply_input, apply_set_data;

/// Empties the sender's seat, if it has one.
void release_seat(command_context *context);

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
