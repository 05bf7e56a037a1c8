#include "room/replies.h"

#include <stdlib.h>

#include "proto/protobuf.h"
#include "room/commands.h"
#include "room/context.h"
#include "store/journal.h"

typedef struct answer {
    STAILQ_ENTRY(answer) link;
    struct client *hearer;
    message_buffer *content;
    uint64_t entry;    ///< of the journal, that it waits for, or 0
    request *answered; ///< NULL for an outcome
    awaited_outcome outcome;
} answer;

/// `sentence` holds the text of the error, if there is one.
static msg_Reply stamp(const stage *self, msg_Reply reply, uint32_t seq, const failure *refusal,
                       failure_text *sentence)
{
    static const msg_Error_Code codes[] = {
        [FAILURE_INVALID] = msg_Error_Code_INVALID,
        [FAILURE_NOT_FOUND] = msg_Error_Code_NOT_FOUND,
        [FAILURE_FORBIDDEN] = msg_Error_Code_FORBIDDEN,
        [FAILURE_LIMIT] = msg_Error_Code_LIMIT,
        [FAILURE_UNAVAILABLE] = msg_Error_Code_UNAVAILABLE,
    };
    if (refusal) {
        *sentence = failure_describe(refusal);
        reply.which_result = msg_Reply_error_tag;
        reply.error = (msg_Error){codes[refusal->kind], sentence->text};
    }
    reply.seq = seq;
    reply.tick = rw_world_tick(self->sim.world.physics);
    return reply;
}

static message_buffer *encode_reply(const stage *self, const request *answered, msg_Reply reply)
{
    failure_text sentence;
    reply = stamp(self, reply, answered->message.seq, answered->refusal, &sentence);
    return message_encode(&SERVER_MESSAGE(reply, reply), answered->reply_encoding);
}

static void deliver(const stage *self, answer sent)
{
    if (sent.answered) {
        metrics *counted = &self->venue->metrics;
        counted->commands++;
        if (sent.answered->refusal)
            counted->refusals[sent.answered->refusal->kind]++;
    }
    send_queue_push(&sent.hearer->send_queue, sent.content);
    message_release(sent.content);
    if (sent.answered)
        client_finish_request(sent.answered);
}

static void hold(stage *self, answer held)
{
    answer *copy = memcpy(allocate(sizeof held), &held, sizeof held);
    STAILQ_INSERT_TAIL(&self->outbox, copy, link);
    held.hearer->held_answers++;
}

static void send_or_hold(stage *self, answer sent)
{
    if (sent.entry > 0 || sent.hearer->held_answers > 0)
        hold(self, sent);
    else
        deliver(self, sent);
}

static answer take_first(struct answers *queue)
{
    answer *first = STAILQ_FIRST(queue), taken = *first;
    STAILQ_REMOVE_HEAD(queue, link);
    free(first);
    taken.hearer->held_answers--;
    return taken;
}

static bool is_durable(const stage *self, uint64_t entry)
{
    return !self->journal || entry <= journal_look(self->journal).durable;
}

void outbox_reply(stage *self, request *answered, msg_Reply reply, bool tells_of_change)
{
    stage_publish(self);
    send_or_hold(self, (answer){.hearer = answered->sender,
                                .content = encode_reply(self, answered, reply),
                                .entry = tells_of_change ? self->keeping.last_change : 0,
                                .answered = answered});
}

void outbox_repeat(stage *self, request *answered, msg_Reply first, uint64_t entry)
{
    message_buffer *content =
        message_encode(&SERVER_MESSAGE(reply, first), answered->reply_encoding);
    send_or_hold(self, (answer){.hearer = answered->sender,
                                .content = content,
                                .entry = is_durable(self, entry) ? 0 : entry,
                                .answered = answered});
}

void outbox_encode(const stage *self, const request *answered, msg_Reply reply, buffer *out)
{
    failure_text sentence;
    reply = stamp(self, reply, answered->message.seq, answered->refusal, &sentence);
    protobuf_encode(&msg_Reply_schema, &reply, out);
}

void outbox_conclude(stage *self, appointment *done, msg_Reply reply, const failure *refusal)
{
    struct client *sender = audience_find(&self->audience, done->sender.client_id);
    if (sender && !self->playback) {
        failure_text sentence;
        reply = stamp(self, reply, done->sender.seq, refusal, &sentence);
        message_buffer *content =
            message_encode(&SERVER_MESSAGE(outcome, reply), done->sender.encoding);
        send_or_hold(self, (answer){.hearer = sender,
                                    .content = content,
                                    .entry = self->journal ? self->keeping.last_entry + 1 : 0,
                                    .outcome = {done->id, done->sender}});
    }
    free(done);
}

void outbox_release(stage *self, uint64_t durable)
{
    notifier_begin_batch();
    while (!STAILQ_EMPTY(&self->outbox) && STAILQ_FIRST(&self->outbox)->entry <= durable)
        deliver(self, take_first(&self->outbox));
    notifier_end_batch();
}

void outbox_fail(stage *self, const failure *why)
{
    while (!STAILQ_EMPTY(&self->outbox)) {
        answer held = take_first(&self->outbox);
        if (held.answered && !is_durable(self, held.entry)) {
            refuse_command(held.answered, *why);
            message_release(held.content);
            held.content = encode_reply(self, held.answered, (msg_Reply){0});
        }
        deliver(self, held);
    }
}

static void take_all(stage *self, struct answers *taken)
{
    STAILQ_INIT(taken);
    STAILQ_CONCAT(taken, &self->outbox);
}

void outbox_recall_outcomes(stage *self, awaited_outcomes *list, arena *memory)
{
    struct answers all;
    for (take_all(self, &all); !STAILQ_EMPTY(&all);) {
        answer held = take_first(&all);
        if (held.answered) {
            hold(self, held);
        } else {
            *LIST_APPEND(*list, memory) = held.outcome;
            message_release(held.content);
        }
    }
}

void outbox_forget(stage *self, const struct client *leaver)
{
    struct answers all;
    for (take_all(self, &all); !STAILQ_EMPTY(&all);) {
        answer held = take_first(&all);
        if (leaver && held.hearer != leaver) {
            hold(self, held);
        } else {
            message_release(held.content);
            request_free(held.answered);
        }
    }
}
