/// What an operator chooses for the network side of a daemon.
#ifndef SERVER_NET_SETTINGS_H
#define SERVER_NET_SETTINGS_H

#include "messages.h"
#include "net/address.h"
#include "net/ip.h"

enum {
    MAX_PEER_TIMEOUT = 86400,
    MAX_HANDSHAKE_TIMEOUT = 300, ///< libwebsockets gives up after 360 s
    MAX_SOCKETS = 1000000,
};

/// Start from default_net_settings. Times are in seconds, and sizes in bytes.
typedef struct net_settings {
    authority address;
    authority loopback;      ///< a second one to listen on, if it has a host
    const char *certificate; ///< NULL for no TLS
    const char *key;
    name_list hosts;
    name_list origins;
    const char *frame_key; ///< NULL if no page may frame the viewer
    ip_range_list proxies;
    msg_Role metrics_role;

    uint32_t max_connections; ///< WebSockets that were let in
    uint32_t max_connections_per_address;
    uint32_t max_handshakes; ///< all other sockets
    uint32_t max_handshakes_per_address;
    uint32_t handshake_timeout;
    uint32_t peer_timeout;                    ///< of silence in spite of pings; 0 for never
    uint32_t command_rate;                    ///< a second, for each client below admin; 0 for any
    uint64_t max_message[msg_Role_ADMIN + 1]; ///< a driver has the viewer's
    uint64_t max_buffered;
} net_settings;

net_settings default_net_settings(void);

/// As "https://192.0.2.1:8080", with the scheme that the daemon speaks.
typedef struct url_text {
    char text[sizeof "https://" + sizeof(authority_text)];
} url_text;

url_text net_settings_url(const net_settings *settings, const authority *address);

/// Whether the settings let in more than this machine's own programs and pages.
bool net_settings_are_open(const net_settings *settings);

/// Raises the process's limit on open files as far as needed, and lowers the limits on sockets to
/// what that allows.
void net_settings_fit_descriptors(net_settings *settings);

#endif
