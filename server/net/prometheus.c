#include "net/prometheus.h"

#include <inttypes.h>

#include "net/connection.h"

static void describe(buffer *out, const char *name, const char *type, const char *help)
{
    buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

void prometheus_gauge(buffer *out, const char *name, uint64_t value, const char *help)
{
    describe(out, name, "gauge", help);
    buffer_printf(out, "%s %" PRIu64 "\n", name, value);
}

void prometheus_counter(buffer *out, const char *name, uint64_t value, const char *help)
{
    describe(out, name, "counter", help);
    buffer_printf(out, "%s %" PRIu64 "\n", name, value);
}

static void write_labelled(buffer *out, const char *name, const char *key, const char *label,
                           uint64_t value)
{
    buffer_printf(out, "%s{%s=\"%s\"} %" PRIu64 "\n", name, key, label, value);
}

static void write_histogram(buffer *out, const char *name, const histogram *times, const char *help)
{
    describe(out, name, "histogram", help);
    uint64_t count = 0;
    for (int rank = 0; rank < HISTOGRAM_BUCKETS - 1; rank++) {
        count += times->counts[rank];
        buffer_printf(out, "%s_bucket{le=\"%g\"} %" PRIu64 "\n", name,
                      (double)histogram_bound(rank) / SECOND, count);
    }
    count += times->counts[HISTOGRAM_BUCKETS - 1];
    buffer_printf(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n%s_sum %.9f\n%s_count %" PRIu64 "\n",
                  name, count, name, (double)times->sum / SECOND, name, count);
}

static void write_worlds(buffer *out, const metrics_snapshot *now)
{
    static const char *const codes[FAILURE_KINDS] = {
        [FAILURE_INVALID] = "invalid",         [FAILURE_NOT_FOUND] = "not_found",
        [FAILURE_FORBIDDEN] = "forbidden",     [FAILURE_LIMIT] = "limit",
        [FAILURE_UNAVAILABLE] = "unavailable",
    };
    prometheus_gauge(out, "rotorwire_worlds", now->worlds, "Worlds that are served.");
    prometheus_gauge(out, "rotorwire_overloaded_worlds", now->overloaded_worlds,
                     "Worlds that cannot keep up with their tick rate.");
    prometheus_gauge(out, "rotorwire_damaged_worlds", now->damaged_worlds,
                     "Stored worlds that could not be loaded, and are set aside.");
    prometheus_gauge(out, "rotorwire_bodies", now->bodies, "Bodies in all worlds.");
    write_histogram(out, "rotorwire_tick_duration_seconds", &now->tick_time,
                    "How long ticks took.");
    write_histogram(out, "rotorwire_tick_lateness_seconds", &now->tick_lateness,
                    "How long after their deadlines ticks started.");
    prometheus_counter(out, "rotorwire_commands_total", now->commands,
                       "Commands that were answered.");
    const char *refused = "rotorwire_refused_commands_total";
    describe(out, refused, "counter", "Commands that were answered with an error.");
    for (size_t kind = 0; kind < FAILURE_KINDS; kind++)
        write_labelled(out, refused, "code", codes[kind], now->refusals[kind]);
    prometheus_counter(out, "rotorwire_dropped_snapshots_total", now->dropped_snapshots,
                       "Snapshots that a newer one replaced before they were sent.");
}

static void write_store(buffer *out, const metrics_snapshot *now)
{
    write_histogram(out, "rotorwire_commit_duration_seconds", &now->commit_time,
                    "How long writes to the store took.");
    prometheus_counter(out, "rotorwire_failed_commits_total", now->failed_commits,
                       "Writes to the store that failed.");
    prometheus_counter(out, "rotorwire_stored_bytes_total", now->stored_bytes,
                       "Bytes of checkpoints and records that were written to the store.");
}

static void write_clients(buffer *out, const net_server *server)
{
    uint64_t by_role[ROLE_COUNT] = {0};
    const connection *conn = NULL;
    TAILQ_FOREACH (conn, &server->connections, link)
        by_role[conn->role]++;
    describe(out, "rotorwire_clients", "gauge", "WebSockets that are open.");
    for (msg_Role role = msg_Role_VIEWER; role_names[role]; role++)
        write_labelled(out, "rotorwire_clients", "role", role_names[role], by_role[role]);
    prometheus_gauge(out, "rotorwire_max_clients", server->settings.max_connections,
                     "The limit on clients, as far as file descriptors allow.");
    prometheus_gauge(out, "rotorwire_handshakes", server->pending_by_ip.total,
                     "Sockets that are not clients: handshakes and downloads.");
}

static void write_traffic(buffer *out, const traffic_stats *counted)
{
    prometheus_counter(out, "rotorwire_connections_total", counted->connections,
                       "Clients that connected.");
    prometheus_counter(out, "rotorwire_received_bytes_total", counted->received_bytes,
                       "Bytes of messages from clients.");
    prometheus_counter(out, "rotorwire_sent_bytes_total", counted->sent_bytes,
                       "Bytes of messages and pages that were sent.");
    prometheus_gauge(out, "rotorwire_buffered_bytes", counted->buffered_bytes,
                     "Bytes of messages that wait in memory, in both directions.");
    prometheus_counter(out, "rotorwire_oversized_messages_total", counted->large_messages,
                       "Messages that passed their role's size limit.");
    prometheus_counter(out, "rotorwire_slowdowns_total", counted->slowdowns,
                       "Times that a client passed the command rate, and had to wait.");
    const char *turned_away = "rotorwire_turned_away_total";
    describe(out, turned_away, "counter",
             "Requests that were refused, and clients that were closed.");
    for (rejection each = NOT_REJECTED + 1; each < REJECTION_COUNT; each++)
        write_labelled(out, turned_away, "reason", rejections[each].label,
                       counted->rejections.counts[each]);
}

static void write_process(buffer *out)
{
    size_t resident = 0;
    uv_resident_set_memory(&resident);
    prometheus_gauge(out, "process_resident_memory_bytes", resident,
                     "Resident memory size in bytes.");
    describe(out, "process_cpu_seconds_total", "counter", "User and system processor time.");
    buffer_printf(out, "process_cpu_seconds_total %.6f\n", (double)clock() / CLOCKS_PER_SEC);
    describe(out, "rotorwire_build_info", "gauge", "The program's version.");
    write_labelled(out, "rotorwire_build_info", "version", ROTORWIRE_VERSION, 1);
}

void prometheus_write(net_server *server, buffer *out)
{
    metrics_snapshot now = registry_measure(server->worlds);
    write_worlds(out, &now);
    write_store(out, &now);
    write_clients(out, server);
    write_traffic(out, &server->traffic);
    if (server->router)
        server->router->ops->write_metrics(server->router, out);
    write_process(out);
    if (server->identity.holder)
        prometheus_gauge(out, "rotorwire_certificate_expiry_timestamp_seconds",
                         (uint64_t)server->identity.expiry, "When the TLS certificate expires.");
}
