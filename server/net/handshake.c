#include "net/handshake.h"

#include <stdio.h>
#include <strings.h>

#include "base/text.h"

typedef enum parameter {
    WORLD,
    TOKEN,
    NAME,
    SESSION,
    ROLE,
    QUIET,
    FORMAT,
    FRAME,
    PARAMETER_COUNT,
} parameter;

static const char *const parameter_names[PARAMETER_COUNT] = {
    [WORLD] = "world", [TOKEN] = "token", [NAME] = "name",     [SESSION] = "session",
    [ROLE] = "role",   [QUIET] = "quiet", [FORMAT] = "format", [FRAME] = "frame",
};

/// libwebsockets ends an address at a space, and at a CR or an LF even if that was escaped. It then
/// does not find the version of HTTP after it.
rejection handshake_check_request_line(struct lws *socket)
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
        if (!span_is(key, parameter_names[i]))
            continue;
        if (values[i].text[0] && strcmp(values[i].text, value) != 0)
            return REJECT_REPEATED_PARAMETER;
        snprintf(values[i].text, sizeof values[i].text, "%s", value);
    }
    return NOT_REJECTED;
}

static rejection take_parameters(struct lws *socket, header values[PARAMETER_COUNT])
{
    rejection rejected = NOT_REJECTED;
    for (int i = 0; !rejected; i++) {
        header next;
        if (lws_hdr_fragment_length(socket, WSI_TOKEN_HTTP_URI_ARGS, i) >= (int)sizeof next.text)
            return REJECT_LONG_QUERY;
        // Only this tells the end of the query from an empty parameter.
        if (lws_hdr_copy_fragment(socket, next.text, sizeof next.text, WSI_TOKEN_HTTP_URI_ARGS, i) <
            0)
            break;
        rejected = take_parameter(next.text, values);
    }
    return rejected;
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
    *role = value[0] ? role_named(span_of(value)) : msg_Role_ADMIN;
    return *role != msg_Role_NO_ROLE;
}

/// The query is read whole or rejected.
static rejection read_query(struct lws *socket, socket_request *wanted)
{
    header values[PARAMETER_COUNT] = {0};
    client_hello *hello = &wanted->hello;
    bool json = false;
    rejection rejected = take_parameters(socket, values);
    if (rejected)
        return rejected;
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
    if (values[TOKEN].text[0] && !wanted->credentials.has_token) {
        wanted->credentials.has_token = true;
        wanted->credentials.digest = token_digest_of(span_of(values[TOKEN].text));
    }
    return NOT_REJECTED;
}

/// Digests are compared, so the time that it takes tells nothing of the key.
bool handshake_has_frame_key(struct lws *socket)
{
    const char *key = server_of(socket)->settings.frame_key;
    header values[PARAMETER_COUNT] = {0};
    if (!key || take_parameters(socket, values))
        return false;
    token_digest own = token_digest_of(span_of(key));
    token_digest given = token_digest_of(span_of(values[FRAME].text));
    return memcmp(&own, &given, sizeof own) == 0;
}

ip_address handshake_client_address(struct lws *socket, ip_address peer)
{
    // It is read whole, however long the client has made its own part.
    buffer hops = {0};
    int capacity = lws_hdr_total_length(socket, WSI_TOKEN_X_FORWARDED_FOR) + (int)sizeof(header);
    char *text = buffer_reserve(&hops, (size_t)capacity);
    if (lws_hdr_copy(socket, text, capacity, WSI_TOKEN_X_FORWARDED_FOR) > 0)
        peer = forwarded_client(peer, span_of(text), &server_of(socket)->settings.proxies);
    buffer_free(&hops);
    return peer;
}

rejection handshake_check_host(struct lws *socket)
{
    const net_settings *settings = &server_of(socket)->settings;
    header host = read_header(socket, WSI_TOKEN_HOST);
    authority named;
    // With TLS, the browser itself refuses a name that is not the certificate's.
    bool allowed =
        settings->certificate ||
        host_is_allowed(host.text, authority_is_loopback(&settings->address)) ||
        (authority_parse(host.text, &named) && names_contain(&settings->hosts, named.host));
    return allowed ? NOT_REJECTED : REJECT_HOST;
}

/// Browsers always send an Origin, so a request without one is not from a web page.
static bool is_from_foreign_page(struct lws *socket)
{
    header origin = read_header(socket, WSI_TOKEN_ORIGIN);
    authority_text spelled;
    return has_header(socket, WSI_TOKEN_ORIGIN) &&
           !origin_is_allowed(origin.text, read_header(socket, WSI_TOKEN_HOST).text) &&
           !names_contain(&server_of(socket)->settings.origins,
                          origin_parse(origin.text, &spelled) ? spelled.text : "");
}

void handshake_note_rejection(struct lws *socket, rejection cause, const ip_address *address)
{
    char detail[sizeof(excerpt) + sizeof " for \"\""] = "";
    if (cause == REJECT_HOST || cause == REJECT_ORIGIN) {
        header given =
            read_header(socket, cause == REJECT_HOST ? WSI_TOKEN_HOST : WSI_TOKEN_ORIGIN);
        snprintf(detail, sizeof detail, " for \"%s\"", excerpt_of(span_of(given.text)).text);
    }
    rejection_note(&server_of(socket)->traffic.rejections, cause, address, detail);
}

static bool has_passed_a_proxy(struct lws *socket)
{
    static const char *const others[] = {"forwarded:", "x-forwarded-host:", "x-forwarded-proto:"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (lws_hdr_custom_length(socket, others[i], (int)strlen(others[i])) > 0)
            return true;
    }
    return has_header(socket, WSI_TOKEN_X_FORWARDED_FOR) ||
           has_header(socket, WSI_TOKEN_HTTP_X_REAL_IP) || has_header(socket, WSI_TOKEN_HTTP_VIA);
}

/// Finds the item of a header that starts with the prefix, and gives the rest of it.
static bool find_item(const header *list, const char *prefix, span *rest)
{
    size_t length = strlen(prefix);
    for (span items = span_of(list->text); items.size > 0;) {
        span item = take_first_item(&items);
        if (item.size >= length && strncasecmp(item.data, prefix, length) == 0) {
            item = (span){item.data + length, item.size - length};
            *rest = take_first_item(&item);
            return true;
        }
    }
    return false;
}

bool handshake_offers_subprotocol(struct lws *socket)
{
    header offers = read_header(socket, WSI_TOKEN_PROTOCOL);
    span rest;
    return find_item(&offers, SUBPROTOCOL, &rest) && rest.size == 0;
}

static credential read_credential(struct lws *socket)
{
    header authorization = read_header(socket, WSI_TOKEN_HTTP_AUTHORIZATION);
    header offers = read_header(socket, WSI_TOKEN_PROTOCOL);
    credential credentials = {
        .is_local = host_is_allowed(read_header(socket, WSI_TOKEN_HOST).text, true) &&
                    !has_passed_a_proxy(socket),
    };
    span secret;
    credentials.has_token =
        find_item(&offers, "token.", &secret) || find_item(&authorization, "Bearer ", &secret);
    if (credentials.has_token)
        credentials.digest = token_digest_of(secret);
    return credentials;
}

static rejection authenticate(keyring *keys, const credential *credentials, grant *granted)
{
    keyring_refresh(keys); // for a token that was made or revoked a moment ago
    return rejection_for(keyring_authenticate(keys, credentials, granted));
}

rejection handshake_check_metrics_reader(struct lws *socket)
{
    net_server *server = server_of(socket);
    credential credentials = read_credential(socket);
    grant granted;
    if (server->settings.metrics_role == msg_Role_NO_ROLE)
        return NOT_REJECTED;
    rejection rejected = authenticate(server->keys, &credentials, &granted);
    if (!rejected &&
        (!role_includes(granted.role, server->settings.metrics_role) || granted.world[0]))
        return REJECT_METRICS_ROLE;
    return rejected;
}

/// A client is known by its token. Owners who share a link, or have none, can send a
/// secret of their own, to be the same owner again when they reconnect.
static void name_owner(struct lws *socket, const token_id *stored, permissions *player)
{
    header offers = read_header(socket, WSI_TOKEN_PROTOCOL);
    span secret;
    if (stored->text[0]) {
        snprintf(player->identity, sizeof player->identity, "%s", stored->text);
    } else if (role_is_owner(player->role) && find_item(&offers, "owner.", &secret)) {
        token_digest digest = token_digest_of(secret);
        snprintf(player->identity, sizeof player->identity, "~%s", token_id_of(&digest).text);
    }
}

/// Another node may have made the world a moment ago. A client that can be told by a close code is
/// let in, to wait until this node hears of it.
static bool may_exist(struct lws *socket, const char *world_name)
{
    net_server *server = server_of(socket);
    failure unused;
    if (!server->router)
        return registry_has(server->worlds, world_name);
    return check_world_name(world_name, &unused) &&
           (handshake_offers_subprotocol(socket) ||
            server->router->ops->has_world(server->router, world_name));
}

/// It comes before the world is looked up, so that strangers learn no names.
static rejection grant_permissions(struct lws *socket, socket_request *wanted)
{
    net_server *server = server_of(socket);
    grant granted;
    rejection rejected = authenticate(server->keys, &wanted->credentials, &granted);
    if (rejected)
        return rejected;
    permissions *given = &wanted->hello.permissions;
    *given = (permissions){.role = role_includes(granted.role, wanted->most) ? wanted->most
                                                                             : granted.role,
                           .confined = granted.world[0] != '\0',
                           .expires = granted.expires};
    memcpy(given->only_seat, granted.seat, sizeof given->only_seat);
    wanted->token = granted.token;
    name_owner(socket, &granted.token, given);
    if (!wanted->world[0])
        snprintf(wanted->world, sizeof wanted->world, "%s",
                 given->confined ? granted.world : DEFAULT_WORLD);
    if (given->confined && strcmp(wanted->world, granted.world) != 0)
        return REJECT_OTHER_WORLD;
    if (may_exist(socket, wanted->world))
        return NOT_REJECTED;
    return damaged_has(registry_damaged(server->worlds), wanted->world) ? REJECT_DAMAGED_WORLD
                                                                        : REJECT_NO_WORLD;
}

static rejection check_limits(const net_server *server, const socket_request *wanted)
{
    const ip_address *address = &wanted->address;
    if (server->stopping)
        return REJECT_STOPPING;
    // Commands outlast their connections, so coming back must not be a way to queue more.
    if (request_total_size() > server->settings.max_buffered &&
        wanted->hello.permissions.role != msg_Role_ADMIN)
        return REJECT_BACKLOG;
    if (ip_counts_get(&server->connections_by_ip, address) >=
            server->settings.max_connections_per_address &&
        !ip_is_localhost(address))
        return REJECT_ADDRESS_FULL;
    return server->connections_by_ip.total >= server->settings.max_connections ? REJECT_FULL
                                                                               : NOT_REJECTED;
}

rejection handshake_read_upgrade(struct lws *socket, ip_address peer, socket_request *wanted)
{
    *wanted = (socket_request){.credentials = read_credential(socket),
                               .address = handshake_client_address(socket, peer)};
    if (handshake_check_request_line(socket))
        return REJECT_REQUEST_LINE;
    if (handshake_check_host(socket))
        return REJECT_HOST;
    if (is_from_foreign_page(socket))
        return REJECT_ORIGIN;
    if (strcmp(read_header(socket, WSI_TOKEN_GET_URI).text, "/ws") != 0)
        return REJECT_PATH;
    rejection rejected = read_query(socket, wanted);
    if (!rejected)
        rejected = grant_permissions(socket, wanted);
    return rejected ? rejected : check_limits(server_of(socket), wanted);
}
