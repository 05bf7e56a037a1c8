/// The commands that need more than the world: its clock, its clients, or the other worlds.
#ifndef SERVER_ROOM_SERVICES_H
#define SERVER_ROOM_SERVICES_H

#include "room/state.h"
#include "sim/commands.h"

enum {
    MAX_STEP_TICKS = 100000000,
};

/// One command while it is served. An errand has only the first three.
typedef struct call {
    struct registry *worlds;
    failure *why;
    wait_group *saved; ///< for changes to other worlds, which the reply then waits for
    stage *stage;
    struct client *sender; ///< NULL in a replay
    encoding reply_encoding;
    command_context context;
    bool changed_world;
    uint32_t ticks_owed; ///< to be run before the reply
} call;

/// If it fails, nothing has changed.
typedef bool service(call *asked, const msg_ClientMessage *message);

// time_services.c
service serve_step, serve_batch, serve_schedule, serve_cancel;

// view_services.c
service serve_get_scene, serve_subscribe;

// query_services.c
service serve_ray_cast, serve_ray_casts, serve_shape_cast, serve_overlap;

// inspection.c
service serve_inspect;

// world_services.c
service serve_reset, serve_create_world, serve_list_worlds, serve_delete_world;

// checkpoint_services.c
service serve_save, serve_restore, serve_fork;

// presence.c
service serve_set_name, serve_say;

#endif
