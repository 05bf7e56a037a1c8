#include "net/client.h"

#include <ctype.h>
#include <libwebsockets.h>
#include <signal.h>
#include <stdlib.h>

#include "base/text.h"
#include "codec/protobuf.h"

typedef struct client {
    const client_visit *visit;
    failure *why;
    buffer incoming;
    bool sent;
    bool ended;
    bool satisfied;
} client;

/// The first cause stands. Returns what makes libwebsockets close.
static int give_up(client *self, const char *what, span detail)
{
    if (!self->ended)
        fail(self->why, FAILURE_UNAVAILABLE, "%s%s", what, excerpt_of(detail).text);
    self->ended = true;
    return -1;
}

static int on_refused(client *self, struct lws *socket)
{
    switch (lws_http_client_http_response(socket)) {
    case 0:
        return give_up(self, "cannot connect; is rotorwire serving there?", span_of(""));
    case HTTP_STATUS_NOT_FOUND:
        return give_up(self, "there is no world ", span_of(self->visit->world));
    default:
        return give_up(self, "the server refused the connection", span_of(""));
    }
}

static int on_writable(client *self, struct lws *socket)
{
    if (self->sent)
        return 0;
    self->sent = true;
    buffer bytes = {0};
    buffer_reserve(&bytes, LWS_PRE);
    bytes.size = LWS_PRE;
    protobuf_encode(&msg_ClientMessage_schema, self->visit->command, &bytes);
    int written = lws_write(socket, (unsigned char *)bytes.data + LWS_PRE, bytes.size - LWS_PRE,
                            LWS_WRITE_BINARY);
    buffer_free(&bytes);
    return written < 0 ? -1 : 0;
}

static int on_receive(client *self, struct lws *socket, span piece)
{
    if (self->ended)
        return -1;
    buffer_append(&self->incoming, piece.data, piece.size);
    if (!lws_is_final_fragment(socket))
        return 0;
    arena memory = {0};
    msg_ServerMessage message;
    bool readable = protobuf_decode(&msg_ServerMessage_schema, buffer_span(&self->incoming),
                                    &message, &memory, SIZE_MAX, self->why);
    self->satisfied = readable && !self->visit->on_message(self->visit->context, &message);
    self->ended = !readable || self->satisfied;
    self->incoming.size = 0;
    arena_free(&memory);
    return self->ended ? -1 : 0;
}

static int on_socket_event(struct lws *socket, enum lws_callback_reasons reason, void *user,
                           void *in, size_t size)
{
    client *self = user;
    size_t code_size = size < 2 ? size : 2;
    switch (reason) {
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
        return on_refused(self, socket);
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
        lws_callback_on_writable(socket);
        return 0;
    case LWS_CALLBACK_CLIENT_WRITEABLE:
        return on_writable(self, socket);
    case LWS_CALLBACK_CLIENT_RECEIVE:
        return on_receive(self, socket, (span){in, size});
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        return give_up(self, "closed: ", (span){(const char *)in + code_size, size - code_size});
    case LWS_CALLBACK_CLIENT_CLOSED:
        return give_up(self, "the connection was lost", span_of(""));
    default:
        return 0;
    }
}

static void append_parameter(buffer *path, const char *key, const char *value)
{
    buffer_append_text(path, key);
    for (const unsigned char *byte = (const unsigned char *)span_of(value).data; *byte; byte++)
        buffer_printf(path, isalnum(*byte) ? "%c" : "%%%02X", *byte);
}

static void converse(client *self, struct lws_context *context)
{
    const client_visit *visit = self->visit;
    buffer path = {0};
    append_parameter(&path, "/ws?world=", visit->world);
    append_parameter(&path, "&name=", visit->name);
    buffer_printf(&path, "&quiet=%s", visit->quiet ? "true" : "false");
    authority_text host = authority_format(&visit->server);
    bool is_localhost = strcmp(visit->server.host, "localhost") == 0; // as --listen means it
    struct lws_client_connect_info destination = {
        .context = context,
        .address = is_localhost ? "127.0.0.1" : visit->server.host,
        .port = visit->server.port,
        .path = path.data,
        .host = host.text,
        .userdata = self,
    };
    bool started = lws_client_connect_via_info(&destination) != NULL;
    while (started && !self->ended && lws_service(context, 0) >= 0)
        continue;
    give_up(self, "cannot connect; is rotorwire serving there?", span_of(""));
    buffer_free(&path);
}

bool client_run(const client_visit *visit, failure *why)
{
    static const struct lws_protocols protocols[] = {
        {.name = "rotorwire", .callback = on_socket_event, .rx_buffer_size = 64 << 10},
        {0},
    };
    struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = protocols,
        .fd_limit_per_thread = 8,
        .uid = -1,
        .gid = -1,
    };
    unsetenv("http_proxy"); // libwebsockets would use it even for this machine, ignoring no_proxy
    lws_set_log_level(0, NULL);
    struct lws_context *context = lws_create_context(&info);
    if (!context)
        return fail(why, FAILURE_UNAVAILABLE, "cannot start libwebsockets");
    signal(SIGPIPE, SIG_DFL); // libwebsockets ignores it, and `watch | head` should end quietly
    client self = {.visit = visit, .why = why};
    converse(&self, context);
    lws_context_destroy(context);
    buffer_free(&self.incoming);
    return self.satisfied;
}
