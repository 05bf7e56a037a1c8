/// The clients of a world that are served by another node: to the owner, the spectators behind its
/// relays, and to a replica, all but its own. They count for presence, and cost nothing in a tick.
#ifndef SERVER_CLIENT_REMOTE_CLIENTS_H
#define SERVER_CLIENT_REMOTE_CLIENTS_H

#include "client/client.h"

/// All zeros is an empty gallery.
typedef struct gallery {
    LIST_HEAD(, onlooker) onlookers;
    void *by_id;
    uint32_t count;
} gallery;

/// Adds the client, or renames it. `via` is the peer that has told of it. Returns whether it is
/// new.
bool gallery_note(gallery *all, msg_Client client, const struct client *via);

/// Returns whether it was there, through this peer.
bool gallery_remove(gallery *all, uint32_t id, const struct client *via);

bool gallery_has(const gallery *all, uint32_t id);

/// Adds to `joined` those that this peer has told of, or all if it is NULL.
void gallery_list(const gallery *all, const struct client *via, msg_Presence *list, arena *memory);

void gallery_free(gallery *all);

#endif
