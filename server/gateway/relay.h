/// Serves the spectators of another node's world from a replica, which it keeps supplied through
/// one tunnel to whichever node owns the world.
#ifndef SERVER_GATEWAY_RELAY_H
#define SERVER_GATEWAY_RELAY_H

#include "gateway/state.h"

typedef struct relay relay;

/// All zeros until it is admitted.
typedef struct spectator {
    LIST_ENTRY(spectator) link;
    struct client *client;
} spectator;

/// Starts one if there is none. NULL if the world cannot be relayed from the owner of this epoch,
/// and its spectators need tunnels.
relay *relay_for(gateway *gate, const char *world_name, uint64_t epoch);

/// Like client_join, but NULL while the replica is not up to date. The gateway retries once it is.
struct client *relay_admit(relay *self, spectator *added, const client_hello *hello,
                           notify_target reader);

/// The caller ends its client. Takes one that was not admitted too.
void spectator_leave(spectator *removed);

void relays_update(gateway *gate);
void relays_close(gateway *gate);
void relays_count(const gateway *gate, gateway_stats *stats);

#endif
