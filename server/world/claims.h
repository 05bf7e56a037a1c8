/// Who owns which bodies, and which ones players have made. The engine knows neither.
#ifndef SERVER_WORLD_CLAIMS_H
#define SERVER_WORLD_CLAIMS_H

#include "convert/converter.h"

enum {
    MAX_IDENTITY_BYTES = 96,
};

typedef struct claim {
    uint32_t body;
    bool by_player; ///< who added it, or gave it its shape
    char *owner;    ///< NULL for none
} claim;

/// By ascending id, and some may be of bodies that are gone. All zeros is empty and ready.
typedef struct claims {
    claim *items;
    size_t count, capacity;
} claims;

/// Rigid or soft.
bool body_exists(const rw_world *bodies, uint32_t id);

/// NULL if it has none.
const char *claims_owner(const claims *all, uint32_t body);

/// These two are for a body that exists. An owner of "" is none.
void claims_set_owner(claims *all, const rw_world *bodies, uint32_t body, const char *owner);
void claims_mark(claims *all, const rw_world *bodies, uint32_t body);

/// The bodies that players have made, by ascending id.
uint32_list claims_list_marked(const claims *all, const rw_world *bodies, arena *memory);

/// Gives the scene's bodies their owners.
void claims_write(const claims *all, msg_Scene *scene, arena *memory);

void claims_free(claims *all);

#endif
