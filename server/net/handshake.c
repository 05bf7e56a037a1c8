#include "net/handshake.h"

#include <stdio.h>
#include <strings.h>

#include "base/text.h"
#include "net/address.h"
#include "net/headers.h"
#include "net/query.h"

ip_address handshake_client_address(struct lws *socket, ip_address peer)
{
    // It is read whole, however long the client has made its own part.
    buffer hops = {0};
    int room = lws_hdr_total_length(socket, WSI_TOKEN_X_FORWARDED_FOR) + (int)sizeof(header);
    char *text = buffer_reserve(&hops, (size_t)room);
    if (lws_hdr_copy(socket, text, room, WSI_TOKEN_X_FORWARDED_FOR) > 0)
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
    credential shown = {
        .is_local = host_is_allowed(read_header(socket, WSI_TOKEN_HOST).text, true) &&
                    !has_passed_a_proxy(socket),
    };
    span secret;
    shown.has_token =
        find_item(&offers, "token.", &secret) || find_item(&authorization, "Bearer ", &secret);
    if (shown.has_token)
        shown.digest = token_digest_of(secret);
    return shown;
}

static rejection judge(keyring *keys, const credential *shown, grant *granted)
{
    keyring_refresh(keys); // for a token that was made or revoked a moment ago
    return rejection_for(keyring_authenticate(keys, shown, granted));
}

rejection handshake_check_metrics_reader(struct lws *socket)
{
    net_server *server = server_of(socket);
    credential shown = read_credential(socket);
    grant granted;
    if (server->settings.metrics_role == msg_Role_NO_ROLE)
        return NOT_REJECTED;
    rejection verdict = judge(server->keys, &shown, &granted);
    if (!verdict && (granted.role < server->settings.metrics_role || granted.world[0]))
        return REJECT_METRICS_ROLE;
    return verdict;
}

/// A player's bodies belong to its token. Those who share an invitation, or have none, can send a
/// secret of their own, to be the same owner again when they reconnect.
static void name_owner(struct lws *socket, const token_id *stored, permissions *player)
{
    header offers = read_header(socket, WSI_TOKEN_PROTOCOL);
    span secret;
    if (stored->text[0]) {
        snprintf(player->identity, sizeof player->identity, "%s", stored->text);
    } else if (find_item(&offers, "owner.", &secret)) {
        token_digest digest = token_digest_of(secret);
        snprintf(player->identity, sizeof player->identity, "~%s", token_id_of(&digest).text);
    }
}

/// Another node may have made the world a moment ago. A client that can be told by a close code is
/// let in, to wait for word of that.
static bool may_exist(struct lws *socket, const char *world_name)
{
    net_server *server = server_of(socket);
    failure unused;
    if (!server->cluster)
        return registry_has(server->worlds, world_name);
    return check_world_name(world_name, &unused) &&
           (handshake_offers_subprotocol(socket) ||
            cluster_locate(server->cluster, world_name).kind != WORLD_UNKNOWN);
}

/// It comes before the look for the world, so that strangers learn no names.
static rejection grant_rights(struct lws *socket, socket_request *wanted)
{
    net_server *server = server_of(socket);
    grant granted;
    rejection verdict = judge(server->keys, &wanted->shown, &granted);
    if (verdict)
        return verdict;
    permissions *given = &wanted->hello.permissions;
    *given = (permissions){.role = granted.role < wanted->most ? granted.role : wanted->most,
                           .confined = granted.world[0] != '\0'};
    wanted->token = granted.token;
    if (given->role == msg_Role_PLAYER)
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

static rejection check_room(const net_server *server, const socket_request *wanted)
{
    const ip_address *address = &wanted->address;
    if (server->stopping)
        return REJECT_STOPPING;
    // Commands outlast their connections, so coming back must not be a way to queue more.
    if (request_total_size() > server->settings.max_buffered &&
        wanted->hello.permissions.role != msg_Role_ADMIN)
        return REJECT_BACKLOG;
    if (ip_counts_get(&server->clients, address) >= server->settings.max_connections_per_address &&
        !ip_is_localhost(address))
        return REJECT_ADDRESS_FULL;
    return server->clients.total >= server->settings.max_connections ? REJECT_FULL : NOT_REJECTED;
}

rejection handshake_read_upgrade(struct lws *socket, ip_address peer, socket_request *wanted)
{
    *wanted = (socket_request){.shown = read_credential(socket),
                               .address = handshake_client_address(socket, peer)};
    if (query_check_whole(socket))
        return REJECT_REQUEST_LINE;
    if (handshake_check_host(socket))
        return REJECT_HOST;
    if (is_from_foreign_page(socket))
        return REJECT_ORIGIN;
    if (strcmp(read_header(socket, WSI_TOKEN_GET_URI).text, "/ws") != 0)
        return REJECT_PATH;
    rejection verdict = query_read(socket, wanted);
    if (!verdict)
        verdict = grant_rights(socket, wanted);
    return verdict ? verdict : check_room(server_of(socket), wanted);
}
