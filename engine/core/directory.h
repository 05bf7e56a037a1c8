/// Finds things by id, and lists them in the order of their ids. All zeros is an empty directory.
#ifndef RW_CORE_DIRECTORY_H
#define RW_CORE_DIRECTORY_H

#include "core/memory.h"
#include "rotorwire/error.h"

typedef struct rw_listing {
    uint32_t id;
    uint32_t slot; ///< RW_NONE once removed
} rw_listing;

typedef struct rw_directory {
    RW_ARRAY(rw_listing) listings;
    uint32_t size;
} rw_directory;

/// Visits the slots by ascending id. The body of the loop must not add or remove any.
#define RW_EACH_LISTED(name, directory)                                                            \
    for (uint32_t name##_at = 0, name = 0; name##_at < (directory)->listings.count; name##_at++)   \
        if (((name) = (directory)->listings.items[name##_at].slot) != RW_NONE)

/// Writes the id for something new: the one asked for, or for 0 the one after `last`.
rw_status rw_choose_id(uint32_t asked, uint32_t last, uint32_t *id, rw_error *error);

/// The id is above all that were added before.
void rw_directory_add(rw_directory *directory, uint32_t id, uint32_t slot);

/// RW_NONE if there is no such id.
uint32_t rw_directory_find(const rw_directory *directory, uint32_t id);

/// The id is there.
void rw_directory_remove(rw_directory *directory, uint32_t id);

/// Writes `size` ids, ascending.
void rw_directory_read_ids(const rw_directory *directory, uint32_t *ids);

void rw_directory_free(rw_directory *directory);

#endif
