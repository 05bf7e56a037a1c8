/// Carries messages between a libuv loop and other nodes, so that the loop never waits for NATS.
/// Only the loop's thread calls it. Its queues have no limit, since tunnels have theirs.
#ifndef SERVER_GATEWAY_COURIER_H
#define SERVER_GATEWAY_COURIER_H

#include <uv.h>

#include "cluster/node_id.h"
#include "nats/connection.h"

typedef struct courier courier;

/// `receive` is called on the loop. NULL if the system has no thread to spare.
courier *courier_start(nats_conn *conn, node_id self, uv_loop_t *loop,
                       void (*receive)(void *context, span bytes), void *context);

/// Takes the bytes over. They may be lost on the way.
void courier_send(courier *self, node_id to, buffer bytes);

/// Sends what is queued. The courier is freed in the loop's next round.
void courier_stop(courier *self);

#endif
