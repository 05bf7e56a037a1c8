/// Who is in a world, and what they say to each other.
#ifndef SERVER_CLIENT_PRESENCE_H
#define SERVER_CLIENT_PRESENCE_H

#include "client/broadcast.h"

enum {
    MAX_SAID_BYTES = 4096, ///< topic, text and data together
    MAX_ADDRESSEES = 1024,
    MAX_SAID_RATE = 500, ///< messages a second from one client, and so many at once
};

void presence_tell_joined(audience *all, const struct client *newcomer);
void presence_tell_left(audience *all, const struct client *leaver);

/// Tells a new subscriber who is there.
void presence_list(const audience *all, struct client *subscriber);

/// Passes on what was said to the addressees among the clients, or with none to all subscribers but
/// the speaker.
void presence_pass_on(audience *all, const msg_Said *said, uint32_list to,
                      const struct client *speaker);

/// Whom a new peer's node should know of.
msg_Presence presence_for_liaison(const audience *all, arena *memory);

/// Takes in a peer's word of who has come and gone on its side.
void presence_hear(audience *all, const struct client *via, const msg_Presence *told);

#endif
