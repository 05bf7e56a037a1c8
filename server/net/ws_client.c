#include "net/ws_client.h"

#include <ctype.h>
#include <signal.h>
#include <stdlib.h>

#include "base/text.h"
#include "net/handshake.h"
#include "proto/protobuf.h"

typedef struct ws_client {
    const ws_call *call;
    failure *why;
    buffer incoming;
    bool sent;
    bool welcomed;
    bool ended;
    bool is_done;
} ws_client;

/// The first cause stands. Returns what makes libwebsockets close.
static int give_up(ws_client *self, const char *what, span detail)
{
    if (!self->ended)
        fail(self->why, FAILURE_UNAVAILABLE, "%s%s", what, excerpt_of(detail).text);
    self->ended = true;
    return -1;
}

static const char *cannot_connect(const ws_client *self)
{
    return self->call->address.secure ? "cannot connect; is rotorwire serving there, with TLS?"
                                      : "cannot connect; is rotorwire serving there, without TLS?";
}

static int on_refused(ws_client *self, struct lws *socket)
{
    unsigned status = lws_http_client_http_response(socket);
    if (status == 0)
        return give_up(self, cannot_connect(self), span_of(""));
    char digits[16];
    snprintf(digits, sizeof digits, "%u", status);
    return give_up(self, "the server refused the connection with status ", span_of(digits));
}

static int on_closed_by_server(ws_client *self, span payload)
{
    const unsigned char *bytes = (const unsigned char *)payload.data;
    unsigned code = payload.size < 2 ? 0 : (unsigned)bytes[0] << 8 | bytes[1];
    span reason = code ? (span){payload.data + 2, payload.size - 2} : span_of("");
    if (self->welcomed)
        return give_up(self, "closed: ", reason);
    if (code == rejections[REJECT_NO_WORLD].close_code && self->call->world)
        return give_up(self, "there is no world ", span_of(self->call->world));
    if (code == rejections[REJECT_TOKEN_NEEDED].close_code && !self->call->token)
        return give_up(self, "a token is needed: set ROTORWIRE_TOKEN, or give --token",
                       span_of(""));
    return give_up(self, "refused: ", reason);
}

/// Only notes the cause. libwebsockets refuses such a certificate itself.
static void on_certificate(ws_client *self, X509_STORE_CTX *check)
{
    int error = X509_STORE_CTX_get_error(check);
    if (error != X509_V_OK)
        give_up(self, "the server's certificate is not trusted (see --ca): ",
                span_of(X509_verify_cert_error_string(error)));
}

static int add_token(const ws_client *self, struct lws *socket, unsigned char **at, size_t capacity)
{
    if (!self->call->token)
        return 0;
    buffer value = {0};
    buffer_printf(&value, "Bearer %s", self->call->token);
    int status = lws_add_http_header_by_token(socket, WSI_TOKEN_HTTP_AUTHORIZATION,
                                              (unsigned char *)value.data, (int)value.size, at,
                                              *at + capacity);
    buffer_free(&value);
    return status;
}

static int on_writable(ws_client *self, struct lws *socket)
{
    if (self->sent)
        return 0;
    self->sent = true;
    buffer bytes = {0};
    buffer_reserve(&bytes, LWS_PRE);
    bytes.size = LWS_PRE;
    protobuf_encode(&msg_ClientMessage_schema, self->call->command, &bytes);
    int written = lws_write(socket, (unsigned char *)bytes.data + LWS_PRE, bytes.size - LWS_PRE,
                            LWS_WRITE_BINARY);
    buffer_free(&bytes);
    return written < 0 ? -1 : 0;
}

static int on_receive(ws_client *self, struct lws *socket, span piece)
{
    if (self->ended)
        return -1;
    self->welcomed = true;
    buffer_append(&self->incoming, piece.data, piece.size);
    if (!lws_is_final_fragment(socket))
        return 0;
    arena memory = {0};
    msg_ServerMessage message;
    bool readable = protobuf_decode(&msg_ServerMessage_schema, buffer_span(&self->incoming),
                                    &message, &memory, SIZE_MAX, self->why);
    self->is_done = readable && !self->call->on_message(self->call->context, &message);
    self->ended = !readable || self->is_done;
    self->incoming.size = 0;
    arena_free(&memory);
    return self->ended ? -1 : 0;
}

static int on_socket_event(struct lws *socket, enum lws_callback_reasons reason, void *user,
                           void *in, size_t size)
{
    ws_client *self = lws_context_user(lws_get_context(socket));
    switch (reason) {
    case LWS_CALLBACK_OPENSSL_PERFORM_SERVER_CERT_VERIFICATION:
        on_certificate(self, user);
        return 0;
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
        return add_token(self, socket, in, size);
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
        return on_closed_by_server(self, (span){in, size});
    case LWS_CALLBACK_CLIENT_CLOSED:
        return give_up(self, "the connection was lost", span_of(""));
    default:
        return 0;
    }
}

/// The server would refuse it with a bare status.
static bool check_parameter(const char *option, const char *value, failure *why)
{
    return !strpbrk(span_of(value).data, "\r\n") ||
           fail(why, FAILURE_INVALID, "%s must not hold a line break", option);
}

static void append_parameter(buffer *path, const char *key, const char *value)
{
    buffer_append_text(path, key);
    for (const unsigned char *byte = (const unsigned char *)span_of(value).data; *byte; byte++)
        buffer_printf(path, isalnum(*byte) ? "%c" : "%%%02X", *byte);
}

static void run_session(ws_client *self, struct lws_context *context)
{
    const ws_call *call = self->call;
    buffer path = {0};
    const authority *server = &call->address.server;
    buffer_append_text(&path, call->address.folder);
    append_parameter(&path, "ws?world=", call->world);
    append_parameter(&path, "&name=", call->name);
    buffer_printf(&path, "&quiet=%s", call->quiet ? "true" : "false");
    if (call->address.query[0])
        buffer_printf(&path, "&%s", call->address.query);
    authority_text host = authority_format(server);
    bool is_localhost = strcmp(server->host, "localhost") == 0; // as --listen means it
    struct lws_client_connect_info destination = {
        .context = context,
        .address = is_localhost ? "127.0.0.1" : server->host,
        .port = server->port,
        .path = path.data,
        .host = host.text,
        .protocol = SUBPROTOCOL,
        .alpn = "http/1.1",
        // A redirection would take the token to another server.
        .ssl_connection =
            LCCSCF_HTTP_NO_FOLLOW_REDIRECT | (call->address.secure ? LCCSCF_USE_SSL : 0),
    };
    bool started = lws_client_connect_via_info(&destination) != NULL;
    while (started && !self->ended && lws_service(context, 0) >= 0)
        continue;
    give_up(self, cannot_connect(self), span_of(""));
    buffer_free(&path);
}

bool ws_client_run(const ws_call *call, failure *why)
{
    static const struct lws_protocols protocols[] = {
        {.name = SUBPROTOCOL, .callback = on_socket_event, .rx_buffer_size = 64 << 10},
        {0},
    };
    if (!check_parameter("--world", call->world, why) ||
        !check_parameter("--name", call->name, why))
        return false;
    ws_client self = {.call = call, .why = why};
    SSL_CTX *trust = call->address.secure ? tls_client_context(call->authorities, why) : NULL;
    if (call->address.secure && !trust)
        return false;
    struct lws_context_creation_info info = {
        .options = trust ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0,
        .provided_client_ssl_ctx = trust,
        .user = &self,
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = protocols,
        .fd_limit_per_thread = 8,
        .uid = -1,
        .gid = -1,
    };
    unsetenv("http_proxy"); // libwebsockets would use it even for this machine, ignoring no_proxy
    lws_set_log_level(0, NULL);
    struct lws_context *context = lws_create_context(&info);
    if (context) {
        signal(SIGPIPE, SIG_DFL); // libwebsockets ignores it, and `watch | head` should end quietly
        run_session(&self, context);
        lws_context_destroy(context);
    } else {
        fail(why, FAILURE_UNAVAILABLE, "cannot start libwebsockets");
    }
    SSL_CTX_free(trust);
    buffer_free(&self.incoming);
    return self.is_done;
}
