#include "nats/reserve.h"

#include <stdlib.h>

#include "base/duration.h"
#include "base/memory.h"

#define WATCH_INTERVAL SECOND
/// An attempt that fails costs a replicated JetStream an election.
#define LONGEST_FILLING_INTERVAL (30 * SECOND)

enum {
    /// NATS overshoots its limit by up to a chunk in each volume, and the rest is thousands of
    /// assignments, tokens and erasures.
    RESERVE_SIZE = 1 << 20,
    MAX_PIECE_SIZE = 128 << 10,
    UNLIMITED = -1,
};

static const char FULL[] = "room.none", FREED[] = "room.freed", FILLED[] = "room.filled";

static jsStreamConfig config_of(const char *name, const char **filler, uint32_t replicas)
{
    jsStreamConfig config = jetstream_config(name, filler, replicas);
    config.MaxMsgsPerSubject = 1; // so that several nodes can fill it at once
    return config;
}

/// It is tried once.
static bool set_limit(reserve *self, int64_t bytes)
{
    jsStreamConfig config = config_of(self->stream.name.text, (const char *[]){self->filler.text},
                                      self->stream.replicas);
    config.MaxBytes = bytes;
    return js_UpdateStream(NULL, self->stream.js, &config, NULL, NULL) == NATS_OK;
}

/// It is tried once, and denied if some of the reserve is missing.
static js_status inspect(reserve *self)
{
    jsStreamInfo *info = NULL;
    js_GetStreamInfo(&info, self->stream.js, self->stream.name.text, NULL, NULL);
    js_status status = !info ? JS_NO_ANSWER : info->State.Bytes >= RESERVE_SIZE ? JS_OK : JS_DENIED;
    jsStreamInfo_Destroy(info);
    return status;
}

static bool is_released(const reserve *self)
{
    return self->shortages != self->shortages_met;
}

/// Soon after a removal, writers may only have been in each other's way, so the wait grows from
/// then.
static void note_shortage(reserve *self)
{
    uint64_t removal = self->last_removal, now = uv_hrtime(), wait = now - removal;
    self->next_filling = now + (wait < LONGEST_FILLING_INTERVAL ? wait : LONGEST_FILLING_INTERVAL);
    self->shortages++;
}

static void on_full(void *context)
{
    reserve *self = context;
    note_shortage(self);
    self->must_announce = self->must_release = true;
    periodic_wake(&self->watch);
}

static void on_message(void *context, const nats_message *received)
{
    reserve *self = context;
    if (strcmp(received->topic, FREED) == 0)
        self->last_removal = uv_hrtime();
    if (strcmp(received->topic, FULL) == 0)
        note_shortage(self);
    else
        self->next_filling = 0;
}

/// The others are told first, so that their worlds leave the space alone.
static void release_if_due(reserve *self)
{
    if (atomic_exchange(&self->must_announce, false))
        nats_publish(self->stream.conn, FULL, (span){0});
    if (atomic_exchange(&self->must_release, false) && !set_limit(self, 1))
        self->must_release = true;
}

/// The message about a release can be lost.
static void watch(void *context)
{
    reserve *self = context;
    uv_mutex_lock(&self->lock);
    release_if_due(self);
    uv_mutex_unlock(&self->lock);
    if (!is_released(self) && inspect(self) == JS_DENIED)
        self->shortages++;
}

static js_status write_filler(reserve *self, failure *why)
{
    nats_conn *conn = self->stream.conn;
    size_t size = conn->max_message < MAX_PIECE_SIZE ? conn->max_message : MAX_PIECE_SIZE;
    char *zeros = allocate(size);
    js_status status = JS_OK;
    for (size_t i = 0; status == JS_OK && i * size < RESERVE_SIZE; i++) {
        subject piece = nats_subject(conn, subject_of("reserve.%zu", i).text);
        status = jetstream_append(&self->stream,
                                  (append_request){piece.text, {zeros, size}, .try_once = true},
                                  &(uint64_t){0}, why);
    }
    free(zeros);
    return status;
}

static js_status try_filling(reserve *self, failure *why)
{
    release_if_due(self);
    js_status status = self->must_release ? JS_NO_ANSWER : inspect(self);
    if (status == JS_DENIED)
        status = set_limit(self, UNLIMITED) ? write_filler(self, why) : JS_NO_ANSWER;
    return status;
}

static void fill(reserve *self)
{
    failure unused;
    uint64_t began = uv_hrtime(), shortages = self->shortages;
    js_status status;
    do
        status = try_filling(self, &unused);
    while (status == JS_NO_ANSWER && !nats_downtime(self->stream.conn) &&
           jetstream_back_off(&self->stream, began));
    if (status == JS_NO_ANSWER) // or each waiting writer would try as long
        self->next_filling = uv_hrtime() + WATCH_INTERVAL;
    if (status != JS_OK)
        return;
    self->shortages_met = shortages;
    nats_publish(self->stream.conn, FILLED, (span){0});
}

bool reserve_check(reserve *self, failure *why)
{
    if (is_released(self) && uv_hrtime() >= self->next_filling) {
        uv_mutex_lock(&self->lock);
        if (is_released(self) && uv_hrtime() >= self->next_filling)
            fill(self);
        uv_mutex_unlock(&self->lock);
    }
    return !is_released(self) || (nats_is_up(self->stream.conn, why) && fail_full(why));
}

void reserve_note_removal(reserve *self)
{
    if (!is_released(self))
        return;
    self->last_removal = uv_hrtime();
    self->next_filling = 0;
    nats_publish(self->stream.conn, FREED, (span){0});
}

bool reserve_open(reserve *opened, nats_conn *conn, uint32_t replicas, failure *why)
{
    *opened = (reserve){.filler = nats_subject(conn, "reserve.*")};
    uv_mutex_init(&opened->lock);
    periodic_init(&opened->watch, watch, opened, WATCH_INTERVAL);
    subject name = subject_of("%s_reserve", conn->prefix);
    jsStreamConfig config = config_of(name.text, (const char *[]){opened->filler.text}, replicas);
    if (!jetstream_open(&opened->stream, (stream_options){conn, .may_create = true}, config, why))
        return false;
    opened->shortages = inspect(opened) != JS_OK;
    conn->on_full = on_full;
    conn->context = opened;
    opened->subscription = nats_subscribe(conn, "room.*", on_message, opened, why);
    return opened->subscription && periodic_start(&opened->watch, why);
}

void reserve_close(reserve *closed)
{
    if (!closed->stream.conn)
        return;
    nats_unsubscribe(closed->subscription);
    periodic_destroy(&closed->watch);
    release_if_due(closed);
    closed->stream.conn->on_full = NULL;
    jetstream_close(&closed->stream);
    uv_mutex_destroy(&closed->lock);
}
