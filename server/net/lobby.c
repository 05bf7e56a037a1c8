#include "net/lobby.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/duration.h"

enum {
    /// A dropped socket keeps its descriptor until the loop's round ends.
    MOST_CLOSING = 16,
};

void lobby_leave(hub *shared, caller *leaver)
{
    if (!leaver->is_waiting)
        return;
    leaver->is_waiting = false;
    TAILQ_REMOVE(&shared->lobby, leaver, link);
    census_remove(&shared->callers, &leaver->peer);
}

static void drop(hub *shared, caller *dropped, objection cause)
{
    hub_note(shared, cause, &dropped->peer);
    lobby_leave(shared, dropped);
    shutdown(lws_get_socket_fd(dropped->socket), SHUT_RDWR); // so that nothing is waited for
    lws_set_timeout(dropped->socket, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
}

static objection check_room(const hub *shared, const ip_address *peer)
{
    const net_settings *limits = &shared->settings;
    if (census_count(&shared->callers, peer) >= limits->max_handshakes_per_address &&
        !ip_is_localhost(peer) && !networks_contain(&limits->proxies, peer))
        return OBJECTION_ADDRESS_HANDSHAKES;
    size_t most = (size_t)limits->max_connections + limits->max_handshakes + MOST_CLOSING;
    return shared->sockets >= most ? OBJECTION_HANDSHAKES : NO_OBJECTION;
}

void lobby_enter(hub *shared, struct lws_vhost *vhost, int descriptor, ip_address peer)
{
    objection verdict = check_room(shared, &peer);
    if (verdict) {
        hub_note(shared, verdict, &peer);
        close(descriptor);
        return;
    }
    // The oldest gives way, so that those who dawdle cannot keep the prompt out.
    if (shared->callers.total >= shared->settings.max_handshakes)
        drop(shared, TAILQ_FIRST(&shared->lobby), OBJECTION_HANDSHAKES);
    struct lws *socket = lws_adopt_socket_vhost(vhost, descriptor); // which closes it on failure
    if (!socket)
        return;
    caller *newcomer = allocate(sizeof *newcomer);
    *newcomer = (caller){.socket = socket,
                         .peer = peer,
                         .is_waiting = true,
                         .deadline = uv_hrtime() + shared->settings.handshake_timeout * SECOND};
    lws_set_opaque_user_data(socket, newcomer);
    TAILQ_INSERT_TAIL(&shared->lobby, newcomer, link);
    census_add(&shared->callers, &peer);
    shared->sockets++;
}

void lobby_on_destroy(struct lws *socket)
{
    caller *gone = caller_of(socket);
    if (!gone)
        return;
    hub *shared = hub_of(socket);
    lobby_leave(shared, gone);
    shared->sockets--;
    lws_set_opaque_user_data(socket, NULL);
    buffer_free(&gone->page);
    free(gone);
}

void lobby_drop_latecomers(hub *shared, uint64_t now)
{
    for (caller *next, *each = TAILQ_FIRST(&shared->lobby); each; each = next) {
        next = TAILQ_NEXT(each, link);
        if (each->deadline && each->deadline < now)
            drop(shared, each, OBJECTION_SLOW_HANDSHAKE);
    }
}
