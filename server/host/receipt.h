/// Waits for several things at once, such as writes to the journals of many worlds. Any thread may
/// settle one.
#ifndef SERVER_HOST_RECEIPT_H
#define SERVER_HOST_RECEIPT_H

#include <stdatomic.h>

#include "base/failure.h"

typedef struct receipt {
    atomic_size_t owed;
    _Atomic(failure *) refusal; ///< the first, or NULL
    void (*on_settled)(void *context);
    void *context;
} receipt;

/// It starts with one thing owed, which the caller settles once it has added the others.
void receipt_open(receipt *opened, void (*on_settled)(void *context), void *context);

void receipt_owe(receipt *open);

/// `refusal` is NULL if all went well. After the last call the receipt may be gone.
void receipt_settle(receipt *open, const failure *refusal);

/// Whether all went well. It leaves the receipt as all zeros, which it takes too.
bool receipt_close(receipt *settled, failure *why);

#endif
