/// How a registry gets its first worlds.
#include "room/registry.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/wait_group.h"
#include "room/backend.h"

typedef struct named_world {
    const char *name;
    room_def stored;
} named_world;

typedef LIST(named_world) named_worlds;

/// Sets aside those that fail, and leaves the last such failure in `why`.
static named_worlds load_all(struct registry *worlds, string_list names, uint32_t threads,
                             arena *memory, failure *why)
{
    named_worlds loaded = {0};
    for (size_t i = 0; i < names.count; i++) {
        named_world next = {.name = names.items[i]};
        bool is_default = strcmp(next.name, DEFAULT_WORLD) == 0;
        if (room_def_load(&next.stored, registry_store(worlds), next.name, is_default ? threads : 0,
                          why)) {
            *LIST_APPEND(loaded, memory) = next;
        } else {
            log_error(NULL, "a world is set aside as it is: %s", failure_describe(why).text);
            damaged_add(registry_damaged(worlds), next.name, why);
        }
    }
    return loaded;
}

/// Frees `first`, and leaves it empty.
static void take_place_of(struct sim *first, struct sim *stored)
{
    log_warning(DEFAULT_WORLD, "goes on from tick %" PRIu64 " of the store, and not from the scene",
                rw_world_tick(stored->world.physics));
    stored->recording = first->recording;
    first->recording = NULL;
    sim_free(first);
    *first = (struct sim){0};
}

static bool add_all(struct registry *worlds, struct sim *first, wait_group *saved, failure *why)
{
    store *source = registry_store(worlds);
    arena memory = {0};
    string_list names = {0};
    bool pauses = first->world.paused;
    bool ok = !source || source->type->list(source, &names, &memory, why);
    named_worlds loaded =
        ok ? load_all(worlds, names, first->options.threads, &memory, why) : (named_worlds){0};
    bool lacks_default = damaged_has(registry_damaged(worlds), DEFAULT_WORLD);
    ok &= loaded.count > 0 || !lacks_default;
    for (size_t i = 0; i < loaded.count; i++) {
        named_world *each = &loaded.items[i];
        each->stored.sim.world.paused |= pauses;
        if (ok && strcmp(each->name, DEFAULT_WORLD) == 0)
            take_place_of(first, &each->stored.sim);
        if (ok)
            ok = registry_resume(worlds, each->name, each->stored, saved, why);
        else
            sim_free(&each->stored.sim);
    }
    arena_free(&memory);
    if (ok && first->world.physics && !lacks_default)
        return registry_add(worlds, DEFAULT_WORLD, *first, saved, why);
    if (ok && first->recording)
        log_error(NULL, "nothing is recorded, since the world \"" DEFAULT_WORLD "\" is set aside");
    sim_free(first);
    return ok;
}

bool registry_start(struct registry *worlds, struct sim first, failure *why)
{
    registry_backend *others = registry_get_backend(worlds);
    if (others)
        return others->type->start(others, worlds, first, why);
    wait_group saved;
    failure unsaved;
    bool ok = add_all(worlds, &first, wait_group_begin(&saved), why);
    // Worlds that are stored can be watched while the disk is full. A new one cannot begin.
    if (wait_group_wait(&saved, &unsaved) || !ok || registry_has(worlds, DEFAULT_WORLD) ||
        damaged_has(registry_damaged(worlds), DEFAULT_WORLD))
        return ok;
    *why = unsaved;
    return false;
}
