#include "cli/share_links.h"

#include <stdio.h>
#include <uv.h>

#include "base/log.h"

bool share_links_make(share_links *made, token_issuer *issuer, failure *why)
{
    made->issuer = issuer;
    for (msg_Role role = msg_Role_VIEWER; role_names[role]; role++) {
        token invitation = {.role = role, .is_shared = true};
        if (!issuer_lend(issuer, &invitation, &made->secrets[role], why))
            return false;
    }
    return true;
}

/// Bridges for containers and virtual machines, and tunnels, do not lead to the local network.
static bool is_virtual(const char *name)
{
    static const char *const prefixes[] = {"docker", "br-", "veth",  "virbr",
                                           "lxc",    "lxd", "vmnet", "vboxnet",
                                           "podman", "tun", "wg",    "tailscale"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    }
    return false;
}

static void name_local_address(authority *address)
{
    uv_interface_address_t *all = NULL;
    int count = 0;
    const uv_interface_address_t *best = NULL;
    uv_interface_addresses(&all, &count);
    for (int i = 0; i < count; i++) {
        if (!all[i].is_internal && all[i].address.address4.sin_family == AF_INET &&
            (!best || (is_virtual(best->name) && !is_virtual(all[i].name))))
            best = &all[i];
    }
    if (best) {
        uv_ip4_name(&best->address.address4, address->host, sizeof address->host);
    } else {
        snprintf(address->host, sizeof address->host, "127.0.0.1");
        log_warning(NULL, "this machine is on no network, so the links work only here");
    }
    uv_free_interface_addresses(all, count);
}

void share_links_add_loopback(net_settings *net)
{
    // On any free port, since another program may have this one there.
    if (!net->certificate && !authority_is_wildcard(&net->address) &&
        !authority_is_loopback(&net->address))
        net->loopback = (authority){"127.0.0.1", 0};
}

void share_links_publish(const share_links *made, const net_settings *net)
{
    authority outer = net->address;
    authority local = net->loopback.host[0] ? net->loopback : net->address;
    if (authority_is_wildcard(&net->address)) {
        name_local_address(&outer);
        local = (authority){"127.0.0.1", net->address.port};
    }
    issuer_set_address(made->issuer, net_settings_url(net, &outer).text);
    static const msg_Role roles[] = {msg_Role_VIEWER, msg_Role_DRIVER, msg_Role_PLAYER,
                                     msg_Role_ADMIN};
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        msg_Role role = roles[i];
        if (role == msg_Role_DRIVER && !made->has_seats)
            continue;
        // TLS keeps the token secret, and its certificate is unlikely to name loopback.
        bool stays_here = role == msg_Role_ADMIN && !net->certificate;
        printf("%s: %s/#token=%s\n", role_names[role],
               net_settings_url(net, stays_here ? &local : &outer).text, made->secrets[role].text);
    }
}
