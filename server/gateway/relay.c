#include "gateway/relay.h"

#include "base/log.h"
#include "gateway/proxy_server.h"
#include "room/loop.h"

/// How long a replica outlasts its last spectator, so that reloading a page takes no checkpoint.
#define LINGER (2 * SECOND)
/// How long failures are remembered, and so how long a relay that has given up stays out of use.
#define FAILURE_WINDOW (60 * SECOND)

enum {
    MAX_FAILURES = 3,
};

struct relay {
    gateway *gate;
    const char *world;    ///< its key in the gateway's map
    struct room *replica; ///< NULL once it has given up
    LIST_HEAD(, spectator) spectators;
    uint64_t wanted_at;

    tunnel_listener listener;
    tunnel *tunnel;
    open_attempt attempt;
    struct client *source; ///< stands for the owner in the replica, once the tunnel is accepted
    bool is_current;
    uint32_t failures;
    uint64_t failed_at;
};

static const client_hello peer_hello = {
    .permissions = {.role = msg_Role_VIEWER}, .quiet = true, .is_peer = true};

static void disconnect(relay *self)
{
    tunnel_abort(self->tunnel, msg_TunnelEnd_LEFT);
    if (self->source)
        client_leave(self->source);
    self->tunnel = NULL;
    self->source = NULL;
    self->is_current = false;
}

static void end_replica(relay *self, send_queue_state close_reason)
{
    disconnect(self);
    while (!LIST_EMPTY(&self->spectators)) {
        spectator *first = LIST_FIRST(&self->spectators);
        send_queue_close(&first->client->send_queue, close_reason);
        spectator_leave(first);
    }
    if (self->replica)
        inbox_close(&self->replica->inbox);
    self->replica = NULL;
}

static void destroy(relay *self, send_queue_state close_reason)
{
    end_replica(self, close_reason);
    map_remove(&self->gate->relays, self);
}

/// Its spectators reconnect, and get tunnels.
static void give_up(relay *self, const char *cause)
{
    log_warning(self->world, "is not relayed, so each spectator gets a tunnel: %s", cause);
    end_replica(self, SEND_QUEUE_WORLD_MOVED);
    self->failed_at = uv_hrtime();
    gateway_retry_now(self->gate);
}

static void resync(relay *self)
{
    uint64_t now = uv_hrtime();
    self->gate->resyncs++;
    self->failures = now < self->failed_at + FAILURE_WINDOW ? self->failures + 1 : 1;
    self->failed_at = now;
    disconnect(self);
    if (self->failures >= MAX_FAILURES)
        give_up(self, "its replica cannot follow it");
    else
        gateway_retry_now(self->gate);
}

static void on_tunnel_ended(relay *self, msg_TunnelEnd end)
{
    if (end == msg_TunnelEnd_DELETED) {
        destroy(self, SEND_QUEUE_WORLD_DELETED);
    } else if (end == msg_TunnelEnd_OTHER_VERSION) {
        give_up(self, "its owner runs another version of the simulation");
    } else {
        disconnect(self);
        gateway_retry_soon(self->gate);
    }
}

/// The replica's first message to the owner is the sign that it has loaded the checkpoint.
static void pump(relay *self)
{
    for (tunnel_message next; tunnel_take(self->tunnel, &next);)
        deliver_to_client(self->source, next);
    for (message_buffer *next;
         tunnel_backlog(self->tunnel) == 0 && (next = send_queue_pop(&self->source->send_queue));) {
        tunnel_send(self->tunnel, msg_Fragment_Kind_RELIABLE, next);
        if (!self->is_current)
            gateway_retry_now(self->gate);
        self->is_current = true;
    }
}

static void on_change(void *context)
{
    relay *self = context;
    if (!self->source && tunnel_is_accepted(self->tunnel))
        self->source = client_join(&self->replica->inbox, &peer_hello,
                                   (notify_target){&self->gate->notifier, &self->listener});
    if (self->source)
        pump(self);
    if (tunnel_end_reason(self->tunnel))
        on_tunnel_ended(self, tunnel_end_reason(self->tunnel));
    else if (self->source && self->source->send_queue.state != SEND_QUEUE_OPEN)
        resync(self);
}

/// If the world has come to this node, the tunnel leads back here, and the spectators stay.
static void connect_to_owner(relay *self, uint64_t now)
{
    location where = cluster_locate(self->gate->node, self->world);
    if (self->tunnel && !open_attempt_is_stale(self->attempt, where, now))
        return;
    disconnect(self);
    if (where.kind == WORLD_UNKNOWN) {
        destroy(self, SEND_QUEUE_WORLD_DELETED);
    } else if (where.kind == WORLD_IN_TRANSIT) {
        gateway_retry_soon(self->gate);
    } else {
        msg_OpenRequest open = open_request_for(self->world, &peer_hello);
        self->tunnel = tunnel_open(&self->gate->links, where.owner, &open, self->listener);
        self->attempt = (open_attempt){now, where.epoch};
    }
}

static void update(relay *self, uint64_t now)
{
    if (!LIST_EMPTY(&self->spectators))
        self->wanted_at = now;
    if (now > (self->replica ? self->wanted_at + LINGER : self->failed_at + FAILURE_WINDOW))
        destroy(self, SEND_QUEUE_WORLD_MOVED);
    else if (self->replica && !self->source)
        connect_to_owner(self, now);
}

static relay *start(gateway *gate, const char *world_name)
{
    server_context *server = registry_context(gate->worlds);
    failure unused;
    if (!server_has_memory(server, &unused))
        return NULL;
    relay *self = map_ensure(&gate->relays, span_of(world_name), sizeof *self);
    *self = (relay){.gate = gate, .world = map_key(self), .listener = {on_change, self}};
    self->replica = room_start_replica(server, world_name);
    gateway_retry_now(gate);
    return self;
}

relay *relay_for(gateway *gate, const char *world_name, uint64_t epoch)
{
    relay *found = map_find(&gate->relays, span_of(world_name));
    if (found && !found->replica && found->attempt.epoch == epoch)
        return NULL;
    if (found && !found->replica) {
        destroy(found, SEND_QUEUE_WORLD_MOVED);
        found = NULL;
    }
    found = found ? found : start(gate, world_name);
    if (found)
        found->wanted_at = uv_hrtime();
    return found;
}

struct client *relay_admit(relay *self, spectator *added, const client_hello *hello,
                           notify_target reader)
{
    if (!self->is_current)
        return NULL;
    added->client = client_join(&self->replica->inbox, hello, reader);
    LIST_INSERT_HEAD(&self->spectators, added, link);
    return added->client;
}

void spectator_leave(spectator *removed)
{
    if (removed->client)
        LIST_REMOVE(removed, link);
    removed->client = NULL;
}

void relays_update(gateway *gate)
{
    uint64_t now = uv_hrtime();
    MAP_EACH (relay, each, &gate->relays)
        update(each, now);
}

void relays_close(gateway *gate)
{
    MAP_EACH (relay, each, &gate->relays)
        destroy(each, SEND_QUEUE_WORLD_MOVED);
}

void relays_count(const gateway *gate, gateway_stats *stats)
{
    MAP_EACH (const relay, each, &gate->relays)
        stats->replicas += each->replica != NULL;
}
