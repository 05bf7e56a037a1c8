#include "nats/kv.h"

#include <stdlib.h>

#include "base/log.h"
#include "proto/list.h"

enum {
    OPEN_ATTEMPTS = 100,
    OPEN_PAUSE_MS = 100,
};

typedef struct copy {
    uint64_t revision;
    buffer value;
} copy;

static subject subject_for(const kv_bucket *self, const char *key)
{
    return subject_of("%s%s", self->key_prefix.text, key);
}

/// No change lies between `after` and `revision`.
static void advance(kv_bucket *self, uint64_t after, uint64_t revision)
{
    uint64_t seen = self->seen_revision;
    while (seen >= after && seen < revision &&
           !atomic_compare_exchange_weak(&self->seen_revision, &seen, revision)) {
    }
}

static void keep_copy(kv_bucket *self, const char *key, uint64_t revision, span value)
{
    uv_mutex_lock(&self->lock);
    copy *kept = map_ensure(&self->copies, span_of(key), sizeof *kept);
    if (revision > kept->revision) {
        kept->revision = revision;
        kept->value.size = 0;
        buffer_append(&kept->value, value.data, value.size);
    }
    uv_mutex_unlock(&self->lock);
}

static void notify(kv_bucket *self, const char *key, uint64_t revision, span value)
{
    if (self->keeps_copies)
        keep_copy(self, key, revision, value);
    self->watch(self->context, key, revision, value);
    advance(self, revision - 1, revision);
}

static void notify_stored(kv_bucket *self, const stored_message *found)
{
    if (found->sequence > 0)
        notify(self, strrchr(found->subject.text, '.') + 1, found->sequence,
               buffer_span(&found->bytes));
}

static void on_change(void *context, const nats_message *received)
{
    const char *revision = NULL;
    if (natsMsgHeader_Get(received->raw, "Nats-Sequence", &revision) == NATS_OK)
        notify(context, strrchr(received->topic, '.') + 1, strtoull(revision, NULL, 10),
               received->bytes);
}

bool kv_catch_up(kv_bucket *self, uint64_t revision)
{
    stored_message found = {0};
    failure unused;
    for (uint64_t after;
         (after = self->seen_revision) < revision &&
         jetstream_get_next(&self->stream, ">", after + 1, &found, &unused) == JS_OK;) {
        notify_stored(self, &found);
        advance(self, after, found.sequence);
    }
    buffer_free(&found.bytes);
    return self->seen_revision >= revision;
}

static bool fetch_all(kv_bucket *self, failure *why)
{
    stored_message last = {0};
    bool ok = true, is_whole = false;
    for (int i = 0; ok && !is_whole && i < OPEN_ATTEMPTS; i++) {
        uv_sleep(i > 0 ? OPEN_PAUSE_MS : 0);
        ok = jetstream_get_last(&self->stream, subject_for(self, "*").text, false, &last, why) !=
             JS_FAILED;
        is_whole = ok && kv_catch_up(self, last.sequence);
    }
    buffer_free(&last.bytes);
    return ok && (is_whole || fail(why, FAILURE_UNAVAILABLE, "NATS does not hand out all of %s",
                                   self->stream.name.text));
}

/// The stream is laid out as NATS's own clients lay out a bucket, so that their tools can read it.
bool kv_open(kv_bucket *opened, stream_options options, const char *name, uint64_t lifetime,
             kv_watcher *watch, void *context, failure *why)
{
    const char *cluster_name = options.conn->prefix;
    *opened = (kv_bucket){.key_prefix = subject_of("$KV.%s_%s.", cluster_name, name),
                          .watch = watch,
                          .context = context,
                          .keeps_copies = lifetime == 0};
    if (opened->keeps_copies)
        uv_mutex_init(&opened->lock);
    subject stream_name = subject_of("KV_%s_%s", cluster_name, name);
    subject keys = subject_for(opened, ">");
    subject changes = subject_of("changed.%s.>", name);
    subject destination = nats_subject(options.conn, changes.text);
    jsStreamConfig config =
        jetstream_config(stream_name.text, (const char *[]){keys.text}, options.replicas);
    config.MaxMsgsPerSubject = 1;
    config.MaxAge = (int64_t)lifetime;
    config.Discard = js_DiscardNew;
    config.AllowRollup = config.AllowDirect = config.DenyDelete = true;
    config.RePublish = &(jsRePublish){keys.text, destination.text, false};
    if (!jetstream_open(&opened->stream, options, config, why))
        return false;
    opened->changes = nats_subscribe(options.conn, changes.text, on_change, opened, why);
    return opened->changes && fetch_all(opened, why);
}

void kv_close(kv_bucket *closed)
{
    nats_unsubscribe(closed->changes);
    closed->changes = NULL;
    jetstream_close(&closed->stream);
    MAP_EACH (copy, each, &closed->copies)
        buffer_free(&each->value);
    map_free(&closed->copies);
    if (closed->keeps_copies)
        uv_mutex_destroy(&closed->lock);
    closed->keeps_copies = false;
}

typedef struct change {
    const char *key;
    uint64_t revision;
    span value;
} change;

typedef LIST(change) changes;

/// The last of each key, or only the very last. No copy is ever removed, so its key lasts.
static changes list_changes(kv_bucket *self, bool is_all, arena *memory)
{
    changes found = {0};
    uv_mutex_lock(&self->lock);
    MAP_EACH (const copy, kept, &self->copies) {
        change each = {map_key(kept), kept->revision, buffer_span(&kept->value)};
        if (is_all || found.count == 0)
            *LIST_APPEND(found, memory) = each;
        else if (each.revision > found.items[0].revision)
            found.items[0] = each;
    }
    for (change *each = found.items; each && each < found.items + found.count; each++)
        each->value.data = arena_copy(memory, each->value.data, each->value.size);
    uv_mutex_unlock(&self->lock);
    return found;
}

/// If it is lost, `stored` is the revision that NATS has instead.
static bool is_lost(kv_bucket *self, change heard, uint64_t *stored)
{
    stored_message last = {0};
    failure unused;
    bool is_missing =
        jetstream_get_last(&self->stream, subject_for(self, heard.key).text, true, &last,
                           &unused) != JS_FAILED &&
        (last.sequence < heard.revision ||
         (last.sequence == heard.revision && !stored_message_holds(&last, heard.value)));
    *stored = last.sequence;
    buffer_free(&last.bytes);
    return is_missing;
}

/// Watchers go by the highest revision, so it is written until it has passed the lost one.
static bool restore(kv_bucket *self, change heard)
{
    uint64_t stored;
    failure unused;
    bool ok = is_lost(self, heard, &stored);
    while (ok && stored <= heard.revision)
        ok = kv_compare_and_set(self, heard.key, heard.value, &stored, &unused) == JS_OK;
    return ok;
}

static int by_revision(const void *left, const void *right)
{
    const change *a = left, *b = right;
    return (a->revision > b->revision) - (a->revision < b->revision);
}

/// What NATS loses is the end of a stream, so all is there if the last change is. That one is
/// restored last, so that a repair which is broken off is taken up again.
void kv_repair(kv_bucket *self)
{
    arena memory = {0};
    changes heard = list_changes(self, false, &memory);
    if (heard.count > 0 && is_lost(self, heard.items[0], &(uint64_t){0})) {
        heard = list_changes(self, true, &memory);
        if (heard.count > 1)
            qsort(heard.items, heard.count, sizeof *heard.items, by_revision);
        size_t restored = 0;
        for (size_t i = 0; i < heard.count; i++)
            restored += restore(self, heard.items[i]);
        if (restored > 0)
            log_error(
                NULL,
                "NATS has lost the end of %s, so %zu of its keys are written again; " SYNC_HINT,
                self->stream.name.text, restored);
        self->seen_revision = 0; // revisions have been given out twice
    }
    arena_free(&memory);
}

bool kv_refresh(kv_bucket *self, const char *key, failure *why)
{
    stored_message last = {0};
    js_status status =
        jetstream_get_last(&self->stream, subject_for(self, key).text, false, &last, why);
    notify_stored(self, &last);
    buffer_free(&last.bytes);
    return status != JS_FAILED;
}

uint64_t kv_put(kv_bucket *target, const char *key, span value, bool try_once, failure *why)
{
    subject whole = subject_for(target, key);
    uint64_t revision = 0;
    jetstream_append(&target->stream, (append_request){whole.text, value, try_once}, &revision,
                     why);
    if (revision > 0)
        notify(target, key, revision, value);
    return revision;
}

js_status kv_compare_and_set(kv_bucket *target, const char *key, span value, uint64_t *revision,
                             failure *why)
{
    subject whole = subject_for(target, key);
    stored_message last = {.sequence = *revision};
    js_status status = jetstream_append_after(
        &target->stream, (append_request){whole.text, .bytes = value}, &last, why);
    if (status == JS_OK)
        notify(target, key, *revision = last.sequence, value);
    else if (status == JS_DENIED)
        notify_stored(target, &last);
    buffer_free(&last.bytes);
    return status;
}
