#include "cluster/rpc.h"

#include <stdlib.h>

#include "base/text.h"
#include "cluster/reconciler.h"

#define ANSWER_PATIENCE (5 * SECOND)
/// Long enough for a dead owner to be replaced.
#define OWNER_PATIENCE (10 * SECOND)

enum {
    PAUSE_MS = 50,
};

typedef struct incoming {
    cluster *node;
    msg_NodeCall asked;
    const char *reply_to;
    arena memory;
} incoming;

static bool adopt(incoming *call, msg_NodeAnswer *answer, failure *why)
{
    cluster *node = call->node;
    const char *name = call->asked.world;
    assignment seen = assignments_get(&node->assignments, name);
    if ((!node_owns(node, seen) && !assignments_fetch(&node->assignments, name, &seen, why)) ||
        !reconciler_sync(node, name, why))
        return false;
    answer->has_world = registry_describe(node->worlds, name, &answer->world, &call->memory);
    return answer->has_world || fail(why, FAILURE_UNAVAILABLE, "the world has moved on");
}

static bool serve(incoming *call, msg_NodeAnswer *answer, failure *why)
{
    const msg_NodeCall *asked = &call->asked;
    if (asked->kind == msg_NodeCall_Kind_DRAIN) {
        cluster_drain(call->node, NULL, NULL);
        return true;
    }
    if (!check_world_name(span_of(asked->world).data, why))
        return false;
    if (asked->kind == msg_NodeCall_Kind_ADOPT)
        return adopt(call, answer, why);
    if (asked->kind == msg_NodeCall_Kind_ERASE)
        return reconciler_delete(call->node, asked->world, why);
    return reconciler_hand_over(call->node, asked->world, node_id_of(asked->node), why);
}

/// Frees the call.
static void reply(incoming *call, msg_NodeAnswer answer, const failure *refusal)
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
    bool ok = serve(context, &answer, &why);
    reply(context, answer, ok ? NULL : &why);
}

static void on_call(void *context, const nats_message *received)
{
    if (!received->reply_to)
        return;
    incoming *call = allocate(sizeof *call);
    cluster *node = call->node = context;
    call->reply_to = arena_copy_text(&call->memory, received->reply_to);
    failure why;
    if (decode_versioned(&msg_NodeCall_schema, received->bytes, &call->asked, &call->memory,
                         &why)) {
        bool is_chore = call->asked.kind == msg_NodeCall_Kind_ADOPT;
        if (thread_pool_submit(is_chore ? node->reconcile_pool : node->rpc_pool, answer_call, call))
            return;
        fail(&why, FAILURE_UNAVAILABLE, "the node is stopping");
    }
    reply(call, (msg_NodeAnswer){0}, &why);
}

static subject topic_of(node_id callee)
{
    return subject_of("call.%s", callee.text);
}

bool rpc_listen(cluster *node, failure *why)
{
    node->calls = nats_subscribe(node->control, topic_of(node->self).text, on_call, node);
    return node->calls || fail(why, FAILURE_LIMIT, "the system has no thread to spare");
}

static bool ask(cluster *node, node_id callee, msg_NodeCall asked, failure *why)
{
    buffer question = {0}, bytes = {0};
    arena memory = {0};
    msg_NodeAnswer answer;
    asked.format = CLUSTER_FORMAT;
    protobuf_encode(&msg_NodeCall_schema, &asked, &question);
    bool ok =
        nats_request(node->control, topic_of(callee).text, buffer_span(&question), ANSWER_PATIENCE,
                     &bytes, why) &&
        decode_versioned(&msg_NodeAnswer_schema, buffer_span(&bytes), &answer, &memory, why) &&
        (span_of(answer.refusal).size == 0 || fail(why, FAILURE_UNAVAILABLE, "%s", answer.refusal));
    if (ok && answer.has_world)
        world_stats_put(&node->world_stats, &answer.world);
    arena_free(&memory);
    buffer_free(&bytes);
    buffer_free(&question);
    return ok;
}

bool rpc_adopt(cluster *node, node_id taker, const char *name, failure *why)
{
    return ask(node, taker, (msg_NodeCall){.kind = msg_NodeCall_Kind_ADOPT, .world = name}, why);
}

bool rpc_drain(cluster *node, node_id drained, failure *why)
{
    return ask(node, drained, (msg_NodeCall){.kind = msg_NodeCall_Kind_DRAIN}, why);
}

static bool find_deed(cluster *node, const char *name, assignment *found, failure *why)
{
    bool is_valid = check_world_name(name, why);
    if (is_valid && !assignments_fetch(&node->assignments, name, found, why))
        return false;
    return (is_valid && found->state == ASSIGNMENT_ACTIVE) ||
           fail(why, FAILURE_NOT_FOUND, "no world \"%s\"", excerpt_of(span_of(name)).text);
}

/// `was_asked` tells whether an attempt may have worked although its answer was lost.
static bool ask_owner(cluster *node, msg_NodeCall asked, bool *was_asked, failure *why)
{
    assignment seen;
    for (uint64_t deadline = uv_hrtime() + OWNER_PATIENCE; find_deed(node, asked.world, &seen, why);
         uv_sleep(PAUSE_MS)) {
        bool has_owner = cluster_is_alive(node, seen.node);
        *was_asked |= has_owner;
        if (has_owner && ask(node, seen.node, asked, why))
            return true;
        if (!has_owner)
            fail(why, FAILURE_UNAVAILABLE, "the world has no node");
        if (uv_hrtime() > deadline)
            break;
    }
    return false;
}

bool rpc_hand_over(cluster *node, const char *name, node_id taker, failure *why)
{
    msg_NodeCall asked = {.kind = msg_NodeCall_Kind_HAND_OVER, .world = name, .node = taker.text};
    return ask_owner(node, asked, &(bool){false}, why) && rpc_adopt(node, taker, name, why);
}

bool rpc_delete(cluster *node, const char *name, failure *why)
{
    msg_NodeCall asked = {.kind = msg_NodeCall_Kind_ERASE, .world = name};
    bool was_asked = false;
    assignment unused;
    if (!ask_owner(node, asked, &was_asked, why))
        return was_asked && why->kind == FAILURE_NOT_FOUND;
    assignments_fetch(&node->assignments, name, &unused,
                      why); // so that the name is free here at once
    return true;
}
