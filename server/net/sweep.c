#include "net/sweep.h"

#include "net/connection.h"
#include "net/lobby.h"

static void expel_the_unwelcome(net_server *server)
{
    connection *conn = NULL;
    TAILQ_FOREACH(conn, &server->connections, link)
    {
        grant granted;
        rejection verdict =
            rejection_for(keyring_authenticate(server->keys, &conn->shown, &granted));
        if (verdict)
            connection_expel(conn, verdict);
    }
}

/// A frame that many clients share counts once.
static size_t total_buffered(net_server *server)
{
    size_t total = message_total_size() + request_total_size();
    connection *conn = NULL;
    TAILQ_FOREACH(conn, &server->connections, link)
    total += conn->incoming.size;
    return total;
}

/// Those who have left may still hold memory until their worlds let go of it, so nobody within an
/// equal share of the limit is expelled.
static void expel_the_hoarders(net_server *server, size_t excess)
{
    size_t least = server->settings.max_buffered / server->clients.total;
    connection *conn = NULL;
    TAILQ_FOREACH(conn, &server->connections, link)
    {
        size_t half = connection_buffered(conn) / 2;
        least = half > least ? half : least;
    }
    TAILQ_FOREACH(conn, &server->connections, link)
    {
        size_t held = connection_buffered(conn);
        if (held <= least)
            continue;
        connection_expel(conn, REJECT_BUFFERS);
        if (held >= excess)
            break;
        excess -= held;
    }
}

void sweep(net_server *server, uint64_t *judged)
{
    pending_drop_expired(server, uv_hrtime());
    if (server->gateway) {
        membership_set_clients(&server->cluster->membership, (uint32_t)server->clients.total);
        gateway_sweep(server->gateway);
    }
    size_t buffered = server->traffic_stats.buffered_bytes = total_buffered(server);
    if (server->clients.total == 0)
        return;
    keyring_refresh(server->keys);
    if (*judged != server->keys->revision)
        expel_the_unwelcome(server);
    *judged = server->keys->revision;
    if (buffered > server->settings.max_buffered)
        expel_the_hoarders(server, buffered - server->settings.max_buffered);
    connection *conn = NULL;
    TAILQ_FOREACH(conn, &server->connections, link)
    connection_check_rate(conn);
}
