#include "net/handshake.h"

#include <stdio.h>

#include "base/text.h"
#include "net/address.h"

typedef struct header {
    char text[512];
} header;

/// A header that is missing or too long is "", which no check accepts.
static header read_header(struct lws *socket, enum lws_token_indexes name)
{
    header value;
    if (lws_hdr_copy(socket, value.text, sizeof value.text, name) <= 0)
        value.text[0] = '\0';
    return value;
}

refusal handshake_check_host(struct lws *socket)
{
    if (host_is_allowed(read_header(socket, WSI_TOKEN_HOST).text, hub_of(socket)->loopback_only))
        return (refusal){0};
    return (refusal){
        HTTP_STATUS_FORBIDDEN,
        "The Host header does not name this server. Use the address that it printed.\n"};
}

/// Browsers always send an Origin, so a request without one is not from a web page.
static bool is_from_foreign_page(struct lws *socket)
{
    return lws_hdr_total_length(socket, WSI_TOKEN_ORIGIN) > 0 &&
           !origin_is_allowed(read_header(socket, WSI_TOKEN_ORIGIN).text,
                              read_header(socket, WSI_TOKEN_HOST).text);
}

/// NULL if the parameter has another name, or no value.
static const char *value_of(const char *parameter, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(parameter, prefix, length) == 0 && parameter[length] ? parameter + length : NULL;
}

static const refusal no_such_world = {HTTP_STATUS_NOT_FOUND, "There is no world of that name.\n"};

static bool copy_whole(char *out, size_t capacity, const char *text)
{
    return (size_t)snprintf(out, capacity, "%s", text) < capacity && utf8_is_valid(span_of(text));
}

/// Reads one of two words.
static bool read_choice(const char *value, const char *no, const char *yes, bool *choice)
{
    *choice = strcmp(value, yes) == 0;
    return *choice || strcmp(value, no) == 0;
}

static refusal read_parameter(const char *parameter, socket_request *wanted)
{
    introduction *hello = &wanted->hello;
    const char *value = value_of(parameter, "world=");
    if (value && !copy_whole(wanted->world, sizeof wanted->world, value))
        return no_such_world;
    value = value_of(parameter, "name=");
    if (value && !copy_whole(hello->name, sizeof hello->name, value))
        return (refusal){HTTP_STATUS_BAD_REQUEST, "The name must be at most 64 bytes of UTF-8.\n"};
    value = value_of(parameter, "quiet=");
    if (value && !read_choice(value, "false", "true", &hello->quiet))
        return (refusal){HTTP_STATUS_BAD_REQUEST, "quiet must be true or false.\n"};
    value = value_of(parameter, "format=");
    bool json = hello->encoding == ENCODING_JSON;
    if (value && !read_choice(value, "protobuf", "json", &json))
        return (refusal){HTTP_STATUS_BAD_REQUEST, "The format must be json or protobuf.\n"};
    hello->encoding = json ? ENCODING_JSON : ENCODING_PROTOBUF;
    return (refusal){0};
}

static refusal read_query(struct lws *socket, socket_request *wanted)
{
    refusal verdict = {0};
    for (int i = 0; !verdict.status; i++) {
        header parameter;
        if (lws_hdr_fragment_length(socket, WSI_TOKEN_HTTP_URI_ARGS, i) == 0)
            break;
        if (lws_hdr_copy_fragment(socket, parameter.text, sizeof parameter.text,
                                  WSI_TOKEN_HTTP_URI_ARGS, i) < 0)
            return (refusal){HTTP_STATUS_REQ_URI_TOO_LONG, "A query parameter is too long.\n"};
        verdict = read_parameter(parameter.text, wanted);
    }
    return verdict;
}

refusal handshake_read_upgrade(struct lws *socket, socket_request *wanted)
{
    *wanted = (socket_request){.world = DEFAULT_WORLD};
    refusal verdict = handshake_check_host(socket);
    if (verdict.status)
        return verdict;
    if (is_from_foreign_page(socket))
        return (refusal){HTTP_STATUS_FORBIDDEN, "Pages of another Origin may not connect.\n"};
    if (strcmp(read_header(socket, WSI_TOKEN_GET_URI).text, "/ws") != 0)
        return (refusal){HTTP_STATUS_NOT_FOUND, "The WebSocket is at /ws.\n"};
    verdict = read_query(socket, wanted);
    if (!verdict.status && !directory_has(hub_of(socket)->worlds, wanted->world))
        return no_such_world;
    return verdict;
}
