/// The names of a world's layers, or of its materials.
#ifndef RW_CORE_NAMES_H
#define RW_CORE_NAMES_H

#include "core/map.h"
#include "core/memory.h"
#include "rotorwire/error.h"

typedef struct rw_names {
    const char *noun; ///< what messages call one
    uint32_t limit;
    RW_ARRAY(char *) list;
    rw_map by_hash;
} rw_names;

/// A list that holds "default".
rw_names rw_names_make(const char *noun, uint32_t limit);

/// RW_NONE if there is no such name. NULL and "" are "default".
uint32_t rw_names_index(const rw_names *names, const char *name);

/// As rw_names_index, with an error that lists the names.
rw_status rw_names_find(const rw_names *names, const char *field, const char *name, uint32_t *index,
                        rw_error *error);

/// The new name gets the next index.
rw_status rw_names_add(rw_names *names, const char *field, const char *name, rw_error *error);

rw_names rw_names_copy(const rw_names *names);

void rw_names_free(rw_names *names);

#endif
