#include "host/recovery.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "codec/protobuf.h"
#include "host/checkpoint.h"
#include "host/reenact.h"
#include "store/seal.h"

static bool play_record(stage *replay, span bytes, failure *why)
{
    arena memory = {0};
    msg_Record record;
    bool ok = protobuf_decode(&msg_Record_schema, bytes, &record, &memory, SIZE_MAX, why);
    while (ok && rw_world_tick(replay->show.world.physics) < record.tick)
        stage_tick(replay);
    ok = ok && reenact(replay, &record, &memory, why);
    arena_free(&memory);
    return ok;
}

static bool play_records(stage *replay, const history *whole, failure *why)
{
    bool diverged = false;
    for (size_t i = 0; i < whole->record_count; i++) {
        failure sign;
        if (play_record(replay, whole->records[i], &sign) || diverged)
            continue;
        fail(why, FAILURE_INVALID, "its journal does not play as it did at tick %" PRIu64 ": %s",
             rw_world_tick(replay->show.world.physics), failure_describe(&sign).text);
        if (is_sealed_by_this_version(whole->checkpoint))
            return false;
        log_warning(replay->name, "was stored by another version, and %s", why->reason);
        diverged = true;
    }
    return true;
}

/// The ids of guests mean nothing to the next stage.
static void forget_senders(agenda *plans)
{
    for (size_t i = 0; i < plans->waiting.count; i++)
        ((appointment *)plans->waiting.nodes[i])->sender = (return_address){0};
}

bool production_recover(production *recovered, const char *name, const history *whole,
                        uint32_t threads, failure *why)
{
    world_options options = {.threads = threads, .keeps_holders = true};
    if (!checkpoint_load(recovered, whole->checkpoint, options, why))
        return false;
    stage replay;
    stage_init(&replay, name, *recovered);
    replay.follows_records = true;
    bool ok = play_records(&replay, whole, why);
    if (ok) {
        *recovered = replay.show;
        recovered->plans = replay.agenda;
        forget_senders(&recovered->plans);
        replay.show = (production){0};
        replay.agenda = (agenda){0};
    }
    stage_destroy(&replay);
    return ok;
}

bool stored_world_load(stored_world *loaded, store *source, const char *name, uint32_t threads,
                       failure *why)
{
    arena memory = {0};
    history whole;
    failure cause;
    bool is_read = source->type->read(source, name, &whole, &memory, &cause);
    bool ok = is_read && production_recover(&loaded->show, name, &whole, threads, &cause);
    if (is_read && !ok)
        cause.kind = FAILURE_INVALID;
    loaded->last_entry = ok ? history_last(&whole) : 0;
    arena_free(&memory);
    return ok || fail(why, cause.kind, "world \"%s\": %s", excerpt_of(span_of(name)).text,
                      failure_describe(&cause).text);
}
