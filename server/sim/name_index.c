#include "sim/name_index.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

struct roster_entry {
    uint32_t id, next;
};

/// By the FNV-1a hash.
static uint32_t *bucket_of(const roster *names, const char *name)
{
    uint32_t hash = 2166136261U;
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 16777619U;
    return &names->buckets[hash % names->capacity];
}

static void enter(roster *names, const char *name, uint32_t id)
{
    if (!name || !name[0])
        return;
    uint32_t *bucket = bucket_of(names, name);
    names->entries[++names->count] = (roster_entry){id, *bucket};
    *bucket = names->count;
}

void roster_note(roster *names, const char *name, uint32_t id)
{
    if (names->count < names->capacity)
        enter(names, name, id);
    else // building it anew also drops what is out of date
        roster_free(names);
}

/// "" if there is no such body.
static const char *name_of(const rw_world *bodies, uint32_t id)
{
    rw_body_def def;
    return rw_world_read_body(bodies, id, &def, NULL) == RW_OK && def.name ? def.name : "";
}

static void build(roster *names, const rw_world *bodies)
{
    uint32_t count = rw_world_counts(bodies).bodies;
    names->capacity = 2 * count + 63;
    names->buckets = allocate(names->capacity * sizeof *names->buckets);
    names->entries = allocate((names->capacity + 1) * sizeof *names->entries);
    uint32_t *ids = allocate(count * sizeof *ids);
    rw_world_read_ids(bodies, ids);
    for (uint32_t i = 0; i < count; i++)
        enter(names, name_of(bodies, ids[i]), ids[i]);
    free(ids);
}

bool roster_find(roster *names, const rw_world *bodies, const char *name, uint32_t *id,
                 failure *why)
{
    if (!names->buckets)
        build(names, bodies);
    *id = 0;
    for (uint32_t at = *bucket_of(names, name); at != 0; at = names->entries[at].next) {
        uint32_t bearer = names->entries[at].id;
        if (bearer == *id || strcmp(name_of(bodies, bearer), name) != 0)
            continue;
        if (*id != 0)
            return fail(why, FAILURE_INVALID, "bodies %u and %u are both named \"%s\": use an id",
                        bearer, *id, excerpt_of(span_of(name)).text);
        *id = bearer;
    }
    return *id != 0 ||
           fail(why, FAILURE_NOT_FOUND, "no body is named \"%s\"", excerpt_of(span_of(name)).text);
}

void roster_free(roster *names)
{
    free(names->buckets);
    free(names->entries);
    *names = (roster){0};
}
