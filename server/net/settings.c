#include "net/settings.h"

#include <stdio.h>
#include <sys/resource.h>

#include "base/log.h"
#include "client/request.h"

enum {
    /// For the store, recordings and the loop, and for sockets that are just being closed.
    RESERVED_DESCRIPTORS = 64,
    FEWEST_SOCKETS = 8,
};

net_settings default_net_settings(void)
{
    return (net_settings){
        .address = {"127.0.0.1", 8080},
        .metrics_role = msg_Role_ADMIN,
        .max_connections = 10000,
        .max_connections_per_address = 256,
        .max_handshakes = 2048,
        .max_handshakes_per_address = 256,
        .handshake_timeout = 10,
        .peer_timeout = 60,
        .command_rate = 500,
        .max_message = {[msg_Role_VIEWER] = 64 << 10,
                        [msg_Role_PLAYER] = 1 << 20,
                        [msg_Role_ADMIN] = MAX_MESSAGE_SIZE},
        .max_buffered = 1 << 30,
    };
}

url_text net_settings_url(const net_settings *settings, const authority *address)
{
    url_text made;
    snprintf(made.text, sizeof made.text, "%s://%s", settings->certificate ? "https" : "http",
             authority_format(address).text);
    return made;
}

bool net_settings_are_open(const net_settings *settings)
{
    return !authority_is_loopback(&settings->address) || settings->hosts.count > 0 ||
           settings->proxies.count > 0 || names_contain(&settings->origins, "*");
}

static rlim_t smaller(rlim_t a, rlim_t b)
{
    return a < b ? a : b;
}

void net_settings_fit_descriptors(net_settings *settings)
{
    rlim_t needed =
        (rlim_t)settings->max_connections + settings->max_handshakes + RESERVED_DESCRIPTORS;
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur >= needed)
        return;
    struct rlimit cause = {smaller(needed, files.rlim_max), files.rlim_max};
    rlim_t limit = setrlimit(RLIMIT_NOFILE, &cause) == 0 ? cause.rlim_cur : files.rlim_cur;
    if (limit >= needed)
        return;
    rlim_t room = limit > RESERVED_DESCRIPTORS + FEWEST_SOCKETS ? limit - RESERVED_DESCRIPTORS
                                                                : FEWEST_SOCKETS;
    settings->max_handshakes = (uint32_t)smaller(settings->max_handshakes, room / 4);
    settings->max_connections =
        (uint32_t)smaller(settings->max_connections, room - settings->max_handshakes);
    log_info(NULL, "the limit of %ju open files leaves room for %u connections and %u handshakes",
             (uintmax_t)limit, settings->max_connections, settings->max_handshakes);
}
