/// The owner's end of a tunnel: an ordinary guest, whose client or relay is on another node.
#ifndef SERVER_CLUSTER_ENVOY_H
#define SERVER_CLUSTER_ENVOY_H

#include "cluster/gateway.h"

/// What to ask the owner for, so that it makes the guest that this introduction would make here.
/// It borrows from both.
msg_Opening opening_for(const char *world_name, const introduction *hello);

/// Accepts or refuses an Opening.
void envoy_receive(gateway *way, peer_node *opener, uint64_t number, const msg_Opening *opening);

void envoys_send_away(gateway *way);

/// Ends the one that has the most in memory, if that is more than an equal share of the limit.
void envoys_expel_hoarders(gateway *way);

void envoys_count(const gateway *way, gateway_figures *figures);

/// Gives a guest what has come through its tunnel, and takes the bytes over.
void deliver_parcel(guest *sender, parcel delivered);

#endif
