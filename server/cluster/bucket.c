#include "cluster/bucket.h"

#include <stdlib.h>

enum {
    OPENING_ATTEMPTS = 100,
    OPENING_PAUSE_MS = 100,
};

static subject subject_for(const bucket *self, const char *key)
{
    return subject_of("%s%s", self->key_prefix.text, key);
}

/// Nothing is left between `after` and `revision`.
static void advance(bucket *self, uint64_t after, uint64_t revision)
{
    uint64_t seen = self->followed;
    while (seen >= after && seen < revision &&
           !atomic_compare_exchange_weak(&self->followed, &seen, revision)) {
    }
}

static void tell(bucket *self, const char *key, uint64_t revision, span value)
{
    self->follow(self->context, key, revision, value);
    advance(self, revision - 1, revision);
}

static void tell_stored(bucket *self, const stored_message *found)
{
    if (found->sequence > 0)
        tell(self, strrchr(found->subject.text, '.') + 1, found->sequence,
             buffer_span(&found->bytes));
}

static void on_change(void *context, natsMsg *message)
{
    const char *revision = NULL;
    if (natsMsgHeader_Get(message, "Nats-Sequence", &revision) == NATS_OK)
        tell(context, strrchr(natsMsg_GetSubject(message), '.') + 1, strtoull(revision, NULL, 10),
             span_of_message(message));
}

bool bucket_catch_up(bucket *followed, uint64_t revision)
{
    stored_message found = {0};
    failure unused;
    for (uint64_t after;
         (after = followed->followed) < revision &&
         stream_get_next(&followed->stream, ">", after + 1, &found, &unused) == STREAM_DONE;) {
        tell_stored(followed, &found);
        advance(followed, after, found.sequence);
    }
    buffer_free(&found.bytes);
    return followed->followed >= revision;
}

static bool fetch_all(bucket *self, failure *why)
{
    stored_message last = {0};
    bool ok = true, is_whole = false;
    for (int i = 0; ok && !is_whole && i < OPENING_ATTEMPTS; i++) {
        uv_sleep(i > 0 ? OPENING_PAUSE_MS : 0);
        ok = stream_get_last(&self->stream, subject_for(self, "*").text, &last, why) !=
             STREAM_FAILED;
        is_whole = ok && bucket_catch_up(self, last.sequence);
    }
    buffer_free(&last.bytes);
    return ok && (is_whole || fail(why, FAILURE_UNAVAILABLE, "NATS does not hand out all of %s",
                                   self->stream.name.text));
}

/// The stream is laid out as NATS's own clients lay out a bucket, so that their tools can read it.
bool bucket_open(bucket *opened, premises place, const char *name, uint64_t lifetime,
                 bucket_follower *follow, void *context, failure *why)
{
    const char *cluster_name = place.carrier->prefix;
    *opened = (bucket){.key_prefix = subject_of("$KV.%s_%s.", cluster_name, name),
                       .follow = follow,
                       .context = context};
    subject stream_name = subject_of("KV_%s_%s", cluster_name, name);
    subject keys = subject_for(opened, ">");
    subject changes = subject_of("changed.%s.>", name);
    subject destination = bus_subject(place.carrier, changes.text);
    stream_plan plan = {.may_create = place.may_create};
    jsStreamConfig_Init(&plan.config);
    plan.config.Name = stream_name.text;
    plan.config.Subjects = (const char *[]){keys.text};
    plan.config.SubjectsLen = 1;
    plan.config.MaxMsgsPerSubject = 1;
    plan.config.MaxAge = (int64_t)lifetime;
    plan.config.Replicas = place.replicas;
    plan.config.Discard = js_DiscardNew;
    plan.config.AllowRollup = plan.config.AllowDirect = plan.config.DenyDelete = true;
    plan.config.RePublish = &(jsRePublish){keys.text, destination.text, false};
    if (!stream_open(&opened->stream, place.carrier, plan, why))
        return false;
    opened->changes = bus_subscribe_raw(place.carrier, changes.text, on_change, opened);
    return opened->changes ? fetch_all(opened, why)
                           : fail(why, FAILURE_LIMIT, "the system has no thread to spare");
}

void bucket_close(bucket *closed)
{
    bus_unsubscribe(closed->changes);
    closed->changes = NULL;
    stream_close(&closed->stream);
}

bool bucket_refresh(bucket *followed, const char *key, failure *why)
{
    stored_message last = {0};
    stream_answer answer =
        stream_get_last(&followed->stream, subject_for(followed, key).text, &last, why);
    tell_stored(followed, &last);
    buffer_free(&last.bytes);
    return answer != STREAM_FAILED;
}

uint64_t bucket_put(bucket *target, const char *key, span value, bool is_tried_once, failure *why)
{
    subject whole = subject_for(target, key);
    uint64_t revision = 0;
    stream_append(&target->stream, (addition){whole.text, value, is_tried_once}, &revision, why);
    if (revision > 0)
        tell(target, key, revision, value);
    return revision;
}

stream_answer bucket_swap(bucket *target, const char *key, span value, uint64_t *revision,
                          failure *why)
{
    subject whole = subject_for(target, key);
    stored_message last = {.sequence = *revision};
    stream_answer answer =
        stream_append_after(&target->stream, (addition){whole.text, .bytes = value}, &last, why);
    if (answer == STREAM_DONE)
        tell(target, key, *revision = last.sequence, value);
    else if (answer == STREAM_DENIED)
        tell_stored(target, &last);
    buffer_free(&last.bytes);
    return answer;
}
