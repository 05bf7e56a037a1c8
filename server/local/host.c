#include "local/host.h"

#include <stdlib.h>

#include "core/workers.h"
#include "proto/protobuf.h"
#include "sim/commands.h"
#include "sim/convert/state.h"
#include "sim/handlers.h"

const world_limits local_limits = {DEFAULT_WORLD_LIMITS};

void host_send_shared(const local_host *host, const local_client *client, encoding format,
                      lazy_message *shared)
{
    const buffer *bytes = &lazy_message_get(shared, format)->bytes;
    host->deliver(client->id, format == ENCODING_JSON, bytes->data, bytes->size);
}

void host_send(const local_host *host, const local_client *client, encoding format,
               msg_ServerMessage message)
{
    lazy_message own = {.message = message};
    host_send_shared(host, client, format, &own);
    message_release_each(own.encoded);
}

void host_welcome(const local_host *host, const local_client *client)
{
    static const char *forbidden[] = {"say", "createToken", "follow"};
    arena memory = {0};
    const world *shown = &client->world->sim.world;
    converter c = world_converter(shown, &memory, NULL);
    msg_Welcome welcome = world_welcome(shown, client->world_name, client->is_quiet ? NULL : &c);
    welcome.role = msg_Role_ADMIN;
    welcome.forbidden = (string_list){forbidden, COUNT_OF(forbidden)};
    host_send(host, client, client->encoding, SERVER_MESSAGE(welcome, welcome));
    arena_free(&memory);
}

void host_announce(const local_host *host, const local_world *changed, const msg_Changes *changes)
{
    if (changed->client_count == 0 || protobuf_is_empty(&msg_Changes_schema, changes))
        return;
    arena memory = {0};
    converter c = world_converter(&changed->sim.world, &memory, NULL);
    EACH_CLIENT_OF (each, host, changed) {
        msg_Changes told = *changes;
        if (each->teleports || changes_drop_teleports(&told))
            host_send(host, each, each->encoding,
                      compose_changes(&c, changed->sim.world.physics, told, !each->keeps_shapes));
    }
    arena_free(&memory);
}

static void send_outcome(const local_host *host, const local_world *source, schedule_ref schedule,
                         msg_Reply reply, const failure *refusal)
{
    const local_client *sender = host_client(host, schedule.client_id);
    failure_text sentence;
    reply = reply_fill_in(reply, local_tick_count(source), schedule.seq, refusal, &sentence);
    if (sender && sender->world == source)
        host_send(host, sender, schedule.encoding, SERVER_MESSAGE(outcome, reply));
}

void host_refuse_schedule(const local_host *host, const local_world *source, schedule_ref schedule,
                          const char *reason)
{
    failure why;
    fail(&why, FAILURE_UNAVAILABLE, "%s", reason);
    send_outcome(host, source, schedule, (msg_Reply){0}, &why);
}

static void apply_schedule(const local_host *host, local_world *target, const scheduled_batch *due)
{
    arena memory = {0};
    failure why;
    msg_Changes changes = {0};
    command_context context = sender_context(&target->sim.world, due->ref.client_id, due->player,
                                             &changes, &memory, &why);
    context.limits = &local_limits;
    msg_ClientMessage batch = {.which_command = msg_ClientMessage_batch_tag};
    bool ok =
        (schedule_decode(due, &batch.batch, &memory, &why) && command_apply(&context, &batch)) ||
        failure_within(&why, "schedule");
    if (ok)
        host_announce(host, target, &changes);
    send_outcome(host, target, due->ref, context.reply, ok ? NULL : &why);
    arena_free(&memory);
}

void host_apply_due(const local_host *host, local_world *target)
{
    schedule_queue *queue = &target->sim.world.schedules;
    for (scheduled_batch *due; (due = schedule_take_due(queue, local_tick_count(target)));
         free(due))
        apply_schedule(host, target, due);
}

static void announce_tick(const local_host *host, const local_world *ticked)
{
    arena memory = {0};
    const rw_world *physics = ticked->sim.world.physics;
    converter c = world_converter(&ticked->sim.world, &memory, NULL);
    msg_Changes changes = write_tick_changes(&c, physics);
    host_announce(host, ticked, &changes);
    EACH_CLIENT_OF (each, host, ticked) {
        msg_Events events =
            each->events.kinds ? write_events(&c, physics, &each->events) : (msg_Events){0};
        if (events.events.count > 0)
            host_send(host, each, each->encoding, SERVER_MESSAGE(events, events));
    }
    arena_free(&memory);
}

void host_step(const local_host *host, local_world *target)
{
    world_step(&target->sim.world);
    if (target->client_count > 0)
        announce_tick(host, target);
}

void host_tick(const local_host *host, local_world *target)
{
    host_step(host, target);
    host_apply_due(host, target);
}

static void join(const local_host *host, local_client *client, local_world *joined)
{
    client->world = joined;
    joined->client_count++;
    host_welcome(host, client);
}

static void install(local_world *target, struct sim sim)
{
    target->sim = sim;
    world_limit_contacts(&target->sim.world, local_limits.contacts);
}

void host_add_world(local_host *host, const char *name, struct sim sim)
{
    local_world *added = map_ensure(&host->worlds, span_of(name), sizeof *added);
    install(added, sim);
    EACH_CLIENT_OF (each, host, NULL)
        if (strcmp(each->world_name, name) == 0)
            join(host, each, added);
}

static void end_sim(const local_host *host, local_world *ended, const char *reason)
{
    world *old = &ended->sim.world;
    for (scheduled_batch *each; (each = schedule_take_due(&old->schedules, UINT64_MAX)); free(each))
        host_refuse_schedule(host, ended, each->ref, reason);
    MAP_EACH (world_mark *, mark, &ended->marks)
        world_free_mark(old, *mark);
    map_free(&ended->marks);
    sim_free(&ended->sim);
}

void host_replace_world(const local_host *host, local_world *replaced, struct sim next)
{
    sim_keep_schedule_ids(&next, &replaced->sim);
    seats_hand_over(&next.world.seats, &replaced->sim.world.seats);
    end_sim(host, replaced, "the world was reset");
    install(replaced, next);
    EACH_CLIENT_OF (each, host, replaced)
        host_welcome(host, each);
}

void host_remove_world(local_host *host, local_world *removed)
{
    end_sim(host, removed, "the world was deleted");
    EACH_CLIENT_OF (each, host, removed)
        each->world = NULL;
    map_remove(&host->worlds, removed);
    host->last_names.size = 0;
}

local_host *local_open(local_deliver *deliver, uint32_t threads)
{
    local_host *host = allocate(sizeof *host);
    host->deliver = deliver;
    host->threads = threads < RW_MAX_THREADS ? threads : RW_MAX_THREADS;
    return host;
}

void local_close(local_host *host)
{
    MAP_EACH (local_client, each, &host->clients)
        local_disconnect(host, each->id);
    MAP_EACH (local_world, each, &host->worlds)
        host_remove_world(host, each);
    rw_workers_destroy(host->workers);
    buffer_free(&host->poses);
    buffer_free(&host->last_names);
    free(host->last_worlds);
    free(host);
}

uint32_t local_connect(local_host *host, const char *world_name, bool is_json, bool is_quiet)
{
    uint32_t id = ++host->last_client;
    span name = span_of(world_name);
    local_client *client = map_ensure(&host->clients, MAP_KEY(id), sizeof *client);
    *client = (local_client){
        .id = id,
        .world_name = memcpy(allocate(name.size + 1), name.data, name.size),
        .encoding = is_json ? ENCODING_JSON : ENCODING_PROTOBUF,
        .is_quiet = is_quiet,
        .snapshot_rate = is_quiet ? 0 : DEFAULT_SNAPSHOT_RATE,
    };
    local_world *found = map_find(&host->worlds, name);
    if (found)
        join(host, client, found);
    return id;
}

void local_disconnect(local_host *host, uint32_t client)
{
    local_client *leaving = host_client(host, client);
    local_world *left = leaving->world;
    event_filter_free(&leaving->events);
    free(leaving->world_name);
    map_remove(&host->clients, leaving);
    if (!left)
        return;
    left->client_count--;
    arena memory = {0};
    msg_Changes changes = {0};
    command_context context = world_context(&left->sim.world, &changes, &memory, NULL);
    context.sender = client;
    release_held_joints(&context);
    release_seat(&context);
    host_announce(host, left, &changes);
    arena_free(&memory);
}

bool local_has_world(local_host *host, uint32_t client)
{
    return host_client(host, client)->world != NULL;
}
