#include "net/ip.h"

#include <arpa/inet.h>

#include "base/text.h"
#include "proto/number.h"

enum {
    IPV4_OFFSET = 12,
    IPV6_SUBSCRIBER_BITS = 64,
};

static ip_address map_ipv4(struct in_addr ipv4)
{
    ip_address mapped = {.s6_addr = {[10] = 0xff, [11] = 0xff}};
    memcpy(mapped.s6_addr + IPV4_OFFSET, &ipv4, sizeof ipv4);
    return mapped;
}

bool ip_parse(span text, ip_address *parsed)
{
    ip_text whole = {0};
    struct in_addr ipv4;
    if (text.size >= sizeof whole.text || memchr(text.data, '\0', text.size))
        return false;
    memcpy(whole.text, text.data, text.size);
    if (inet_pton(AF_INET, whole.text, &ipv4) != 1)
        return inet_pton(AF_INET6, whole.text, parsed) == 1;
    *parsed = map_ipv4(ipv4);
    return true;
}

ip_address ip_of_socket_address(const struct sockaddr_storage *source)
{
    return source->ss_family == AF_INET6 ? ((const struct sockaddr_in6 *)source)->sin6_addr
                                         : map_ipv4(((const struct sockaddr_in *)source)->sin_addr);
}

ip_text ip_format(const ip_address *address)
{
    ip_text result;
    if (IN6_IS_ADDR_V4MAPPED(address))
        inet_ntop(AF_INET, address->s6_addr + IPV4_OFFSET, result.text, sizeof result.text);
    else
        inet_ntop(AF_INET6, address, result.text, sizeof result.text);
    return result;
}

bool ip_is_localhost(const ip_address *address)
{
    ip_address ipv4 = map_ipv4((struct in_addr){htonl(INADDR_LOOPBACK)});
    return IN6_IS_ADDR_LOOPBACK(address) || IN6_ARE_ADDR_EQUAL(address, &ipv4);
}

static ip_address first_bits(ip_address address, unsigned bits)
{
    for (unsigned i = bits / 8; i < sizeof address.s6_addr; i++)
        address.s6_addr[i] &= i == bits / 8 ? 0xff00 >> bits % 8 : 0;
    return address;
}

/// What one subscriber has: an IPv4 address, or an IPv6 /64.
static ip_address limit_key(const ip_address *address)
{
    return IN6_IS_ADDR_V4MAPPED(address) ? *address : first_bits(*address, IPV6_SUBSCRIBER_BITS);
}

bool ip_range_parse(span text, ip_range *parsed)
{
    const char *slash = memchr(text.data, '/', text.size);
    span start = {text.data, slash ? (size_t)(slash - text.data) : text.size};
    uint64_t width = memchr(start.data, ':', start.size) ? 128 : 32;
    uint64_t bits = width;
    if (!ip_parse(start, &parsed->start) ||
        (slash && !parse_unsigned((span){slash + 1, text.size - start.size - 1}, &bits)) ||
        bits > width)
        return false;
    parsed->bits = (unsigned)(128 - width + bits);
    parsed->start = first_bits(parsed->start, parsed->bits);
    return true;
}

bool ip_ranges_contain(const ip_range_list *list, const ip_address *address)
{
    for (size_t i = 0; i < list->count; i++) {
        ip_address start = first_bits(*address, list->items[i].bits);
        if (IN6_ARE_ADDR_EQUAL(&start, &list->items[i].start))
            return true;
    }
    return false;
}

/// Some proxies write 192.0.2.1:PORT or [2001:db8::1]:PORT.
static bool parse_hop(span hop, ip_address *parsed)
{
    bool bracketed = hop.size > 0 && hop.data[0] == '[';
    const char *start = hop.data + bracketed;
    const char *end = memchr(hop.data, bracketed ? ']' : ':', hop.size);
    return ip_parse(hop, parsed) || (end && ip_parse((span){start, (size_t)(end - start)}, parsed));
}

ip_address forwarded_client(ip_address peer, span forwarded_for, const ip_range_list *trusted)
{
    ip_address earlier;
    while (ip_ranges_contain(trusted, &peer) && parse_hop(take_last_item(&forwarded_for), &earlier))
        peer = earlier;
    return peer;
}

void ip_counts_add(ip_counts *counts, const ip_address *address)
{
    ip_address key = limit_key(address);
    ++*(size_t *)map_ensure(&counts->by_address, MAP_KEY(key), sizeof(size_t));
    counts->total++;
}

static size_t *find_count(const ip_counts *counts, const ip_address *address)
{
    ip_address key = limit_key(address);
    return map_find(&counts->by_address, MAP_KEY(key));
}

void ip_counts_remove(ip_counts *counts, const ip_address *address)
{
    size_t *count = find_count(counts, address);
    counts->total--;
    if (count && --*count == 0)
        map_remove(&counts->by_address, count);
}

size_t ip_counts_get(const ip_counts *counts, const ip_address *address)
{
    const size_t *count = find_count(counts, address);
    return count ? *count : 0;
}
