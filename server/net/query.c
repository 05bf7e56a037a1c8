#include "net/query.h"

#include <stdio.h>

#include "base/text.h"
#include "net/headers.h"

typedef enum parameter {
    WORLD,
    TOKEN,
    NAME,
    SESSION,
    ROLE,
    QUIET,
    FORMAT,
    PARAMETER_COUNT,
} parameter;

static const char *const keys[PARAMETER_COUNT] = {
    [WORLD] = "world", [TOKEN] = "token", [NAME] = "name",     [SESSION] = "session",
    [ROLE] = "role",   [QUIET] = "quiet", [FORMAT] = "format",
};

/// libwebsockets ends an address at a space, and at a CR or an LF even if that was escaped. It then
/// does not find the version of HTTP after it.
rejection query_check_whole(struct lws *socket)
{
    header version = read_header(socket, WSI_TOKEN_HTTP);
    bool is_whole = strcmp(version.text, "HTTP/1.1") == 0 || strcmp(version.text, "HTTP/1.0") == 0;
    return is_whole ? NOT_REJECTED : REJECT_REQUEST_LINE;
}

/// An empty value counts as none. Unknown keys may be meant for a proxy, and are passed over.
static rejection take_parameter(const char *text, header values[PARAMETER_COUNT])
{
    // libwebsockets gives "/" for an empty parameter at the end.
    if (!text[0] || strcmp(text, "/") == 0)
        return NOT_REJECTED;
    span key = {text, strcspn(text, "=")};
    if (!text[key.size])
        return REJECT_PARAMETER;
    const char *value = text + key.size + 1;
    for (size_t i = 0; i < PARAMETER_COUNT && value[0]; i++) {
        if (!span_is(key, keys[i]))
            continue;
        if (values[i].text[0] && strcmp(values[i].text, value) != 0)
            return REJECT_REPEATED_PARAMETER;
        snprintf(values[i].text, sizeof values[i].text, "%s", value);
    }
    return NOT_REJECTED;
}

static rejection take_parameters(struct lws *socket, header values[PARAMETER_COUNT])
{
    rejection verdict = NOT_REJECTED;
    for (int i = 0; !verdict; i++) {
        header next;
        if (lws_hdr_fragment_length(socket, WSI_TOKEN_HTTP_URI_ARGS, i) >= (int)sizeof next.text)
            return REJECT_LONG_QUERY;
        // Only this tells the end of the query from an empty parameter.
        if (lws_hdr_copy_fragment(socket, next.text, sizeof next.text, WSI_TOKEN_HTTP_URI_ARGS, i) <
            0)
            break;
        verdict = take_parameter(next.text, values);
    }
    return verdict;
}

static bool copy_whole(char *out, size_t capacity, const char *text)
{
    return (size_t)snprintf(out, capacity, "%s", text) < capacity && utf8_is_valid(span_of(text));
}

/// Reads one of two words, of which `no` is the default.
static bool read_choice(const char *value, const char *no, const char *yes, bool *choice)
{
    *choice = strcmp(value, yes) == 0;
    return *choice || !value[0] || strcmp(value, no) == 0;
}

static bool read_role(const char *value, msg_Role *role)
{
    for (*role = msg_Role_VIEWER; *role < msg_Role_ADMIN; ++*role) {
        if (strcmp(value, role_names[*role]) == 0)
            return true;
    }
    return !value[0] || strcmp(value, role_names[*role]) == 0;
}

rejection query_read(struct lws *socket, socket_request *wanted)
{
    header values[PARAMETER_COUNT] = {0};
    client_hello *hello = &wanted->hello;
    bool json = false;
    rejection verdict = take_parameters(socket, values);
    if (verdict)
        return verdict;
    if (!copy_whole(wanted->world, sizeof wanted->world, values[WORLD].text))
        return REJECT_NO_WORLD;
    if (!copy_whole(hello->name, sizeof hello->name, values[NAME].text))
        return REJECT_NAME;
    if (!copy_whole(hello->session, sizeof hello->session, values[SESSION].text))
        return REJECT_SESSION;
    if (!read_role(values[ROLE].text, &wanted->most))
        return REJECT_ROLE;
    if (!read_choice(values[QUIET].text, "false", "true", &hello->quiet))
        return REJECT_QUIET;
    if (!read_choice(values[FORMAT].text, "protobuf", "json", &json))
        return REJECT_FORMAT;
    hello->encoding = json ? ENCODING_JSON : ENCODING_PROTOBUF;
    if (values[TOKEN].text[0] && !wanted->shown.has_token) {
        wanted->shown.has_token = true;
        wanted->shown.digest = token_digest_of(span_of(values[TOKEN].text));
    }
    return NOT_REJECTED;
}
