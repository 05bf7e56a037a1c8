#include "net/daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "cluster/drain.h"
#include "net/connection.h"
#include "net/http.h"
#include "net/listener.h"
#include "net/lobby.h"
#include "net/supervisor.h"
#include "net/sweep.h"

enum {
    FAREWELL_MS = 500, ///< for clients to read their last replies and the reason for closing
    PARENT_CHECK_MS = 100,
    MAX_HEADER_SIZE = 32 << 10, ///< other programs on localhost can leave large cookies
    /// A whole TLS record. If a read leaves part of one in OpenSSL just as its client is throttled,
    /// libwebsockets 4.1 loops for ever.
    TLS_READ_SIZE = 16 << 10,
};

static const int stop_signals[] = {SIGINT, SIGTERM};

typedef struct daemon_state {
    uv_loop_t loop;
    uv_signal_t signals[COUNT_OF(stop_signals)];
    uv_async_t drained;
    uv_timer_t farewell;
    uv_timer_t pulse;
    uv_timer_t sweep;
    uv_timer_t parent_check;
    pid_t parent;       ///< as the plan names it
    pid_t first_parent; ///< differs from that if a script lies between
    uv_signal_t hangup;
    uint64_t judged_revision;
    struct lws_protocols protocols[2];
    listener listeners[2];
    size_t listener_count;
    struct lws_context *context;
    net_server net_server;
} daemon_state;

static int on_socket_event(struct lws *socket, enum lws_callback_reasons reason, void *user,
                           void *in, size_t size)
{
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        return http_on_request(socket, in);
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return http_on_writable(socket);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return http_on_upgrade(socket, in);
    case LWS_CALLBACK_ESTABLISHED:
        return connection_on_open(user, socket);
    case LWS_CALLBACK_RECEIVE:
        return connection_on_receive(user, (span){in, size});
    case LWS_CALLBACK_RECEIVE_PONG:
        connection_on_pong(user);
        return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return connection_on_writable(user);
    case LWS_CALLBACK_CLOSED:
        if (user)
            connection_on_close(user);
        return 0;
    case LWS_CALLBACK_WSI_DESTROY:
        pending_on_destroy(socket);
        return 0;
    case LWS_CALLBACK_OPENSSL_LOAD_EXTRA_SERVER_VERIFY_CERTS:
        tls_present(user, &server_of(socket)->identity);
        return 0;
    default:
        return 0;
    }
}

static void on_news(void *conn)
{
    connection_attend(conn);
}

static void on_roll_call(uv_async_t *call)
{
    daemon_state *self = call->loop->data;
    for (connection *next, *conn = TAILQ_FIRST(&self->net_server.connections); conn; conn = next) {
        next = TAILQ_NEXT(conn, link);
        if (self->net_server.stopping || conn->phase == CONNECTION_DRAINED)
            connection_attend(conn);
    }
    if (self->net_server.stopping && TAILQ_EMPTY(&self->net_server.connections))
        uv_stop(&self->loop);
}

static void on_pulse(uv_timer_t *timer)
{
    daemon_state *self = timer->loop->data;
    for (connection *next, *conn = TAILQ_FIRST(&self->net_server.connections); conn; conn = next) {
        next = TAILQ_NEXT(conn, link);
        connection_check_pulse(conn);
    }
}

static void on_sweep(uv_timer_t *timer)
{
    daemon_state *self = timer->loop->data;
    sweep(&self->net_server, &self->judged_revision);
}

static bool load_identity(net_server *server, failure *why)
{
    const net_settings *settings = &server->settings;
    return !settings->certificate ||
           tls_identity_load(&server->identity, settings->certificate, settings->key, why);
}

static void on_hangup(uv_signal_t *handle, int number)
{
    (void)number;
    net_server *server = &((daemon_state *)handle->loop->data)->net_server;
    failure why;
    if (!load_identity(server, &why))
        log_error(NULL, "the old certificate stays in use: %s", failure_describe(&why).text);
    else
        log_info(NULL, "%s",
                 server->settings.certificate ? "the certificate was read again"
                                              : "there is no certificate to read again");
}

/// On a terminal, SIGHUP means that its window was closed.
static bool has_terminal(void)
{
    int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    return terminal >= 0 && close(terminal) == 0;
}

static void on_farewell_over(uv_timer_t *timer)
{
    uv_stop(timer->loop);
}

static void stop_serving(daemon_state *self)
{
    self->net_server.stopping = true;
    registry_stop(self->net_server.worlds);
    if (self->net_server.gateway)
        gateway_stop(self->net_server.gateway);
    uv_update_time(&self->loop);
    uv_timer_start(&self->farewell, on_farewell_over, FAREWELL_MS, 0);
    uv_async_send(&self->net_server.roll_call);
}

static void on_drained(uv_async_t *drained)
{
    stop_serving(drained->loop->data);
}

static void tell_drained(void *drained)
{
    uv_async_send(drained);
}

static void begin_to_stop(daemon_state *self, const char *cause)
{
    log_info(NULL, "stopping on %s", cause);
    uv_timer_stop(&self->parent_check);
    supervisor_notify("STOPPING=1");
    // With the default action back, a second signal ends even a tick that takes minutes.
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        uv_signal_stop(&self->signals[i]);
    self->net_server.draining = self->net_server.cluster != NULL;
    if (self->net_server.draining)
        cluster_drain(self->net_server.cluster, tell_drained, &self->drained);
    else
        stop_serving(self);
}

static void on_signal(uv_signal_t *handle, int number)
{
    begin_to_stop(handle->loop->data, number == SIGINT ? "SIGINT" : "SIGTERM");
}

/// PR_SET_PDEATHSIG would also fire when only the thread that started the daemon ends.
static void on_parent_check(uv_timer_t *timer)
{
    daemon_state *self = timer->loop->data;
    if (getppid() != self->first_parent || (kill(self->parent, 0) != 0 && errno == ESRCH))
        begin_to_stop(self, "the end of its parent");
}

static void open_loop(daemon_state *self)
{
    self->loop.data = self;
    TAILQ_INIT(&self->net_server.pending);
    TAILQ_INIT(&self->net_server.connections);
    notifier_open(&self->net_server.notifier, &self->loop, on_news);
    uv_async_init(&self->loop, &self->net_server.roll_call, on_roll_call);
    uv_async_init(&self->loop, &self->drained, on_drained);
    uv_timer_init(&self->loop, &self->farewell);
    uv_timer_init(&self->loop, &self->pulse);
    uv_timer_init(&self->loop, &self->sweep);
    uv_timer_start(&self->sweep, on_sweep, SWEEP_MS, SWEEP_MS);
    uv_timer_init(&self->loop, &self->parent_check);
    if (self->parent)
        uv_timer_start(&self->parent_check, on_parent_check, 0, PARENT_CHECK_MS);
    uint64_t round_ms = UINT64_C(1000) * self->net_server.settings.peer_timeout / PULSE_ROUNDS;
    if (round_ms > 0)
        uv_timer_start(&self->pulse, on_pulse, round_ms, round_ms);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        uv_signal_init(&self->loop, &self->signals[i]);
        uv_signal_start(&self->signals[i], on_signal, stop_signals[i]);
    }
    uv_signal_init(&self->loop, &self->hangup);
    if (self->net_server.settings.certificate || !has_terminal())
        uv_signal_start(&self->hangup, on_hangup, SIGHUP);
    signal(SIGPIPE, SIG_IGN);
}

static bool listen_on(daemon_state *self, authority *address, failure *why)
{
    return !address->host[0] || listener_open(&self->listeners[self->listener_count++], &self->loop,
                                              &self->net_server, address, why);
}

static bool start_websockets(daemon_state *self, failure *why)
{
    bool secure = self->net_server.settings.certificate != NULL;
    uint64_t tls_options =
        LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT | LWS_SERVER_OPTION_CREATE_VHOST_SSL_CTX;
    unsigned after_ours = self->net_server.settings.handshake_timeout + 5;
    self->protocols[0] = (struct lws_protocols){.name = SUBPROTOCOL,
                                                .callback = on_socket_event,
                                                .per_session_data_size = sizeof(connection),
                                                .rx_buffer_size = secure ? TLS_READ_SIZE : 0,
                                                .tx_packet_size = LWS_PRE + WRITE_SIZE};
    static const lws_retry_bo_t no_pings_of_its_own = {0};
    void *loops[] = {&self->loop};
    struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   LWS_SERVER_OPTION_VALIDATE_UTF8 | (secure ? tls_options : 0),
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = self->protocols,
        .alpn = "http/1.1",
        .pt_serv_buf_size = secure ? LWS_PRE + TLS_READ_SIZE : 0,
        .timeout_secs = after_ours,
        .timeout_secs_ah_idle = after_ours,
        .foreign_loops = loops,
        .pcontext = &self->context,
        .user = &self->net_server,
        .max_http_header_data = MAX_HEADER_SIZE,
        .retry_and_idle_policy = &no_pings_of_its_own,
        .uid = -1,
        .gid = -1,
    };
    lws_set_log_level(0, NULL);
    self->context = lws_create_context(&info);
    struct lws_vhost *vhost = self->context ? lws_create_vhost(self->context, &info) : NULL;
    for (size_t i = 0; i < self->listener_count; i++)
        self->listeners[i].vhost = vhost;
    return vhost || fail(why, FAILURE_INVALID,
                         "cannot start libwebsockets; is its libuv plugin "
                         "(libwebsockets-evlib-uv) installed?");
}

static bool open_gateway(daemon_state *self, failure *why)
{
    net_server *server = &self->net_server;
    if (server->cluster)
        server->gateway = gateway_open(server->cluster, server->worlds, &self->loop,
                                       server->settings.max_buffered, why);
    return !server->cluster || server->gateway;
}

static void close_gateway(net_server *server)
{
    if (!server->gateway)
        return;
    connection *conn = NULL;
    TAILQ_FOREACH(conn, &server->connections, link)
    connection_leave_world(conn);
    gateway_close(server->gateway);
}

/// libwebsockets closes its handles on our loop, and frees itself in a second call.
static void close_loop(daemon_state *self)
{
    self->net_server.stopping = false; // the roll call is about to go
    close_gateway(&self->net_server);
    for (size_t i = 0; i < self->listener_count; i++)
        listener_close(&self->listeners[i]);
    notifier_close(&self->net_server.notifier);
    uv_close((uv_handle_t *)&self->net_server.roll_call, NULL);
    uv_close((uv_handle_t *)&self->drained, NULL);
    uv_close((uv_handle_t *)&self->farewell, NULL);
    uv_close((uv_handle_t *)&self->pulse, NULL);
    uv_close((uv_handle_t *)&self->sweep, NULL);
    uv_close((uv_handle_t *)&self->parent_check, NULL);
    uv_close((uv_handle_t *)&self->hangup, NULL);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        uv_close((uv_handle_t *)&self->signals[i], NULL);
    if (self->context)
        lws_context_destroy(self->context);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    if (self->context)
        lws_context_destroy(self->context);
    uv_loop_close(&self->loop);
}

static bool start_worlds(daemon_state *self, const daemon_plan *plan, struct sim taken,
                         failure *why)
{
    if (registry_start(self->net_server.worlds, taken, why))
        return true;
    failure_text cause = failure_describe(why);
    return plan->store_name && fail(why, why->kind, "%s: %s", plan->store_name, cause.text);
}

static bool run(daemon_state *self, const daemon_plan *plan, struct sim taken, failure *why)
{
    net_settings *net = &self->net_server.settings;
    open_loop(self);
    // The world comes last, so that a daemon that cannot start overwrites no recording.
    bool ok = listen_on(self, &net->address, why) && listen_on(self, &net->loopback, why) &&
              load_identity(&self->net_server, why) && start_websockets(self, why) &&
              open_gateway(self, why);
    if (ok)
        ok = start_worlds(self, plan, taken, why);
    else
        sim_free(&taken);
    if (ok) {
        log_info(NULL, "version " ROTORWIRE_VERSION " is serving on %s",
                 authority_format(&net->address).text);
        plan->on_ready(plan->context, net);
        supervisor_notify("READY=1");
        uv_run(&self->loop, UV_RUN_DEFAULT);
    }
    registry_stop(self->net_server.worlds);
    close_loop(self);
    return ok;
}

bool daemon_serve(const daemon_plan *plan, struct sim taken, failure *why)
{
    daemon_state *self = allocate(sizeof *self);
    self->net_server.settings = plan->net;
    self->parent = (pid_t)plan->parent;
    self->first_parent = getppid();
    self->net_server.keys = plan->keys;
    self->net_server.cluster = (cluster *)plan->worlds.registry_backend;
    net_settings_fit_descriptors(&self->net_server.settings);
    self->net_server.worlds = registry_open(&plan->worlds);
    bool ok = self->net_server.worlds && uv_loop_init(&self->loop) == 0;
    if (ok) {
        ok = run(self, plan, taken, why);
    } else {
        fail(why, FAILURE_LIMIT, "the system has no thread or file descriptor to spare");
        sim_free(&taken);
    }
    if (self->net_server.worlds)
        registry_free(self->net_server.worlds);
    gateway_free(self->net_server.gateway);
    tls_identity_free(&self->net_server.identity);
    free(self);
    return ok;
}
