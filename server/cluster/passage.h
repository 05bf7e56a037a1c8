/// A client's way into a world that was not running on this node when it came. To the network side
/// it is what a guest is. It waits for the world to have an owner, and then leads through a tunnel,
/// to a relay if the client is a spectator, or into the world if that has come here.
#ifndef SERVER_CLUSTER_PASSAGE_H
#define SERVER_CLUSTER_PASSAGE_H

#include "cluster/gateway.h"

typedef struct passage passage;

passage *passage_open(gateway *way, const char *world_name, const introduction *hello,
                      summons reader);

/// For its state and its size. It may be another one after the reader has been called.
mailbox *passage_mailbox(passage *self);

/// These are like mailbox_take and the functions of guest.h.
frame *passage_take(passage *self);
void passage_submit(passage *self, buffer bytes, encoding format);
void passage_refuse(passage *self, span start, encoding format, const failure *why);
bool passage_is_busy(const passage *self);
void passage_leave(passage *self);

/// The bytes of its client's messages that wait on this node.
size_t passage_backlog(const passage *self);

// For the gateway.

void passages_retry(gateway *way);
void passages_send_away(gateway *way);
void passages_count(const gateway *way, gateway_figures *figures);

#endif
