#include "cli/commands.h"

#include "cli/headless.h"
#include "cli/io.h"
#include "room/playback.h"

static bool step(void *context)
{
    stage *played = context;
    if (played->playback->finished)
        return false;
    stage_tick(played);
    return true;
}

static bool replay_to_end(const options *given, struct sim first)
{
    stage played;
    stage_init(&played, "", first);
    headless run = {&played.sim.world, "recording", first.playback->ticks, step, &played};
    bool ok = run_headless(given, run) && !played.playback->diverged;
    stage_destroy(&played);
    return ok;
}

bool replay_recording(const options *given)
{
    bool serves = given->listen.host[0] != '\0';
    playback reel;
    struct sim first;
    failure why;
    if (serves && given->trace) {
        fail(&why, FAILURE_INVALID, "give either --listen or --trace, not both");
        return report("rotorwire", &why);
    }
    if (!playback_open(&reel, given->operands[0], given->load.threads, &first, &why))
        return report(given->operands[0], &why);
    if (reel.shows_motion) {
        fail(&why, FAILURE_INVALID,
             "version %u of the simulation recorded it, so its motion is shown and not verified",
             reel.simulation);
        report(given->operands[0], &why);
    }
    first.world.paused = given->paused;
    first.world.speed = 1;
    bool ok = serves ? serve_world(given, first) : replay_to_end(given, first);
    playback_close(&reel);
    return ok;
}
