/// The journal lies in two streams, its volumes, which different NATS servers lead. When a leader
/// dies, its volume waits seconds for an election, and the other one is written meanwhile.
///
/// A world's history is a series of numbered legs: the even ones in one volume, the odd ones in the
/// other.
#ifndef SERVER_CLUSTER_VOLUME_H
#define SERVER_CLUSTER_VOLUME_H

#include "cluster/reserve.h"

enum {
    VOLUME_COUNT = 2,
};

typedef struct volume {
    stream stream;
    const char *topic;
    reserve *room;
} volume;

static inline size_t volume_of(uint64_t leg)
{
    return leg % VOLUME_COUNT;
}

/// Of all volumes. The caller ends with volumes_close, also if it fails.
bool volumes_open(volume *all, reserve *room, premises place, failure *why);

void volumes_close(volume *all);

/// `wanted`, or the leg after it if that one's volume is likelier to answer.
uint64_t volumes_choose_leg(const volume *all, uint64_t wanted);

/// If one server leads both, it is asked to give up one of them.
void volumes_part_leaders(volume *all);

#endif
