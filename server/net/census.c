#include "net/census.h"

#include <search.h>
#include <stdlib.h>

#include "base/memory.h"

typedef struct tally {
    ip_address subscriber;
    size_t count;
} tally;

static int by_subscriber(const void *a, const void *b)
{
    return memcmp(&((const tally *)a)->subscriber, &((const tally *)b)->subscriber,
                  sizeof(ip_address));
}

static tally *find(const ip_counts *counted, const ip_address *address)
{
    tally sought = {.subscriber = ip_limit_key(address)};
    tally **node = (tally **)tfind(&sought, &counted->tree, by_subscriber);
    return node ? *node : NULL;
}

void ip_counts_add(ip_counts *counted, const ip_address *address)
{
    tally *entry = find(counted, address);
    if (!entry) {
        entry = allocate(sizeof *entry);
        entry->subscriber = ip_limit_key(address);
        if (!tsearch(entry, &counted->tree, by_subscriber))
            abort(); // out of memory
    }
    entry->count++;
    counted->total++;
}

void ip_counts_remove(ip_counts *counted, const ip_address *address)
{
    tally *entry = find(counted, address);
    counted->total--;
    if (entry && --entry->count == 0) {
        tdelete(entry, &counted->tree, by_subscriber);
        free(entry);
    }
}

size_t ip_counts_get(const ip_counts *counted, const ip_address *address)
{
    const tally *entry = find(counted, address);
    return entry ? entry->count : 0;
}
