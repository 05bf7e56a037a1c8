#include "sim/owners.h"

#include <stdlib.h>

bool body_exists(const rw_world *bodies, uint32_t id)
{
    rw_body_def rigid;
    rw_soft_def soft;
    return rw_world_read_body(bodies, id, &rigid, NULL) == RW_OK ||
           rw_world_read_soft_body(bodies, id, &soft, NULL) == RW_OK;
}

/// Where the body's claim is, or would be.
static size_t place_of(const claims *all, uint32_t body)
{
    size_t begin = 0;
    for (size_t end = all->count; begin < end;) {
        size_t middle = (begin + end) / 2;
        if (all->items[middle].body < body)
            begin = middle + 1;
        else
            end = middle;
    }
    return begin;
}

static claim *find(const claims *all, uint32_t body)
{
    size_t place = place_of(all, body);
    return place < all->count && all->items[place].body == body ? &all->items[place] : NULL;
}

/// Drops the claims of bodies that are gone, and leaves as much room as is then taken.
static void make_room(claims *all, const rw_world *bodies)
{
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (body_exists(bodies, all->items[i].body))
            all->items[kept++] = all->items[i];
        else
            free(all->items[i].owner);
    }
    all->count = kept;
    all->capacity = 2 * kept + 16;
    all->items = reallocate(all->items, all->capacity * sizeof(claim));
}

static claim *find_or_add(claims *all, const rw_world *bodies, uint32_t body)
{
    claim *found = find(all, body);
    if (found)
        return found;
    if (all->count == all->capacity)
        make_room(all, bodies);
    size_t place = place_of(all, body);
    claim *added = &all->items[place];
    memmove(added + 1, added, (all->count++ - place) * sizeof(claim));
    *added = (claim){.body = body};
    return added;
}

const char *claims_owner(const claims *all, uint32_t body)
{
    const claim *found = find(all, body);
    return found ? found->owner : NULL;
}

static char *copy_owner(const char *owner)
{
    size_t size = strlen(owner) + 1;
    return memcpy(allocate(size), owner, size);
}

void claims_set_owner(claims *all, const rw_world *bodies, uint32_t body, const char *owner)
{
    size_t size = span_of(owner).size;
    claim *changed = size > 0 ? find_or_add(all, bodies, body) : find(all, body);
    if (!changed || !owner)
        return;
    free(changed->owner);
    changed->owner = size > 0 ? copy_owner(owner) : NULL;
}

void claims_write(const claims *all, msg_Scene *scene, arena *memory)
{
    for (size_t i = 0; all->count > 0 && i < scene->bodies.count; i++) {
        msg_Body *body = &scene->bodies.items[i];
        body->owner = arena_copy_text(memory, claims_owner(all, body->id));
    }
    for (size_t i = 0; i < scene->soft_bodies.count; i++) {
        msg_SoftBody *body = &scene->soft_bodies.items[i];
        body->owner = arena_copy_text(memory, claims_owner(all, body->id));
    }
}

claims claims_copy(const claims *source)
{
    claims copy = {allocate(source->count * sizeof(claim)), source->count, source->count};
    for (size_t i = 0; i < copy.count; i++) {
        const claim *each = &source->items[i];
        copy.items[i] = (claim){each->body, each->owner ? copy_owner(each->owner) : NULL};
    }
    return copy;
}

void claims_free(claims *all)
{
    for (size_t i = 0; i < all->count; i++)
        free(all->items[i].owner);
    free(all->items);
    *all = (claims){0};
}
