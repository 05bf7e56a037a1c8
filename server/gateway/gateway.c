#include "gateway/gateway.h"

#include "cluster/drain.h"
#include "gateway/proxy_client.h"
#include "gateway/proxy_server.h"
#include "gateway/relay.h"
#include "net/prometheus.h"

static void on_packet(void *context, peer_link *sender, const msg_Packet *packet)
{
    if (!tunnels_receive(sender, packet) && packet->which_content == msg_Packet_open_tag &&
        packet->from_opener)
        proxy_server_accept(context, sender, packet->tunnel, &packet->open);
}

static void on_queue_changed(void *reader)
{
    const tunnel_listener *listener = reader;
    listener->on_change(listener->context);
}

static void on_retry(uv_timer_t *timer)
{
    relays_update(timer->data);
    proxy_clients_retry(timer->data);
}

static bool start(router *base, struct registry *worlds, uv_loop_t *loop,
                  const net_settings *settings, failure *why)
{
    gateway *self = (gateway *)base;
    link_handlers handlers = {on_packet, tunnels_break, tunnels_drop_overdue, self};
    if (!peer_links_open(&self->links, self->node, loop, handlers, why))
        return false;
    self->worlds = worlds;
    self->max_buffered = settings->max_buffered;
    TAILQ_INIT(&self->waiting);
    TAILQ_INIT(&self->routed);
    notifier_open(&self->notifier, loop, on_queue_changed);
    uv_timer_init(loop, &self->retry);
    self->retry.data = self;
    membership_set_address(&self->node->membership,
                           net_settings_url(settings, &settings->address).text);
    return true;
}

static bool has_world(router *base, const char *name)
{
    return cluster_locate(((gateway *)base)->node, name).kind != WORLD_UNKNOWN;
}

static route open_route(router *base, const char *world_name, const client_hello *hello,
                        notify_target reader)
{
    return proxy_client_open((gateway *)base, world_name, hello, reader);
}

static void tick(router *base, uint32_t clients)
{
    gateway *self = (gateway *)base;
    membership_set_clients(&self->node->membership, clients);
    relays_update(self);
    if (message_total_size() + request_total_size() > self->max_buffered)
        proxy_servers_evict(self);
}

static void write_metrics(router *base, buffer *out)
{
    const gateway *self = (gateway *)base;
    gateway_stats now = {0};
    proxy_clients_count(self, &now);
    proxy_servers_count(self, &now);
    relays_count(self, &now);
    prometheus_gauge(out, "rotorwire_tunnelled_clients", now.tunnelled,
                     "Clients that reach another node's world through a tunnel.");
    prometheus_gauge(out, "rotorwire_relayed_clients", now.relayed,
                     "Spectators that watch a replica.");
    prometheus_gauge(out, "rotorwire_replicas", now.replicas, "Worlds that this node relays.");
    prometheus_gauge(out, "rotorwire_remote_clients", now.remote_clients,
                     "Other nodes' clients that are in this node's worlds through tunnels.");
    prometheus_gauge(out, "rotorwire_feeds", now.feeds, "Relays that follow this node's worlds.");
    prometheus_counter(out, "rotorwire_replica_resyncs_total", self->resyncs,
                       "Times that a replica diverged or fell behind.");
    prometheus_counter(out, "rotorwire_peer_losses_total", self->links.losses,
                       "Times that the tunnels to a node broke.");
    prometheus_counter(out, "rotorwire_peer_sent_bytes_total", self->links.sent_bytes,
                       "Bytes of tunnels and feeds that were sent to NATS.");
    prometheus_counter(out, "rotorwire_peer_received_bytes_total", self->links.received_bytes,
                       "Bytes of tunnels and feeds that came from NATS.");
}

static void drain(router *base, void (*on_drained)(void *context), void *context)
{
    cluster_drain(((gateway *)base)->node, on_drained, context);
}

static void stop(router *base)
{
    gateway *self = (gateway *)base;
    self->is_stopping = true;
    proxy_servers_close(self);
    proxy_clients_close(self);
}

static void close_all(router *base)
{
    gateway *self = (gateway *)base;
    stop(base);
    relays_close(self);
    MAP_EACH (peer_link, each, &self->links.by_node)
        tunnels_break(each);
    peer_links_close(&self->links);
    notifier_close(&self->notifier);
    uv_close((uv_handle_t *)&self->retry, NULL);
}

router *gateway_create(cluster *node)
{
    static const router_ops ops = {start,         has_world, open_route, tick,
                                   write_metrics, drain,     stop,       close_all};
    gateway *self = allocate(sizeof *self);
    *self = (gateway){.base = {&ops}, .node = node, .on_retry = on_retry};
    return &self->base;
}
