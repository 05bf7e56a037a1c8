/// Who is in a world, and what they say to each other.
#ifndef SERVER_HOST_PRESENCE_H
#define SERVER_HOST_PRESENCE_H

#include "host/audience.h"

enum {
    MAX_SAID_BYTES = 4096, ///< topic, text and data together
    MAX_ADDRESSEES = 1024,
    MAX_SAID_RATE = 500, ///< messages a second from one client, and so many at once
};

void presence_tell_joined(audience *all, const guest *newcomer);
void presence_tell_left(audience *all, const guest *leaver);

/// Tells a new subscriber who is there.
void presence_list(const audience *all, guest *subscriber);

/// Passes on what was said to the addressees among the guests, or with none to all subscribers but
/// the speaker.
void presence_pass_on(audience *all, const msg_Said *said, uint32_list to, const guest *speaker);

/// Whom a new liaison's node should know of.
msg_Presence presence_for_liaison(const audience *all, arena *memory);

/// Takes in a liaison's word of who has come and gone on its side.
void presence_hear(audience *all, const guest *via, const msg_Presence *told);

#endif
