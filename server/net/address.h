/// Hosts and ports as text, in `--listen` and in the Host and Origin headers. Nothing is looked up.
#ifndef SERVER_NET_ADDRESS_H
#define SERVER_NET_ADDRESS_H

#include <stdbool.h>
#include <sys/socket.h>

enum {
    NO_PORT = -1,
};

typedef struct authority {
    char host[256]; ///< in lower case; an IPv6 address without its brackets
    int port;
} authority;

/// Reads HOST, HOST:PORT, [IPV6] or [IPV6]:PORT.
bool authority_parse(const char *text, authority *parsed);

/// Also takes http:// or ws:// before it, and a path after it.
bool authority_parse_url(const char *text, authority *parsed);

typedef struct authority_text {
    char text[272];
} authority_text;

authority_text authority_format(const authority *source);

/// Fails unless the host is an IP address or "localhost".
bool authority_to_socket_address(const authority *source, struct sockaddr_storage *address);

bool authority_is_loopback(const authority *source);

/// Whether a Host header names this machine in a way that no other site's DNS can.
bool host_is_allowed(const char *host_header, bool loopback_only);

/// Whether an Origin header is that of a page served by this daemon at `host_header`.
bool origin_is_allowed(const char *origin_header, const char *host_header);

#endif
