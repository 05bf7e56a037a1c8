#include "net/daemon.h"

#include <signal.h>
#include <stdlib.h>

#include "net/connection.h"
#include "net/http.h"
#include "net/listener.h"

enum {
    FAREWELL_MS = 500, ///< for clients to read their last replies and the reason for closing
    MAX_HEADER_SIZE = 32 << 10, ///< other programs on localhost can leave large cookies
};

static const int stop_signals[] = {SIGINT, SIGTERM};

typedef struct server {
    uv_loop_t loop;
    uv_signal_t signals[COUNT_OF(stop_signals)];
    uv_timer_t farewell;
    uv_timer_t pulse;
    uint32_t peer_timeout;
    listener listener;
    struct lws_context *context;
    hub hub;
} server;

/// What libwebsockets keeps for each socket.
typedef struct peer {
    download download;
    connection connection;
} peer;

static int on_socket_event(struct lws *socket, enum lws_callback_reasons reason, void *user,
                           void *in, size_t size)
{
    peer *state = user;
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        return http_on_request(socket, &state->download, in);
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return state ? http_on_writable(socket, &state->download) : -1;
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return http_on_upgrade(socket, in);
    case LWS_CALLBACK_ESTABLISHED:
        return connection_on_open(&state->connection, socket);
    case LWS_CALLBACK_RECEIVE:
        return connection_on_receive(&state->connection, (span){in, size});
    case LWS_CALLBACK_RECEIVE_PONG:
        connection_on_pong(&state->connection);
        return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return connection_on_writable(&state->connection);
    case LWS_CALLBACK_CLOSED:
        if (state)
            connection_on_close(&state->connection);
        return 0;
    default:
        return 0;
    }
}

static void on_bell(uv_async_t *bell)
{
    server *self = bell->loop->data;
    for (connection *next, *client = TAILQ_FIRST(&self->hub.connections); client; client = next) {
        next = TAILQ_NEXT(client, link);
        connection_attend(client);
    }
    if (self->hub.stopping && TAILQ_EMPTY(&self->hub.connections))
        uv_stop(&self->loop);
}

static void on_pulse(uv_timer_t *timer)
{
    server *self = timer->loop->data;
    for (connection *next, *client = TAILQ_FIRST(&self->hub.connections); client; client = next) {
        next = TAILQ_NEXT(client, link);
        connection_check_pulse(client);
    }
}

static void on_farewell_over(uv_timer_t *timer)
{
    uv_stop(timer->loop);
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    server *self = handle->loop->data;
    self->hub.stopping = true;
    // With the default action back, a second signal ends even a tick that takes minutes.
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        uv_signal_stop(&self->signals[i]);
    directory_stop(self->hub.worlds);
    uv_update_time(&self->loop);
    uv_timer_start(&self->farewell, on_farewell_over, FAREWELL_MS, 0);
    uv_async_send(&self->hub.bell);
}

static void open_loop(server *self)
{
    self->loop.data = self;
    TAILQ_INIT(&self->hub.connections);
    uv_async_init(&self->loop, &self->hub.bell, on_bell);
    uv_timer_init(&self->loop, &self->farewell);
    uv_timer_init(&self->loop, &self->pulse);
    uint64_t round_ms = UINT64_C(1000) * self->peer_timeout / PULSE_ROUNDS;
    if (round_ms > 0)
        uv_timer_start(&self->pulse, on_pulse, round_ms, round_ms);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        uv_signal_init(&self->loop, &self->signals[i]);
        uv_signal_start(&self->signals[i], on_signal, stop_signals[i]);
    }
    signal(SIGPIPE, SIG_IGN);
}

static bool start_websockets(server *self, failure *why)
{
    static const struct lws_protocols protocols[] = {
        {.name = "rotorwire",
         .callback = on_socket_event,
         .per_session_data_size = sizeof(peer),
         .tx_packet_size = LWS_PRE + WRITE_SIZE},
        {0},
    };
    static const lws_retry_bo_t no_pings_of_its_own = {0};
    void *loops[] = {&self->loop};
    struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   LWS_SERVER_OPTION_VALIDATE_UTF8,
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .foreign_loops = loops,
        .pcontext = &self->context,
        .user = &self->hub,
        .max_http_header_data = MAX_HEADER_SIZE,
        .retry_and_idle_policy = &no_pings_of_its_own,
        .uid = -1,
        .gid = -1,
    };
    lws_set_log_level(0, NULL);
    self->context = lws_create_context(&info);
    self->listener.vhost = self->context ? lws_create_vhost(self->context, &info) : NULL;
    return self->listener.vhost || fail(why, FAILURE_INVALID,
                                        "cannot start libwebsockets; is its libuv plugin "
                                        "(libwebsockets-evlib-uv) installed?");
}

/// libwebsockets closes its handles on our loop, and frees itself in a second call.
static void close_loop(server *self)
{
    self->hub.stopping = false; // the bell is about to go
    uv_close((uv_handle_t *)&self->listener.socket, NULL);
    uv_close((uv_handle_t *)&self->hub.bell, NULL);
    uv_close((uv_handle_t *)&self->farewell, NULL);
    uv_close((uv_handle_t *)&self->pulse, NULL);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        uv_close((uv_handle_t *)&self->signals[i], NULL);
    if (self->context)
        lws_context_destroy(self->context);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    if (self->context)
        lws_context_destroy(self->context);
    uv_loop_close(&self->loop);
}

static bool run(server *self, production taken, authority address,
                void (*on_ready)(const authority *), failure *why)
{
    open_loop(self);
    self->hub.loopback_only = authority_is_loopback(&address);
    // The world comes last, so that a daemon that cannot start overwrites no recording.
    bool ok =
        listener_open(&self->listener, &self->loop, &address, why) && start_websockets(self, why);
    if (ok)
        ok = directory_add(self->hub.worlds, DEFAULT_WORLD, taken, why);
    else
        production_free(&taken);
    if (ok) {
        on_ready(&address);
        uv_run(&self->loop, UV_RUN_DEFAULT);
    }
    directory_stop(self->hub.worlds);
    close_loop(self);
    return ok;
}

bool daemon_serve(production taken, authority address, uint32_t peer_timeout,
                  void (*on_ready)(const authority *), failure *why)
{
    server *self = allocate(sizeof *self);
    self->peer_timeout = peer_timeout;
    self->hub.worlds = directory_create();
    bool ok = self->hub.worlds && uv_loop_init(&self->loop) == 0;
    if (ok) {
        ok = run(self, taken, address, on_ready, why);
    } else {
        fail(why, FAILURE_LIMIT, "the system has no thread or file descriptor to spare");
        production_free(&taken);
    }
    if (self->hub.worlds)
        directory_free(self->hub.worlds);
    free(self);
    return ok;
}
