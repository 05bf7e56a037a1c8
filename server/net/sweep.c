#include "net/sweep.h"

#include "net/connection.h"
#include "net/lobby.h"

static void expel_the_unwelcome(hub *shared)
{
    connection *client = NULL;
    TAILQ_FOREACH(client, &shared->connections, link)
    {
        grant granted;
        objection verdict = objection_to(keyring_judge(shared->keys, &client->shown, &granted));
        if (verdict)
            connection_expel(client, verdict);
    }
}

/// A frame that many clients share counts once.
static size_t total_buffered(hub *shared)
{
    size_t total = frame_total_size() + request_total_size();
    connection *client = NULL;
    TAILQ_FOREACH(client, &shared->connections, link)
    total += client->incoming.size;
    return total;
}

/// Those who have left may still hold memory until their worlds let go of it, so nobody within an
/// equal share of the limit is expelled.
static void expel_the_hoarders(hub *shared, size_t excess)
{
    size_t least = shared->settings.max_buffered / shared->clients.total;
    connection *client = NULL;
    TAILQ_FOREACH(client, &shared->connections, link)
    {
        size_t half = connection_buffered(client) / 2;
        least = half > least ? half : least;
    }
    TAILQ_FOREACH(client, &shared->connections, link)
    {
        size_t held = connection_buffered(client);
        if (held <= least)
            continue;
        connection_expel(client, OBJECTION_BUFFERS);
        if (held >= excess)
            break;
        excess -= held;
    }
}

void sweep(hub *shared, uint64_t *judged)
{
    lobby_drop_latecomers(shared, uv_hrtime());
    if (shared->gateway) {
        cluster_tell_clients(shared->cluster, (uint32_t)shared->clients.total);
        gateway_sweep(shared->gateway);
    }
    size_t buffered = shared->traffic.buffered_bytes = total_buffered(shared);
    if (shared->clients.total == 0)
        return;
    keyring_refresh(shared->keys);
    if (*judged != shared->keys->revision)
        expel_the_unwelcome(shared);
    *judged = shared->keys->revision;
    if (buffered > shared->settings.max_buffered)
        expel_the_hoarders(shared, buffered - shared->settings.max_buffered);
    connection *client = NULL;
    TAILQ_FOREACH(client, &shared->connections, link)
    connection_check_rate(client);
}
