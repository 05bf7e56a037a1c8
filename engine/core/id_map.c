#include "core/id_map.h"

#include "core/check.h"

rw_status rw_choose_id(uint32_t asked, uint32_t last, uint32_t *id, rw_error *error)
{
    if (asked == 0 && last == UINT32_MAX)
        return rw_fail(error, RW_LIMIT, "id", "every id up to %u has been used", last);
    if (asked != 0 && asked <= last)
        return rw_fail(error, RW_INVALID, "id", "must be above %u, the highest so far, but is %u",
                       last, asked);
    *id = asked != 0 ? asked : last + 1;
    return RW_OK;
}

static rw_id_entry *entry_of(const rw_id_map *map, uint32_t id)
{
    if (map->size == 0)
        return NULL;
    return bsearch(&id, map->entries.items, map->entries.count, sizeof(rw_id_entry),
                   rw_compare_indices);
}

void rw_id_map_add(rw_id_map *map, uint32_t id, uint32_t slot)
{
    *rw_append(&map->entries) = (rw_id_entry){id, slot};
    map->size++;
}

uint32_t rw_id_map_find(const rw_id_map *map, uint32_t id)
{
    const rw_id_entry *entry = entry_of(map, id);
    return entry ? entry->slot : RW_NONE;
}

void rw_id_map_remove(rw_id_map *map, uint32_t id)
{
    rw_id_entry *entry = entry_of(map, id);
    if (entry)
        entry->slot = RW_NONE;
    if (--map->size >= map->entries.count / 2)
        return;
    rw_id_entry *entries = map->entries.items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < map->entries.count; i++)
        if (entries[i].slot != RW_NONE)
            entries[kept++] = entries[i];
    map->entries.count = kept;
}

uint32_t rw_id_map_read_ids(const rw_id_map *map, uint32_t room, uint32_t *ids)
{
    for (uint32_t i = 0, row = 0; i < map->entries.count && row < room; i++)
        if (map->entries.items[i].slot != RW_NONE)
            ids[row++] = map->entries.items[i].id;
    return map->size;
}

void rw_id_map_free(rw_id_map *map)
{
    rw_free(map->entries.items);
}
