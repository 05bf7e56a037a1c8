#include "room/dispatch.h"

#include <stdlib.h>

#include "client/followers.h"
#include "client/presence.h"
#include "room/commit.h"
#include "room/dedup.h"
#include "room/drivers.h"
#include "room/handlers.h"
#include "room/record.h"
#include "room/replies.h"
#include "room/tick.h"
#include "room/watchdog.h"
#include "sim/commands.h"
#include "sim/convert/state.h"

/// How far ahead of its share of the room's time a client may be.
#define TIME_BURST (400 * MILLISECOND)

/// How long before a tick no Welcome is begun.
#define WELCOME_MARGIN (8 * MILLISECOND)

static const char world_deleted[] = "the world was deleted";

static failure unavailable(const char *reason)
{
    failure why;
    fail(&why, FAILURE_UNAVAILABLE, "%s", reason);
    return why;
}

// Blocking.

static bool is_rate_limited(struct room *room, const struct client *client)
{
    if (!client_as_player(client))
        return false;
    uint64_t now = uv_hrtime(), debt = rate_limiter_debt(&client->time_limit, now);
    if (debt <= TIME_BURST)
        return false;
    uint64_t until = now + debt - TIME_BURST;
    room->unblock_at = room->unblock_at ? sooner_of(room->unblock_at, until) : until;
    return true;
}

static bool would_delay_tick(const struct room *room, const struct client *client)
{
    bool is_tick_near = room->next_tick_at && uv_hrtime() + WELCOME_MARGIN > room->next_tick_at;
    return welcome_must_wait(&room->clients.welcomes, &room->sim.world, client, is_tick_near);
}

static block_reason find_block(struct room *room, const request *req)
{
    const struct client *client = req->sender;
    if (req->kind == REQUEST_JOB_DONE)
        return NOT_BLOCKED;
    if (client->blocked_by)
        return client->blocked_by;
    if (client->in_progress)
        return BLOCKED_BY_OWN_REQUEST;
    const command *kind = command_for(&req->message);
    if (room->is_borrowed && (req->kind == REQUEST_LEAVE || command_is_change(kind)))
        return BLOCKED_BY_BORROWER;
    if (!room->is_deleted && dedup_awaits_checkpoint(room, req))
        return BLOCKED_BY_CHECKPOINT;
    if (dedup_awaits_session(room, req))
        return BLOCKED_BY_SESSION;
    if (room->step && kind->is_step)
        return BLOCKED_BY_STEP;
    if (req->kind == REQUEST_COMMAND && is_rate_limited(room, client))
        return BLOCKED_BY_RATE_LIMIT;
    if (req->kind == REQUEST_JOIN && would_delay_tick(room, client))
        return BLOCKED_BY_WELCOME;
    return NOT_BLOCKED;
}

static void block(struct room *room, request *req, block_reason reason)
{
    if (!req->sender->blocked_by)
        room->awaited |= BLOCK_BIT(reason);
    req->sender->blocked_by = reason;
    STAILQ_INSERT_TAIL(&room->blocked, req, link);
}

/// Their requests go before those that came later.
static void unblock_all(struct room *room)
{
    for (request *each = STAILQ_FIRST(&room->blocked); each; each = STAILQ_NEXT(each, link))
        each->sender->blocked_by = NOT_BLOCKED;
    STAILQ_CONCAT(&room->blocked, &room->runnable);
    STAILQ_CONCAT(&room->runnable, &room->blocked);
}

/// Unblocks if any of these reasons was awaited, and says whether one was.
static bool unblock_for(struct room *room, uint32_t reasons)
{
    bool is_awaited = room->awaited & reasons;
    room->awaited &= ~reasons;
    if (is_awaited)
        unblock_all(room);
    return is_awaited;
}

void dispatch_allow_welcomes(struct room *room, uint64_t next_tick_at)
{
    bool have_waited = unblock_for(room, BLOCK_BIT(BLOCKED_BY_WELCOME));
    room->next_tick_at = have_waited ? 0 : next_tick_at; // so that they come in anyhow
    room->clients.welcomes.sent = 0;
}

// Replies.

static bool is_listening(const struct client *client)
{
    return !client->gone && client->send_queue.state == SEND_QUEUE_OPEN;
}

/// Adds the State, if the command returns it and somebody may come to read it.
static msg_Reply with_state(const struct room *room, request *req, msg_Reply reply)
{
    if (!command_for(&req->message)->returns_state || req->refusal ||
        !(is_listening(req->sender) || req->sender->session[0]))
        return reply;
    converter c = world_converter(&room->sim.world, &req->memory, NULL);
    reply.which_result = msg_Reply_state_tag;
    reply.state = write_state(&c, room->sim.world.physics);
    return reply;
}

/// The caller must not touch the request again.
static void answer(struct room *room, request *req, msg_Reply reply)
{
    const command *kind = command_for(&req->message);
    if (kind->has_no_reply || !is_listening(req->sender))
        client_finish_request(req);
    else
        reply_send(room, req, reply, command_is_change(kind) && !req->refusal);
}

// Steps, whose ticks run between other clients' requests.

static void finish_step(struct room *room)
{
    request *req = room->step;
    room->step = req->sender->in_progress = NULL;
    msg_Reply reply = room->ticks_left > 0 ? (msg_Reply){0} : with_state(room, req, (msg_Reply){0});
    const msg_SessionNote *note = dedup_make_note(room, req, reply, room->ticks_left);
    record_progress(room, note, NULL);
    dedup_keep_note(room, note);
    answer(room, req, reply);
    unblock_all(room);
}

void dispatch_abort_step(struct room *room, failure why)
{
    if (!room->step)
        return;
    request_refuse(room->step, why);
    finish_step(room);
}

/// A step that nobody waits for any more is given up, so that it cannot keep the world for hours.
static void continue_step(struct room *room)
{
    room_tick(room);
    if (--room->ticks_left == 0 || room->step->sender->gone)
        finish_step(room);
}

// Jobs, which end on other threads while the room goes on.

typedef struct background_job {
    server_context *server;
    const char *world_name; ///< its room lasts until the job is done
    request *req;
} background_job;

static void post_job_done(void *context)
{
    struct client *client = ((request *)context)->sender;
    inbox_push(client->inbox, request_create(REQUEST_JOB_DONE, client));
}

static void begin_job(request *req)
{
    req->sender->in_progress = req;
    wait_group_init(&req->job, post_job_done, req);
}

static uint64_t run_job(void *context)
{
    const background_job *job = context;
    if (job->req->kind == REQUEST_ENCODED) {
        request_decode(job->req);
        wait_group_done(&job->req->job, NULL);
    } else {
        execute_in_background(job->server, job->world_name, job->req);
    }
    return TASK_DONE;
}

static void start_in_background(struct room *room, request *req)
{
    static const task_type type = {run_job, free};
    background_job *job = allocate(sizeof *job);
    *job = (background_job){room->server, room->name, req};
    begin_job(req);
    task_wake(scheduler_add(room->server->scheduler, &type, job));
}

static void finish_job(struct room *room, struct client *client)
{
    request *req = client->in_progress;
    client->in_progress = NULL;
    failure why;
    if (!wait_group_result(&req->job, &why) && !req->refusal)
        request_refuse(req, why);
    if (req->kind == REQUEST_ENCODED) {
        req->kind = REQUEST_COMMAND;
        STAILQ_INSERT_HEAD(&room->blocked, req, link);
    } else {
        dedup_note_end(room, req, req->reply);
        answer(room, req, req->reply);
    }
    unblock_all(room);
}

// Commands.

/// Leaves a failure as the request's refusal.
static msg_Reply execute(struct room *room, request *req)
{
    failure why;
    msg_Changes changes = {0};
    command_context context = world_context(&room->sim.world, &changes, &req->memory, &why);
    context.sender = req->sender->id;
    context.reply_encoding = req->reply_encoding;
    context.player = client_as_player(req->sender);
    context.limits = room_limits(room);
    if (!execute_command(room, req, &context))
        request_refuse(req, why);
    return context.reply;
}

static void run_in_room(struct room *room, request *req, const command *kind)
{
    msg_Reply reply = execute(room, req);
    bool ok = !req->refusal;
    if (ok && kind->is_step && req->message.step.ticks > 0) {
        dedup_note_start(room, req);
        room->step = req->sender->in_progress = req;
        room->ticks_left = req->message.step.ticks;
        return;
    }
    if (ok && kind->replaces_world) {
        room->ticks_left = 0; // nothing is left of a step to resume
        dispatch_abort_step(room, unavailable("another client replaced the world"));
    }
    reply = with_state(room, req, reply);
    if (!ok || !kind->is_recorded)
        dedup_note_end(room, req, reply);
    answer(room, req, reply);
    room_apply_due(room);
}

/// Its reply waits until the other world is stored, or erased.
static void run_across_worlds(struct room *room, request *req)
{
    begin_job(req);
    execute(room, req);
    wait_group_done(&req->job, NULL);
}

static bool check_allowed(const struct room *room, const request *req, failure *why)
{
    if (room->is_deleted)
        return fail(why, FAILURE_UNAVAILABLE, "%s", world_deleted);
    return authorize(&req->sender->permissions, room->name, &req->message, why);
}

static bool admit(const struct room *room, const request *req, const command *kind, failure *why)
{
    if (room->mode == ROOM_REPLAY && kind->is_recorded && !kind->sets_only_pace)
        return refuse_in_replay(why);
    return (!command_is_change(kind) || room_is_writable(room, why)) &&
           drivers_admit(room, req, why) &&
           watchdog_admits(room, client_as_player(req->sender), &req->message, why);
}

static void serve_command(struct room *room, request *req)
{
    const command *kind = command_for(&req->message);
    failure why;
    if (!req->refusal && !check_allowed(room, req, &why))
        request_refuse(req, why);
    if (!req->refusal && dedup_intercept(room, req))
        return;
    if (!req->refusal && !admit(room, req, kind, &why))
        request_refuse(req, why);
    if (req->refusal) {
        answer(room, req, (msg_Reply){0});
        return;
    }
    if (kind->runs_in_background || kind->spans_worlds || kind->replaces_world)
        dedup_note_start(room, req);
    if (kind->runs_in_background)
        start_in_background(room, req);
    else if (kind->spans_worlds)
        run_across_worlds(room, req);
    else
        run_in_room(room, req, kind);
}

/// A client that is no admin gets a quarter of the room's time. While all such clients together
/// take more than half, each one's share shrinks.
static void serve_and_charge(struct room *room, request *req)
{
    struct client *client = req->sender;
    uint64_t now = uv_hrtime();
    serve_command(room, req);
    uint64_t work = uv_hrtime() - now; // on a busy machine, the others have waited this long
    uint64_t contention = rate_limiter_debt(&room->players_time, now) / (20 * MILLISECOND);
    rate_limiter_charge(&room->players_time, now, 2 * work);
    rate_limiter_charge(&client->time_limit, now, (4 + contention) * work);
}

static void add_client(struct room *room, struct client *client)
{
    dedup_give_ticket(room, client);
    clients_add(&room->clients, client);
    presence_joined(&room->clients, client);
}

static void remove_client(struct room *room, struct client *client)
{
    followers_remove(&room->clients, client);
    clients_remove(&room->clients, client);
    if (room->mode == ROOM_LIVE)
        room_release_client(room, client->id);
    presence_left(&room->clients, client);
    if (client->held_replies > 0)
        replies_drop(room, client);
    client_free(client);
}

static void serve(struct room *room, request *req)
{
    switch (req->kind) {
    case REQUEST_COMMAND:
        (client_as_player(req->sender) ? serve_and_charge : serve_command)(room, req);
        return;
    case REQUEST_ENCODED:
        start_in_background(room, req);
        return;
    case REQUEST_JOIN:
        add_client(room, req->sender);
        break;
    case REQUEST_JOB_DONE:
        finish_job(room, req->sender);
        break;
    case REQUEST_LEAVE:
        remove_client(room, req->sender);
        break;
    }
    request_free(req);
}

void dispatch_collect(struct room *room)
{
    if (!room->is_borrowed)
        unblock_for(room, BORROWER_BLOCKS);
    if (room->unblock_at && uv_hrtime() >= room->unblock_at) {
        room->unblock_at = 0;
        unblock_all(room);
    }
    if (!inbox_drain(&room->inbox, &room->runnable) || room->is_deleted)
        return;
    room->is_deleted = true;
    dispatch_abort_step(room, unavailable(world_deleted));
    room_drop_schedules(room, world_deleted);
}

void dispatch_next(struct room *room)
{
    request *req = request_queue_pop(&room->runnable);
    block_reason reason = req ? find_block(room, req) : NOT_BLOCKED;
    if (reason)
        block(room, req, reason);
    else if (req)
        serve(room, req);
    if (room->step)
        continue_step(room);
}

bool dispatch_close_clients(struct room *room)
{
    EACH_CLIENT(each, &room->clients)
    {
        if (!each->in_progress && each->held_replies == 0)
            send_queue_close(&each->send_queue, SEND_QUEUE_WORLD_DELETED);
    }
    return room->clients.count == 0 && !room->is_borrowed;
}

void dispatch_drop_requests(struct room *room)
{
    inbox_drain(&room->inbox, &room->runnable);
    STAILQ_CONCAT(&room->runnable, &room->blocked);
    for (request *req; (req = request_queue_pop(&room->runnable)); request_free(req)) {
        if (req->kind == REQUEST_JOIN)
            client_free(req->sender); // the list of clients frees those that it has
    }
}
