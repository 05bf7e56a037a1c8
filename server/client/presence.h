/// Who is in a world, and what they say to each other.
///
/// That includes remote clients, whom another node serves: to the owner, the spectators behind its
/// relays, and to a replica, all but its own. They cost nothing in a tick.
#ifndef SERVER_CLIENT_PRESENCE_H
#define SERVER_CLIENT_PRESENCE_H

#include "client/broadcast.h"

void presence_joined(client_list *clients, const struct client *client);

void presence_left(client_list *clients, const struct client *client);

bool presence_rename(client_list *clients, struct client *client, span name, failure *why);

/// Describes a client on any node, unless there is none with this id.
bool presence_find(const client_list *clients, uint32_t id, msg_Client *found, arena *memory);

/// Tells a new subscriber who is there.
void presence_send_list(const client_list *clients, struct client *subscriber);

/// Whom a new peer's node should know of.
msg_Presence presence_list_for_peer(const client_list *clients, arena *memory);

/// Takes in who has come and gone on a peer's side.
void presence_merge(client_list *clients, const struct client *peer, const msg_Presence *update);

bool presence_say(client_list *clients, struct client *sender, const msg_Say *say, failure *why);

/// Sends what was said to the addressees among the clients, or with none to all subscribers but the
/// sender, which may be NULL.
void presence_deliver(client_list *clients, const msg_Said *said, uint32_list to,
                      const struct client *sender);

#endif
