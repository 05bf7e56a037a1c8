/// Which node each world belongs to: a bucket that changes only by compare-and-set, and a copy of
/// it in memory. A deed holds for as long as its node's lease does. Any thread may call it.
#ifndef SERVER_CLUSTER_DEEDS_H
#define SERVER_CLUSTER_DEEDS_H

#include "cluster/bucket.h"
#include "cluster/node_id.h"
#include "cluster/table.h"
#include "codec/list.h"

typedef enum deed_state {
    DEED_NONE,
    DEED_UNBORN, ///< the name is taken, and its node is storing the first checkpoint
    DEED_LIVING,
    DEED_UNREADABLE, ///< of a later format, and so to be left alone
} deed_state;

typedef struct deed {
    deed_state state;
    node_id node;
    uint64_t revision; ///< also of a deletion. It is the epoch of the node's writes.
} deed;

static inline bool deed_is_of(deed seen, node_id node)
{
    return (seen.state == DEED_LIVING || seen.state == DEED_UNBORN) &&
           node_id_equal(seen.node, node);
}

typedef struct deeds {
    bucket bucket;
    uv_mutex_t lock;
    table known;
    void (*on_change)(void *context, const char *world);
    void *context;
} deeds;

/// `on_change` is called on any thread, with no lock held.
void deeds_init(deeds *self, void (*on_change)(void *context, const char *world), void *context);
bool deeds_open(deeds *self, premises place, failure *why);
void deeds_destroy(deeds *self);

/// From memory.
deed deeds_get(deeds *self, const char *world);

typedef struct named_deed {
    const char *world;
    deed deed;
} named_deed;

typedef LIST(named_deed) deed_list;

/// From memory, by name, and without the deleted.
deed_list deeds_list(deeds *self, arena *memory);

/// Calls `visit` for each of those, with the lock held.
void deeds_visit(deeds *self, void (*visit)(void *context, const deed *each), void *context);

/// From NATS. The name must be valid.
bool deeds_fetch(deeds *self, const char *world, deed *found, failure *why);

/// Only if `changed` is still the deed, which it then replaces. It fills in `why` also if it is
/// denied.
stream_answer deeds_swap(deeds *self, const char *world, deed *changed, deed_state state,
                         node_id node, failure *why);

#endif
