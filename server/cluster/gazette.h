/// What the other nodes have last said of their worlds, so that listWorlds need not ask them.
#ifndef SERVER_CLUSTER_GAZETTE_H
#define SERVER_CLUSTER_GAZETTE_H

#include "cluster/deeds.h"
#include "messages.h"

typedef struct gazette {
    deeds *deeds;
    bus_subscription *news;
    uv_mutex_t lock;
    table reports; ///< a buffer with a WorldInfo for each world
    uint64_t next_issue;
} gazette;

void gazette_init(gazette *self, deeds *known);
bool gazette_start(gazette *self, bus *carrier, failure *why);
void gazette_stop(gazette *self);
void gazette_destroy(gazette *self);

/// For one thread. Whether it is time to publish again.
bool gazette_is_due(gazette *self);
void gazette_publish(bus *carrier, msg_WorldList here);

void gazette_note(gazette *self, const msg_WorldInfo *report);
void gazette_forget(gazette *self, const char *world);

/// Every world of the cluster. Of one that no report has come for, it has the name alone.
msg_WorldList gazette_list(gazette *self, msg_WorldList here, arena *memory);

#endif
