/// How a directory gets its first worlds.
#include "host/directory.h"

#include <inttypes.h>

#include "base/log.h"
#include "host/placement.h"
#include "host/vigil.h"

typedef struct named_world {
    const char *name;
    stored_world stored;
} named_world;

typedef LIST(named_world) named_worlds;

/// Sets aside those that fail, and leaves the last such failure in `why`.
static named_worlds load_all(directory *worlds, string_list names, uint32_t threads, arena *memory,
                             failure *why)
{
    named_worlds loaded = {0};
    for (size_t i = 0; i < names.count; i++) {
        named_world next = {.name = names.items[i]};
        bool is_default = strcmp(next.name, DEFAULT_WORLD) == 0;
        if (stored_world_load(&next.stored, directory_store(worlds), next.name,
                              is_default ? threads : 0, why)) {
            *LIST_APPEND(loaded, memory) = next;
        } else {
            log_error(NULL, "a world is set aside as it is: %s", failure_describe(why).text);
            damaged_add(directory_damaged(worlds), next.name, why);
        }
    }
    return loaded;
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
    bool pauses = first->world.paused;
    bool ok = !source || source->type->list(source, &names, &memory, why);
    named_worlds loaded =
        ok ? load_all(worlds, names, first->options.threads, &memory, why) : (named_worlds){0};
    bool lacks_default = damaged_has(directory_damaged(worlds), DEFAULT_WORLD);
    ok &= loaded.count > 0 || !lacks_default;
    for (size_t i = 0; i < loaded.count; i++) {
        named_world *each = &loaded.items[i];
        each->stored.show.world.paused |= pauses;
        if (ok && strcmp(each->name, DEFAULT_WORLD) == 0)
            take_place_of(first, &each->stored.show);
        if (ok)
            ok = directory_resume(worlds, each->name, each->stored, saved, why);
        else
            production_free(&each->stored.show);
    }
    arena_free(&memory);
    if (ok && first->world.physics && !lacks_default)
        return directory_add(worlds, DEFAULT_WORLD, *first, saved, why);
    if (ok && first->recording)
        log_error(NULL, "nothing is recorded, since the world \"" DEFAULT_WORLD "\" is set aside");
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
    if (vigil_end(&saved, &unsaved) || !ok || directory_has(worlds, DEFAULT_WORLD) ||
        damaged_has(directory_damaged(worlds), DEFAULT_WORLD))
        return ok;
    *why = unsaved;
    return false;
}
