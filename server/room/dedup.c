#include "room/dedup.h"

#include <xxhash.h>

#include "proto/protobuf.h"
#include "room/record.h"
#include "room/replies.h"
#include "sim/commands.h"
#include "sim/convert/state.h"

enum {
    MAX_KEPT_STATE = 64 << 10, ///< a larger one would cost the journal more than the step does
};

/// Each role and identity has sessions of its own.
static uint64_t key_of(const struct client *sender)
{
    span identity = span_of(owner_identity(&sender->permissions)), name = span_of(sender->session);
    uint64_t seed = XXH3_64bits_withSeed(identity.data, identity.size, sender->permissions.role);
    return XXH3_64bits_withSeed(name.data, name.size, seed);
}

static uint64_t history_for(const sessions *all, const struct client *sender)
{
    return XXH3_64bits_withSeed(&all->history, sizeof all->history, key_of(sender));
}

static bool is_tracked(const struct room *room, const request *req)
{
    if (!req->sender->session[0] || !room->sim.sessions || req->message.seq == 0)
        return false;
    const command *kind = command_for(&req->message);
    return !kind->returns_secret && (command_is_change(kind) || command_acts_outside(kind));
}

void dedup_give_ticket(struct room *room, struct client *client)
{
    const sessions *all = room->sim.sessions;
    if (!client->session[0] || !(all || room->mode == ROOM_REPLICA))
        return;
    // A viewer changes nothing, so that any copy of the world may answer it twice.
    msg_Ticket ticket = {0};
    if (all && client->permissions.role != msg_Role_VIEWER)
        ticket = (msg_Ticket){history_for(all, client), all->run, all->clock};
    client_send(client, SERVER_MESSAGE(ticket, ticket));
}

bool dedup_awaits_session(const struct room *room, const request *req)
{
    if (!is_tracked(room, req))
        return false;
    const session *known = sessions_find(room->sim.sessions, key_of(req->sender));
    return known && known->activity == ACTIVITY_WAITING;
}

bool dedup_awaits_checkpoint(struct room *room, const request *req)
{
    if (!is_tracked(room, req) || !command_acts_outside(command_for(&req->message)))
        return false;
    failure unused;
    if (!room->is_borrowed && room->sim.sessions->reopening == UINT64_MAX &&
        room_is_writable(room, &unused))
        record_checkpoint(room, ENTRY_CHECKPOINT);
    return room->journal &&
           journal_get_status(room->journal).durable < room->sim.sessions->reopening;
}

static void answer_in_doubt(struct room *room, request *req, const char *reason)
{
    failure why;
    fail(&why, FAILURE_UNAVAILABLE, "may or may not have been applied: %s", reason);
    failure_within(&why, command_name(&req->message));
    failure_text sentence = failure_describe(&why);
    msg_Reply reply = {.which_result = msg_Reply_error_tag,
                       .error = {msg_Error_Code_IN_DOUBT, sentence.text}};
    reply_send(room, req, reply, false);
}

/// Why a command of which there is no note may have been applied all the same, or NULL.
static const char *find_doubt(const struct room *room, const request *req, const session *known)
{
    const sessions *all = room->sim.sessions;
    const msg_Resend *resent = &req->sender->resent;
    if (known && !seq_is_after(req->message.seq, known->last_seq))
        return "its reply is not kept, and later commands have been applied";
    if (!resent->has_ticket || seq_is_after(req->message.seq, resent->last_seq))
        return NULL;
    if (resent->ticket.history != history_for(all, req->sender))
        return "it was first sent to another world, or with other rights";
    if (!known && all->forgotten > resent->ticket.clock)
        return "the world may have forgotten this session, to make room for others";
    // Until this run has stored a checkpoint, a crash would make it seem never to have been.
    failure unused;
    bool misses_nothing =
        resent->ticket.run == all->run || (resent->ticket.run == all->ended_run &&
                                           all->ended_run != 0 && room_is_writable(room, &unused));
    if (command_acts_outside(command_for(&req->message)) && !misses_nothing)
        return "the world has been recovered since it was first sent";
    return NULL;
}

static void repeat(struct room *room, request *req, const kept_reply *kept)
{
    msg_Reply reply = {0};
    failure unused;
    if (kept->saved.reply.size > 0 && protobuf_decode(&msg_Reply_schema, kept->saved.reply, &reply,
                                                      &req->memory, SIZE_MAX, &unused)) {
        reply_repeat(room, req, reply, kept->entry);
    } else if (kept->saved.has_ended && command_for(&req->message)->returns_state) {
        converter c = world_converter(&room->sim.world, &req->memory, NULL);
        reply = (msg_Reply){.which_result = msg_Reply_state_tag,
                            .state = write_state(&c, room->sim.world.physics)};
        reply_send(room, req, reply, true);
    } else {
        answer_in_doubt(room, req, "it was begun, but its reply is not kept");
    }
}

static uint32_t ticks_left_of(const session *known)
{
    const kept_reply *last = known ? session_find_reply(known, known->last_seq) : NULL;
    return last ? last->saved.ticks_left : 0;
}

bool dedup_intercept(struct room *room, request *req)
{
    if (!is_tracked(room, req))
        return false;
    const session *known = sessions_find(room->sim.sessions, key_of(req->sender));
    uint32_t ticks_left = ticks_left_of(known);
    if (ticks_left > 0 && req->sender->gone) {
        client_finish_request(req); // it must not overtake the rest of the step
        return true;
    }
    if (ticks_left > 0 && req->message.seq == known->last_seq &&
        req->message.which_command == msg_ClientMessage_step_tag) {
        req->message.step.ticks = ticks_left;
        return false;
    }
    const kept_reply *kept = known ? session_find_reply(known, req->message.seq) : NULL;
    const char *doubt = kept ? NULL : find_doubt(room, req, known);
    if (kept)
        repeat(room, req, kept);
    else if (doubt)
        answer_in_doubt(room, req, doubt);
    return kept || doubt;
}

static msg_SessionNote note_of(const struct room *room, const request *req, msg_KeptReply kept)
{
    kept.seq = req->message.seq;
    return (msg_SessionNote){key_of(req->sender), room->sim.sessions->clock + 1,
                             req->message.answered, .has_kept = true, .kept = kept};
}

const msg_SessionNote *dedup_make_note(const struct room *room, request *req, msg_Reply reply,
                                       uint32_t ticks_left)
{
    if (!is_tracked(room, req))
        return NULL;
    msg_KeptReply kept = {.ticks_left = ticks_left, .has_ended = ticks_left == 0};
    if (kept.has_ended) {
        buffer bytes = {0};
        reply_encode(room, req, reply, &bytes);
        bool is_state = reply.which_result == msg_Reply_state_tag;
        if (bytes.size <= (is_state ? MAX_KEPT_STATE : (size_t)MAX_SESSION_SIZE))
            kept.reply = (span){arena_copy(&req->memory, bytes.data, bytes.size), bytes.size};
        buffer_free(&bytes);
    }
    msg_SessionNote note = note_of(room, req, kept);
    return arena_copy(&req->memory, &note, sizeof note);
}

void dedup_keep_note(struct room *room, const msg_SessionNote *note)
{
    kept_reply *kept = note ? sessions_note(room->sim.sessions, note) : NULL;
    if (kept)
        kept->entry = room->position.last_change;
}

void dedup_note_start(struct room *room, const request *req)
{
    if (!is_tracked(room, req))
        return;
    const command *kind = command_for(&req->message);
    uint64_t until = kind->is_step ? room_tick_count(room) + req->message.step.ticks : 0;
    msg_SessionNote note = note_of(room, req, (msg_KeptReply){.until_tick = until});
    if (kind->is_step)
        record_note(room, &note);
    sessions_note(room->sim.sessions, &note);
    sessions_find(room->sim.sessions, note.session)->activity =
        kind->replaces_world ? ACTIVITY_REPLACING : ACTIVITY_WAITING;
}

/// A lockstep ends early if its sender leaves, and does not say so.
static bool may_be_incomplete(const request *req)
{
    return req->message.which_command == msg_ClientMessage_lockstep_tag && req->sender->gone &&
           req->message.lockstep.ticks > 1 && !req->refusal;
}

void dedup_note_end(struct room *room, request *req, msg_Reply reply)
{
    if (!is_tracked(room, req))
        return;
    msg_SessionNote note = may_be_incomplete(req) ? note_of(room, req, (msg_KeptReply){0})
                                                  : *dedup_make_note(room, req, reply, 0);
    bool is_change = command_is_change(command_for(&req->message));
    if (is_change)
        record_note(room, &note);
    if (is_change && !req->refusal)
        dedup_keep_note(room, &note);
    else
        sessions_note(room->sim.sessions, &note);
}
