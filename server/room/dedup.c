#include "room/dedup.h"

#include <xxhash.h>

#include "proto/protobuf.h"
#include "room/commands.h"
#include "room/recorder.h"
#include "room/replies.h"
#include "sim/convert/state.h"

enum {
    MAX_KEPT_STATE = 64 << 10, ///< a larger one would cost the journal more than the step does
};

static uint64_t tick_of(const stage *self)
{
    return rw_world_tick(self->sim.world.physics);
}

/// Each role and identity has sessions of its own.
static uint64_t key_of(const struct client *sender)
{
    span identity = span_of(sender->permissions.identity), name = span_of(sender->session);
    uint64_t seed = XXH3_64bits_withSeed(identity.data, identity.size, sender->permissions.role);
    return XXH3_64bits_withSeed(name.data, name.size, seed);
}

static uint64_t history_for(const sessions *all, const struct client *sender)
{
    return XXH3_64bits_withSeed(&all->history, sizeof all->history, key_of(sender));
}

static bool is_remembered(const stage *self, const request *asked)
{
    if (!asked->sender->session[0] || !self->sim.sessions || asked->message.seq == 0)
        return false;
    const command *kind = command_for(&asked->message);
    return command_is_change(kind) || command_acts_outside(kind);
}

void resending_give_ticket(stage *self, struct client *newcomer)
{
    const sessions *all = self->sim.sessions;
    bool is_replica = self->follows_records && !self->playback;
    if (!newcomer->session[0] || !(all || is_replica))
        return;
    // A viewer changes nothing, so that any copy of the world may answer it twice.
    msg_Ticket ticket = {0};
    if (all && newcomer->permissions.role != msg_Role_VIEWER)
        ticket = (msg_Ticket){history_for(all, newcomer), all->run, all->clock};
    send_to(newcomer, SERVER_MESSAGE(ticket, ticket), newcomer->encoding);
}

bool resending_must_wait(const stage *self, const request *asked)
{
    if (!is_remembered(self, asked))
        return false;
    const session *known = sessions_find(self->sim.sessions, key_of(asked->sender));
    return known && known->activity == ACTIVITY_WAITING;
}

bool resending_awaits_reopening(stage *self, const request *asked, bool stays)
{
    if (!is_remembered(self, asked) || !command_acts_outside(command_for(&asked->message)))
        return false;
    failure unused;
    if (stays && self->sim.sessions->reopening == UINT64_MAX && stage_takes_changes(self, &unused))
        record_fresh_start(self, ENTRY_CHECKPOINT);
    return self->journal && journal_look(self->journal).durable < self->sim.sessions->reopening;
}

static void answer_in_doubt(stage *self, request *asked, const char *reason)
{
    failure why;
    fail(&why, FAILURE_UNAVAILABLE, "may or may not have been applied: %s", reason);
    failure_within(&why, command_name(&asked->message));
    failure_text sentence = failure_describe(&why);
    msg_Reply reply = {.which_result = msg_Reply_error_tag,
                       .error = {msg_Error_Code_IN_DOUBT, sentence.text}};
    outbox_reply(self, asked, reply, false);
}

/// Why a command of which there is no note may have been applied all the same, or NULL.
static const char *find_doubt(const stage *self, const request *asked, const session *known)
{
    const sessions *all = self->sim.sessions;
    const msg_Resend *resent = &asked->sender->resent;
    if (known && !seq_is_after(asked->message.seq, known->last_seq))
        return "its reply is not kept, and later commands have been applied";
    if (!resent->has_ticket || seq_is_after(asked->message.seq, resent->last_seq))
        return NULL;
    if (resent->ticket.history != history_for(all, asked->sender))
        return "it was first sent to another world, or with other rights";
    if (!known && all->forgotten > resent->ticket.clock)
        return "the world may have forgotten this session, to make room for others";
    // Until this run has stored a checkpoint, a crash would make it seem never to have been.
    failure unused;
    bool misses_nothing = resent->ticket.run == all->run ||
                          (resent->ticket.run == all->ended_run && all->ended_run != 0 &&
                           stage_takes_changes(self, &unused));
    if (command_acts_outside(command_for(&asked->message)) && !misses_nothing)
        return "the world has been recovered since it was first sent";
    return NULL;
}

static void repeat(stage *self, request *asked, const kept_reply *kept)
{
    msg_Reply reply = {0};
    failure unused;
    if (kept->saved.reply.size > 0 && protobuf_decode(&msg_Reply_schema, kept->saved.reply, &reply,
                                                      &asked->memory, SIZE_MAX, &unused)) {
        outbox_repeat(self, asked, reply, kept->entry);
    } else if (kept->saved.has_ended && command_for(&asked->message)->tells_state) {
        converter c = world_converter(&self->sim.world, &asked->memory, NULL);
        reply = (msg_Reply){.which_result = msg_Reply_state_tag,
                            .state = write_state(&c, self->sim.world.physics)};
        outbox_reply(self, asked, reply, true);
    } else {
        answer_in_doubt(self, asked, "it was begun, but its reply is not kept");
    }
}

static uint32_t ticks_left_of(const session *known)
{
    const kept_reply *last = known ? session_find_reply(known, known->last_seq) : NULL;
    return last ? last->saved.ticks_left : 0;
}

bool resending_intercept(stage *self, request *asked)
{
    if (!is_remembered(self, asked))
        return false;
    const session *known = sessions_find(self->sim.sessions, key_of(asked->sender));
    uint32_t ticks_left = ticks_left_of(known);
    if (ticks_left > 0 && asked->sender->gone) {
        client_finish_request(asked); // it must not overtake the rest of the step
        return true;
    }
    if (ticks_left > 0 && asked->message.seq == known->last_seq &&
        asked->message.which_command == msg_ClientMessage_step_tag) {
        asked->message.step.ticks = ticks_left;
        return false;
    }
    const kept_reply *kept = known ? session_find_reply(known, asked->message.seq) : NULL;
    const char *doubt = kept ? NULL : find_doubt(self, asked, known);
    if (kept)
        repeat(self, asked, kept);
    else if (doubt)
        answer_in_doubt(self, asked, doubt);
    return kept || doubt;
}

static msg_SessionNote note_of(const stage *self, const request *asked, msg_KeptReply kept)
{
    kept.seq = asked->message.seq;
    return (msg_SessionNote){key_of(asked->sender), self->sim.sessions->clock + 1,
                             asked->message.answered, .has_kept = true, .kept = kept};
}

/// The caller frees `bytes`, in which the reply lies.
static msg_SessionNote note_of_end(const stage *self, const request *asked, msg_Reply reply,
                                   buffer *bytes)
{
    outbox_encode(self, asked, reply, bytes);
    size_t limit = reply.which_result == msg_Reply_state_tag ? MAX_KEPT_STATE : MAX_SESSION_SIZE;
    span kept = bytes->size <= limit ? buffer_span(bytes) : (span){0};
    return note_of(self, asked, (msg_KeptReply){.reply = kept, .has_ended = true});
}

/// After the note has been recorded.
static void keep_change(stage *self, const msg_SessionNote *note)
{
    kept_reply *kept = sessions_note(self->sim.sessions, note);
    if (kept)
        kept->entry = self->keeping.last_change;
}

void resending_note_start(stage *self, const request *asked)
{
    if (!is_remembered(self, asked))
        return;
    const command *kind = command_for(&asked->message);
    uint64_t until = kind->waits_for_step ? tick_of(self) + asked->message.step.ticks : 0;
    msg_SessionNote note = note_of(self, asked, (msg_KeptReply){.until_tick = until});
    if (kind->waits_for_step)
        record_note(self, &note);
    sessions_note(self->sim.sessions, &note);
    sessions_find(self->sim.sessions, note.session)->activity =
        kind->ends_step ? ACTIVITY_REPLACING : ACTIVITY_WAITING;
}

void resending_record(stage *self, const request *asked, msg_Reply reply)
{
    const struct client *sender = asked->sender;
    if (!is_remembered(self, asked)) {
        record_command(self, &asked->message, sender->id, client_as_player(sender));
        return;
    }
    buffer bytes = {0};
    msg_SessionNote note = note_of_end(self, asked, reply, &bytes);
    record_noted_command(self, &asked->message, sender->id, client_as_player(sender), &note);
    keep_change(self, &note);
    buffer_free(&bytes);
}

void resending_record_step(stage *self, const request *asked, msg_Reply reply, uint32_t ticks_left)
{
    if (!is_remembered(self, asked)) {
        record_progress(self, NULL);
        return;
    }
    buffer bytes = {0};
    msg_SessionNote note = ticks_left > 0
                               ? note_of(self, asked, (msg_KeptReply){.ticks_left = ticks_left})
                               : note_of_end(self, asked, reply, &bytes);
    record_noted_progress(self, &note);
    keep_change(self, &note);
    buffer_free(&bytes);
}

/// A lockstep ends early if its sender leaves, and does not say so.
static bool may_be_incomplete(const request *asked)
{
    return asked->message.which_command == msg_ClientMessage_lockstep_tag && asked->sender->gone &&
           asked->message.lockstep.ticks > 1 && !asked->refusal;
}

void resending_note_end(stage *self, const request *asked, msg_Reply reply)
{
    if (!is_remembered(self, asked))
        return;
    buffer bytes = {0};
    msg_SessionNote note = may_be_incomplete(asked) ? note_of(self, asked, (msg_KeptReply){0})
                                                    : note_of_end(self, asked, reply, &bytes);
    bool is_change = command_is_change(command_for(&asked->message));
    if (is_change)
        record_note(self, &note);
    if (is_change && !asked->refusal)
        keep_change(self, &note);
    else
        sessions_note(self->sim.sessions, &note);
    buffer_free(&bytes);
}
