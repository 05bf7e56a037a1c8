#include "room/playback.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>

#include "base/text.h"
#include "sim/checkpoint.h"
#include "sim/replay.h"
#include "store/recording.h"
#include "store/seal.h"
#include "stream/recorded_motion.h"

static world_options as_recorded(uint32_t threads)
{
    return (world_options){.threads = threads, .keeps_holders = true};
}

static reading read_next(playback *reel, failure *why)
{
    arena_free(&reel->memory);
    return recording_read(reel->file, &reel->next, &reel->memory, why);
}

static bool read_first(playback *reel, failure *why)
{
    if (!recording_rewind(reel->file, &reel->has_motion, why))
        return false;
    reading result = read_next(reel, why);
    if (result == READ_NOTHING)
        return fail(why, FAILURE_INVALID, "the recording is cut short inside its first checkpoint");
    return result == READ_RECORD &&
           (reel->next.which_entry == msg_Record_checkpoint_tag ||
            fail(why, FAILURE_INVALID, "the recording does not start with a checkpoint"));
}

static bool note_version(playback *reel, failure *why)
{
    msg_SavedWorld saved;
    if (!unseal_checkpoint(reel->next.checkpoint, &saved, &reel->simulation, &reel->memory, why))
        return failure_within(why, "checkpoint");
    reel->shows_motion = reel->has_motion && reel->simulation != RW_SIMULATION_VERSION;
    return true;
}

/// Reads on from the first record to the last, so that damage is found before anything is played.
static bool survey(playback *reel, failure *why)
{
    for (;;) {
        uint64_t before = reel->next.tick;
        bool replaced = reel->next.which_entry == msg_Record_checkpoint_tag;
        reading result = read_next(reel, why);
        if (result != READ_RECORD)
            return result == READ_NOTHING;
        if (!replaced && reel->next.tick < before)
            return fail(why, FAILURE_INVALID, "the recording goes back in time at tick %" PRIu64,
                        before);
        reel->ticks += reel->next.tick > before ? reel->next.tick - before : 0;
    }
}

bool playback_open(playback *reel, const char *path, uint32_t threads, struct sim *first,
                   failure *why)
{
    *reel = (playback){.path = path, .file = fopen(path, "rb")};
    if (!reel->file)
        return fail(why, FAILURE_INVALID, "cannot read the file: %s", strerror(errno));
    if (read_first(reel, why) && note_version(reel, why) && survey(reel, why) &&
        read_first(reel, why) &&
        checkpoint_load(first, reel->next.checkpoint, as_recorded(threads), why)) {
        first->playback = reel;
        return true;
    }
    playback_close(reel);
    return false;
}

void playback_close(playback *reel)
{
    fclose(reel->file);
    arena_free(&reel->memory);
    compact_free(&reel->decoder);
}

static void warn(const playback *reel, const failure *what)
{
    char path[PATH_MAX];
    copy_printable(path, sizeof path, span_of(reel->path));
    fprintf(stderr, "%s: %s\n", path, failure_describe(what).text);
}

/// Only the first difference is told, since the others follow from it. Recorded motion overrides
/// what a command does to it, so then it is a fault only if a world or its motion is lost.
static void diverge(playback *reel, const failure *sign)
{
    failure what;
    fail(&what, FAILURE_INVALID,
         "the replay diverges between ticks %" PRIu64 " and %" PRIu64
         ": %s (recorded by version %u of the simulation, replayed by %d)",
         reel->last_match, reel->next.tick, failure_describe(sign).text, reel->simulation,
         RW_SIMULATION_VERSION);
    bool is_fault = !reel->shows_motion || reel->next.which_entry == msg_Record_checkpoint_tag ||
                    reel->next.which_entry == msg_Record_motion_tag;
    if (is_fault ? !reel->diverged : !reel->has_warned)
        warn(reel, &what);
    reel->has_warned = true;
    reel->diverged |= is_fault;
}

static bool play_checkpoint(stage *self, span checkpoint, failure *why)
{
    struct sim loaded;
    if (!checkpoint_load(&loaded, checkpoint, as_recorded(self->sim.options.threads), why))
        return false;
    loaded.world.paused = self->sim.world.paused;
    loaded.world.speed = self->sim.world.speed;
    self->agenda.last_id = 0; // so that the recorded one counts
    stage_replace(self, loaded);
    self->playback->last_match = rw_world_tick(self->sim.world.physics);
    return true;
}

static bool play_motion(stage *self, const msg_Motion *motion, failure *why)
{
    bool ok = recorded_motion_apply(&self->playback->decoder, &self->sim.world, motion, why);
    msg_Changes changes = recorded_motion_changes(motion);
    audience_world_changed(&self->audience, &changes);
    return ok;
}

static bool play(stage *self, const msg_Record *record, failure *why)
{
    playback *reel = self->playback;
    if (record->which_entry == msg_Record_checkpoint_tag)
        return play_checkpoint(self, record->checkpoint, why);
    if (record->which_entry == msg_Record_motion_tag)
        return !reel->shows_motion || play_motion(self, &record->motion, why);
    bool is_hash = record_is_hash(record);
    if (!(is_hash && reel->shows_motion) && !reenact(self, record, &reel->memory, why))
        return false;
    if (is_hash)
        reel->last_match = rw_world_tick(self->sim.world.physics);
    return true;
}

/// Reads the record after the one that was played, or finishes.
static void move_on(playback *reel, uint64_t tick)
{
    failure why;
    if (reel->next.which_entry == msg_Record_end_tag) {
        reel->finished = true;
        return;
    }
    reading result = read_next(reel, &why);
    if (result == READ_RECORD)
        return;
    if (result == READ_NOTHING)
        fail(&why, FAILURE_INVALID, "the recording is torn, and was replayed up to tick %" PRIu64,
             tick);
    warn(reel, &why);
    reel->diverged |= result == READ_FAILED;
    reel->finished = true;
}

/// Pausing and slow motion are the audience's to choose, whatever the recording did.
static void set_pace(stage *self, bool paused, float speed)
{
    world *played = &self->sim.world;
    msg_Changes changes = {.has_paused = played->paused != paused,
                           .paused = paused,
                           .has_speed = played->speed != speed,
                           .speed = speed};
    played->paused = paused;
    played->speed = speed;
    audience_world_changed(&self->audience, &changes);
}

void playback_continue(stage *self)
{
    playback *reel = self->playback;
    const world *played = &self->sim.world;
    bool paused = played->paused;
    float speed = played->speed;
    failure sign;
    while (!reel->finished && reel->next.tick <= rw_world_tick(played->physics)) {
        if (!play(self, &reel->next, &sign))
            diverge(reel, &sign);
        move_on(reel, rw_world_tick(played->physics));
    }
    set_pace(self, paused || reel->finished, speed);
}

void playback_start(stage *self)
{
    playback *reel = self->playback;
    reel->finished = reel->has_warned = reel->diverged = false;
    reel->last_match = rw_world_tick(self->sim.world.physics);
    move_on(reel, reel->last_match);
    playback_continue(self);
}

bool playback_rewind(stage *self, bool paused, failure *why)
{
    playback *reel = self->playback;
    set_pace(self, paused, self->sim.world.speed);
    if (!read_first(reel, why) || !play_checkpoint(self, reel->next.checkpoint, why)) {
        reel->finished = true; // the file has changed since it was opened
        return false;
    }
    playback_start(self);
    return true;
}

bool refuse_in_replay(failure *why)
{
    return fail(why, FAILURE_FORBIDDEN, "the world is a replay; fork it to change it");
}
