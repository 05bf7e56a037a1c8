/// How a directory gets its first worlds.
#include "host/directory.h"

#include <inttypes.h>

#include "base/log.h"
#include "host/placement.h"
#include "host/vigil.h"

typedef LIST(stored_world) stored_worlds;

/// All are loaded before any is served, so that nothing is written to a store with a damaged one.
static bool load_all(store *source, string_list names, uint32_t threads, stored_worlds *loaded,
                     arena *memory, failure *why)
{
    for (size_t i = 0; i < names.count; i++) {
        stored_world next;
        bool is_default = strcmp(names.items[i], DEFAULT_WORLD) == 0;
        if (!stored_world_load(&next, source, names.items[i], is_default ? threads : 0, why))
            return false;
        *LIST_APPEND(*loaded, memory) = next;
    }
    return true;
}

/// Frees `first`, and leaves it empty.
static void take_place_of(production *first, production *stored)
{
    log_warning(DEFAULT_WORLD, "goes on from tick %" PRIu64 " of the store, and not from the scene",
                rw_world_tick(stored->world.physics));
    stored->recording = first->recording;
    first->recording = NULL;
    production_free(first);
    *first = (production){0};
}

static bool add_all(directory *worlds, production *first, receipt *saved, failure *why)
{
    store *source = directory_store(worlds);
    arena memory = {0};
    string_list names = {0};
    stored_worlds loaded = {0};
    bool pauses = first->world.paused;
    bool ok = !source || (source->type->list(source, &names, &memory, why) &&
                          load_all(source, names, first->options.threads, &loaded, &memory, why));
    for (size_t i = 0; i < loaded.count; i++) {
        production *each = &loaded.items[i].show;
        each->world.paused |= pauses;
        if (ok && strcmp(names.items[i], DEFAULT_WORLD) == 0)
            take_place_of(first, each);
        if (ok)
            ok = directory_resume(worlds, names.items[i], loaded.items[i], saved, why);
        else
            production_free(each);
    }
    arena_free(&memory);
    if (ok && first->world.physics)
        return directory_add(worlds, DEFAULT_WORLD, *first, saved, why);
    production_free(first);
    return ok;
}

bool directory_start(directory *worlds, production first, failure *why)
{
    placement *others = directory_placement(worlds);
    if (others)
        return others->type->start(others, worlds, first, why);
    vigil saved;
    failure unsaved;
    bool ok = add_all(worlds, &first, vigil_begin(&saved), why);
    // Worlds that are stored can be watched while the disk is full. A new one cannot begin.
    if (vigil_end(&saved, &unsaved) || !ok || directory_has(worlds, DEFAULT_WORLD))
        return ok;
    *why = unsaved;
    return false;
}
