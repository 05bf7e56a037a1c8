/// Which node each world belongs to: a bucket that changes only by compare-and-set, and a copy of
/// it in memory. An assignment holds for as long as its node's lease does. Any thread may call it.
#ifndef SERVER_CLUSTER_ASSIGNMENTS_H
#define SERVER_CLUSTER_ASSIGNMENTS_H

#include "base/map.h"
#include "cluster/node_id.h"
#include "nats/kv.h"
#include "proto/list.h"

typedef enum assignment_state {
    ASSIGNMENT_NONE,
    ASSIGNMENT_CREATING, ///< the name is taken, and its node is storing the first checkpoint
    ASSIGNMENT_ACTIVE,
    ASSIGNMENT_UNREADABLE, ///< of a later format, and so to be left alone
} assignment_state;

typedef struct assignment {
    assignment_state state;
    node_id node;
    uint64_t revision; ///< also of a deletion. It is the epoch of the node's writes.
} assignment;

static inline bool is_assigned_to(assignment seen, node_id node)
{
    return (seen.state == ASSIGNMENT_ACTIVE || seen.state == ASSIGNMENT_CREATING) &&
           node_id_equal(seen.node, node);
}

typedef struct assignments {
    kv_bucket bucket;
    uv_mutex_t lock;
    map known;
    void (*on_change)(void *context, const char *world);
    void *context;
} assignments;

/// `on_change` is called on any thread, with no lock held.
void assignments_init(assignments *self, void (*on_change)(void *context, const char *world),
                      void *context);
bool assignments_open(assignments *self, stream_options options, failure *why);
void assignments_destroy(assignments *self);

/// From memory.
assignment assignments_get(assignments *self, const char *world);

typedef struct named_assignment {
    const char *world;
    assignment assignment;
} named_assignment;

typedef LIST(named_assignment) assignment_list;

/// From memory, by name, and without the deleted.
assignment_list assignments_list(assignments *self, arena *memory);

/// The same, but only the names of one node's worlds.
string_list assignments_of(assignments *self, node_id owner, arena *memory);

/// Calls `visit` for each that is not deleted, with the lock held.
void assignments_for_each(assignments *self, void (*visit)(void *context, const assignment *each),
                          void *context);

/// From NATS. The name must be valid.
bool assignments_fetch(assignments *self, const char *world, assignment *found, failure *why);

/// Only if `changed` is still the world's assignment, which it then replaces. It fills in `why`
/// also if it is denied.
js_status assignments_compare_and_set(assignments *self, const char *world, assignment *changed,
                                      assignment_state state, node_id node, failure *why);

#endif
