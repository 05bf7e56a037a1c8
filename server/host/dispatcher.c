#include "host/dispatcher.h"

#include "convert/state.h"
#include "host/command_table.h"
#include "host/errand.h"
#include "host/playback.h"
#include "host/presence.h"
#include "host/recorder.h"

static const char world_deleted[] = "the world was deleted";

void dispatcher_init(dispatcher *self, stage *served, inbox *source, struct directory *worlds,
                     pool *threads)
{
    *self = (dispatcher){.stage = served, .inbox = source, .worlds = worlds, .threads = threads};
    STAILQ_INIT(&self->pending);
    STAILQ_INIT(&self->held);
}

/// Ends the request, and its life.
static void answer(dispatcher *self, request *asked, msg_Reply reply)
{
    const command *kind = command_for(&asked->message);
    const guest *sender = asked->sender;
    if (!kind->goes_unanswered && !sender->gone && sender->mailbox.state == MAILBOX_OPEN) {
        if (kind->tells_state && !asked->refusal) {
            converter c = world_converter(&self->stage->show.world, &asked->memory, NULL);
            reply.which_result = msg_Reply_state_tag;
            reply.state = write_state(&c, self->stage->show.world.physics);
        }
        stage_reply(self->stage, asked, reply);
    }
    guest_settle(asked);
}

static void mark_unavailable(request *refused, const char *reason)
{
    failure why;
    fail(&why, FAILURE_UNAVAILABLE, "%s", reason);
    failure_within(&why, command_name(&refused->message));
    request_refuse(refused, &why);
}

/// Puts what was held back at the head of the queue.
static void release_held(dispatcher *self)
{
    for (request *each = STAILQ_FIRST(&self->held); each; each = STAILQ_NEXT(each, link))
        each->sender->held = false;
    STAILQ_CONCAT(&self->held, &self->pending);
    STAILQ_CONCAT(&self->pending, &self->held);
}

/// Goes on with what the guest was waiting for.
static void end_wait(dispatcher *self, guest *waiter)
{
    request *awaited = waiter->awaited;
    waiter->awaited = NULL;
    if (awaited == self->step)
        self->step = NULL;
    if (awaited->kind == REQUEST_ENCODED) {
        awaited->kind = REQUEST_COMMAND;
        STAILQ_INSERT_HEAD(&self->held, awaited, link);
    } else {
        answer(self, awaited, awaited->reply);
    }
    release_held(self);
}

static void break_off_step(dispatcher *self, const char *reason)
{
    if (!self->step)
        return;
    mark_unavailable(self->step, reason);
    end_wait(self, self->step->sender);
}

/// A step that nobody waits for any more is given up, so that it cannot keep the world for hours.
static void continue_step(dispatcher *self)
{
    stage_tick(self->stage);
    if (--self->ticks_owed == 0 || self->step->sender->gone)
        end_wait(self, self->step->sender);
}

static void perform(dispatcher *self, request *asked, const command *kind)
{
    world *played = &self->stage->show.world;
    failure why;
    msg_Changes changes = {0};
    call current = {
        .worlds = self->worlds,
        .why = &why,
        .stage = self->stage,
        .sender = asked->sender,
        .reply_encoding = asked->reply_encoding,
        .context = {.world = played,
                    .convert = world_converter(played, &asked->memory, &why),
                    .changes = &changes,
                    .sender = asked->sender->id},
        .changed_world = kind->apply != NULL,
    };
    bool ok = self->stage->playback && command_is_recorded(kind) && !kind->sets_pace
                  ? refuse_in_replay(&why)
                  : command_perform(kind, &current, &asked->message);
    if (ok && command_is_recorded(kind)) {
        played->cleared = (clearance){0};
        record_command(self->stage, &asked->message, asked->sender->id);
    }
    if (current.changed_world)
        audience_world_changed(&self->stage->audience, &changes);
    if (!ok) {
        failure_within(&why, command_name(&asked->message));
        request_refuse(asked, &why);
    } else if (kind->ends_step) {
        break_off_step(self, "another client replaced the world");
    } else if (current.ticks_owed > 0) {
        self->step = asked->sender->awaited = asked;
        self->ticks_owed = current.ticks_owed;
        return;
    }
    answer(self, asked, current.context.reply);
    stage_apply_due(self->stage);
}

static void start_errand(dispatcher *self, request *asked)
{
    asked->sender->awaited = asked;
    errand_start(self->threads, self->worlds, asked);
}

static void serve_command(dispatcher *self, request *asked)
{
    const command *kind = command_for(&asked->message);
    if (self->deleted && !asked->refusal)
        mark_unavailable(asked, world_deleted);
    if (asked->refusal) {
        answer(self, asked, (msg_Reply){0});
    } else if (kind->is_errand) {
        start_errand(self, asked);
    } else {
        perform(self, asked, kind);
    }
}

static void serve(dispatcher *self, request *asked)
{
    audience *all = &self->stage->audience;
    switch (asked->kind) {
    case REQUEST_COMMAND:
        serve_command(self, asked);
        return;
    case REQUEST_ENCODED:
        start_errand(self, asked);
        return;
    case REQUEST_JOIN:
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
        guest_free(asked->sender);
        break;
    }
    request_free(asked);
}

static bool may_change_world(const request *asked)
{
    const command *kind = command_for(&asked->message);
    return asked->kind == REQUEST_LEAVE || command_is_recorded(kind) || kind->waits_for_step ||
           kind->ends_step;
}

static bool must_wait(dispatcher *self, const request *asked)
{
    if (asked->kind == REQUEST_ERRAND_DONE)
        return false;
    if (self->lent && may_change_world(asked))
        return self->awaits_return = true;
    return asked->sender->held || asked->sender->awaited ||
           (self->step && command_for(&asked->message)->waits_for_step);
}

static bool waits_at_door(dispatcher *self, const request *asked)
{
    bool waits =
        asked->kind == REQUEST_JOIN && audience_is_crowded(&self->stage->audience, asked->sender);
    self->door_is_shut |= waits;
    return waits;
}

void dispatcher_open_door(dispatcher *self)
{
    self->stage->audience.has_described = false;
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
    if (!inbox_collect(self->inbox, &self->pending) || self->deleted)
        return;
    self->deleted = true;
    break_off_step(self, world_deleted);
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
    EACH_GUEST(each, &self->stage->audience)
    {
        if (!each->awaited)
            mailbox_close(&each->mailbox, MAILBOX_WORLD_DELETED);
    }
    return self->stage->audience.count == 0 && !self->lent;
}

void dispatcher_destroy(dispatcher *self)
{
    inbox_collect(self->inbox, &self->pending);
    STAILQ_CONCAT(&self->pending, &self->held);
    for (request *dropped; (dropped = request_queue_take(&self->pending));) {
        if (dropped->kind == REQUEST_JOIN)
            guest_free(dropped->sender); // the audience frees those that it has admitted
        request_free(dropped);
    }
}
