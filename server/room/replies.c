#include "room/replies.h"

#include <stdlib.h>

#include "proto/protobuf.h"

typedef struct held_reply {
    STAILQ_ENTRY(held_reply) link;
    struct client *client;
    message_buffer *message;
    uint64_t entry;        ///< of the journal, that it waits for, or 0
    request *req;          ///< NULL for an outcome
    schedule_ref schedule; ///< of an outcome
} held_reply;

static message_buffer *encode_reply(const struct room *room, const request *req, msg_Reply reply)
{
    failure_text sentence;
    reply = reply_fill_in(reply, room_tick_count(room), req->message.seq, req->refusal, &sentence);
    return message_encode(&SERVER_MESSAGE(reply, reply), req->reply_encoding);
}

static void deliver(const struct room *room, held_reply reply)
{
    if (reply.req) {
        metrics *counted = &room->server->metrics;
        counted->commands++;
        if (reply.req->refusal)
            counted->refusals[reply.req->refusal->kind]++;
    }
    send_queue_give(&reply.client->send_queue, reply.message);
    if (reply.req)
        client_finish_request(reply.req);
}

static void hold(struct room *room, held_reply reply)
{
    held_reply *copy = memcpy(allocate(sizeof reply), &reply, sizeof reply);
    STAILQ_INSERT_TAIL(&room->held_replies, copy, link);
    reply.client->held_replies++;
}

static void send_or_hold(struct room *room, held_reply reply)
{
    if (reply.entry > 0 || reply.client->held_replies > 0)
        hold(room, reply);
    else
        deliver(room, reply);
}

static held_reply pop(struct held_replies *queue)
{
    held_reply *first = STAILQ_FIRST(queue), reply = *first;
    STAILQ_REMOVE_HEAD(queue, link);
    free(first);
    reply.client->held_replies--;
    return reply;
}

static bool is_durable(const struct room *room, uint64_t entry)
{
    return !room->journal || entry <= journal_get_status(room->journal).durable;
}

void reply_send(struct room *room, request *req, msg_Reply reply, bool is_change)
{
    room_update_info(room); // which the client may ask for as soon as it has the reply
    send_or_hold(room, (held_reply){.client = req->sender,
                                    .message = encode_reply(room, req, reply),
                                    .entry = is_change ? room->position.last_change : 0,
                                    .req = req});
}

void reply_repeat(struct room *room, request *req, msg_Reply first, uint64_t entry)
{
    message_buffer *message = message_encode(&SERVER_MESSAGE(reply, first), req->reply_encoding);
    send_or_hold(room, (held_reply){.client = req->sender,
                                    .message = message,
                                    .entry = is_durable(room, entry) ? 0 : entry,
                                    .req = req});
}

void reply_encode(const struct room *room, const request *req, msg_Reply reply, buffer *out)
{
    failure_text sentence;
    reply = reply_fill_in(reply, room_tick_count(room), req->message.seq, req->refusal, &sentence);
    protobuf_encode(&msg_Reply_schema, &reply, out);
}

void outcome_send(struct room *room, schedule_ref schedule, msg_Reply reply, const failure *refusal,
                  uint64_t entry)
{
    struct client *sender = clients_find(&room->clients, schedule.client_id);
    if (!sender || room->mode != ROOM_LIVE)
        return;
    failure_text sentence;
    reply = reply_fill_in(reply, room_tick_count(room), schedule.seq, refusal, &sentence);
    message_buffer *message = message_encode(&SERVER_MESSAGE(outcome, reply), schedule.encoding);
    send_or_hold(room, (held_reply){.client = sender,
                                    .message = message,
                                    .entry = room->journal ? entry : 0,
                                    .schedule = schedule});
}

void replies_release(struct room *room, uint64_t durable)
{
    struct held_replies *held = &room->held_replies;
    notifier_begin_batch();
    while (!STAILQ_EMPTY(held) && STAILQ_FIRST(held)->entry <= durable)
        deliver(room, pop(held));
    notifier_end_batch();
}

void replies_fail(struct room *room, const failure *why)
{
    while (!STAILQ_EMPTY(&room->held_replies)) {
        held_reply reply = pop(&room->held_replies);
        if (reply.req && !is_durable(room, reply.entry)) {
            request_refuse(reply.req, *why);
            message_release(reply.message);
            reply.message = encode_reply(room, reply.req, (msg_Reply){0});
        }
        deliver(room, reply);
    }
}

static void take_all(struct room *room, struct held_replies *taken)
{
    STAILQ_INIT(taken);
    STAILQ_CONCAT(taken, &room->held_replies);
}

void replies_withdraw_outcomes(struct room *room, map *schedules)
{
    struct held_replies all;
    for (take_all(room, &all); !STAILQ_EMPTY(&all);) {
        held_reply reply = pop(&all);
        if (reply.req) {
            hold(room, reply);
            continue;
        }
        schedule_ref *ref = map_ensure(schedules, MAP_KEY(reply.schedule.id), sizeof *ref);
        *ref = reply.schedule;
        message_release(reply.message);
    }
}

void replies_drop(struct room *room, const struct client *client)
{
    struct held_replies all;
    for (take_all(room, &all); !STAILQ_EMPTY(&all);) {
        held_reply reply = pop(&all);
        if (client && reply.client != client) {
            hold(room, reply);
        } else {
            message_release(reply.message);
            request_free(reply.req);
        }
    }
}
