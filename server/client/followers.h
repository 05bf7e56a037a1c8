/// Followers: clients that compute the world by themselves, from a checkpoint and its records.
#ifndef SERVER_CLIENT_FOLLOWERS_H
#define SERVER_CLIENT_FOLLOWERS_H

#include "client/broadcast.h"

/// The checkpoint is that of the world as it is now.
void followers_add(client_list *clients, struct client *client, span checkpoint);

/// Takes one that does not follow too.
void followers_remove(client_list *clients, struct client *client);

/// Keeps a record for the next flush, if anyone follows.
void followers_add_record(client_list *clients, msg_Record record);

/// Sends what is due. A running world sends its records once a tick, and how far it has come at
/// least as often as it would send snapshots.
void followers_flush(client_list *clients);

#endif
