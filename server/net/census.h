/// How many sockets there are, in all and from each subscriber's addresses.
#ifndef SERVER_NET_CENSUS_H
#define SERVER_NET_CENSUS_H

#include "net/network.h"

/// A census of all zeros is empty and ready. It holds no memory once all have been removed.
typedef struct census {
    void *tree; ///< balanced, so that no choice of addresses makes it slow
    size_t total;
} census;

void census_add(census *counted, const ip_address *address);

void census_remove(census *counted, const ip_address *address);

size_t census_count(const census *counted, const ip_address *address);

#endif
