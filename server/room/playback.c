#include "room/playback.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>

#include "base/text.h"
#include "room/commit.h"
#include "sim/checkpoint.h"
#include "sim/replay.h"
#include "store/recording.h"
#include "stream/recorded_motion.h"

static world_options as_recorded(uint32_t threads)
{
    return (world_options){.threads = threads, .keeps_holders = true};
}

static reading read_next(playback *self, failure *why)
{
    arena_free(&self->memory);
    return recording_read(self->file, &self->next, &self->memory, why);
}

static bool read_first(playback *self, failure *why)
{
    if (!recording_rewind(self->file, &self->has_motion, why))
        return false;
    reading result = read_next(self, why);
    if (result == READ_NOTHING)
        return fail(why, FAILURE_INVALID, "the recording is cut short inside its first checkpoint");
    return result == READ_RECORD &&
           (self->next.which_entry == msg_Record_checkpoint_tag ||
            fail(why, FAILURE_INVALID, "the recording does not start with a checkpoint"));
}

static bool note_version(playback *self, failure *why)
{
    if (!checkpoint_version(self->next.checkpoint, &self->simulation, why))
        return false;
    self->shows_motion = self->has_motion && self->simulation != RW_SIMULATION_VERSION;
    return true;
}

/// Reads on from the first record to the last, so that damage is found before anything is played.
static bool scan(playback *self, failure *why)
{
    for (;;) {
        uint64_t before = self->next.tick;
        bool replaced = self->next.which_entry == msg_Record_checkpoint_tag;
        reading result = read_next(self, why);
        if (result != READ_RECORD)
            return result == READ_NOTHING;
        if (!replaced && self->next.tick < before)
            return fail(why, FAILURE_INVALID, "the recording goes back in time at tick %" PRIu64,
                        before);
        self->ticks += self->next.tick > before ? self->next.tick - before : 0;
    }
}

bool playback_open(playback *self, const char *path, uint32_t threads, room_def *first,
                   failure *why)
{
    *self = (playback){.path = path, .file = fopen(path, "rb")};
    *first = (room_def){0};
    if (!self->file)
        return fail(why, FAILURE_INVALID, "cannot read the file: %s", strerror(errno));
    if (read_first(self, why) && note_version(self, why) && scan(self, why) &&
        read_first(self, why) &&
        checkpoint_load(&first->sim, self->next.checkpoint, as_recorded(threads), why)) {
        first->playback = self;
        return true;
    }
    playback_close(self);
    return false;
}

void playback_close(playback *self)
{
    fclose(self->file);
    arena_free(&self->memory);
    compact_free(&self->decoder);
}

static void warn(const playback *self, const failure *what)
{
    char path[PATH_MAX];
    copy_printable(path, sizeof path, span_of(self->path));
    fprintf(stderr, "%s: %s\n", path, failure_describe(what).text);
}

/// Only the first difference is reported, since the others follow from it. Recorded motion
/// overrides what a command does to it, so then it is a fault only if a world or its motion is
/// lost.
static void diverge(playback *self, const failure *cause)
{
    failure what;
    fail(&what, FAILURE_INVALID,
         "the replay diverges between ticks %" PRIu64 " and %" PRIu64
         ": %s (recorded by version %u of the simulation, replayed by %d)",
         self->last_match, self->next.tick, failure_describe(cause).text, self->simulation,
         RW_SIMULATION_VERSION);
    bool is_fault = !self->shows_motion || self->next.which_entry == msg_Record_checkpoint_tag ||
                    self->next.which_entry == msg_Record_motion_tag;
    if (is_fault ? !self->diverged : !self->has_warned)
        warn(self, &what);
    self->has_warned = true;
    self->diverged |= is_fault;
}

static bool play_checkpoint(struct room *room, span checkpoint, failure *why)
{
    struct sim loaded;
    if (!checkpoint_load(&loaded, checkpoint, as_recorded(room->sim.options.threads), why))
        return false;
    loaded.world.paused = room->sim.world.paused;
    loaded.world.speed = room->sim.world.speed;
    room_replace(room, loaded);
    room->playback->last_match = room_tick_count(room);
    return true;
}

static bool play_motion(struct room *room, const msg_Motion *motion, failure *why)
{
    bool ok = recorded_motion_apply(&room->playback->decoder, &room->sim.world, motion, why);
    msg_Changes changes = recorded_motion_changes(motion);
    broadcast_changes(&room->clients, &changes);
    return ok;
}

static bool play(struct room *room, const msg_Record *record, failure *why)
{
    playback *self = room->playback;
    if (record->which_entry == msg_Record_checkpoint_tag)
        return play_checkpoint(room, record->checkpoint, why);
    if (record->which_entry == msg_Record_motion_tag)
        return !self->shows_motion || play_motion(room, &record->motion, why);
    bool is_hash = record_is_hash(record);
    if (!(is_hash && self->shows_motion) && !room_apply_record(room, record, &self->memory, why))
        return false;
    if (is_hash)
        self->last_match = room_tick_count(room);
    return true;
}

/// Reads the record after the one that was played, or finishes.
static void advance(playback *self, uint64_t tick)
{
    failure why;
    if (self->next.which_entry == msg_Record_end_tag) {
        self->finished = true;
        return;
    }
    reading result = read_next(self, &why);
    if (result == READ_RECORD)
        return;
    if (result == READ_NOTHING)
        fail(&why, FAILURE_INVALID, "the recording is torn, and was replayed up to tick %" PRIu64,
             tick);
    warn(self, &why);
    self->diverged |= result == READ_FAILED;
    self->finished = true;
}

/// Pausing and slow motion are the clients' to choose, whatever the recording did.
static void set_pace(struct room *room, bool paused, float speed)
{
    world *shown = &room->sim.world;
    msg_Changes changes = {.has_paused = shown->paused != paused,
                           .paused = paused,
                           .has_speed = shown->speed != speed,
                           .speed = speed};
    shown->paused = paused;
    shown->speed = speed;
    broadcast_changes(&room->clients, &changes);
}

void playback_continue(struct room *room)
{
    playback *self = room->playback;
    const world *shown = &room->sim.world;
    bool paused = shown->paused;
    float speed = shown->speed;
    failure cause;
    while (!self->finished && self->next.tick <= rw_world_tick(shown->physics)) {
        if (!play(room, &self->next, &cause))
            diverge(self, &cause);
        advance(self, rw_world_tick(shown->physics));
    }
    set_pace(room, paused || self->finished, speed);
}

void playback_start(struct room *room)
{
    playback *self = room->playback;
    self->finished = self->has_warned = self->diverged = false;
    self->last_match = room_tick_count(room);
    advance(self, self->last_match);
    playback_continue(room);
}

bool playback_rewind(struct room *room, bool paused, failure *why)
{
    playback *self = room->playback;
    set_pace(room, paused, room->sim.world.speed);
    if (!read_first(self, why) || !play_checkpoint(room, self->next.checkpoint, why)) {
        self->finished = true; // the file has changed since it was opened
        return false;
    }
    playback_start(room);
    return true;
}
