#include "sim/body_texts.h"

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

static void insert(body_texts *texts, uint32_t body, const char *text)
{
    size_t size = strlen(text) + 1;
    memcpy(map_ensure(&texts->by_body, MAP_KEY(body), size), text, size);
}

static bool is_stale(const char *entry, const rw_world *physics)
{
    return body_of(entry) != THE_WORLD && !body_exists(physics, body_of(entry));
}

static void prune(body_texts *texts, const rw_world *physics)
{
    MAP_EACH (char, each, &texts->by_body) {
        if (is_stale(each, physics))
            map_remove(&texts->by_body, each);
    }
    texts->prune_at = 2 * map_count(&texts->by_body) + 16;
}

void texts_set(body_texts *texts, const rw_world *physics, uint32_t body, const char *text)
{
    if (!text)
        return;
    map_remove(&texts->by_body, map_find(&texts->by_body, MAP_KEY(body)));
    if (!text[0])
        return;
    if (map_count(&texts->by_body) >= texts->prune_at)
        prune(texts, physics);
    insert(texts, body, text);
}

bool texts_any(const body_texts *texts, const rw_world *physics)
{
    MAP_EACH (const char, each, &texts->by_body) {
        if (!is_stale(each, physics))
            return true;
    }
    return false;
}

body_texts texts_copy(const body_texts *source)
{
    body_texts copy = {.prune_at = source->prune_at};
    for (const char *each = map_first(&source->by_body); each; each = map_next(each))
        insert(&copy, body_of(each), each);
    return copy;
}

void texts_free(body_texts *texts)
{
    map_free(&texts->by_body);
}
