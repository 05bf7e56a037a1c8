#include "host/recorder.h"

#include <errno.h>
#include <inttypes.h>

#include "base/log.h"
#include "codec/protobuf.h"
#include "host/checkpoint.h"
#include "host/feed.h"
#include "store/recording.h"

#define ENTRY(member, value) .which_entry = msg_Record_##member##_tag, .member = (value)

static uint64_t tick_of(const stage *self)
{
    return rw_world_tick(self->show.world.physics);
}

static uint64_t hash_of(const stage *self)
{
    return rw_world_hash(self->show.world.physics);
}

static void stop(stage *self)
{
    if (self->recording)
        fclose(self->recording);
    self->recording = NULL;
}

static void give_up(stage *self)
{
    log_error(NULL, "the recording ends at tick %" PRIu64 ", for a write failed: %s", tick_of(self),
              strerror(errno));
    stop(self);
}

static bool is_kept(const stage *self)
{
    return self->recording || self->journal || feed_is_wanted(&self->audience);
}

static void add_to_recording(stage *self, const msg_Record *record)
{
    feed_record(&self->audience, record);
    if (self->recording && !recording_append(self->recording, record))
        give_up(self);
}

static void add_to_journal(stage *self, const msg_Record *record, entry_kind kind, receipt *saved)
{
    if (!self->journal)
        return;
    buffer bytes = {0};
    protobuf_encode(&msg_Record_schema, record, &bytes);
    self->keeping.record_bytes += bytes.size;
    self->keeping.last_entry = journal_append(self->journal, kind, bytes, saved);
}

static void add(stage *self, const msg_Record *record, entry_kind kind)
{
    add_to_recording(self, record);
    add_to_journal(self, record, kind, NULL);
}

static void start_journal_from(stage *self, buffer checkpoint, entry_kind kind)
{
    uint64_t entry = journal_append(self->journal, kind, checkpoint, NULL);
    self->keeping = (keeping){.last_entry = entry,
                              .last_change = self->keeping.last_change,
                              .last_checkpoint = entry,
                              .checkpoint_tick = tick_of(self)};
}

static void note_change(stage *self)
{
    self->keeping.last_change = self->keeping.last_entry;
}

void record_start(stage *self)
{
    if (self->recording && !recording_begin(self->recording))
        give_up(self);
    record_checkpoint(self, tick_of(self));
}

void record_checkpoint(stage *self, uint64_t tick)
{
    if (!is_kept(self))
        return;
    buffer checkpoint = {0};
    checkpoint_save(self, &checkpoint);
    add_to_recording(self, &(msg_Record){tick, ENTRY(checkpoint, buffer_span(&checkpoint))});
    if (self->journal)
        start_journal_from(self, checkpoint, ENTRY_CHECKPOINT);
    else
        buffer_free(&checkpoint);
    note_change(self);
}

void record_command(stage *self, const msg_ClientMessage *accepted, uint32_t sender,
                    const char *player)
{
    if (!is_kept(self))
        return;
    add(self, &(msg_Record){tick_of(self), sender, .player = player, ENTRY(command, *accepted)},
        ENTRY_RECORD);
    note_change(self);
}

void record_due(stage *self, uint32_t schedule_id, uint32_t sender, bool refused)
{
    if (is_kept(self))
        add(self, &(msg_Record){tick_of(self), sender, .refused = refused, ENTRY(due, schedule_id)},
            ENTRY_RECORD);
}

void record_left(stage *self, uint32_t guest_id)
{
    if (is_kept(self))
        add(self, &(msg_Record){tick_of(self), ENTRY(left, guest_id)}, ENTRY_RECORD);
}

void record_hash(stage *self)
{
    if (is_kept(self))
        add(self, &(msg_Record){tick_of(self), ENTRY(hash, hash_of(self))}, ENTRY_IDLE_RECORD);
}

void record_progress(stage *self, receipt *saved)
{
    if (!self->journal)
        return;
    add_to_journal(self, &(msg_Record){tick_of(self), ENTRY(hash, hash_of(self))}, ENTRY_RECORD,
                   saved);
    note_change(self);
}

void record_fresh_start(stage *self, entry_kind kind)
{
    buffer checkpoint = {0};
    checkpoint_save(self, &checkpoint);
    start_journal_from(self, checkpoint, kind);
}

void record_end(stage *self)
{
    if (self->recording)
        add_to_recording(self, &(msg_Record){tick_of(self), ENTRY(end, hash_of(self))});
    stop(self);
}
