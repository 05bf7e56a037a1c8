/// Which player owns which body. The engine does not know.
#ifndef SERVER_SIM_OWNERS_H
#define SERVER_SIM_OWNERS_H

#include "base/map.h"
#include "sim/convert/converter.h"

/// All zeros is empty and ready.
typedef struct owner_table {
    map by_body;     ///< of identities; some may be of bodies that are gone
    size_t prune_at; ///< the count at which those are dropped
} owner_table;

/// Rigid or soft.
bool body_exists(const rw_world *physics, uint32_t id);

/// NULL if it has none.
static inline const char *owners_get(const owner_table *owners, uint32_t body)
{
    return map_find(&owners->by_body, MAP_KEY(body));
}

/// For a body that exists. An owner of "" is none, and NULL leaves it as it is.
void owners_set(owner_table *owners, const rw_world *physics, uint32_t body, const char *owner);

/// Gives the scene's bodies their owners.
void owners_write(const owner_table *owners, msg_Scene *scene, arena *memory);

owner_table owners_copy(const owner_table *source);

void owners_free(owner_table *owners);

#endif
