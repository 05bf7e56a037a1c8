#include "cluster/assignments.h"

#include "base/log.h"

static assignment read_assignment(const char *world, uint64_t revision, span value)
{
    arena memory = {0};
    msg_WorldAssignment stored;
    failure why;
    assignment read = {.revision = revision};
    if (value.size == 0) {
        read.state = ASSIGNMENT_NONE;
    } else if (decode_versioned(&msg_WorldAssignment_schema, value, &stored, &memory, &why)) {
        read.state = stored.creating ? ASSIGNMENT_CREATING : ASSIGNMENT_ACTIVE;
        read.node = node_id_of(stored.node);
    } else {
        log_error(world, "is left alone, since its assignment %s", why.reason);
        read.state = ASSIGNMENT_UNREADABLE;
    }
    arena_free(&memory);
    return read;
}

static void on_kv_change(void *context, const char *key, uint64_t revision, span value)
{
    assignments *self = context;
    subject world = subject_unescape(key);
    uv_mutex_lock(&self->lock);
    assignment *known = map_ensure(&self->known, span_of(world.text), sizeof *known);
    bool is_newer = revision > known->revision;
    if (is_newer)
        *known = read_assignment(world.text, revision, value);
    uv_mutex_unlock(&self->lock);
    if (is_newer)
        self->on_change(self->context, world.text);
}

void assignments_init(assignments *self, void (*on_change)(void *context, const char *world),
                      void *context)
{
    *self = (assignments){.on_change = on_change, .context = context};
    uv_mutex_init(&self->lock);
}

bool assignments_open(assignments *self, stream_options options, failure *why)
{
    return kv_open(&self->bucket, options, "deeds", 0, on_kv_change, self, why);
}

void assignments_destroy(assignments *self)
{
    kv_close(&self->bucket);
    map_free(&self->known);
    uv_mutex_destroy(&self->lock);
}

assignment assignments_get(assignments *self, const char *world)
{
    uv_mutex_lock(&self->lock);
    const assignment *known = map_find(&self->known, span_of(world));
    assignment copy = known ? *known : (assignment){0};
    uv_mutex_unlock(&self->lock);
    return copy;
}

assignment_list assignments_list(assignments *self, arena *memory)
{
    assignment_list list = {0};
    uv_mutex_lock(&self->lock);
    map_sort(&self->known, map_compare_keys);
    MAP_EACH (const assignment, each, &self->known) {
        if (each->state != ASSIGNMENT_NONE) // none is ever removed, so its key lasts
            *LIST_APPEND(list, memory) = (named_assignment){map_key(each), *each};
    }
    uv_mutex_unlock(&self->lock);
    return list;
}

string_list assignments_of(assignments *self, node_id owner, arena *memory)
{
    string_list names = {0};
    assignment_list all = assignments_list(self, memory);
    for (size_t i = 0; i < all.count; i++) {
        if (node_id_equal(all.items[i].assignment.node, owner))
            *LIST_APPEND(names, memory) = all.items[i].world;
    }
    return names;
}

void assignments_for_each(assignments *self, void (*visit)(void *context, const assignment *each),
                          void *context)
{
    uv_mutex_lock(&self->lock);
    MAP_EACH (const assignment, each, &self->known) {
        if (each->state != ASSIGNMENT_NONE)
            visit(context, each);
    }
    uv_mutex_unlock(&self->lock);
}

bool assignments_fetch(assignments *self, const char *world, assignment *found, failure *why)
{
    bool ok = kv_refresh(&self->bucket, subject_escape(world).text, why);
    *found = assignments_get(self, world);
    return ok;
}

js_status assignments_compare_and_set(assignments *self, const char *world, assignment *changed,
                                      assignment_state state, node_id node, failure *why)
{
    buffer value = {0};
    msg_WorldAssignment stored = {CLUSTER_FORMAT, node.text, state == ASSIGNMENT_CREATING};
    if (state != ASSIGNMENT_NONE)
        protobuf_encode(&msg_WorldAssignment_schema, &stored, &value);
    uint64_t revision = changed->revision;
    js_status status = kv_compare_and_set(&self->bucket, subject_escape(world).text,
                                          buffer_span(&value), &revision, why);
    buffer_free(&value);
    if (status == JS_OK)
        *changed = (assignment){state, node, revision};
    if (status == JS_DENIED)
        fail(why, FAILURE_UNAVAILABLE, "another node has just claimed the world");
    return status;
}
