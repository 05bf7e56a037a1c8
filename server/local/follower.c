/// A world that follows a daemon's by its records, and runs ahead of them on a guess.
#include "local/host.h"

#include "proto/protobuf.h"
#include "sim/checkpoint.h"
#include "sim/commands.h"
#include "sim/replay.h"

static const char *explain(local_host *host, const failure *why)
{
    host->fault = failure_describe(why);
    return host->fault.text;
}

uint32_t local_simulation_version(local_host *host)
{
    (void)host;
    return RW_SIMULATION_VERSION;
}

const char *local_follow(local_host *host, uint32_t client, const void *checkpoint, size_t size)
{
    local_client *follower = host_client(host, client);
    struct sim loaded;
    failure why;
    if (!checkpoint_load(&loaded, (span){checkpoint, size}, (world_options){.keeps_holders = true},
                         &why))
        return explain(host, &why);
    uint32_t max_contacts = loaded.world.max_contacts;
    host_add_world(host, follower->world_name, loaded);
    world_limit_contacts(&follower->world->sim.world, max_contacts); // the daemon's, not the host's
    return NULL;
}

void local_step(local_host *host, uint32_t client)
{
    host_step(host, host_client(host, client)->world);
}

static bool guess(struct sim *sim, const msg_Record *record, arena *memory, failure *why)
{
    command_context context =
        sender_context(&sim->world, record->sender, record->player, NULL, memory, why);
    return record->which_entry == msg_Record_command_tag
               ? command_apply(&context, &record->command)
               : fail(why, FAILURE_INVALID, "a guess must be a command");
}

const char *local_replay(local_host *host, uint32_t client, bool is_guess, const void *bytes,
                         size_t size)
{
    struct sim *sim = &host_client(host, client)->world->sim;
    arena memory = {0};
    msg_Record record;
    failure why;
    bool ok = protobuf_decode(&msg_Record_schema, (span){bytes, size}, &record, &memory, SIZE_MAX,
                              &why) &&
              (is_guess ? guess(sim, &record, &memory, &why)
                        : apply_record(sim, &record, NULL, &memory, &why));
    arena_free(&memory);
    return ok ? NULL : explain(host, &why);
}
