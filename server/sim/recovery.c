#include "sim/recovery.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "proto/protobuf.h"
#include "sim/checkpoint.h"
#include "sim/replay.h"
#include "store/seal.h"

enum {
    MAX_WARNINGS = 20, ///< about one world's records
};

/// Another version's ticks may lose a body or a joint that a later command acted on. So the records
/// are first played without ticks, to learn what must be kept, and for how long.
static void keep_what_is_needed(rw_world *simulated, const history *whole)
{
    struct sim copy;
    failure unused;
    if (!checkpoint_load(&copy, whole->checkpoint, (world_options){.keeps_holders = true}, &unused))
        return;
    stage still;
    stage_init(&still, "", copy);
    still.follows_records = true;
    for (size_t i = 0; i < whole->record_count; i++) {
        arena memory = {0};
        msg_Record record;
        if (protobuf_decode(&msg_Record_schema, whole->records[i], &record, &memory, SIZE_MAX,
                            &unused)) {
            while (rw_world_tick(still.sim.world.physics) < record.tick)
                world_skip_tick(&still.sim.world);
            reenact_to_keep(&still, &record, &memory, simulated);
        }
        arena_free(&memory);
    }
    stage_destroy(&still);
}

/// Once a hash has differed, or is another version's, the later ones say nothing.
static bool play_record(stage *replay, span bytes, bool *trusts_hashes, failure *why)
{
    arena memory = {0};
    msg_Record record;
    bool ok = protobuf_decode(&msg_Record_schema, bytes, &record, &memory, SIZE_MAX, why);
    while (ok && rw_world_tick(replay->sim.world.physics) < record.tick)
        stage_tick(replay);
    if (ok && !reenact(replay, &record, &memory, why))
        ok = record_is_hash(&record) && !*trusts_hashes;
    *trusts_hashes &= ok;
    arena_free(&memory);
    return ok;
}

static void play_records(stage *replay, const history *whole)
{
    uint32_t simulation = checkpoint_simulation(whole->checkpoint);
    bool trusts_hashes = simulation == RW_SIMULATION_VERSION;
    if (!trusts_hashes && whole->record_count > 0) {
        log_warning(replay->name,
                    "was stored by version %u of the simulation, so its ticks after %" PRIu64
                    " may come out differently in version %d",
                    simulation, rw_world_tick(replay->sim.world.physics), RW_SIMULATION_VERSION);
        keep_what_is_needed(replay->sim.world.physics, whole);
    }
    size_t faults = 0;
    for (size_t i = 0; i < whole->record_count; i++) {
        failure sign;
        if (!play_record(replay, whole->records[i], &trusts_hashes, &sign) &&
            ++faults <= MAX_WARNINGS)
            log_warning(replay->name, "its journal does not play as it did at tick %" PRIu64 ": %s",
                        rw_world_tick(replay->sim.world.physics), failure_describe(&sign).text);
    }
    if (faults > MAX_WARNINGS)
        log_warning(replay->name, "%zu more records do not play as they did",
                    faults - MAX_WARNINGS);
}

/// The ids of clients mean nothing to the next stage.
static void forget_senders(agenda *plans)
{
    for (size_t i = 0; i < plans->waiting.count; i++)
        ((appointment *)plans->waiting.nodes[i])->sender = (return_address){0};
}

bool sim_recover(struct sim *recovered, const char *name, const history *whole, uint32_t threads,
                 failure *why)
{
    world_options options = {.threads = threads, .keeps_holders = true};
    if (!checkpoint_load(recovered, whole->checkpoint, options, why))
        return false;
    stage replay;
    stage_init(&replay, name, *recovered);
    replay.follows_records = true;
    play_records(&replay, whole);
    *recovered = replay.sim;
    recovered->plans = replay.agenda;
    forget_senders(&recovered->plans);
    replay.sim = (struct sim){0};
    replay.agenda = (agenda){0};
    stage_destroy(&replay);
    return true;
}

bool room_def_load(room_def *loaded, store *source, const char *name, uint32_t threads,
                   failure *why)
{
    arena memory = {0};
    history whole;
    failure cause;
    bool is_read = source->type->read(source, name, &whole, &memory, &cause);
    bool ok = is_read && sim_recover(&loaded->sim, name, &whole, threads, &cause);
    if (is_read && !ok)
        cause.kind = FAILURE_INVALID;
    loaded->last_entry = ok ? history_last(&whole) : 0;
    arena_free(&memory);
    return ok || fail(why, cause.kind, "world \"%s\": %s", excerpt_of(span_of(name)).text,
                      failure_describe(&cause).text);
}
