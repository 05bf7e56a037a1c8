#include "client/welcome.h"

enum {
    WELCOMES_A_SECOND = 1000, ///< which leave the socket loop time for the other clients
    FIRST_PERMISSION_FIELD = msg_Welcome_role_tag,
};

static msg_Welcome with_permissions(msg_Welcome welcome, const permissions *granted, arena *memory)
{
    welcome.role = granted->role;
    welcome.identity = owner_identity(granted);
    welcome.forbidden = list_forbidden(granted, memory);
    welcome.confined = granted->confined;
    welcome.only_seat = granted->only_seat;
    return welcome;
}

static message_buffer *encode_shared_fields(const world *shown, const char *world_name,
                                            encoding format)
{
    arena memory = {0};
    converter c = world_converter(shown, &memory, NULL);
    msg_Welcome welcome = world_welcome(shown, world_name, &c);
    buffer fields = welcome_encode_fields(&welcome, 0, FIRST_PERMISSION_FIELD, format);
    arena_free(&memory);
    return message_from_bytes(fields, format);
}

static message_buffer *with_scene(welcome_cache *cache, const world *shown, const char *world_name,
                                  const struct client *client, arena *memory)
{
    const permissions *granted = &client->permissions;
    encoding format = client->encoding;
    cached_welcome *last = &cache->last[granted->role][format];
    if (last->message && last->permissions.confined == granted->confined &&
        strcmp(owner_identity(&last->permissions), owner_identity(granted)) == 0 &&
        strcmp(last->permissions.only_seat, granted->only_seat) == 0)
        return last->message;
    if (!cache->shared_fields[format])
        cache->shared_fields[format] = encode_shared_fields(shown, world_name, format);
    msg_Welcome own = with_permissions((msg_Welcome){0}, granted, memory);
    buffer fields = welcome_encode_fields(&own, FIRST_PERMISSION_FIELD, UINT32_MAX, format);
    message_release(last->message);
    last->permissions = *granted;
    last->message = welcome_from_fields(buffer_span(&cache->shared_fields[format]->bytes),
                                        buffer_span(&fields), format);
    buffer_free(&fields);
    return last->message;
}

void welcome_send(welcome_cache *cache, const world *shown, const char *world_name,
                  struct client *client)
{
    if (client->gone || client->peer)
        return;
    arena memory = {0};
    if (client->quiet) {
        msg_Welcome welcome = world_welcome(shown, world_name, NULL);
        welcome = with_permissions(welcome, &client->permissions, &memory);
        client_send(client, SERVER_MESSAGE(welcome, welcome));
    } else {
        cache->sent++;
        send_queue_push(&client->send_queue, with_scene(cache, shown, world_name, client, &memory));
    }
    arena_free(&memory);
}

bool welcome_must_wait(const welcome_cache *cache, const world *shown, const struct client *client,
                       bool is_tick_near)
{
    if (client->quiet)
        return false;
    if (!cache->shared_fields[client->encoding])
        return cache->sent > 0 || is_tick_near;
    return cache->sent * rw_world_settings(shown->physics)->tick_rate >= WELCOMES_A_SECOND;
}

void welcome_cache_clear(welcome_cache *cache)
{
    if (!cache->shared_fields[ENCODING_PROTOBUF] && !cache->shared_fields[ENCODING_JSON])
        return;
    message_release_each(cache->shared_fields);
    for (size_t role = 0; role < COUNT_OF(cache->last); role++) {
        for (int format = 0; format < ENCODING_COUNT; format++) {
            message_release(cache->last[role][format].message);
            cache->last[role][format].message = NULL;
        }
    }
}
