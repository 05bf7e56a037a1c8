#include "room/recorder.h"

#include <errno.h>
#include <inttypes.h>

#include "base/log.h"
#include "proto/protobuf.h"
#include "room/replication.h"
#include "sim/checkpoint.h"
#include "store/recording.h"
#include "stream/recorded_motion.h"

#define ENTRY(member, value) .which_entry = msg_Record_##member##_tag, .member = (value)
#define NOTE(pointer) .has_note = true, .note = *(pointer)

static uint64_t tick_of(const stage *self)
{
    return rw_world_tick(self->sim.world.physics);
}

static uint64_t hash_of(const stage *self)
{
    return rw_world_hash(self->sim.world.physics);
}

static void stop(stage *self)
{
    if (self->recording)
        fclose(self->recording);
    self->recording = NULL;
    compact_free(&self->motion);
}

static void give_up(stage *self)
{
    log_error(NULL, "the recording ends at tick %" PRIu64 ", for a write failed: %s", tick_of(self),
              strerror(errno));
    stop(self);
}

static bool is_recorded(const stage *self)
{
    return self->recording || feed_is_wanted(&self->audience);
}

static bool is_kept(const stage *self)
{
    return is_recorded(self) || self->journal;
}

static void add_to_file(stage *self, const msg_Record *record)
{
    if (self->recording && !recording_append(self->recording, record))
        give_up(self);
}

static void add_to_recording(stage *self, const msg_Record *record)
{
    feed_record(&self->audience, record);
    add_to_file(self, record);
}

static void add_to_journal(stage *self, const msg_Record *record, entry_kind kind,
                           wait_group *saved)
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

static void start_journal(stage *self, entry_kind kind, bool is_last)
{
    buffer checkpoint = {0};
    checkpoint_save_for_store(self, is_last, &checkpoint);
    uint64_t entry = journal_append(self->journal, kind, checkpoint, NULL);
    sessions *remembered = self->sim.sessions;
    if (remembered && (is_last || remembered->reopening == UINT64_MAX))
        remembered->reopening = is_last ? UINT64_MAX : entry;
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

/// A world that has gone back brings the sessions that it had then.
static void start_journal_anew(stage *self)
{
    sessions *remembered = self->sim.sessions;
    if (remembered && remembered->run == 0)
        sessions_open(remembered, tick_of(self));
    else if (remembered)
        sessions_note_replacement(remembered, tick_of(self));
    record_fresh_start(self, ENTRY_CHECKPOINT);
}

void record_checkpoint(stage *self, uint64_t tick)
{
    compact_free(&self->motion);
    if (is_recorded(self)) {
        buffer checkpoint = {0};
        checkpoint_save(self, &checkpoint);
        add_to_recording(self, &(msg_Record){tick, ENTRY(checkpoint, buffer_span(&checkpoint))});
        buffer_free(&checkpoint);
    }
    if (self->journal)
        start_journal_anew(self);
    note_change(self);
}

void record_noted_command(stage *self, const msg_ClientMessage *accepted, uint32_t sender,
                          const char *player, const msg_SessionNote *note)
{
    msg_Record record = {tick_of(self), sender, .player = player, ENTRY(command, *accepted)};
    add_to_recording(self, &record);
    record.has_note = note != NULL;
    if (note)
        record.note = *note;
    add_to_journal(self, &record, ENTRY_RECORD, NULL);
    note_change(self);
}

void record_command(stage *self, const msg_ClientMessage *accepted, uint32_t sender,
                    const char *player)
{
    if (is_kept(self))
        record_noted_command(self, accepted, sender, player, NULL);
}

void record_due(stage *self, uint32_t schedule_id, uint32_t sender, bool refused)
{
    if (is_kept(self))
        add(self, &(msg_Record){tick_of(self), sender, .refused = refused, ENTRY(due, schedule_id)},
            ENTRY_RECORD);
}

void record_left(stage *self, uint32_t client_id)
{
    if (is_kept(self))
        add(self, &(msg_Record){tick_of(self), ENTRY(left, client_id)}, ENTRY_RECORD);
}

void record_hash(stage *self)
{
    if (is_kept(self))
        add(self, &(msg_Record){tick_of(self), ENTRY(hash, hash_of(self))}, ENTRY_IDLE_RECORD);
}

static void add_progress(stage *self, const msg_SessionNote *note, wait_group *saved)
{
    if (!self->recording && !self->journal)
        return;
    msg_Record record = {tick_of(self), ENTRY(hash, hash_of(self))};
    add_to_file(self, &record);
    record.has_note = note != NULL;
    if (note)
        record.note = *note;
    add_to_journal(self, &record, ENTRY_RECORD, saved);
    note_change(self);
}

void record_progress(stage *self, wait_group *saved)
{
    add_progress(self, NULL, saved);
}

void record_noted_progress(stage *self, const msg_SessionNote *note)
{
    add_progress(self, note, NULL);
}

void record_motion(stage *self, const msg_Changes *changes)
{
    if (!self->recording)
        return;
    arena memory = {0};
    msg_Motion motion;
    if (recorded_motion_capture(&self->motion, &self->sim.world, changes, &motion, &memory))
        add_to_file(self, &(msg_Record){tick_of(self), ENTRY(motion, motion)});
    arena_free(&memory);
}

void record_note(stage *self, const msg_SessionNote *note)
{
    add_to_journal(self, &(msg_Record){tick_of(self), NOTE(note)}, ENTRY_IDLE_RECORD, NULL);
}

void record_fresh_start(stage *self, entry_kind kind)
{
    start_journal(self, kind, false);
}

void record_last_checkpoint(stage *self, entry_kind kind)
{
    start_journal(self, kind, true);
}

void record_end(stage *self)
{
    if (self->recording)
        add_to_recording(self, &(msg_Record){tick_of(self), ENTRY(end, hash_of(self))});
    stop(self);
}
