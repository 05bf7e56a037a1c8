/// A client as a world knows it. The network side calls the functions, and empties the mailbox.
#ifndef SERVER_HOST_GUEST_H
#define SERVER_HOST_GUEST_H

#include "convert/events.h"
#include "host/channel.h"
#include "host/inbox.h"
#include "host/mailbox.h"

enum {
    DEFAULT_SNAPSHOT_RATE = 20,
    MAX_CLIENT_NAME_BYTES = 64,
    MAX_SESSION_BYTES = 64,
    /// A guest with this many unanswered commands, or a largest message's worth, is busy.
    MAX_UNANSWERED = 256,
};

/// By msg_Role, and ending with NULL. No role is "none".
extern const char *const role_names[];

/// What a client has been granted.
typedef struct rights {
    msg_Role role;
    bool confined; ///< to the world that it joins
    /// Who it is, as the owner of bodies. A player without one is given one of its own, which
    /// starts with "~".
    char identity[MAX_IDENTITY_BYTES + 1];
} rights;

/// What is known of a client as it connects.
typedef struct introduction {
    rights rights;
    encoding encoding;
    bool quiet; ///< wants no scene in a Welcome, and no snapshots for a start
    char name[MAX_CLIENT_NAME_BYTES + 1];
    char session[MAX_SESSION_BYTES + 1]; ///< empty for none
    bool is_liaison;
} introduction;

/// Makes a guest stand for another node: for a relay in a world, and for the world in a replica.
typedef struct liaison {
    LIST_ENTRY(liaison) link;
    struct guest *guest;
    mailbox tidings; ///< what that node has sent
    bool is_briefed; ///< so that news make sense to it
} liaison;

typedef struct subscription {
    uint32_t snapshot_rate; ///< a second
    event_filter events;
    bool presence;
    bool keeps_shapes; ///< so that a changed body needs only one that is new
} subscription;

typedef struct guest {
    inbox *world;
    encoding encoding;
    bool quiet;
    rights rights;
    char session[MAX_SESSION_BYTES + 1];
    liaison *liaison; ///< NULL for a client
    mailbox mailbox;
    atomic_size_t unanswered;
    atomic_size_t unanswered_size;
    atomic_bool gone;
    _Atomic uint64_t read_until; ///< the tick after that of its newest ack, or 0 once taken

    // The rest is for the world's thread alone.
    TAILQ_ENTRY(guest) link;
    uint32_t id;
    char name[MAX_CLIENT_NAME_BYTES + 1];
    subscription subscription;
    seat seat;
    msg_Resend resent;     ///< which of its commands an earlier connection may have brought
    uint64_t talked_until; ///< how far ahead its messages have used up their allowance
    uint64_t worked_until; ///< the same for the time that its commands have taken
    uint32_t held_answers; ///< in the outbox
    request *awaited;      ///< a step or an errand of its own that is under way
    bool held;             ///< some of its requests wait, so all later ones must
} guest;

/// The guest's mailbox gets a Welcome, then all that follows it.
guest *guest_join(inbox *door, const introduction *hello, summons reader);

/// Takes over a message's bytes and queues it. The answer comes to the guest's mailbox.
void guest_submit(guest *sender, buffer bytes, encoding format);

/// Answers, in its turn, a message that is not to be read. Its start is enough.
void guest_refuse(guest *sender, span start, encoding format, const failure *why);

/// Takes over an encoded Feed from a liaison's node.
void guest_pass_on(guest *sender, buffer bytes);

/// Whether to read no more from the client for now. Its mailbox rings when that may have changed.
bool guest_is_busy(const guest *sender);

/// What the guest has sent is still applied. The caller must not touch the guest again.
void guest_leave(guest *leaver);

// For the world's side.

/// What a command_context takes as its `player`.
static inline const char *guest_as_player(const guest *sender)
{
    return sender->rights.role == msg_Role_ADMIN ? NULL : sender->rights.identity;
}

/// Whether an `ack` has come since the last call.
bool guest_take_ack(guest *sender, uint64_t *tick);

/// Frees a command that has been answered, which makes room for the guest's next.
void guest_settle(request *answered);

void guest_free(guest *freed);

#endif
