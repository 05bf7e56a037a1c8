/// Serves a client's messages.
#include "local/lockstep.h"

#include <locale.h>

#include "sim/commands.h"
#include "sim/convert/state.h"

typedef struct request {
    local_host *host;
    local_client *sender;
    const msg_ClientMessage *message;
    command_context context;
    failure *why;
} request;

static bool subscribe(const request *req)
{
    const msg_Subscribe *given = &req->message->subscribe;
    local_client *client = req->sender;
    converter c = req->context.convert;
    event_filter events = {0};
    if (given->has_events && !read_event_filter(&c, &given->events, &events))
        return failure_within(req->why, "events");
    event_filter_free(&client->events);
    client->events = events;
    client->snapshot_rate = given->has_rate ? given->rate : DEFAULT_SNAPSHOT_RATE;
    client->keeps_shapes = given->keeps_shapes;
    client->teleports = given->teleports;
    msg_Presence alone = {.has_you = true, .you = client->id};
    *LIST_APPEND(alone.joined, c.memory) = (msg_Client){.id = client->id};
    if (given->presence)
        host_send(req->host, client, client->encoding, SERVER_MESSAGE(presence, alone));
    return true;
}

static bool replace_world(const request *req)
{
    local_world *target = req->sender->world;
    struct sim next;
    if (!sim_load_successor(&next, &target->sim, req->message, &local_limits, req->why))
        return false;
    host_replace_world(req->host, target, next);
    return true;
}

static bool check_new_name(const request *req, const char *name)
{
    const map *worlds = &req->host->worlds;
    return check_world_name(name, req->why) &&
           (!map_find(worlds, span_of(name)) || refuse_duplicate_world(name, req->why));
}

static bool add_world(const request *req)
{
    const msg_ClientMessage *message = req->message;
    bool is_fork = message->which_command == msg_ClientMessage_fork_tag;
    const char *name = span_of(is_fork ? message->fork.name : message->create_world.name).data;
    struct sim added;
    if (!check_new_name(req, name) ||
        !(is_fork ? sim_fork(&added, &req->sender->world->sim, &message->fork, req->why)
                  : sim_create(&added, &message->create_world, &local_limits, req->why)))
        return false;
    host_add_world(req->host, name, added);
    return true;
}

static bool delete_world(const request *req)
{
    const char *name = span_of(req->message->delete_world.name).data;
    local_world *found = map_find(&req->host->worlds, span_of(name));
    if (strcmp(name, DEFAULT_WORLD) == 0)
        return refuse_deleting_default(req->why);
    if (!found)
        return refuse_missing_world(name, req->why) || failure_within(req->why, "name");
    host_remove_world(req->host, found);
    return true;
}

static msg_Reply list_worlds(map *worlds, arena *memory)
{
    msg_Reply reply = {.which_result = msg_Reply_worlds_tag};
    map_sort(worlds, map_compare_keys);
    MAP_EACH (local_world, each, worlds) {
        msg_WorldInfo info = world_summarize(&each->sim.world);
        info.name = map_key(each);
        info.clients = each->client_count;
        *LIST_APPEND(reply.worlds.worlds, memory) = info;
    }
    return reply;
}

static bool apply_to_world(request *req)
{
    local_world *target = req->sender->world;
    command_context *context = &req->context;
    const command *kind = command_for(req->message);
    if (req->message->which_command && !kind->handler)
        return fail(req->why, FAILURE_FORBIDDEN,
                    "needs a daemon, since a local world has no guests");
    if (!command_apply(context, req->message))
        return false;
    host_announce(req->host, target, context->changes);
    if (context->cancelled.id)
        host_refuse_schedule(req->host, target, context->cancelled, "it was cancelled");
    for (uint32_t i = 0; kind->is_step && i < req->message->step.ticks; i++)
        host_tick(req->host, target);
    if (kind->returns_state) {
        context->reply.which_result = msg_Reply_state_tag;
        context->reply.state = write_state(&context->convert, target->sim.world.physics);
    }
    if (context->reply.which_result == msg_Reply_inspection_tag)
        context->reply.inspection.tick_seconds = target->tick_seconds;
    return true;
}

static bool execute(request *req)
{
    const msg_ClientMessage *message = req->message;
    arena *memory = req->context.convert.memory;
    if (!req->sender->world && message->which_command != msg_ClientMessage_create_world_tag)
        return refuse_missing_world(req->sender->world_name, req->why);
    switch (message->which_command) {
    case msg_ClientMessage_subscribe_tag:
        return subscribe(req);
    case msg_ClientMessage_set_name_tag: // which nobody is there to see
        return check_size(req->why, "", span_of(message->set_name).size, MAX_CLIENT_NAME_BYTES);
    case msg_ClientMessage_reset_tag:
    case msg_ClientMessage_restore_tag:
        return replace_world(req);
    case msg_ClientMessage_save_tag:
        req->context.reply = sim_save(&req->sender->world->sim, memory);
        return true;
    case msg_ClientMessage_create_world_tag:
    case msg_ClientMessage_fork_tag:
        return add_world(req);
    case msg_ClientMessage_delete_world_tag:
        return delete_world(req);
    case msg_ClientMessage_list_worlds_tag:
        req->context.reply = list_worlds(&req->host->worlds, memory);
        return true;
    case msg_ClientMessage_lockstep_tag:
        return run_lockstep(req->host, &message->lockstep, &req->context.reply, memory, req->why);
    default:
        return apply_to_world(req);
    }
}

static void serve(local_host *host, local_client *sender, encoding format, span bytes)
{
    arena memory = {0};
    failure why;
    failure_text sentence;
    msg_Changes changes = {0};
    msg_ClientMessage message;
    world none = {0}, *target = sender->world ? &sender->world->sim.world : &none;
    request req = {host, sender, &message, world_context(target, &changes, &memory, &why), &why};
    req.context.sender = sender->id;
    req.context.reply_encoding = format;
    req.context.limits = &local_limits;
    bool ok = message_decode(bytes, format, &message, &memory, &why);
    if (ok)
        ok = execute(&req) || failure_within(&why, command_name(&message));
    else
        message = (msg_ClientMessage){.seq = message_salvage_seq(bytes, format)};
    msg_Reply reply = reply_fill_in(req.context.reply, local_tick_count(sender->world), message.seq,
                                    ok ? NULL : &why, &sentence);
    if (!command_for(&message)->has_no_reply)
        host_send(host, sender, format, SERVER_MESSAGE(reply, reply));
    if (sender->world)
        host_apply_due(host, sender->world);
    arena_free(&memory);
}

// The program around may have chosen a locale whose numbers have commas.
void local_send(local_host *host, uint32_t client, bool is_json, const void *bytes, size_t size)
{
#ifndef __wasm__
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), outer = uselocale(plain);
#endif
    serve(host, host_client(host, client), is_json ? ENCODING_JSON : ENCODING_PROTOBUF,
          (span){bytes, size});
#ifndef __wasm__
    freelocale(uselocale(outer));
#endif
}
