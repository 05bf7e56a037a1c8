/// Welcomes. Describing a world takes about as long as a tick, so it is done once for all who join
/// until the world changes, and only each client's permissions are encoded for it alone.
#ifndef SERVER_CLIENT_WELCOME_H
#define SERVER_CLIENT_WELCOME_H

#include "client/client.h"
#include "sim/world.h"

typedef struct cached_welcome {
    permissions permissions;
    message_buffer *message;
} cached_welcome;

/// All zeros is empty and ready.
typedef struct welcome_cache {
    message_buffer *shared_fields[ENCODING_COUNT];
    cached_welcome last[ROLE_COUNT][ENCODING_COUNT];
    uint32_t sent; ///< with a scene, since the room last set this to 0
} welcome_cache;

void welcome_send(welcome_cache *cache, const world *shown, const char *world_name,
                  struct client *client);

/// Whether the client should wait for the next tick: if the world would be described just before
/// that, or for the second time since the last, or if this tick has had its share of Welcomes.
bool welcome_must_wait(const welcome_cache *cache, const world *shown, const struct client *client,
                       bool is_tick_near);

void welcome_cache_clear(welcome_cache *cache);

#endif
