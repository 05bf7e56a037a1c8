#include "room/registry.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"
#include "room/backend.h"
#include "room/room.h"

struct registry {
    venue venue;
    lodging place;
    bool has_stopped;
    damaged_worlds damaged;
    uv_mutex_t lock;
    size_t count;
    struct room *hosts[MAX_WORLDS]; ///< by name
};

/// Half of them are for overloaded worlds, which then have a core each.
static size_t thread_count(void)
{
    size_t cores = uv_available_parallelism();
    return cores < 2 ? 4 : 2 * cores;
}

static void remove_at(struct registry *worlds, size_t place)
{
    struct room **slot = &worlds->hosts[place];
    inbox_close(room_inbox(*slot));
    memmove(slot, slot + 1, (--worlds->count - place) * sizeof(struct room *));
}

static void remove_ended(void *context)
{
    struct registry *worlds = context;
    uv_mutex_lock(&worlds->lock);
    for (size_t place = worlds->count; place-- > 0;) {
        if (journal_look(host_stage(worlds->hosts[place])->journal).state == JOURNAL_ENDED)
            remove_at(worlds, place);
    }
    uv_mutex_unlock(&worlds->lock);
}

struct registry *registry_open(const room_settings *settings)
{
    scheduler *threads = scheduler_start(thread_count());
    if (!threads)
        return NULL;
    struct registry *worlds = allocate(sizeof *worlds);
    worlds->venue.settings = *settings;
    worlds->place = (lodging){threads, worlds, &worlds->venue, NULL};
    uv_mutex_init(&worlds->lock);
    damaged_init(&worlds->damaged);
    if (!settings->store)
        return worlds;
    worlds->place.journal_writer =
        journal_writer_start(settings->store, &worlds->venue.metrics, remove_ended, worlds);
    if (worlds->place.journal_writer)
        return worlds;
    registry_free(worlds);
    return NULL;
}

static void visit_each(struct registry *worlds, void (*visit)(struct room *))
{
    uv_mutex_lock(&worlds->lock);
    for (size_t i = 0; i < worlds->count; i++)
        visit(worlds->hosts[i]);
    uv_mutex_unlock(&worlds->lock);
}

registry_backend *registry_get_backend(const struct registry *worlds)
{
    return worlds->venue.settings.registry_backend;
}

const lodging *registry_context(const struct registry *worlds)
{
    return &worlds->place;
}

void registry_stop(struct registry *worlds)
{
    registry_backend *others = registry_get_backend(worlds);
    if (others)
        others->type->stop(others);
    scheduler_stop(worlds->place.threads);
    if (worlds->place.journal_writer && !worlds->has_stopped) {
        visit_each(worlds, host_save);
        journal_writer_stop(worlds->place.journal_writer);
        visit_each(worlds, host_send_last_replies);
    }
    worlds->has_stopped = true;
}

void registry_free(struct registry *worlds)
{
    registry_stop(worlds);
    scheduler_free(worlds->place.threads);
    if (worlds->place.journal_writer)
        journal_writer_free(worlds->place.journal_writer);
    uv_mutex_destroy(&worlds->lock);
    damaged_destroy(&worlds->damaged);
    free(worlds);
}

damaged_worlds *registry_damaged(struct registry *worlds)
{
    return &worlds->damaged;
}

const world_limits *registry_limits(const struct registry *worlds)
{
    return &worlds->venue.settings.limits;
}

bool registry_is_ready(struct registry *worlds, failure *why)
{
    registry_backend *others = registry_get_backend(worlds);
    return (!others || others->type->is_ready(others, why)) &&
           (!worlds->place.journal_writer ||
            journal_writer_is_well(worlds->place.journal_writer, why));
}

metrics_snapshot registry_measure(struct registry *worlds)
{
    metrics_snapshot figures = metrics_read(&worlds->venue.metrics);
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

/// Sets `place` to where the name is, or would be.
static struct room *find(const struct registry *worlds, const char *name, size_t *place)
{
    size_t end = worlds->count;
    for (*place = 0; *place < end;) {
        size_t middle = (*place + end) / 2;
        int order = strcmp(name, host_stage(worlds->hosts[middle])->name);
        if (order == 0) {
            *place = middle;
            return worlds->hosts[middle];
        }
        if (order < 0)
            end = middle;
        else
            *place = middle + 1;
    }
    return NULL;
}

/// NULL for a world that has not arrived yet.
static struct room *if_open(const struct registry *worlds, struct room *found)
{
    bool is_arriving =
        found && registry_get_backend(worlds) && journal_is_starting(host_stage(found)->journal);
    return is_arriving ? NULL : found;
}

static bool refuse_second(const char *name, failure *why)
{
    return fail_field(why, "name", "there is already a world \"%s\"", name);
}

bool check_world_name(const char *name, failure *why)
{
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) ||
           (length > 0 && name[length] && strchr("_-.", name[length])))
        length++;
    return (length > 0 && length <= MAX_WORLD_NAME_BYTES && !name[length]) ||
           fail_field(why, "name",
                      "must be 1 to %d of A-Z, a-z, 0-9, \"_\", \"-\" and \".\", starting with a "
                      "letter or a digit, but is \"%s\"",
                      MAX_WORLD_NAME_BYTES, excerpt_of(span_of(name)).text);
}

/// The operator's limit is on new worlds, so that lowering it loses none that is stored.
static bool find_room(struct registry *worlds, const char *name, bool is_new, size_t *place,
                      failure *why)
{
    uint32_t wanted = worlds->venue.settings.max_worlds;
    uint32_t limit = is_new && wanted < MAX_WORLDS ? wanted : MAX_WORLDS;
    if (!check_world_name(name, why))
        return false;
    if (find(worlds, name, place))
        return refuse_second(name, why);
    if (damaged_has(&worlds->damaged, name))
        return fail_field(why, "name",
                          "the world \"%s\" is damaged and set aside; delete it to free its name",
                          name);
    return worlds->count < limit ||
           fail(why, FAILURE_LIMIT, "the server has its limit of %u worlds", limit);
}

bool registry_check_new_name(struct registry *worlds, const char *name, failure *why)
{
    registry_backend *others = registry_get_backend(worlds);
    if (others)
        return check_world_name(name, why) &&
               (!others->type->has(others, name) || refuse_second(name, why));
    size_t place = 0;
    uv_mutex_lock(&worlds->lock);
    bool ok = find_room(worlds, name, true, &place, why);
    uv_mutex_unlock(&worlds->lock);
    return ok;
}

/// `stored` is the number of the store's last entry for it, or 0.
static bool add(struct registry *worlds, const char *name, struct sim taken, uint64_t stored,
                wait_group *saved, failure *why)
{
    size_t place = 0;
    uv_mutex_lock(&worlds->lock);
    bool ok = find_room(worlds, name, stored == 0, &place, why);
    if (ok) {
        struct room **slot = &worlds->hosts[place];
        memmove(slot + 1, slot, (worlds->count++ - place) * sizeof(struct room *));
        *slot = host_start(&worlds->place, name, taken, stored, saved);
    }
    uv_mutex_unlock(&worlds->lock);
    if (!ok)
        sim_free(&taken);
    return ok;
}

bool registry_add(struct registry *worlds, const char *name, struct sim taken, wait_group *saved,
                  failure *why)
{
    registry_backend *others = registry_get_backend(worlds);
    if (!others)
        return add(worlds, name, taken, 0, saved, why);
    others->type->create(others, name, taken, saved);
    return true;
}

bool registry_resume(struct registry *worlds, const char *name, room_def taken, wait_group *saved,
                     failure *why)
{
    return add(worlds, name, taken.sim, taken.last_entry, saved, why);
}

store *registry_store(const struct registry *worlds)
{
    return worlds->venue.settings.store;
}

bool registry_end_journal(struct registry *worlds, const char *name, entry_kind last,
                          wait_group *ended)
{
    size_t place = 0;
    uv_mutex_lock(&worlds->lock);
    struct room *found = find(worlds, name, &place);
    if (found && worlds->place.journal_writer)
        journal_append(host_stage(found)->journal, last, (buffer){0}, ended);
    else if (found)
        remove_at(worlds, place);
    uv_mutex_unlock(&worlds->lock);
    return found != NULL;
}

bool registry_delete(struct registry *worlds, const char *name, wait_group *saved, failure *why)
{
    if (damaged_has(&worlds->damaged, name))
        return damaged_erase(&worlds->damaged, registry_store(worlds), name, why);
    if (strcmp(name, DEFAULT_WORLD) == 0)
        return fail(why, FAILURE_FORBIDDEN, "the world \"%s\" can be reset, but not deleted", name);
    registry_backend *others = registry_get_backend(worlds);
    if (others)
        others->type->erase(others, name, saved);
    if (others || registry_end_journal(worlds, name, ENTRY_DELETE, saved))
        return true;
    fail(why, FAILURE_NOT_FOUND, "no world \"%s\"", excerpt_of(span_of(name)).text);
    return failure_within(why, "name");
}

bool registry_has(struct registry *worlds, const char *name)
{
    size_t place = 0;
    uv_mutex_lock(&worlds->lock);
    bool found = if_open(worlds, find(worlds, name, &place)) != NULL;
    uv_mutex_unlock(&worlds->lock);
    return found;
}

bool registry_describe(struct registry *worlds, const char *name, msg_WorldInfo *info,
                       arena *memory)
{
    size_t place = 0;
    uv_mutex_lock(&worlds->lock);
    struct room *found = find(worlds, name, &place);
    if (found)
        *info = stage_describe(host_stage(found), memory);
    uv_mutex_unlock(&worlds->lock);
    return found != NULL;
}

bool registry_holds(struct registry *worlds, const char *name)
{
    size_t place = 0;
    uv_mutex_lock(&worlds->lock);
    bool found = find(worlds, name, &place) != NULL;
    uv_mutex_unlock(&worlds->lock);
    return found;
}

/// A script's worlds mostly come in the order of their names, so the next place is tried first.
static struct room *find_after(const struct registry *worlds, const char *name, size_t *place)
{
    bool follows =
        ++*place < worlds->count && strcmp(name, host_stage(worlds->hosts[*place])->name) == 0;
    return follows ? worlds->hosts[*place] : find(worlds, name, place);
}

static void refuse_loan(string_list names, struct room *const *borrowed, size_t index, failure *why)
{
    size_t first = 0;
    while (borrowed[first] != borrowed[index])
        first++;
    if (!borrowed[index])
        fail(why, FAILURE_NOT_FOUND, "no world \"%s\"",
             excerpt_of(span_of(names.items[index])).text);
    else if (first < index)
        fail(why, FAILURE_INVALID, "is the same as worlds[%zu]", first);
    else
        fail(why, FAILURE_UNAVAILABLE, "is being stepped by another client");
    failure_within_item(why, "worlds", index);
}

size_t registry_borrow(struct registry *worlds, string_list names, struct room **borrowed,
                       failure *why)
{
    size_t count = 0;
    uv_mutex_lock(&worlds->lock);
    for (size_t place = 0; count < names.count; count++) {
        borrowed[count] = if_open(worlds, find_after(worlds, names.items[count], &place));
        if (!borrowed[count] || !host_borrow(borrowed[count]))
            break;
    }
    uv_mutex_unlock(&worlds->lock);
    if (count < names.count)
        refuse_loan(names, borrowed, count, why);
    return count;
}

struct client *registry_join(struct registry *worlds, const char *name, const client_hello *hello,
                             notify_target reader)
{
    size_t place = 0;
    uv_mutex_lock(&worlds->lock);
    struct room *found = if_open(worlds, find(worlds, name, &place));
    struct client *newcomer = found ? client_join(room_inbox(found), hello, reader) : NULL;
    uv_mutex_unlock(&worlds->lock);
    return newcomer;
}

msg_WorldList registry_list_here(struct registry *worlds, arena *memory)
{
    msg_WorldList list = {0};
    uv_mutex_lock(&worlds->lock);
    msg_WorldInfo *entries = LIST_EXTEND(list.worlds, worlds->count, memory);
    for (size_t i = 0; i < worlds->count; i++)
        entries[i] = stage_describe(host_stage(worlds->hosts[i]), memory);
    uv_mutex_unlock(&worlds->lock);
    return list;
}

msg_WorldList registry_list(struct registry *worlds, arena *memory)
{
    registry_backend *others = registry_get_backend(worlds);
    msg_WorldList here = registry_list_here(worlds, memory);
    damaged_list(&worlds->damaged, &here, memory);
    return others ? others->type->list(others, here, memory) : here;
}
