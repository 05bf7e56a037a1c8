/// A world's guests, and all that is sent to them. Whatever goes to many is encoded once a format.
#ifndef SERVER_HOST_AUDIENCE_H
#define SERVER_HOST_AUDIENCE_H

#include "host/gallery.h"
#include "host/guest.h"
#include "host/metronome.h"
#include "world/world.h"

/// A message on its way to several guests, encoded when the first of them needs it.
typedef struct broadcast {
    msg_ServerMessage message;
    frame *frames[ENCODING_COUNT];
} broadcast;

#define SERVER_MESSAGE(member, ...)                                                                \
    (msg_ServerMessage)                                                                            \
    {                                                                                              \
        .which_message = msg_ServerMessage_##member##_tag, .member = __VA_ARGS__                   \
    }

void broadcast_to(broadcast *shared, guest *hearer);
void broadcast_end(broadcast *shared);

void send_to(guest *hearer, msg_ServerMessage message, encoding format);

/// A Welcome as one with these rights gets it.
typedef struct greeting {
    rights rights;
    frame *content;
} greeting;

/// feed.h has its functions.
typedef struct feed {
    LIST_HEAD(, liaison) liaisons; ///< the newest first
    uint32_t liaison_count;
    bool is_replica;
    buffer news;          ///< an encoded Feed, until it is flushed
    uint64_t marked_tick; ///< the last that the relays were told of
} feed;

typedef struct audience {
    const world *world;
    const char *world_name;
    TAILQ_HEAD(, guest) guests;
    uint32_t count;    ///< of the guests, liaisons included
    uint32_t first_id; ///< that it has given out
    uint32_t last_id;
    feed feed;
    gallery gallery;
    frame *welcomes[ENCODING_COUNT]; ///< kept until the world changes, like the snapshots
    frame *snapshots[ENCODING_COUNT];
    greeting greetings[msg_Role_ADMIN + 1][ENCODING_COUNT]; ///< the last of each kind
    lineup lineup;
    uint32_t described; ///< the world in so many Welcomes, since the last beat
} audience;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define EACH_GUEST(each, all)                                                                      \
    for (guest *each = TAILQ_FIRST(&(all)->guests); each; each = TAILQ_NEXT(each, link))
// NOLINTEND(bugprone-macro-parentheses)

void audience_init(audience *all, const world *watched, const char *world_name);

/// Frees the guests that are left.
void audience_destroy(audience *all);

/// Sends the Welcome. From then on the guest hears of every change.
void audience_admit(audience *all, guest *newcomer);

/// Whether the guest should wait for the next beat: if its Welcome would be composed just before
/// that or as the second since the last, or if the beat has had its share of newcomers.
bool audience_is_crowded(const audience *all, const guest *newcomer, bool is_tick_near);

void audience_dismiss(audience *all, guest *leaver);

/// How many clients are in the world, on any node.
static inline uint32_t audience_size(const audience *all)
{
    return all->count - all->feed.liaison_count + all->gallery.count;
}

/// NULL if there is none.
guest *audience_find(const audience *all, uint32_t id);

/// Drops what was encoded, and announces the changes unless there are none.
void audience_world_changed(audience *all, const msg_Changes *changes);

/// Sends everyone a new Welcome.
void audience_world_replaced(audience *all);

/// Sends the last tick's events to those who subscribe to them.
void audience_send_events(audience *all);

bool audience_wants_snapshots(const audience *all);

/// Sends a snapshot to those whose rate strikes on the clock's last beat. Returns how many unread
/// ones that has dropped.
uint32_t audience_send_snapshots(audience *all, const metronome *clock);

#endif
