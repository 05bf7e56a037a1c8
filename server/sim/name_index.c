#include "sim/name_index.h"

#include <stdlib.h>

#include "base/text.h"
#include "proto/list.h"

void name_index_add(name_index *names, const char *name, uint32_t id)
{
    if (names->adds_left == 0 || !name || !name[0])
        return;
    uint32_list *ids = map_ensure(&names->by_name, span_of(name), sizeof *ids);
    *LIST_APPEND(*ids, &names->memory) = id;
    if (--names->adds_left == 0)
        name_index_free(names);
}

/// "" if there is no such body.
static const char *name_of(const rw_world *physics, uint32_t id)
{
    rw_body_def def;
    return rw_world_read_body(physics, id, &def, NULL) == RW_OK && def.name ? def.name : "";
}

static void build(name_index *names, const rw_world *physics)
{
    uint32_t count = rw_world_counts(physics).bodies;
    uint32_t *ids = allocate(count * sizeof *ids);
    rw_world_read_ids(physics, count, ids);
    names->adds_left = 2 * count + 64;
    for (uint32_t i = 0; i < count; i++)
        name_index_add(names, name_of(physics, ids[i]), ids[i]);
    free(ids);
}

bool name_index_find(name_index *names, const rw_world *physics, const char *name, uint32_t *id,
                     failure *why)
{
    if (names->adds_left == 0)
        build(names, physics);
    const uint32_list *candidates = map_find(&names->by_name, span_of(name));
    *id = 0;
    for (size_t i = candidates ? candidates->count : 0; i-- > 0;) {
        uint32_t candidate = candidates->items[i];
        if (candidate == *id || strcmp(name_of(physics, candidate), name) != 0)
            continue;
        if (*id != 0)
            return fail(why, FAILURE_INVALID, "bodies %u and %u are both named \"%s\": use an id",
                        candidate, *id, excerpt_of(span_of(name)).text);
        *id = candidate;
    }
    return *id != 0 ||
           fail(why, FAILURE_NOT_FOUND, "no body is named \"%s\"", excerpt_of(span_of(name)).text);
}

void name_index_free(name_index *names)
{
    map_free(&names->by_name);
    arena_free(&names->memory);
    names->adds_left = 0;
}
