#include "room/registry.h"

#include <stdlib.h>

#include "sim/actions.h"

struct registry {
    server_context server;
    const room_ops *ops;
    bool has_stopped;
    damaged_worlds damaged;
    uv_mutex_t lock;
    map rooms; ///< of pointers, by name
};

/// Half of them are for overloaded worlds, which then have a core each.
static size_t thread_count(void)
{
    size_t cores = uv_available_parallelism();
    return cores < 2 ? 4 : 2 * cores;
}

static void remove_room(struct registry *worlds, struct room **slot)
{
    inbox_close(&(*slot)->inbox);
    map_remove(&worlds->rooms, slot);
}

static void remove_ended(void *context)
{
    struct registry *worlds = context;
    uv_mutex_lock(&worlds->lock);
    MAP_EACH (struct room *, slot, &worlds->rooms) {
        if (journal_get_status((*slot)->journal).state == JOURNAL_ENDED)
            remove_room(worlds, slot);
    }
    uv_mutex_unlock(&worlds->lock);
}

struct registry *registry_open(const room_settings *settings, const room_ops *ops)
{
    scheduler *threads = scheduler_start(thread_count());
    if (!threads)
        return NULL;
    struct registry *worlds = allocate(sizeof *worlds);
    server_context *server = &worlds->server;
    server->settings = *settings;
    server->scheduler = threads;
    server->registry = worlds;
    worlds->ops = ops;
    uv_mutex_init(&worlds->lock);
    damaged_init(&worlds->damaged);
    if (!settings->store)
        return worlds;
    server->journal_writer =
        journal_writer_start(settings->store, &server->metrics, remove_ended, worlds);
    if (server->journal_writer)
        return worlds;
    registry_free(worlds);
    return NULL;
}

static void visit_each(struct registry *worlds, void (*visit)(struct room *))
{
    uv_mutex_lock(&worlds->lock);
    MAP_EACH (struct room *, slot, &worlds->rooms) {
        visit(*slot);
    }
    uv_mutex_unlock(&worlds->lock);
}

static registry_backend *backend_of(const struct registry *worlds)
{
    return worlds->server.settings.registry_backend;
}

server_context *registry_context(struct registry *worlds)
{
    return &worlds->server;
}

void registry_stop(struct registry *worlds)
{
    registry_backend *backend = backend_of(worlds);
    if (backend)
        backend->type->stop(backend);
    scheduler_stop(worlds->server.scheduler);
    if (worlds->server.journal_writer && !worlds->has_stopped) {
        visit_each(worlds, worlds->ops->save);
        journal_writer_stop(worlds->server.journal_writer);
        visit_each(worlds, worlds->ops->send_last_replies);
    }
    worlds->has_stopped = true;
}

void registry_free(struct registry *worlds)
{
    registry_stop(worlds);
    scheduler_free(worlds->server.scheduler);
    if (worlds->server.journal_writer)
        journal_writer_free(worlds->server.journal_writer);
    map_free(&worlds->rooms);
    uv_mutex_destroy(&worlds->lock);
    damaged_destroy(&worlds->damaged);
    free(worlds);
}

damaged_worlds *registry_damaged(struct registry *worlds)
{
    return &worlds->damaged;
}

bool registry_is_ready(struct registry *worlds, failure *why)
{
    registry_backend *backend = backend_of(worlds);
    return (!backend || backend->type->is_ready(backend, why)) &&
           (!worlds->server.journal_writer ||
            journal_writer_is_healthy(worlds->server.journal_writer, why));
}

metrics_snapshot registry_measure(struct registry *worlds)
{
    metrics_snapshot figures = metrics_read(&worlds->server.metrics);
    arena memory = {0};
    msg_WorldList list = registry_list_here(worlds, &memory);
    figures.worlds = list.worlds.count;
    figures.damaged_worlds = damaged_count(&worlds->damaged);
    for (size_t i = 0; i < list.worlds.count; i++) {
        figures.overloaded_worlds += list.worlds.items[i].overloaded;
        figures.bodies += list.worlds.items[i].bodies;
        figures.clients += list.worlds.items[i].clients;
    }
    arena_free(&memory);
    return figures;
}

static struct room *find(const struct registry *worlds, const char *name)
{
    struct room **slot = map_find(&worlds->rooms, span_of(name));
    return slot ? *slot : NULL;
}

/// NULL too for a world that has not arrived yet.
static struct room *find_open(const struct registry *worlds, const char *name)
{
    struct room *found = find(worlds, name);
    return found && backend_of(worlds) && journal_is_starting(found->journal) ? NULL : found;
}

/// The operator's limit is on new worlds, so that lowering it loses none that is stored.
static bool check_can_add(struct registry *worlds, const char *name, bool is_new, failure *why)
{
    uint32_t wanted = worlds->server.settings.max_worlds;
    uint32_t limit = is_new && wanted < MAX_WORLDS ? wanted : MAX_WORLDS;
    if (!check_world_name(name, why))
        return false;
    if (find(worlds, name))
        return refuse_duplicate_world(name, why);
    if (damaged_has(&worlds->damaged, name))
        return fail_field(why, "name",
                          "the world \"%s\" is damaged and set aside; delete it to free its name",
                          name);
    return map_count(&worlds->rooms) < limit ||
           fail(why, FAILURE_LIMIT, "the server has its limit of %u worlds", limit);
}

bool registry_check_new_name(struct registry *worlds, const char *name, failure *why)
{
    registry_backend *backend = backend_of(worlds);
    if (backend)
        return check_world_name(name, why) &&
               (!backend->type->has(backend, name) || refuse_duplicate_world(name, why));
    uv_mutex_lock(&worlds->lock);
    bool ok = check_can_add(worlds, name, true, why);
    uv_mutex_unlock(&worlds->lock);
    return ok;
}

bool registry_add(struct registry *worlds, const char *name, room_def def, wait_group *saved,
                  failure *why)
{
    uv_mutex_lock(&worlds->lock);
    bool ok = check_can_add(worlds, name, def.last_entry == 0, why);
    if (ok) {
        struct room **slot = map_ensure(&worlds->rooms, span_of(name), sizeof(struct room *));
        *slot = worlds->ops->start(&worlds->server, name, def, saved);
    }
    uv_mutex_unlock(&worlds->lock);
    if (!ok)
        room_def_free(&def);
    return ok;
}

bool registry_create(struct registry *worlds, const char *name, struct sim sim, wait_group *saved,
                     failure *why)
{
    registry_backend *backend = backend_of(worlds);
    if (!backend)
        return registry_add(worlds, name, (room_def){.sim = sim}, saved, why);
    backend->type->create(backend, name, sim, saved);
    return true;
}

bool registry_end_journal(struct registry *worlds, const char *name, entry_kind last,
                          wait_group *ended)
{
    uv_mutex_lock(&worlds->lock);
    struct room **slot = map_find(&worlds->rooms, span_of(name));
    bool is_here = slot != NULL;
    if (is_here && worlds->server.journal_writer)
        journal_append((*slot)->journal, last, (buffer){0}, ended);
    else if (is_here)
        remove_room(worlds, slot);
    uv_mutex_unlock(&worlds->lock);
    return is_here;
}

bool registry_delete(struct registry *worlds, const char *name, wait_group *saved, failure *why)
{
    if (damaged_has(&worlds->damaged, name))
        return damaged_erase(&worlds->damaged, worlds->server.settings.store, name, why);
    if (strcmp(name, DEFAULT_WORLD) == 0)
        return refuse_deleting_default(why);
    registry_backend *backend = backend_of(worlds);
    if (backend)
        backend->type->erase(backend, name, saved);
    if (backend || registry_end_journal(worlds, name, ENTRY_DELETE, saved))
        return true;
    refuse_missing_world(name, why);
    return failure_within(why, "name");
}

bool registry_has(struct registry *worlds, const char *name)
{
    uv_mutex_lock(&worlds->lock);
    bool found = find_open(worlds, name) != NULL;
    uv_mutex_unlock(&worlds->lock);
    return found;
}

bool registry_describe(struct registry *worlds, const char *name, msg_WorldInfo *info,
                       arena *memory)
{
    uv_mutex_lock(&worlds->lock);
    struct room *found = find(worlds, name);
    if (found)
        *info = room_describe(found, memory);
    uv_mutex_unlock(&worlds->lock);
    return found != NULL;
}

bool registry_holds(struct registry *worlds, const char *name)
{
    uv_mutex_lock(&worlds->lock);
    bool found = find(worlds, name) != NULL;
    uv_mutex_unlock(&worlds->lock);
    return found;
}

static void refuse_borrowing(string_list names, struct room *const *borrowed, size_t index,
                             failure *why)
{
    size_t first = 0;
    while (borrowed[first] != borrowed[index])
        first++;
    if (!borrowed[index] || first < index) {
        lockstep_refuse_name(names, index, why);
        return;
    }
    fail(why, FAILURE_UNAVAILABLE, "is being stepped by another client");
    failure_within_item(why, "worlds", index);
}

size_t registry_borrow(struct registry *worlds, string_list names, struct room **borrowed,
                       failure *why)
{
    size_t count = 0;
    uv_mutex_lock(&worlds->lock);
    for (; count < names.count; count++) {
        borrowed[count] = find_open(worlds, names.items[count]);
        if (!borrowed[count] || !room_borrow(borrowed[count]))
            break;
    }
    uv_mutex_unlock(&worlds->lock);
    if (count < names.count)
        refuse_borrowing(names, borrowed, count, why);
    return count;
}

struct client *registry_join(struct registry *worlds, const char *name, const client_hello *hello,
                             notify_target reader)
{
    uv_mutex_lock(&worlds->lock);
    struct room *found = find_open(worlds, name);
    struct client *client = found ? client_join(&found->inbox, hello, reader) : NULL;
    uv_mutex_unlock(&worlds->lock);
    return client;
}

msg_WorldList registry_list_here(struct registry *worlds, arena *memory)
{
    msg_WorldList list = {0};
    uv_mutex_lock(&worlds->lock);
    msg_WorldInfo *entries = LIST_EXTEND(list.worlds, map_count(&worlds->rooms), memory);
    map_sort(&worlds->rooms, map_compare_keys);
    MAP_EACH (struct room *, slot, &worlds->rooms) {
        *entries++ = room_describe(*slot, memory);
    }
    uv_mutex_unlock(&worlds->lock);
    return list;
}

msg_WorldList registry_list(struct registry *worlds, arena *memory)
{
    registry_backend *backend = backend_of(worlds);
    msg_WorldList here = registry_list_here(worlds, memory);
    damaged_list(&worlds->damaged, &here, memory);
    return backend ? backend->type->list(backend, here, memory) : here;
}
