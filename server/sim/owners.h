/// Who owns which bodies. The engine does not know.
#ifndef SERVER_SIM_OWNERS_H
#define SERVER_SIM_OWNERS_H

#include "sim/convert/converter.h"

enum {
    MAX_IDENTITY_BYTES = 96,
};

typedef struct claim {
    uint32_t body;
    char *owner; ///< NULL for none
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

/// For a body that exists. An owner of "" is none, and NULL leaves it as it is.
void claims_set_owner(claims *all, const rw_world *bodies, uint32_t body, const char *owner);

/// Gives the scene's bodies their owners.
void claims_write(const claims *all, msg_Scene *scene, arena *memory);

claims claims_copy(const claims *source);

void claims_free(claims *all);

#endif
