/// Hosts and ports as text, in `--listen` and in the Host and Origin headers. Nothing is looked up.
#ifndef SERVER_NET_ADDRESS_H
#define SERVER_NET_ADDRESS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/socket.h>

enum {
    NO_PORT = -1,
    MAX_NAMES = 32,
};

typedef struct authority {
    char host[256]; ///< in lower case; an IPv6 address without its brackets
    int port;
} authority;

/// Reads HOST, HOST:PORT, [IPV6] or [IPV6]:PORT.
bool authority_parse(const char *text, authority *parsed);

typedef struct url {
    authority server;
    bool secure;
    char folder[256]; ///< the path up to its last slash, under which a proxy may have the daemon
    char query[1024]; ///< as it was written, without the "?"
} url;

/// Also takes http://, https://, ws:// or wss:// before an authority, and a path and a query after
/// it. A scheme brings its usual port.
bool url_parse(const char *text, url *parsed);

typedef struct authority_text {
    char text[280];
} authority_text;

authority_text authority_format(const authority *source);

/// Fails unless the host is an IP address or "localhost".
bool authority_to_socket_address(const authority *source, struct sockaddr_storage *address);

bool authority_is_loopback(const authority *source);

/// Whether it stands for all of this machine's addresses.
bool authority_is_wildcard(const authority *source);

/// Reads a page's origin, and spells it so that equal ones are equal texts.
bool origin_parse(const char *text, authority_text *spelled);

/// Hosts, or origins as origin_parse spells them.
typedef struct name_list {
    authority_text items[MAX_NAMES];
    size_t count;
} name_list;

/// The entry "*" stands for every name.
bool names_contain(const name_list *list, const char *name);

/// Whether a Host header names this machine in a way that no other site's DNS can.
bool host_is_allowed(const char *host_header, bool loopback_only);

/// Whether an Origin header is that of a page served by this daemon at `host_header`.
bool origin_is_allowed(const char *origin_header, const char *host_header);

#endif
