/// Which player answers for the cost of a body or a joint: the one who added it, or last moved it.
///
/// The engine keeps a tag as each one's user data. Its low half is an account, and its high half
/// the tick at which the thing was last placed. An account is a hash of a player's identity, and
/// one of three kinds of thing. 0 stands for the scene and the admins.
#ifndef SERVER_SIM_AUTHORS_H
#define SERVER_SIM_AUTHORS_H

#include "sim/world.h"

typedef enum account_kind {
    ADDED_BODIES = 1,
    MOVED_BODIES, ///< that somebody else added
    ADDED_JOINTS,
} account_kind;

uint32_t account_of(const char *player, account_kind kind);

static inline bool account_is_of(uint32_t account, const char *player)
{
    return account >> 2 == account_of(player, ADDED_BODIES) >> 2;
}

/// Who pays for what two things do to each other: the one that came to the other.
static inline uint32_t account_for_tags(uint64_t a, uint64_t b)
{
    return (uint32_t)(a > b ? a : b);
}

/// These three do nothing unless the sender is a player. A push does not place a body.
void note_added_body(command_context *context, uint32_t id);
void note_changed_body(command_context *context, uint32_t id, bool is_placed);
void note_joint(command_context *context, uint32_t id);

void authors_save(const world *source, msg_SavedWorld *saved, arena *memory);

void authors_load(world *target, const msg_SavedWorld *saved);

#endif
