#include "room/handlers.h"

#include "client/followers.h"
#include "client/presence.h"
#include "room/commit.h"
#include "room/lockstep.h"
#include "room/playback.h"
#include "room/registry.h"
#include "room/tokens.h"
#include "sim/checkpoint.h"
#include "sim/commands.h"

typedef bool room_handler(struct room *room, request *req, command_context *context);

/// sim/ has no clock, so it cannot say how long a tick takes.
static bool handle_inspect(struct room *room, request *req, command_context *context)
{
    if (!command_apply(context, &req->message))
        return false;
    context->reply.inspection.tick_seconds = room->tick_seconds;
    return true;
}

static bool handle_subscribe(struct room *room, request *req, command_context *context)
{
    const msg_Subscribe *given = &req->message.subscribe;
    failure *why = context->convert.why;
    subscription wanted = {
        .snapshot_rate = given->has_rate ? given->rate : DEFAULT_SNAPSHOT_RATE,
        .presence = given->presence,
        .teleports = given->teleports,
        .keeps_shapes = given->keeps_shapes,
    };
    if (given->has_events && !read_event_filter(&context->convert, &given->events, &wanted.events))
        return failure_within(why, "events");
    if (!streams_subscribe(&room->clients.streams, context->world, req->sender, given, why)) {
        event_filter_free(&wanted.events);
        return false;
    }
    subscription *current = &req->sender->subscription;
    if (wanted.presence && !current->presence)
        presence_send_list(&room->clients, req->sender);
    event_filter_free(&current->events);
    *current = wanted;
    return true;
}

static bool handle_follow(struct room *room, request *req, command_context *context)
{
    const msg_Follow *given = &req->message.follow;
    failure *why = context->convert.why;
    context->reply = (msg_Reply){.which_result = msg_Reply_id_tag, .id = req->sender->id};
    if (given->stop) {
        followers_remove(&room->clients, req->sender);
        return true;
    }
    if (given->simulation != RW_SIMULATION_VERSION)
        return fail_field(why, "simulation", "is %u, but this server computes with version %d",
                          given->simulation, RW_SIMULATION_VERSION);
    if (room->mode == ROOM_REPLAY && room->playback->shows_motion)
        return fail(why, FAILURE_UNAVAILABLE, "this recording is of another simulation version");
    buffer checkpoint = {0};
    checkpoint_save(&room->sim, &checkpoint);
    followers_add(&room->clients, req->sender, buffer_span(&checkpoint));
    buffer_free(&checkpoint);
    return true;
}

static bool handle_set_name(struct room *room, request *req, command_context *context)
{
    return presence_rename(&room->clients, req->sender, span_of(req->message.set_name),
                           context->convert.why);
}

static bool handle_say(struct room *room, request *req, command_context *context)
{
    return presence_say(&room->clients, req->sender, &req->message.say, context->convert.why);
}

static bool handle_resend(struct room *room, request *req, command_context *context)
{
    failure *why = context->convert.why;
    if (!req->sender->session[0] || !room->sim.sessions) {
        return req->sender->permissions.role == msg_Role_VIEWER ||
               fail(why, FAILURE_INVALID, "this connection has been given no ticket");
    }
    if (!req->message.resend.has_ticket)
        return fail_field(why, "ticket", "is missing");
    req->sender->resent = req->message.resend;
    return true;
}

/// A reset or a restore.
static bool handle_replacement(struct room *room, request *req, command_context *context)
{
    const msg_Reset *reset = &req->message.reset;
    failure *why = context->convert.why;
    if (room->mode == ROOM_REPLAY) {
        if (req->message.which_command != msg_ClientMessage_reset_tag || reset_gives_scene(reset))
            return refuse_in_replay(why);
        return playback_rewind(room, reset->has_paused ? reset->paused : room->sim.world.paused,
                               why);
    }
    struct sim next;
    if (!sim_load_successor(&next, &room->sim, &req->message, context->limits, why))
        return false;
    room_replace(room, next);
    return true;
}

static bool handle_save(struct room *room, request *req, command_context *context)
{
    context->reply = sim_save(&room->sim, &req->memory);
    return true;
}

static bool handle_fork(struct room *room, request *req, command_context *context)
{
    const msg_Fork *given = &req->message.fork;
    struct registry *worlds = room->server->registry;
    const char *name = span_of(given->name).data;
    failure *why = context->convert.why;
    struct sim copy;
    return registry_check_new_name(worlds, name, why) && sim_fork(&copy, &room->sim, given, why) &&
           registry_create(worlds, name, copy, &req->job, why);
}

static bool handle_list_worlds(struct room *room, request *req, command_context *context)
{
    room_update_info(room);
    context->reply.which_result = msg_Reply_worlds_tag;
    msg_WorldList *list = &context->reply.worlds;
    if (req->sender->permissions.confined)
        *LIST_APPEND(list->worlds, &req->memory) = room_describe(room, &req->memory);
    else
        *list = registry_list(room->server->registry, &req->memory);
    return true;
}

static bool handle_delete_world(struct room *room, request *req, command_context *context)
{
    return registry_delete(room->server->registry, span_of(req->message.delete_world.name).data,
                           &req->job, context->convert.why);
}

static room_handler *const handlers[] = {
    [msg_ClientMessage_inspect_tag] = handle_inspect,
    [msg_ClientMessage_subscribe_tag] = handle_subscribe,
    [msg_ClientMessage_follow_tag] = handle_follow,
    [msg_ClientMessage_set_name_tag] = handle_set_name,
    [msg_ClientMessage_say_tag] = handle_say,
    [msg_ClientMessage_resend_tag] = handle_resend,
    [msg_ClientMessage_reset_tag] = handle_replacement,
    [msg_ClientMessage_save_tag] = handle_save,
    [msg_ClientMessage_restore_tag] = handle_replacement,
    [msg_ClientMessage_fork_tag] = handle_fork,
    [msg_ClientMessage_list_worlds_tag] = handle_list_worlds,
    [msg_ClientMessage_delete_world_tag] = handle_delete_world,
};

bool execute_command(struct room *room, request *req, command_context *context)
{
    size_t tag = req->message.which_command;
    if (command_for(&req->message)->is_recorded)
        return room_commit(room, context, (change){&req->message, .req = req});
    if (tag < COUNT_OF(handlers) && handlers[tag])
        return handlers[tag](room, req, context);
    return past_query(&room->past, context, &req->message);
}

static bool create_world(server_context *server, request *req, failure *why)
{
    const msg_CreateWorld *given = &req->message.create_world;
    const char *name = span_of(given->name).data;
    struct sim fresh;
    return registry_check_new_name(server->registry, name, why) &&
           sim_create(&fresh, given, &server->settings.limits, why) &&
           registry_create(server->registry, name, fresh, &req->job, why);
}

void execute_in_background(server_context *server, const char *world_name, request *req)
{
    if (req->message.which_command == msg_ClientMessage_lockstep_tag) {
        lockstep_start(server, req);
        return;
    }
    failure why;
    bool ok = req->message.which_command == msg_ClientMessage_create_token_tag
                  ? handle_create_token(server->settings.issuer, world_name, req, &why)
                  : create_world(server, req, &why);
    if (!ok)
        request_refuse(req, why);
    wait_group_done(&req->job, NULL);
}
