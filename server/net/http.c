#include "net/http.h"

#include <strings.h>

#include "net/web_files.h"

#define COMMON_HEADERS                                                                             \
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "           \
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "                    \
    "frame-ancestors 'none'\r\n"                                                                   \
    "X-Content-Type-Options: nosniff\r\n"                                                          \
    "Referrer-Policy: no-referrer\r\n"                                                             \
    "Cache-Control: no-cache\r\n"                                                                  \
    "Allow: GET, HEAD\r\n"                                                                         \
    "Connection: close\r\n"

static bool has_method(struct lws *socket, enum lws_token_indexes method)
{
    return lws_hdr_total_length(socket, method) > 0;
}

static const char *phrase_for(unsigned status)
{
    switch (status) {
    case HTTP_STATUS_OK:
        return "OK";
    case HTTP_STATUS_FORBIDDEN:
        return "Forbidden";
    case HTTP_STATUS_NOT_FOUND:
        return "Not Found";
    case HTTP_STATUS_METHOD_NOT_ALLOWED:
        return "Method Not Allowed";
    case HTTP_STATUS_REQ_URI_TOO_LONG:
        return "URI Too Long";
    default:
        return "Bad Request";
    }
}

/// Written out here because, before an upgrade, libwebsockets would answer in HTTP/1.0, which
/// WebSocket clients take for a broken server.
static bool write_head(struct lws *socket, unsigned status, const char *content_type, size_t size)
{
    buffer head = {0};
    buffer_printf(&head,
                  "HTTP/1.1 %u %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\n" COMMON_HEADERS
                  "\r\n",
                  status, phrase_for(status), content_type, size);
    bool ok = hub_write(socket, head.data, head.size, LWS_WRITE_HTTP_HEADERS);
    buffer_free(&head);
    return ok;
}

static int refuse(struct lws *socket, refusal verdict)
{
    size_t size = strlen(verdict.explanation);
    if (write_head(socket, verdict.status, "text/plain; charset=utf-8", size) &&
        !has_method(socket, WSI_TOKEN_HEAD_URI))
        hub_write(socket, verdict.explanation, size, LWS_WRITE_HTTP_FINAL);
    return -1;
}

static const web_file *find_file(const char *path)
{
    if (strcmp(path, "/") == 0)
        path = "/index.html";
    for (size_t i = 0; i < web_file_count; i++) {
        if (strcmp(path, web_files[i].path) == 0)
            return &web_files[i];
    }
    return NULL;
}

int http_on_request(struct lws *socket, download *state, const char *path)
{
    refusal verdict = handshake_check_host(socket);
    if (verdict.status)
        return refuse(socket, verdict);
    bool wants_body = has_method(socket, WSI_TOKEN_GET_URI);
    if (!wants_body && !has_method(socket, WSI_TOKEN_HEAD_URI))
        return refuse(socket, (refusal){HTTP_STATUS_METHOD_NOT_ALLOWED, "Use GET or HEAD.\n"});
    const web_file *file = find_file(path);
    if (!file)
        return refuse(socket, (refusal){HTTP_STATUS_NOT_FOUND,
                                        "The viewer is at /, and the WebSocket at /ws.\n"});
    if (!write_head(socket, HTTP_STATUS_OK, file->content_type, file->size) || !wants_body)
        return -1;
    state->rest = (span){(const char *)file->bytes, file->size};
    lws_callback_on_writable(socket);
    return 0;
}

/// It closes one call after the last write, when libwebsockets holds nothing back any more.
int http_on_writable(struct lws *socket, download *state)
{
    enum {
        PATIENCE_SECONDS = 60
    };
    size_t size = state->rest.size < WRITE_SIZE ? state->rest.size : WRITE_SIZE;
    if (size == 0 || !hub_write(socket, state->rest.data, size, LWS_WRITE_HTTP))
        return -1;
    state->rest = (span){state->rest.data + size, state->rest.size - size};
    lws_set_timeout(socket, PENDING_TIMEOUT_HTTP_CONTENT, PATIENCE_SECONDS);
    lws_callback_on_writable(socket);
    return 0;
}

int http_on_upgrade(struct lws *socket, const char *protocol)
{
    socket_request wanted;
    refusal verdict = strcasecmp(protocol, "websocket") == 0
                          ? handshake_read_upgrade(socket, &wanted)
                          : (refusal){HTTP_STATUS_BAD_REQUEST, "Use HTTP/1.1, or a WebSocket.\n"};
    return verdict.status ? refuse(socket, verdict) : 0;
}
