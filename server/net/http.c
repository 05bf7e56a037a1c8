#include "net/http.h"

#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "net/listener.h"
#include "net/prometheus.h"
#include "net/web_files.h"

#define PLAIN_TEXT "text/plain; charset=utf-8"

#define CONTENT_POLICY                                                                             \
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; "                 \
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'"

#define COMMON_HEADERS                                                                             \
    "X-Content-Type-Options: nosniff\r\n"                                                          \
    "Cross-Origin-Resource-Policy: same-origin\r\n"                                                \
    "Permissions-Policy: camera=(), microphone=(), geolocation=()\r\n"                             \
    "Referrer-Policy: no-referrer\r\n"                                                             \
    "Cache-Control: no-cache\r\n"                                                                  \
    "Allow: GET, HEAD\r\n"                                                                         \
    "Connection: close\r\n"

enum {
    TOO_MANY_REQUESTS = 429,
    STALL_SECONDS = 60, ///< with a download that makes no progress
};

static const char *phrase_for(unsigned status)
{
    switch (status) {
    case HTTP_STATUS_OK:
        return "OK";
    case HTTP_STATUS_NOT_MODIFIED:
        return "Not Modified";
    case HTTP_STATUS_UNAUTHORIZED:
        return "Unauthorized";
    case HTTP_STATUS_FORBIDDEN:
        return "Forbidden";
    case HTTP_STATUS_NOT_FOUND:
        return "Not Found";
    case HTTP_STATUS_METHOD_NOT_ALLOWED:
        return "Method Not Allowed";
    case HTTP_STATUS_REQ_URI_TOO_LONG:
        return "URI Too Long";
    case TOO_MANY_REQUESTS:
        return "Too Many Requests";
    case HTTP_STATUS_SERVICE_UNAVAILABLE:
        return "Service Unavailable";
    default:
        return "Bad Request";
    }
}

/// Written out here because, before an upgrade, libwebsockets would answer in HTTP/1.0, which
/// WebSocket clients take for a broken server.
static bool write_head(struct lws *socket, unsigned status, const char *content_type, size_t size,
                       const char *more_headers)
{
    buffer head = {0};
    buffer_printf(&head,
                  "HTTP/1.1 %u %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\n"
                  "Content-Security-Policy: " CONTENT_POLICY "%s\r\n" COMMON_HEADERS "%s\r\n",
                  status, phrase_for(status), content_type, size,
                  handshake_has_frame_key(socket) ? "" : "; frame-ancestors 'none'", more_headers);
    bool ok = server_write(socket, head.data, head.size, LWS_WRITE_HTTP_HEADERS);
    buffer_free(&head);
    return ok;
}

static int answer_text(struct lws *socket, unsigned status, const char *text)
{
    buffer line = {0};
    buffer_printf(&line, "%s\n", text);
    const char *challenge =
        status == HTTP_STATUS_UNAUTHORIZED ? "WWW-Authenticate: Bearer\r\n" : "";
    if (write_head(socket, status, PLAIN_TEXT, line.size, challenge) &&
        !has_header(socket, WSI_TOKEN_HEAD_URI))
        server_write(socket, line.data, line.size, LWS_WRITE_HTTP_FINAL);
    buffer_free(&line);
    return -1;
}

static int refuse(struct lws *socket, rejection rejected)
{
    ip_address address = handshake_client_address(socket, pending_of(socket)->peer);
    handshake_note_rejection(socket, rejected, &address);
    return answer_text(socket, rejections[rejected].status, rejections[rejected].reason);
}

static int start_download(struct lws *socket, const char *content_type, span content,
                          const char *more_headers)
{
    if (!write_head(socket, HTTP_STATUS_OK, content_type, content.size, more_headers) ||
        !has_header(socket, WSI_TOKEN_GET_URI))
        return -1;
    pending_of(socket)->download = content;
    pending_of(socket)->deadline = 0;
    lws_set_timeout(socket, PENDING_TIMEOUT_HTTP_CONTENT, STALL_SECONDS);
    lws_callback_on_writable(socket);
    return 0;
}

/// Anyone may ask, so the cause, which the log has, stays out of the answer.
static int answer_readiness(struct lws *socket)
{
    net_server *server = server_of(socket);
    failure why;
    if (server->stopping || server->draining)
        return answer_text(socket, HTTP_STATUS_SERVICE_UNAVAILABLE, "shutting down");
    if (!registry_is_ready(server->worlds, &why))
        return answer_text(socket, HTTP_STATUS_SERVICE_UNAVAILABLE, "changes are refused");
    return answer_text(socket, HTTP_STATUS_OK, "ready");
}

static int answer_metrics(struct lws *socket)
{
    rejection rejected = handshake_check_metrics_reader(socket);
    if (rejected)
        return refuse(socket, rejected);
    buffer *page = &pending_of(socket)->page;
    prometheus_write(server_of(socket), page);
    return start_download(socket, PROMETHEUS_CONTENT_TYPE, buffer_span(page), "");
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

/// An item of Accept-Encoding is a coding or "*", perhaps with a weight, as "gzip; q=0.5".
static bool accepts_gzip(struct lws *socket)
{
    header list = read_header(socket, WSI_TOKEN_HTTP_ACCEPT_ENCODING);
    bool accepts_any = false;
    for (span rest = span_of(list.text); rest.size > 0;) {
        span item = take_first_item(&rest);
        size_t length = strcspn(item.data, " \t;,");
        const char *weight = memchr(item.data, '=', item.size);
        bool is_accepted = !weight || strtod(weight + 1, NULL) > 0;
        if (length == strlen("gzip") && strncasecmp(item.data, "gzip", length) == 0)
            return is_accepted;
        if (span_is((span){item.data, length}, "*"))
            accepts_any = is_accepted;
    }
    return accepts_any;
}

/// A tag is quoted, so it is found whole in a list, also where a proxy has marked it as weak.
static bool is_cached(struct lws *socket, const char *etag)
{
    header tags = read_header(socket, WSI_TOKEN_HTTP_IF_NONE_MATCH);
    return strstr(tags.text, etag) || strcmp(tags.text, "*") == 0;
}

static int answer_file(struct lws *socket, const web_file *file)
{
    bool compresses = accepts_gzip(socket);
    const web_content *content = compresses ? &file->gzip : &file->plain;
    char more[128];
    snprintf(more, sizeof more, "ETag: %s\r\nVary: Accept-Encoding\r\n%s", content->etag,
             compresses ? "Content-Encoding: gzip\r\n" : "");
    if (!is_cached(socket, content->etag))
        return start_download(socket, file->content_type, (span){content->bytes, content->size},
                              more);
    write_head(socket, HTTP_STATUS_NOT_MODIFIED, file->content_type, content->size, more);
    return -1;
}

int http_on_request(struct lws *socket, const char *path)
{
    if (handshake_check_request_line(socket))
        return refuse(socket, REJECT_REQUEST_LINE);
    if (!has_header(socket, WSI_TOKEN_GET_URI) && !has_header(socket, WSI_TOKEN_HEAD_URI))
        return refuse(socket, REJECT_METHOD);
    // A load balancer's probes come under any name.
    if (strcmp(path, "/healthz") == 0)
        return answer_text(socket, HTTP_STATUS_OK, "ok");
    if (strcmp(path, "/readyz") == 0)
        return answer_readiness(socket);
    if (handshake_check_host(socket))
        return refuse(socket, REJECT_HOST);
    if (strcmp(path, "/metrics") == 0)
        return answer_metrics(socket);
    const web_file *file = find_file(path);
    return file ? answer_file(socket, file) : refuse(socket, REJECT_PATH);
}

/// It closes one call after the last write, when libwebsockets holds nothing back any more.
int http_on_writable(struct lws *socket)
{
    span *rest = &pending_of(socket)->download;
    size_t size = rest->size < WRITE_SIZE ? rest->size : WRITE_SIZE;
    if (size == 0 || !server_write(socket, rest->data, size, LWS_WRITE_HTTP))
        return -1;
    *rest = (span){rest->data + size, rest->size - size};
    lws_set_timeout(socket, PENDING_TIMEOUT_HTTP_CONTENT, STALL_SECONDS);
    lws_callback_on_writable(socket);
    return 0;
}

int http_on_upgrade(struct lws *socket, char *protocol)
{
    // An offer of HTTP/2 is declined by answering in HTTP/1.1. libwebsockets has no result for
    // that, but it looks at this text again, and goes on as without an offer if it names no
    // protocol.
    if (strcasecmp(protocol, "h2c") == 0) {
        protocol[0] = '\0';
        return 0;
    }
    pending_socket *pending = pending_of(socket);
    pending->rejected = strcasecmp(protocol, "websocket") == 0
                            ? handshake_read_upgrade(socket, pending->peer, &pending->wanted)
                            : REJECT_UPGRADE;
    if (!pending->rejected ||
        (rejections[pending->rejected].close_code && handshake_offers_subprotocol(socket)))
        return 0;
    return refuse(socket, pending->rejected);
}
