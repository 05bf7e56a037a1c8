/// A text for each of some bodies, of which the engine knows nothing: their owners, or their data.
#ifndef SERVER_SIM_BODY_TEXTS_H
#define SERVER_SIM_BODY_TEXTS_H

#include "base/map.h"
#include "sim/convert/converter.h"

enum {
    THE_WORLD = 0, ///< in the place of a body's id
};

/// All zeros is empty and ready.
typedef struct body_texts {
    map by_body;     ///< some may be of bodies that are gone
    size_t prune_at; ///< the count at which those are dropped
} body_texts;

/// Rigid or soft.
bool body_exists(const rw_world *physics, uint32_t id);

/// NULL if it has none.
static inline const char *texts_get(const body_texts *texts, uint32_t body)
{
    return map_find(&texts->by_body, MAP_KEY(body));
}

/// For a body that exists. A text of "" is none, and NULL leaves it as it is.
void texts_set(body_texts *texts, const rw_world *physics, uint32_t body, const char *text);

/// Whether the world, or a body that exists, has one.
bool texts_any(const body_texts *texts, const rw_world *physics);

body_texts texts_copy(const body_texts *source);

void texts_free(body_texts *texts);

#endif
