/// Clients' IP addresses, ranges of them, what a proxy says about them, and counts by them.
#ifndef SERVER_NET_IP_H
#define SERVER_NET_IP_H

#include <netinet/in.h>

#include "base/map.h"

enum {
    MAX_IP_RANGES = 64,
};

/// An IPv4 address is mapped into IPv6, as ::ffff:192.0.2.1.
typedef struct in6_addr ip_address;

typedef struct ip_text {
    char text[INET6_ADDRSTRLEN];
} ip_text;

typedef struct ip_range {
    ip_address start;
    unsigned bits; ///< that its addresses share, of 128
} ip_range;

typedef struct ip_range_list {
    ip_range items[MAX_IP_RANGES];
    size_t count;
} ip_range_list;

bool ip_parse(span text, ip_address *parsed);

ip_address ip_of_socket_address(const struct sockaddr_storage *source);

ip_text ip_format(const ip_address *address);

/// 127.0.0.1 or ::1, from which this machine's programs connect.
bool ip_is_localhost(const ip_address *address);

/// Reads ADDRESS or ADDRESS/BITS.
bool ip_range_parse(span text, ip_range *parsed);

bool ip_ranges_contain(const ip_range_list *list, const ip_address *address);

/// Follows X-Forwarded-For back from the peer for as long as trusted proxies wrote it. What stands
/// before that is the client's own claim.
ip_address forwarded_client(ip_address peer, span forwarded_for, const ip_range_list *trusted);

/// How many sockets there are, in all and from each IPv4 address or IPv6 /64. One of all zeros is
/// empty and ready, and it holds no memory once all have been removed.
typedef struct ip_counts {
    map by_address;
    size_t total;
} ip_counts;

void ip_counts_add(ip_counts *counts, const ip_address *address);
void ip_counts_remove(ip_counts *counts, const ip_address *address);
size_t ip_counts_get(const ip_counts *counts, const ip_address *address);

#endif
