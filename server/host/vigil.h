/// A receipt that a thread waits for. Never one of the pool's.
#ifndef SERVER_HOST_VIGIL_H
#define SERVER_HOST_VIGIL_H

#include <uv.h>

#include "host/receipt.h"

typedef struct vigil {
    receipt receipt;
    uv_sem_t settled;
} vigil;

/// Returns the receipt, for others to be owed.
receipt *vigil_begin(vigil *kept);

/// Waits for them, and says whether all went well.
bool vigil_end(vigil *kept, failure *why);

#endif
