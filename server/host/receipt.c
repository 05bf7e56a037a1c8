#include "host/receipt.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

void receipt_open(receipt *opened, void (*on_settled)(void *context), void *context)
{
    *opened = (receipt){.owed = 1, .on_settled = on_settled, .context = context};
}

void receipt_owe(receipt *open)
{
    open->owed++;
}

void receipt_settle(receipt *open, const failure *refusal)
{
    if (refusal) {
        failure *none = NULL, *copy = memcpy(allocate(sizeof *copy), refusal, sizeof *copy);
        if (!atomic_compare_exchange_strong(&open->refusal, &none, copy))
            free(copy);
    }
    if (--open->owed == 0)
        open->on_settled(open->context);
}

bool receipt_close(receipt *settled, failure *why)
{
    failure *refusal = settled->refusal;
    bool ok = refusal == NULL;
    if (!ok)
        *why = *refusal;
    free(refusal);
    *settled = (receipt){0};
    return ok;
}
