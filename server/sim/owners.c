#include "sim/owners.h"

bool body_exists(const rw_world *physics, uint32_t id)
{
    rw_body_def rigid;
    rw_soft_def soft;
    return rw_world_read_body(physics, id, &rigid, NULL) == RW_OK ||
           rw_world_read_soft_body(physics, id, &soft, NULL) == RW_OK;
}

static uint32_t body_of(const char *entry)
{
    uint32_t body = 0;
    memcpy(&body, map_key(entry), sizeof body);
    return body;
}

static void insert(owner_table *owners, uint32_t body, const char *owner)
{
    size_t size = strlen(owner) + 1;
    memcpy(map_ensure(&owners->by_body, MAP_KEY(body), size), owner, size);
}

static void prune(owner_table *owners, const rw_world *physics)
{
    MAP_EACH (char, each, &owners->by_body) {
        if (!body_exists(physics, body_of(each)))
            map_remove(&owners->by_body, each);
    }
    owners->prune_at = 2 * map_count(&owners->by_body) + 16;
}

void owners_set(owner_table *owners, const rw_world *physics, uint32_t body, const char *owner)
{
    if (!owner)
        return;
    map_remove(&owners->by_body, map_find(&owners->by_body, MAP_KEY(body)));
    if (!owner[0])
        return;
    if (map_count(&owners->by_body) >= owners->prune_at)
        prune(owners, physics);
    insert(owners, body, owner);
}

void owners_write(const owner_table *owners, msg_Scene *scene, arena *memory)
{
    for (size_t i = 0; map_count(&owners->by_body) > 0 && i < scene->bodies.count; i++) {
        msg_Body *body = &scene->bodies.items[i];
        body->owner = arena_copy_text(memory, owners_get(owners, body->id));
    }
    for (size_t i = 0; i < scene->soft_bodies.count; i++) {
        msg_SoftBody *body = &scene->soft_bodies.items[i];
        body->owner = arena_copy_text(memory, owners_get(owners, body->id));
    }
}

owner_table owners_copy(const owner_table *source)
{
    owner_table copy = {.prune_at = source->prune_at};
    for (const char *each = map_first(&source->by_body); each; each = map_next(each))
        insert(&copy, body_of(each), each);
    return copy;
}

void owners_free(owner_table *owners)
{
    map_free(&owners->by_body);
}
