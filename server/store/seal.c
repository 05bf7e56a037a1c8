#include "store/seal.h"

#include <stdlib.h>
#include <xxhash.h>

#include "proto/protobuf.h"

enum {
    /// Once decoded, lists may take this many times their bytes, and this much more. A body is the
    /// worst case, at some 30 bytes for a struct of under 1,000.
    GROWTH = 40,
    ALLOWANCE = 256 << 20,
};

static uint64_t checksum_of(const msg_Checkpoint *sealed)
{
    span version = span_of(sealed->engine_version);
    uint64_t seed = XXH3_64bits_withSeed(version.data, version.size, sealed->format);
    return XXH3_64bits_withSeed(sealed->world.data, sealed->world.size, seed);
}

static uint32_t simulation_of(const msg_Checkpoint *sealed)
{
    span version = span_of(sealed->engine_version);
    char *end = NULL;
    unsigned long number = strtoul(version.data, &end, 10);
    if (span_is(version, "0.1.0"))
        return 1;
    return *end || number > UINT32_MAX ? 0 : (uint32_t)number;
}

void seal_checkpoint(span scene, const msg_SavedWorld *saved, buffer *out)
{
    buffer content = {0};
    protobuf_append_field(msg_SavedWorld_scene_tag, scene, &content);
    protobuf_encode(&msg_SavedWorld_schema, saved, &content);
    msg_Checkpoint sealed = {
        .format = CHECKPOINT_FORMAT,
        .engine_version = SIMULATION_VERSION_TEXT,
        .world = buffer_span(&content),
    };
    sealed.checksum = checksum_of(&sealed);
    protobuf_encode(&msg_Checkpoint_schema, &sealed, out);
    buffer_free(&content);
}

bool unseal_checkpoint(span bytes, msg_SavedWorld *saved, uint32_t *simulation, arena *memory,
                       failure *why)
{
    msg_Checkpoint sealed;
    if (bytes.size == 0)
        return fail(why, FAILURE_INVALID, "is empty");
    if (!protobuf_decode(&msg_Checkpoint_schema, bytes, &sealed, memory, 0, why) ||
        sealed.format == 0)
        return fail(why, FAILURE_INVALID, "is cut short or damaged, or is no checkpoint");
    if (sealed.format > CHECKPOINT_FORMAT)
        return fail(why, FAILURE_INVALID, "has the format %u, but this version reads only up to %d",
                    sealed.format, CHECKPOINT_FORMAT);
    if (sealed.checksum != checksum_of(&sealed))
        return fail(why, FAILURE_INVALID, "is cut short or damaged: its checksum is wrong");
    *simulation = simulation_of(&sealed);
    return protobuf_decode(&msg_SavedWorld_schema, sealed.world, saved, memory,
                           ALLOWANCE + GROWTH * sealed.world.size, why);
}

uint32_t checkpoint_simulation(span checkpoint)
{
    arena memory = {0};
    msg_Checkpoint sealed;
    failure unused;
    bool ok = protobuf_decode(&msg_Checkpoint_schema, checkpoint, &sealed, &memory, 0, &unused);
    uint32_t simulation = ok ? simulation_of(&sealed) : 0;
    arena_free(&memory);
    return simulation;
}
