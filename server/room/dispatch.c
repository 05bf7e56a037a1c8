#include "room/dispatch.h"

#include "client/presence.h"
#include "room/admission.h"
#include "room/commands.h"
#include "room/context.h"
#include "room/dedup.h"
#include "room/errand.h"
#include "room/playback.h"
#include "room/replies.h"
#include "sim/convert/state.h"

/// How far ahead of its share of the world's time a client may be.
#define WORK_BURST (400 * MILLISECOND)

/// How long before a tick no Welcome is begun.
#define WELCOME_MARGIN (8 * MILLISECOND)

static const char world_deleted[] = "the world was deleted";

void dispatcher_init(dispatcher *self, stage *served, inbox *source, struct registry *worlds,
                     scheduler *threads)
{
    *self = (dispatcher){.stage = served, .inbox = source, .worlds = worlds, .threads = threads};
    STAILQ_INIT(&self->pending);
    STAILQ_INIT(&self->held);
    if (served->journal)
        served->sim.sessions =
            sessions_open(served->sim.sessions, rw_world_tick(served->sim.world.physics));
}

static bool is_listening(const struct client *sender)
{
    return !sender->gone && sender->send_queue.state == SEND_QUEUE_OPEN;
}

/// Adds the State, if the command tells it and somebody may come to read it.
static msg_Reply complete(const dispatcher *self, request *asked, msg_Reply reply)
{
    if (!command_for(&asked->message)->tells_state || asked->refusal ||
        !(is_listening(asked->sender) || asked->sender->session[0]))
        return reply;
    converter c = world_converter(&self->stage->sim.world, &asked->memory, NULL);
    reply.which_result = msg_Reply_state_tag;
    reply.state = write_state(&c, self->stage->sim.world.physics);
    return reply;
}

/// Ends the request, and its life.
static void answer(dispatcher *self, request *asked, msg_Reply reply)
{
    const command *kind = command_for(&asked->message);
    if (kind->goes_unanswered || !is_listening(asked->sender))
        client_finish_request(asked);
    else
        outbox_reply(self->stage, asked, reply, command_is_change(kind) && !asked->refusal);
}

static failure unavailable(const char *reason)
{
    failure why;
    fail(&why, FAILURE_UNAVAILABLE, "%s", reason);
    return why;
}

/// Puts what was held back at the head of the queue.
static void release_held(dispatcher *self)
{
    for (request *each = STAILQ_FIRST(&self->held); each; each = STAILQ_NEXT(each, link))
        each->sender->held = false;
    STAILQ_CONCAT(&self->held, &self->pending);
    STAILQ_CONCAT(&self->pending, &self->held);
}

/// Goes on with what the client was waiting for.
static void end_wait(dispatcher *self, struct client *waiter)
{
    request *awaited = waiter->awaited;
    waiter->awaited = NULL;
    failure why;
    if (!wait_group_result(&awaited->saved, &why) && !awaited->refusal)
        refuse_command(awaited, why);
    if (awaited == self->step) {
        self->step = NULL;
        msg_Reply reply =
            self->ticks_owed > 0 ? (msg_Reply){0} : complete(self, awaited, awaited->reply);
        resending_record_step(self->stage, awaited, reply, self->ticks_owed);
        answer(self, awaited, reply);
    } else if (awaited->kind == REQUEST_ENCODED) {
        awaited->kind = REQUEST_COMMAND;
        STAILQ_INSERT_HEAD(&self->held, awaited, link);
    } else {
        resending_note_end(self->stage, awaited, awaited->reply);
        answer(self, awaited, awaited->reply);
    }
    release_held(self);
}

void dispatcher_break_off_step(dispatcher *self, failure why)
{
    if (!self->step)
        return;
    refuse_command(self->step, why);
    end_wait(self, self->step->sender);
}

/// A step that nobody waits for any more is given up, so that it cannot keep the world for hours.
static void continue_step(dispatcher *self)
{
    stage_tick(self->stage);
    if (--self->ticks_owed == 0 || self->step->sender->gone)
        end_wait(self, self->step->sender);
}

static call call_for(dispatcher *self, request *asked, msg_Changes *changes, failure *why)
{
    world *played = &self->stage->sim.world;
    return (call){
        .worlds = self->worlds,
        .why = why,
        .saved = &asked->saved,
        .stage = self->stage,
        .sender = asked->sender,
        .reply_encoding = asked->reply_encoding,
        .context = {.world = played,
                    .convert = world_converter(played, &asked->memory, why),
                    .changes = changes,
                    .sender = asked->sender->id,
                    .player = client_as_player(asked->sender),
                    .limits = stage_limits(self->stage)},
    };
}

static void perform(dispatcher *self, request *asked, const command *kind)
{
    failure why;
    msg_Changes changes = {0};
    call current = call_for(self, asked, &changes, &why);
    bool ok = command_perform(kind, &current, &asked->message);
    bool is_recorded = ok && command_is_recorded(kind);
    if (is_recorded) {
        self->stage->changed_at = uv_hrtime();
        resending_record(self->stage, asked, current.context.reply);
    }
    if (kind->apply || current.changed_world)
        audience_world_changed(&self->stage->audience, &changes);
    if (!ok) {
        refuse_command(asked, why);
    } else if (kind->ends_step) {
        self->ticks_owed = 0; // nothing is left of it to go on with
        dispatcher_break_off_step(self, unavailable("another client replaced the world"));
    } else if (current.ticks_owed > 0) {
        resending_note_start(self->stage, asked);
        self->step = asked->sender->awaited = asked;
        self->ticks_owed = current.ticks_owed;
        return;
    }
    msg_Reply reply = complete(self, asked, current.context.reply);
    if (!is_recorded)
        resending_note_end(self->stage, asked, reply);
    answer(self, asked, reply);
    stage_apply_due(self->stage);
}

/// Its reply waits until the other world is stored, or erased.
static void perform_across_worlds(dispatcher *self, request *asked, const command *kind)
{
    failure why;
    call current = call_for(self, asked, NULL, &why);
    errand_open(asked);
    if (!kind->serve(&current, &asked->message))
        refuse_command(asked, why);
    errand_finish(asked);
}

static bool may_ask(const dispatcher *self, const request *asked, failure *why)
{
    if (self->deleted)
        return fail(why, FAILURE_UNAVAILABLE, "%s", world_deleted);
    return check_rights(&asked->sender->permissions, self->stage->name, &asked->message, why);
}

static bool admit(const dispatcher *self, const request *asked, const command *kind, failure *why)
{
    const stage *served = self->stage;
    if (served->playback && command_is_recorded(kind) && !kind->sets_pace)
        return refuse_in_replay(why);
    return (!command_is_change(kind) || stage_takes_changes(served, why)) &&
           stage_has_room(served, client_as_player(asked->sender), &asked->message, why);
}

static void serve_command(dispatcher *self, request *asked)
{
    const command *kind = command_for(&asked->message);
    failure why;
    if (!asked->refusal && !may_ask(self, asked, &why))
        refuse_command(asked, why);
    if (!asked->refusal && resending_intercept(self->stage, asked))
        return;
    if (!asked->refusal && !admit(self, asked, kind, &why))
        refuse_command(asked, why);
    if (!asked->refusal && (kind->is_errand || kind->spans_worlds || kind->ends_step))
        resending_note_start(self->stage, asked);
    if (asked->refusal)
        answer(self, asked, (msg_Reply){0});
    else if (kind->is_errand)
        errand_start(self->threads, self->worlds, asked);
    else if (kind->spans_worlds)
        perform_across_worlds(self, asked, kind);
    else
        perform(self, asked, kind);
}

/// A client that is no admin gets a quarter of the world's time. While all such clients together
/// take more than half, each one's share shrinks.
static void serve_rationed(dispatcher *self, request *asked)
{
    struct client *sender = asked->sender;
    uint64_t now = uv_hrtime();
    serve_command(self, asked);
    uint64_t work = uv_hrtime() - now; // on a busy machine, the others have waited this long
    self->crowd_worked_until = later_of(self->crowd_worked_until, now) + 2 * work;
    uint64_t crowding = (self->crowd_worked_until - now - 2 * work) / (20 * MILLISECOND);
    sender->worked_until = later_of(sender->worked_until, now) + (4 + crowding) * work;
}

static bool must_rest(dispatcher *self, const struct client *sender)
{
    if (sender->worked_until == 0 || sender->worked_until <= uv_hrtime() + WORK_BURST)
        return false;
    uint64_t rested = sender->worked_until - WORK_BURST;
    self->next_rested = self->next_rested ? sooner_of(self->next_rested, rested) : rested;
    return true;
}

static void serve(dispatcher *self, request *asked)
{
    audience *all = &self->stage->audience;
    switch (asked->kind) {
    case REQUEST_COMMAND:
        (client_as_player(asked->sender) ? serve_rationed : serve_command)(self, asked);
        return;
    case REQUEST_ENCODED:
        errand_start(self->threads, self->worlds, asked);
        return;
    case REQUEST_JOIN:
        resending_give_ticket(self->stage, asked->sender);
        audience_admit(all, asked->sender);
        presence_tell_joined(all, asked->sender);
        break;
    case REQUEST_ERRAND_DONE:
        end_wait(self, asked->sender);
        break;
    case REQUEST_LEAVE:
        audience_dismiss(all, asked->sender);
        if (!self->stage->playback)
            stage_let_go(self->stage, asked->sender->id);
        presence_tell_left(all, asked->sender);
        if (asked->sender->held_answers > 0)
            outbox_forget(self->stage, asked->sender);
        client_free(asked->sender);
        break;
    }
    request_free(asked);
}

static bool may_change_world(const request *asked)
{
    return asked->kind == REQUEST_LEAVE || command_is_change(command_for(&asked->message));
}

static bool must_wait(dispatcher *self, const request *asked)
{
    if (asked->kind == REQUEST_ERRAND_DONE)
        return false;
    if (self->lent && may_change_world(asked))
        return self->awaits_return = true;
    if (!self->deleted && resending_awaits_reopening(self->stage, asked, !self->lent))
        return self->awaits_return = true;
    return asked->sender->held || asked->sender->awaited ||
           resending_must_wait(self->stage, asked) ||
           (self->step && command_for(&asked->message)->waits_for_step) ||
           (asked->kind == REQUEST_COMMAND && must_rest(self, asked->sender));
}

static bool waits_at_door(dispatcher *self, const request *asked)
{
    bool waits =
        asked->kind == REQUEST_JOIN &&
        audience_is_crowded(&self->stage->audience, asked->sender,
                            self->next_tick && uv_hrtime() + WELCOME_MARGIN > self->next_tick);
    self->door_is_shut |= waits;
    return waits;
}

void dispatcher_open_door(dispatcher *self, uint64_t next_tick)
{
    self->next_tick = self->door_is_shut ? 0 : next_tick; // those who have waited come in anyhow
    self->stage->audience.described = 0;
    if (self->door_is_shut)
        release_held(self);
    self->door_is_shut = false;
}

void dispatcher_collect(dispatcher *self)
{
    if (self->awaits_return && !self->lent) {
        self->awaits_return = false;
        release_held(self);
    }
    if (self->next_rested && uv_hrtime() >= self->next_rested) {
        self->next_rested = 0;
        release_held(self);
    }
    if (!inbox_collect(self->inbox, &self->pending) || self->deleted)
        return;
    self->deleted = true;
    dispatcher_break_off_step(self, unavailable(world_deleted));
    stage_drop_agenda(self->stage, world_deleted);
}

bool dispatcher_has_work(const dispatcher *self)
{
    return self->step || !STAILQ_EMPTY(&self->pending);
}

void dispatcher_work(dispatcher *self)
{
    request *next = request_queue_take(&self->pending);
    if (next && (must_wait(self, next) || waits_at_door(self, next))) {
        next->sender->held = true;
        STAILQ_INSERT_TAIL(&self->held, next, link);
    } else if (next) {
        serve(self, next);
    }
    if (self->step)
        continue_step(self);
}

bool dispatcher_send_guests_away(dispatcher *self)
{
    EACH_CLIENT(each, &self->stage->audience)
    {
        if (!each->awaited && each->held_answers == 0)
            send_queue_close(&each->send_queue, SEND_QUEUE_WORLD_DELETED);
    }
    return self->stage->audience.count == 0 && !self->lent;
}

void dispatcher_destroy(dispatcher *self)
{
    inbox_collect(self->inbox, &self->pending);
    STAILQ_CONCAT(&self->pending, &self->held);
    for (request *dropped; (dropped = request_queue_take(&self->pending));) {
        if (dropped->kind == REQUEST_JOIN)
            client_free(dropped->sender); // the audience frees those that it has admitted
        request_free(dropped);
    }
}
