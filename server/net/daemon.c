#include "net/daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/un.h>
#include <unistd.h>

#include "net/connection.h"
#include "net/http.h"
#include "net/listener.h"
#include "room/loop.h"
#include "room/recovery.h"

enum {
    GRACE_MS = 500, ///< for clients to read their last replies and the reason for closing
    PARENT_CHECK_MS = 100,
    HOUSEKEEPING_MS = 100,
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
    uv_timer_t grace;
    uv_timer_t heartbeat;
    uv_timer_t housekeeping;
    uv_timer_t parent_check;
    pid_t parent;       ///< as the plan names it
    pid_t first_parent; ///< differs from that if a script lies between
    uv_signal_t hangup;

    struct lws_protocols protocols[2];
    listener listeners[2];
    size_t listener_count;
    struct lws_context *context;
    net_server net;
} daemon_state;

/// Tells systemd a state such as "READY=1" if it has asked for that, as sd_notify(3) describes.
static void notify_systemd(const char *state)
{
    const char *path = getenv("NOTIFY_SOCKET");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = path ? strlen(path) : 0;
    if (length == 0 || length > sizeof address.sun_path)
        return;
    memcpy(address.sun_path, path, length);
    if (path[0] == '@') // in the abstract namespace
        address.sun_path[0] = '\0';
    int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (sender < 0 || sendto(sender, state, strlen(state), MSG_DONTWAIT, (void *)&address,
                             (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length)) < 0)
        log_warning(NULL, "cannot tell the supervisor %s: %s", state, strerror(errno));
    if (sender >= 0)
        close(sender);
}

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

static void on_queue_changed(void *conn)
{
    connection_update(conn);
}

static void on_close_check(uv_async_t *call)
{
    daemon_state *self = call->loop->data;
    for (connection *next, *conn = TAILQ_FIRST(&self->net.connections); conn; conn = next) {
        next = TAILQ_NEXT(conn, link);
        if (self->net.stopping || conn->phase == CONNECTION_DRAINED)
            connection_update(conn);
    }
    if (self->net.stopping && TAILQ_EMPTY(&self->net.connections))
        uv_stop(&self->loop);
}

static void on_heartbeat(uv_timer_t *timer)
{
    daemon_state *self = timer->loop->data;
    for (connection *next, *conn = TAILQ_FIRST(&self->net.connections); conn; conn = next) {
        next = TAILQ_NEXT(conn, link);
        connection_heartbeat(conn);
    }
}

static void on_housekeeping(uv_timer_t *timer)
{
    daemon_state *self = timer->loop->data;
    net_server *server = &self->net;
    pending_drop_expired(server, uv_hrtime());
    if (server->router)
        server->router->ops->tick(server->router, (uint32_t)server->connections_by_ip.total);
    connections_enforce_limits(server);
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
    net_server *server = &((daemon_state *)handle->loop->data)->net;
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

static void on_grace_over(uv_timer_t *timer)
{
    uv_stop(timer->loop);
}

static void stop_serving(daemon_state *self)
{
    self->net.stopping = true;
    registry_stop(self->net.worlds);
    if (self->net.router)
        self->net.router->ops->stop(self->net.router);
    uv_update_time(&self->loop);
    uv_timer_start(&self->grace, on_grace_over, GRACE_MS, 0);
    uv_async_send(&self->net.close_check);
}

static void on_drained(uv_async_t *drained)
{
    stop_serving(drained->loop->data);
}

static void signal_drained(void *drained)
{
    uv_async_send(drained);
}

static void begin_to_stop(daemon_state *self, const char *cause)
{
    log_info(NULL, "stopping on %s", cause);
    uv_timer_stop(&self->parent_check);
    notify_systemd("STOPPING=1");
    // With the default action back, a second signal ends even a tick that takes minutes.
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        uv_signal_stop(&self->signals[i]);
    self->net.draining = self->net.router != NULL;
    if (self->net.draining)
        self->net.router->ops->drain(self->net.router, signal_drained, &self->drained);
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
    TAILQ_INIT(&self->net.pending);
    TAILQ_INIT(&self->net.connections);
    notifier_open(&self->net.notifier, &self->loop, on_queue_changed);
    uv_async_init(&self->loop, &self->net.close_check, on_close_check);
    uv_async_init(&self->loop, &self->drained, on_drained);
    uv_timer_init(&self->loop, &self->grace);
    uv_timer_init(&self->loop, &self->heartbeat);
    uv_timer_init(&self->loop, &self->housekeeping);
    uv_timer_start(&self->housekeeping, on_housekeeping, HOUSEKEEPING_MS, HOUSEKEEPING_MS);
    uv_timer_init(&self->loop, &self->parent_check);
    if (self->parent)
        uv_timer_start(&self->parent_check, on_parent_check, 0, PARENT_CHECK_MS);
    uint64_t round_ms = UINT64_C(1000) * self->net.settings.peer_timeout / HEARTBEAT_ROUNDS;
    if (round_ms > 0)
        uv_timer_start(&self->heartbeat, on_heartbeat, round_ms, round_ms);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        uv_signal_init(&self->loop, &self->signals[i]);
        uv_signal_start(&self->signals[i], on_signal, stop_signals[i]);
    }
    uv_signal_init(&self->loop, &self->hangup);
    if (self->net.settings.certificate || !has_terminal())
        uv_signal_start(&self->hangup, on_hangup, SIGHUP);
    signal(SIGPIPE, SIG_IGN);
}

static bool listen_on(daemon_state *self, authority *address, failure *why)
{
    return !address->host[0] || listener_open(&self->listeners[self->listener_count++], &self->loop,
                                              &self->net, address, why);
}

static bool start_websockets(daemon_state *self, failure *why)
{
    bool secure = self->net.settings.certificate != NULL;
    uint64_t tls_options =
        LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT | LWS_SERVER_OPTION_CREATE_VHOST_SSL_CTX;
    unsigned after_ours = self->net.settings.handshake_timeout + 5;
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
        .user = &self->net,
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

/// `wanted` may be NULL.
static bool start_router(daemon_state *self, router *wanted, failure *why)
{
    net_server *server = &self->net;
    if (wanted && !wanted->ops->start(wanted, server->worlds, &self->loop, &server->settings, why))
        return false;
    server->router = wanted;
    return true;
}

static void close_router(net_server *server)
{
    if (!server->router)
        return;
    connection *conn = NULL;
    TAILQ_FOREACH (conn, &server->connections, link)
        connection_leave_world(conn);
    server->router->ops->close(server->router);
    server->router = NULL;
}

/// libwebsockets closes its handles on our loop, and frees itself in a second call.
static void close_loop(daemon_state *self)
{
    self->net.stopping = false; // the close check is about to go
    close_router(&self->net);
    for (size_t i = 0; i < self->listener_count; i++)
        listener_close(&self->listeners[i]);
    notifier_close(&self->net.notifier);
    uv_close((uv_handle_t *)&self->net.close_check, NULL);
    uv_close((uv_handle_t *)&self->drained, NULL);
    uv_close((uv_handle_t *)&self->grace, NULL);
    uv_close((uv_handle_t *)&self->heartbeat, NULL);
    uv_close((uv_handle_t *)&self->housekeeping, NULL);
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

static bool start_worlds(daemon_state *self, const daemon_plan *plan, room_def first, failure *why)
{
    if (registry_start(self->net.worlds, first, why))
        return true;
    failure_text cause = failure_describe(why);
    return plan->store_name && fail(why, why->kind, "%s: %s", plan->store_name, cause.text);
}

static bool run(daemon_state *self, const daemon_plan *plan, room_def first, failure *why)
{
    net_settings *net = &self->net.settings;
    open_loop(self);
    // The world comes last, so that a daemon that cannot start overwrites no recording.
    bool ok = listen_on(self, &net->address, why) && listen_on(self, &net->loopback, why) &&
              load_identity(&self->net, why) && start_websockets(self, why) &&
              start_router(self, plan->router, why);
    if (ok)
        ok = start_worlds(self, plan, first, why);
    else
        room_def_free(&first);
    if (ok) {
        log_info(NULL, "version " ROTORWIRE_VERSION " is serving on %s",
                 authority_format(&net->address).text);
        plan->on_ready(plan->context, net);
        notify_systemd("READY=1");
        uv_run(&self->loop, UV_RUN_DEFAULT);
    }
    registry_stop(self->net.worlds);
    close_loop(self);
    return ok;
}

bool daemon_serve(const daemon_plan *plan, room_def first, failure *why)
{
    daemon_state *self = allocate(sizeof *self);
    self->net.settings = plan->net;
    self->parent = (pid_t)plan->parent;
    self->first_parent = getppid();
    self->net.keys = plan->keys;

    net_settings_fit_descriptors(&self->net.settings);
    self->net.worlds = registry_open(&plan->worlds, &room_loop_ops);
    bool ok = self->net.worlds && uv_loop_init(&self->loop) == 0;
    if (ok) {
        ok = run(self, plan, first, why);
    } else {
        fail(why, FAILURE_LIMIT, "the system has no thread or file descriptor to spare");
        room_def_free(&first);
    }
    if (self->net.worlds)
        registry_free(self->net.worlds);

    tls_identity_free(&self->net.identity);
    free(self);
    return ok;
}
