#include "cluster/rpc.h"

#include <stdlib.h>

#include "base/text.h"

#define CALL_TIMEOUT (5 * SECOND)
/// Long enough for a dead owner to be replaced.
#define OWNER_TIMEOUT (10 * SECOND)

enum {
    PAUSE_MS = 50,
};

typedef struct incoming_call {
    cluster *node;
    msg_NodeCall body;
    const char *reply_to;
    arena memory;
} incoming_call;

/// Frees the call.
static void reply(incoming_call *call, msg_NodeAnswer answer, const failure *refusal)
{
    failure_text sentence;
    if (refusal) {
        sentence = failure_describe(refusal);
        answer.refusal = sentence.text;
    }
    buffer bytes = {0};
    answer.format = CLUSTER_FORMAT;
    protobuf_encode(&msg_NodeAnswer_schema, &answer, &bytes);
    nats_reply(call->node->control, call->reply_to, buffer_span(&bytes));
    buffer_free(&bytes);
    arena_free(&call->memory);
    free(call);
}

static void answer_call(void *context)
{
    msg_NodeAnswer answer = {0};
    failure why;
    incoming_call *call = context;
    bool ok = call->node->rpc_handler(call->node, &call->body, &answer, &call->memory, &why);
    reply(call, answer, ok ? NULL : &why);
}

static void on_call(void *context, const nats_message *received)
{
    if (!received->reply_to)
        return;
    incoming_call *call = allocate(sizeof *call);
    cluster *node = call->node = context;
    call->reply_to = arena_copy_text(&call->memory, received->reply_to);
    failure why;
    if (decode_versioned(&msg_NodeCall_schema, received->bytes, &call->body, &call->memory, &why)) {
        bool is_adoption = call->body.kind == msg_NodeCall_Kind_ADOPT;
        if (thread_pool_submit(is_adoption ? node->reconcile_pool : node->rpc_pool, answer_call,
                               call))
            return;
        fail(&why, FAILURE_UNAVAILABLE, "the node is stopping");
    }
    reply(call, (msg_NodeAnswer){0}, &why);
}

static subject topic_of(node_id callee)
{
    return subject_of("call.%s", callee.text);
}

bool rpc_listen(cluster *node, rpc_handler *handle, failure *why)
{
    node->rpc_handler = handle;
    node->rpc_subscription =
        nats_subscribe(node->control, topic_of(node->self).text, on_call, node, why);
    return node->rpc_subscription != NULL;
}

static bool call_node(cluster *node, node_id callee, msg_NodeCall body, failure *why)
{
    buffer encoded = {0}, bytes = {0};
    arena memory = {0};
    msg_NodeAnswer answer;
    body.format = CLUSTER_FORMAT;
    protobuf_encode(&msg_NodeCall_schema, &body, &encoded);
    bool ok =
        nats_request(node->control, topic_of(callee).text, buffer_span(&encoded), CALL_TIMEOUT,
                     &bytes, why) &&
        decode_versioned(&msg_NodeAnswer_schema, buffer_span(&bytes), &answer, &memory, why) &&
        (span_of(answer.refusal).size == 0 || fail(why, FAILURE_UNAVAILABLE, "%s", answer.refusal));
    if (ok && answer.has_world)
        world_stats_put(&node->world_stats, &answer.world);
    arena_free(&memory);
    buffer_free(&bytes);
    buffer_free(&encoded);
    return ok;
}

bool rpc_adopt(cluster *node, node_id target, const char *name, failure *why)
{
    return call_node(node, target, (msg_NodeCall){.kind = msg_NodeCall_Kind_ADOPT, .world = name},
                     why);
}

bool rpc_drain(cluster *node, node_id drained, failure *why)
{
    return call_node(node, drained, (msg_NodeCall){.kind = msg_NodeCall_Kind_DRAIN}, why);
}

static bool find_assignment(cluster *node, const char *name, assignment *found, failure *why)
{
    bool is_valid = check_world_name(name, why);
    if (is_valid && !assignments_fetch(&node->assignments, name, found, why))
        return false;
    return (is_valid && found->state == ASSIGNMENT_ACTIVE) ||
           fail(why, FAILURE_NOT_FOUND, "no world \"%s\"", excerpt_of(span_of(name)).text);
}

/// `was_called` tells whether an attempt may have worked although its answer was lost.
static bool call_owner(cluster *node, msg_NodeCall body, bool *was_called, failure *why)
{
    assignment seen;
    for (uint64_t deadline = uv_hrtime() + OWNER_TIMEOUT;
         find_assignment(node, body.world, &seen, why); uv_sleep(PAUSE_MS)) {
        bool has_owner = membership_is_alive(&node->membership, seen.node);
        *was_called |= has_owner;
        if (has_owner && call_node(node, seen.node, body, why))
            return true;
        if (!has_owner)
            fail(why, FAILURE_UNAVAILABLE, "the world has no node");
        if (uv_hrtime() > deadline)
            break;
    }
    return false;
}

bool rpc_hand_over(cluster *node, const char *name, node_id target, failure *why)
{
    msg_NodeCall body = {.kind = msg_NodeCall_Kind_HAND_OVER, .world = name, .node = target.text};
    return call_owner(node, body, &(bool){false}, why) && rpc_adopt(node, target, name, why);
}

bool rpc_delete(cluster *node, const char *name, failure *why)
{
    msg_NodeCall body = {.kind = msg_NodeCall_Kind_ERASE, .world = name};
    bool was_called = false;
    assignment unused;
    if (!call_owner(node, body, &was_called, why))
        return was_called && why->kind == FAILURE_NOT_FOUND;
    assignments_fetch(&node->assignments, name, &unused,
                      why); // so that the name is free here at once
    return true;
}
