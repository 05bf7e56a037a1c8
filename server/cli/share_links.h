/// The links that `--share` prints: one for each role, good until the daemon stops.
#ifndef SERVER_CLI_SHARE_LINKS_H
#define SERVER_CLI_SHARE_LINKS_H

#include "net/settings.h"
#include "store/issuer.h"

typedef struct share_links {
    bool has_seats; ///< without which a driver's link is of no use
    token_secret secrets[ROLE_COUNT];
    token_issuer *issuer;
} share_links;

bool share_links_make(share_links *made, token_issuer *issuer, failure *why);

/// Without TLS, the admin's link must not cross the network. This has the daemon listen on loopback
/// too, if it would not.
void share_links_add_loopback(net_settings *net);

/// Prints them, and tells the issuer their address, which an admin on loopback could not know.
void share_links_publish(const share_links *made, const net_settings *net);

#endif
