#include "room/record.h"

#include <errno.h>
#include <inttypes.h>

#include "base/log.h"
#include "base/random.h"
#include "client/followers.h"
#include "proto/protobuf.h"
#include "sim/checkpoint.h"
#include "store/recording.h"
#include "stream/recorded_motion.h"

static msg_Record hash_record(const struct room *room)
{
    return (msg_Record){room_tick_count(room),
                        RECORD_ENTRY(hash, rw_world_hash(room->sim.world.physics))};
}

static void close_recording(struct room *room)
{
    if (room->recording)
        fclose(room->recording);
    room->recording = NULL;
    compact_free(&room->motion);
}

static void abandon_recording(struct room *room)
{
    log_error(NULL, "the recording ends at tick %" PRIu64 ", for a write failed: %s",
              room_tick_count(room), strerror(errno));
    close_recording(room);
}

static void add_to_recording(struct room *room, const msg_Record *record)
{
    if (room->recording && !recording_append(room->recording, record))
        abandon_recording(room);
}

static void add_to_journal(struct room *room, msg_Record *record, const msg_SessionNote *note,
                           entry_kind kind, wait_group *saved)
{
    if (!room->journal)
        return;
    record->has_note = note != NULL;
    if (note)
        record->note = *note;
    buffer bytes = {0};
    protobuf_encode(&msg_Record_schema, record, &bytes);
    room->position.record_bytes += bytes.size;
    room->position.last_entry = journal_append(room->journal, kind, bytes, saved);
}

static void add_to_all(struct room *room, msg_Record *record, const msg_SessionNote *note,
                       entry_kind kind)
{
    replicate_record(&room->clients, record);
    followers_add_record(&room->clients, *record);
    add_to_recording(room, record);
    add_to_journal(room, record, note, kind, NULL);
}

/// Replies to changes wait for the last entry from now on.
static void mark_change(struct room *room)
{
    room->position.last_change = room->position.last_entry;
}

void record_change(struct room *room, msg_Record *record, const msg_SessionNote *note)
{
    add_to_all(room, record, note, ENTRY_RECORD);
    if (record->which_entry == msg_Record_command_tag)
        mark_change(room);
}

void record_hash(struct room *room)
{
    if (!room_keeps_records(room))
        return;
    msg_Record record = hash_record(room);
    add_to_all(room, &record, NULL, ENTRY_IDLE_RECORD);
}

void record_progress(struct room *room, const msg_SessionNote *note, wait_group *saved)
{
    if (!room->recording && !room->journal)
        return;
    msg_Record record = hash_record(room);
    add_to_recording(room, &record);
    add_to_journal(room, &record, note, ENTRY_RECORD, saved);
    mark_change(room);
}

void record_note(struct room *room, const msg_SessionNote *note)
{
    add_to_journal(room, &(msg_Record){.tick = room_tick_count(room)}, note, ENTRY_IDLE_RECORD,
                   NULL);
}

static void add_checkpoint(struct room *room, entry_kind kind, bool is_last)
{
    buffer checkpoint = {0};
    checkpoint_save_for_store(&room->sim, is_last, &checkpoint);
    uint64_t entry = journal_append(room->journal, kind, checkpoint, NULL);
    sessions *all = room->sim.sessions;
    if (all && (is_last || all->reopening == UINT64_MAX))
        all->reopening = is_last ? UINT64_MAX : entry;
    room->position = (journal_position){.last_entry = entry,
                                        .last_change = room->position.last_change,
                                        .last_checkpoint = entry,
                                        .checkpoint_tick = room_tick_count(room)};
}

void record_checkpoint(struct room *room, entry_kind kind)
{
    add_checkpoint(room, kind, false);
}

void record_last_checkpoint(struct room *room, entry_kind kind)
{
    add_checkpoint(room, kind, true);
}

void record_begin_run(struct room *room)
{
    if (!room->sim.sessions)
        room->sim.sessions = sessions_load(&(msg_SavedSessions){.history = random_number() | 1});
    sessions_begin_run(room->sim.sessions, random_number() | 1, room_tick_count(room));
}

/// The store gets a checkpoint of its own, which has the sessions.
static void add_public_checkpoint(struct room *room, uint64_t tick)
{
    compact_free(&room->motion);
    if (!room->recording && !has_replicas(&room->clients) && room->clients.followers.count == 0)
        return;
    buffer checkpoint = {0};
    checkpoint_save(&room->sim, &checkpoint);
    msg_Record record = {tick, RECORD_ENTRY(checkpoint, buffer_span(&checkpoint))};
    replicate_record(&room->clients, &record);
    followers_add_record(&room->clients, record);
    add_to_recording(room, &record);
    buffer_free(&checkpoint);
}

void record_replacement(struct room *room, uint64_t tick)
{
    add_public_checkpoint(room, tick);
    if (!room->journal)
        return;
    sessions *all = room->sim.sessions;
    if (all && all->run == 0) // a world that is rolled back brings the sessions that it had then
        record_begin_run(room);
    else if (all)
        sessions_note_replacement(all, room_tick_count(room));
    record_checkpoint(room, ENTRY_CHECKPOINT);
    mark_change(room);
}

void record_start(struct room *room)
{
    if (room->recording && !recording_begin(room->recording))
        abandon_recording(room);
    add_public_checkpoint(room, room_tick_count(room));
}

void record_motion(struct room *room, const msg_Changes *changes)
{
    if (!room->recording)
        return;
    arena memory = {0};
    msg_Motion motion;
    if (recorded_motion_capture(&room->motion, &room->sim.world, changes, &motion, &memory))
        add_to_recording(room, &(msg_Record){room_tick_count(room), RECORD_ENTRY(motion, motion)});
    arena_free(&memory);
}

void record_end(struct room *room)
{
    if (room->recording) {
        uint64_t hash = rw_world_hash(room->sim.world.physics);
        add_to_recording(room, &(msg_Record){room_tick_count(room), RECORD_ENTRY(end, hash)});
    }
    close_recording(room);
}
