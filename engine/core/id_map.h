/// Finds things by id, and lists them in the order of their ids. All zeros is an empty map.
#ifndef RW_CORE_ID_MAP_H
#define RW_CORE_ID_MAP_H

#include "core/memory.h"
#include "rotorwire/error.h"

typedef struct rw_id_entry {
    uint32_t id;
    uint32_t slot; ///< RW_NONE once removed
} rw_id_entry;

typedef struct rw_id_map {
    RW_ARRAY(rw_id_entry) entries;
    uint32_t size;
} rw_id_map;

/// Visits the slots by ascending id. The body of the loop must not add or remove any.
#define RW_EACH_BY_ID(name, map)                                                                   \
    for (uint32_t name##_at = 0, name = 0; name##_at < (map)->entries.count; name##_at++)          \
        if (((name) = (map)->entries.items[name##_at].slot) != RW_NONE)

/// Writes the id for something new: the one asked for, or for 0 the one after `last`.
rw_status rw_choose_id(uint32_t asked, uint32_t last, uint32_t *id, rw_error *error);

/// The id is above all that were added before.
void rw_id_map_add(rw_id_map *map, uint32_t id, uint32_t slot);

/// RW_NONE if there is no such id.
uint32_t rw_id_map_find(const rw_id_map *map, uint32_t id);

/// The id is there.
void rw_id_map_remove(rw_id_map *map, uint32_t id);

/// Writes up to `room` ids, ascending, and returns the size.
uint32_t rw_id_map_read_ids(const rw_id_map *map, uint32_t room, uint32_t *ids);

void rw_id_map_free(rw_id_map *map);

#endif
