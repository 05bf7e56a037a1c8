/// How many sockets there are, in all and from each subscriber's addresses.
#ifndef SERVER_NET_CENSUS_H
#define SERVER_NET_CENSUS_H

#include "net/ip.h"

/// A census of all zeros is empty and ready. It holds no memory once all have been removed.
typedef struct ip_counts {
    void *tree; ///< balanced, so that no choice of addresses makes it slow
    size_t total;
} ip_counts;

void ip_counts_add(ip_counts *counted, const ip_address *address);

void ip_counts_remove(ip_counts *counted, const ip_address *address);

size_t ip_counts_get(const ip_counts *counted, const ip_address *address);

#endif
