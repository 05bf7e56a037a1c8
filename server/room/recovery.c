#include "room/recovery.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "sim/replay.h"

static void log_recovery_warning(const void *name, const char *text)
{
    log_warning(name, "%s", text);
}

bool recover_history(struct sim *recovered, const char *name, const history *stored,
                     uint32_t threads, failure *why)
{
    recovery_def def = {stored->checkpoint,           stored->records,
                        stored->record_count,         threads,
                        .warn = log_recovery_warning, .context = name};
    return sim_recover(recovered, &def, why);
}

bool room_def_load(room_def *loaded, store *source, const char *name, uint32_t threads,
                   failure *why)
{
    arena memory = {0};
    history stored;
    failure cause;
    *loaded = (room_def){0};
    bool is_read = source->type->read(source, name, &stored, &memory, &cause);
    bool ok = is_read && recover_history(&loaded->sim, name, &stored, threads, &cause);
    if (is_read && !ok)
        cause.kind = FAILURE_INVALID;
    loaded->last_entry = ok ? history_last(&stored) : 0;
    arena_free(&memory);
    return ok || fail(why, cause.kind, "world \"%s\": %s", excerpt_of(span_of(name)).text,
                      failure_describe(&cause).text);
}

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
        if (room_def_load(&next.stored, registry_context(worlds)->settings.store, next.name,
                          is_default ? threads : 0, why)) {
            *LIST_APPEND(loaded, memory) = next;
        } else {
            log_error(NULL, "a world is set aside as it is: %s", failure_describe(why).text);
            damaged_add(registry_damaged(worlds), next.name, why);
        }
    }
    return loaded;
}

/// Frees `first`, and leaves it empty.
static void take_place_of(room_def *first, room_def *stored)
{
    log_warning(DEFAULT_WORLD, "goes on from tick %" PRIu64 " of the store, and not from the scene",
                rw_world_tick(stored->sim.world.physics));
    stored->recording = first->recording;
    first->recording = NULL;
    room_def_free(first);
}

static bool add_all(struct registry *worlds, room_def *first, wait_group *saved, failure *why)
{
    store *source = registry_context(worlds)->settings.store;
    arena memory = {0};
    string_list names = {0};
    bool pauses = first->sim.world.paused;
    bool ok = !source || source->type->list(source, &names, &memory, why);
    named_worlds loaded =
        ok ? load_all(worlds, names, first->sim.options.threads, &memory, why) : (named_worlds){0};
    bool lacks_default = damaged_has(registry_damaged(worlds), DEFAULT_WORLD);
    ok &= loaded.count > 0 || !lacks_default;
    for (size_t i = 0; i < loaded.count; i++) {
        named_world *each = &loaded.items[i];
        each->stored.sim.world.paused |= pauses;
        if (ok && strcmp(each->name, DEFAULT_WORLD) == 0)
            take_place_of(first, &each->stored);
        if (ok)
            ok = registry_add(worlds, each->name, each->stored, saved, why);
        else
            room_def_free(&each->stored);
    }
    arena_free(&memory);
    if (ok && first->sim.world.physics && !lacks_default)
        return registry_add(worlds, DEFAULT_WORLD, *first, saved, why);
    if (ok && first->recording)
        log_error(NULL, "nothing is recorded, since the world \"" DEFAULT_WORLD "\" is set aside");
    room_def_free(first);
    return ok;
}

bool registry_start(struct registry *worlds, room_def first, failure *why)
{
    registry_backend *backend = registry_context(worlds)->settings.registry_backend;
    if (backend)
        return backend->type->start(backend, worlds, first, why);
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
