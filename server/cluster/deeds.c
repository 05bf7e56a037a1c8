#include "cluster/deeds.h"

#include "base/log.h"
#include "cluster/format.h"

static deed read_deed(const char *world, uint64_t revision, span value)
{
    arena memory = {0};
    msg_WorldDeed stored;
    failure why;
    deed read = {.revision = revision};
    if (value.size == 0) {
        read.state = DEED_NONE;
    } else if (decode_versioned(&msg_WorldDeed_schema, value, &stored, &memory, &why)) {
        read.state = stored.unborn ? DEED_UNBORN : DEED_LIVING;
        read.node = node_id_of(stored.node);
    } else {
        log_error(world, "is left alone, since its deed %s", why.reason);
        read.state = DEED_UNREADABLE;
    }
    arena_free(&memory);
    return read;
}

static void follow(void *context, const char *key, uint64_t revision, span value)
{
    deeds *self = context;
    subject world = subject_token_undo(key);
    uv_mutex_lock(&self->lock);
    deed *known = table_ensure(&self->known, world.text, sizeof *known);
    bool is_news = revision > known->revision;
    if (is_news)
        *known = read_deed(world.text, revision, value);
    uv_mutex_unlock(&self->lock);
    if (is_news)
        self->on_change(self->context, world.text);
}

void deeds_init(deeds *self, void (*on_change)(void *context, const char *world), void *context)
{
    *self = (deeds){.on_change = on_change, .context = context};
    uv_mutex_init(&self->lock);
}

bool deeds_open(deeds *self, premises place, failure *why)
{
    return bucket_open(&self->bucket, place, "deeds", 0, follow, self, why);
}

void deeds_destroy(deeds *self)
{
    bucket_close(&self->bucket);
    table_free(&self->known);
    uv_mutex_destroy(&self->lock);
}

deed deeds_get(deeds *self, const char *world)
{
    uv_mutex_lock(&self->lock);
    const deed *known = table_find(&self->known, world);
    deed copy = known ? *known : (deed){0};
    uv_mutex_unlock(&self->lock);
    return copy;
}

deed_list deeds_list(deeds *self, arena *memory)
{
    deed_list list = {0};
    uv_mutex_lock(&self->lock);
    for (size_t i = 0; i < self->known.count; i++) {
        const deed *each = self->known.rows[i].value;
        if (each->state != DEED_NONE) // no row is ever removed, so its name lasts
            *LIST_APPEND(list, memory) = (named_deed){self->known.rows[i].name, *each};
    }
    uv_mutex_unlock(&self->lock);
    return list;
}

void deeds_visit(deeds *self, void (*visit)(void *context, const deed *each), void *context)
{
    uv_mutex_lock(&self->lock);
    for (size_t i = 0; i < self->known.count; i++) {
        const deed *each = self->known.rows[i].value;
        if (each->state != DEED_NONE)
            visit(context, each);
    }
    uv_mutex_unlock(&self->lock);
}

bool deeds_fetch(deeds *self, const char *world, deed *found, failure *why)
{
    bool ok = bucket_refresh(&self->bucket, subject_token(world).text, why);
    *found = deeds_get(self, world);
    return ok;
}

stream_answer deeds_swap(deeds *self, const char *world, deed *changed, deed_state state,
                         node_id node, failure *why)
{
    buffer value = {0};
    msg_WorldDeed stored = {CLUSTER_FORMAT, node.text, state == DEED_UNBORN};
    if (state != DEED_NONE)
        protobuf_encode(&msg_WorldDeed_schema, &stored, &value);
    uint64_t revision = changed->revision;
    stream_answer answer =
        bucket_swap(&self->bucket, subject_token(world).text, buffer_span(&value), &revision, why);
    buffer_free(&value);
    if (answer == STREAM_DONE)
        *changed = (deed){state, node, revision};
    if (answer == STREAM_DENIED)
        fail(why, FAILURE_UNAVAILABLE, "another node has just claimed the world");
    return answer;
}
