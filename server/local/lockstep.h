/// Acts on, steps, resets and observes many of a host's worlds, on its threads.
#ifndef SERVER_LOCAL_LOCKSTEP_H
#define SERVER_LOCAL_LOCKSTEP_H

#include "local/host.h"

/// All of it happens, or none.
bool run_lockstep(local_host *host, const msg_Lockstep *message, msg_Reply *reply, arena *memory,
                  failure *why);

#endif
