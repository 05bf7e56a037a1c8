#include "local/lockstep.h"

#include <stdlib.h>

#include "core/workers.h"
#include "sim/actions.h"
#include "sim/convert/observer.h"

enum {
    MIN_TICKS_A_THREAD = 32, ///< fewer take less time than waking it
};

typedef struct lockstep {
    const local_host *host;
    const msg_Lockstep *message;
    world *fresh;                      ///< one for each reset
    failure *refusals[RW_MAX_THREADS]; ///< the first of each slice, or NULL
    observer observer;
} lockstep;

static bool are_last_names(const local_host *host, string_list names)
{
    span last = buffer_span(&host->last_names);
    for (size_t i = 0; i < names.count; i++) {
        span name = span_of(names.items[i]);
        if (name.size >= last.size || memcmp(name.data, last.data, name.size + 1) != 0)
            return false;
        last = (span){last.data + name.size + 1, last.size - name.size - 1};
    }
    return last.size == 0;
}

/// Into `last_worlds`. It is mostly the same ones again, and no other thread could help to find
/// them.
static bool find_worlds(local_host *host, string_list names, failure *why)
{
    host->locksteps++;
    if (are_last_names(host, names))
        return true;
    host->last_names.size = 0;
    host->last_worlds = reallocate(host->last_worlds, names.count * sizeof(local_world *));
    for (size_t i = 0; i < names.count; i++) {
        local_world *found = host->last_worlds[i] =
            map_find(&host->worlds, span_of(names.items[i]));
        if (!found || found->last_lockstep == host->locksteps)
            return lockstep_refuse_name(names, i, why);
        found->last_lockstep = host->locksteps;
    }
    for (size_t i = 0; i < names.count; i++)
        buffer_append(&host->last_names, names.items[i], strlen(names.items[i]) + 1);
    return true;
}

static void check_slice(void *context, rw_slice slice)
{
    lockstep *job = context;
    rw_range range = rw_range_of(slice, (uint32_t)job->message->worlds.count);
    failure why;
    for (uint32_t i = range.begin; i < range.end; i++) {
        if (lockstep_prepare(&job->host->last_worlds[i]->sim, job->message,
                             job->observer.seen.dimension, i, job->fresh, &why))
            continue;
        failure_within_item(&why, "worlds", i);
        job->refusals[slice.index] = memcpy(allocate(sizeof why), &why, sizeof why);
        return;
    }
}

static void act_and_tick(const lockstep *job, size_t index)
{
    local_world *stepped = job->host->last_worlds[index];
    actions_apply(&stepped->sim.world, &job->message->actions, index);
    for (uint32_t tick = 0; tick < job->message->ticks; tick++)
        host_tick(job->host, stepped);
}

/// Every other lockstep goes backwards, and so begins with the worlds that are still in the cache.
static void step_slice(void *context, rw_slice slice)
{
    lockstep *job = context;
    rw_range range = rw_range_of(slice, (uint32_t)job->message->worlds.count);
    for (size_t done = 0, reset; done < range.end - range.begin; done++) {
        size_t i = job->host->locksteps % 2 ? range.begin + done : range.end - 1 - done;
        local_world *each = job->host->last_worlds[i];
        if (lockstep_find_reset(job->message, i, &reset))
            host_replace_world(job->host, each, sim_successor_with(&each->sim, &job->fresh[reset]));
        else
            act_and_tick(job, i);
        observer_read(&job->observer, each->sim.world.physics, i);
    }
}

/// Gives the refusal of the first world that has one.
static bool take_refusal(lockstep *job, failure *why)
{
    bool is_refused = false;
    for (size_t i = RW_MAX_THREADS; i-- > 0;) {
        if (job->refusals[i])
            *why = *job->refusals[i];
        is_refused |= job->refusals[i] != NULL;
        free(job->refusals[i]);
    }
    return is_refused;
}

bool run_lockstep(local_host *host, const msg_Lockstep *message, msg_Reply *reply, arena *memory,
                  failure *why)
{
    uint32_t count = (uint32_t)message->worlds.count;
    lockstep job = {host, .message = message};
    if (!lockstep_check_extent(message, why) || !find_worlds(host, message->worlds, why) ||
        !lockstep_check(message, host->last_worlds[0]->sim.world.dimension, why))
        return false;
    job.fresh = arena_allocate(memory, message->resets.worlds.count * sizeof(world));
    job.observer = observer_make(message, host->last_worlds[0]->sim.world.dimension, memory);
    uint32_t grain = 1 + MIN_TICKS_A_THREAD / (message->ticks + 1);
    if (!host->workers && count >= 2 * grain)
        host->workers = rw_workers_create(host->threads);

    rw_workers_run(host->workers, count, grain, check_slice, &job);
    if (take_refusal(&job, why)) {
        for (size_t i = 0; i < message->resets.worlds.count; i++)
            world_free(&job.fresh[i]);
        return false;
    }
    rw_workers_run(host->workers, count, grain, step_slice, &job);
    reply->which_result = msg_Reply_observation_tag;
    reply->observation = observer_finish(&job.observer, memory);
    return true;
}
