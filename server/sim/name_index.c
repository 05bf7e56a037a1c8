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

/// "" if there is no such thing.
static const char *name_of(const name_index *names, const rw_world *physics, uint32_t id)
{
    rw_body_def body;
    rw_joint_def joint;
    if (names->of_joints)
        return rw_world_read_joint(physics, id, &joint, NULL) == RW_OK ? joint.name : "";
    return rw_world_read_body(physics, id, &body, NULL) == RW_OK ? body.name : "";
}

static void build(name_index *names, const rw_world *physics)
{
    uint32_t count = names->of_joints ? rw_world_list_joints(physics, 0, 0, NULL)
                                      : rw_world_counts(physics).bodies;
    uint32_t *ids = allocate(count * sizeof *ids);
    if (names->of_joints)
        rw_world_list_joints(physics, 0, count, ids);
    else
        rw_world_read_ids(physics, count, ids);
    names->adds_left = 2 * count + 64;
    for (uint32_t i = 0; i < count; i++)
        name_index_add(names, name_of(names, physics, ids[i]), ids[i]);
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
        if (candidate == *id || strcmp(name_of(names, physics, candidate), name) != 0)
            continue;
        if (*id != 0)
            return fail(why, FAILURE_INVALID, "%s %u and %u are both named \"%s\": use an id",
                        names->of_joints ? "joints" : "bodies", candidate, *id,
                        excerpt_of(span_of(name)).text);
        *id = candidate;
    }
    return *id != 0 || fail(why, FAILURE_NOT_FOUND, "no %s is named \"%s\"",
                            names->of_joints ? "joint" : "body", excerpt_of(span_of(name)).text);
}

void name_index_free(name_index *names)
{
    map_free(&names->by_name);
    arena_free(&names->memory);
    names->adds_left = 0;
}
