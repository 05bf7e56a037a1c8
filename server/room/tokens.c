#include "room/tokens.h"

#include <time.h>

#include "base/log.h"
#include "room/registry.h"

enum {
    DEFAULT_TOKEN_SECONDS = 24 * 60 * 60,
    MAX_TOKEN_SECONDS = 365 * DEFAULT_TOKEN_SECONDS,
};

static bool read_world(const char *given, const char *own, bool is_confined, token *made,
                       failure *why)
{
    const char *name = span_of(given).size > 0 ? given : own;
    if (is_confined && strcmp(name, own) != 0)
        return fail(why, FAILURE_FORBIDDEN, "this client is confined to its own world");
    if (strcmp(name, "*") == 0)
        return true;
    snprintf(made->world, sizeof made->world, "%s", name);
    if (check_world_name(name, why))
        return true;
    why->place[0] = '\0';
    return false;
}

static bool read_terms(const msg_CreateToken *given, const permissions *sender, token *made,
                       failure *why)
{
    span only_seat = span_of(given->seat), label = span_of(given->label);
    uint32_t seconds = given->has_seconds ? given->seconds : DEFAULT_TOKEN_SECONDS;
    if (!check_size(why, "seat", only_seat.size, MAX_SEAT_NAME_BYTES) ||
        !check_size(why, "label", label.size, MAX_TOKEN_LABEL_BYTES))
        return false;
    *made = (token){.role = given->role || only_seat.size == 0 ? given->role : msg_Role_DRIVER,
                    .is_shared = given->shared,
                    .expires = time(NULL) + seconds};
    if (!made->role)
        return fail_field(why, "role", "must be VIEWER, DRIVER, PLAYER or ADMIN");
    if (only_seat.size > 0 && !role_is_owner(made->role))
        return fail_field(why, "seat", "is only for a driver or a player");
    if (seconds < 1 || seconds > MAX_TOKEN_SECONDS)
        return fail_field(why, "seconds", "must be from 1 to %d, but is %u", MAX_TOKEN_SECONDS,
                          seconds);
    if (sender->expires && sender->expires < made->expires)
        made->expires = sender->expires;
    memcpy(made->seat, only_seat.data, only_seat.size);
    memcpy(made->label, label.data, label.size);
    return true;
}

bool handle_create_token(token_issuer *issuer, const char *world_name, request *req, failure *why)
{
    const msg_CreateToken *given = &req->message.create_token;
    const permissions *sender = &req->sender->permissions;
    token made;
    token_secret secret;
    bool is_stored = false;
    if (!issuer)
        return fail_unsupported(why, "");
    if (!read_terms(given, sender, &made, why))
        return false;
    if (!read_world(given->world, world_name, sender->confined, &made, why))
        return failure_within(why, "world");
    if (!issuer_issue(issuer, &made, &secret, &is_stored, why))
        return false;
    token_id id = token_id_of(&made.digest);
    log_info(world_name, "an admin made the token %s, for the role %s", id.text,
             role_names[made.role]);
    req->reply.which_result = msg_Reply_token_tag;
    req->reply.token = (msg_NewToken){
        arena_copy_text(&req->memory, secret.text), arena_copy_text(&req->memory, id.text),
        (uint64_t)made.expires, is_stored, arena_copy_text(&req->memory, issuer_address(issuer))};
    return true;
}
