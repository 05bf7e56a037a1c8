#include "host/directory.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"
#include "host/host.h"
#include "host/placement.h"

struct directory {
    venue venue;
    lodging place;
    bool has_stopped;
    damaged_worlds damaged;
    uv_mutex_t lock;
    size_t count;
    host *hosts[MAX_WORLDS]; ///< by name
};

/// Half of them are for overloaded worlds, which then have a core each.
static size_t thread_count(void)
{
    size_t cores = uv_available_parallelism();
    return cores < 2 ? 4 : 2 * cores;
}

static void remove_at(directory *worlds, size_t place)
{
    host **slot = &worlds->hosts[place];
    inbox_close(host_inbox(*slot));
    memmove(slot, slot + 1, (--worlds->count - place) * sizeof(host *));
}

static void remove_ended(void *context)
{
    directory *worlds = context;
    uv_mutex_lock(&worlds->lock);
    for (size_t place = worlds->count; place-- > 0;) {
        if (journal_look(host_stage(worlds->hosts[place])->journal).state == JOURNAL_ENDED)
            remove_at(worlds, place);
    }
    uv_mutex_unlock(&worlds->lock);
}

directory *directory_open(const host_settings *settings)
{
    pool *threads = pool_start(thread_count());
    if (!threads)
        return NULL;
    directory *worlds = allocate(sizeof *worlds);
    worlds->venue.settings = *settings;
    worlds->place = (lodging){threads, worlds, &worlds->venue, NULL};
    uv_mutex_init(&worlds->lock);
    damaged_init(&worlds->damaged);
    if (!settings->store)
        return worlds;
    worlds->place.scribe =
        scribe_start(settings->store, &worlds->venue.meters, remove_ended, worlds);
    if (worlds->place.scribe)
        return worlds;
    directory_free(worlds);
    return NULL;
}

static void visit_each(directory *worlds, void (*visit)(host *))
{
    uv_mutex_lock(&worlds->lock);
    for (size_t i = 0; i < worlds->count; i++)
        visit(worlds->hosts[i]);
    uv_mutex_unlock(&worlds->lock);
}

placement *directory_placement(const directory *worlds)
{
    return worlds->venue.settings.placement;
}

const lodging *directory_lodging(const directory *worlds)
{
    return &worlds->place;
}

void directory_stop(directory *worlds)
{
    placement *others = directory_placement(worlds);
    if (others)
        others->type->stop(others);
    pool_stop(worlds->place.threads);
    if (worlds->place.scribe && !worlds->has_stopped) {
        visit_each(worlds, host_save);
        scribe_stop(worlds->place.scribe);
        visit_each(worlds, host_send_last_replies);
    }
    worlds->has_stopped = true;
}

void directory_free(directory *worlds)
{
    directory_stop(worlds);
    pool_free(worlds->place.threads);
    if (worlds->place.scribe)
        scribe_free(worlds->place.scribe);
    uv_mutex_destroy(&worlds->lock);
    damaged_destroy(&worlds->damaged);
    free(worlds);
}

damaged_worlds *directory_damaged(directory *worlds)
{
    return &worlds->damaged;
}

const world_limits *directory_limits(const directory *worlds)
{
    return &worlds->venue.settings.limits;
}

bool directory_is_ready(directory *worlds, failure *why)
{
    placement *others = directory_placement(worlds);
    return (!others || others->type->is_ready(others, why)) &&
           (!worlds->place.scribe || scribe_is_well(worlds->place.scribe, why));
}

host_figures directory_measure(directory *worlds)
{
    host_figures figures = meters_read(&worlds->venue.meters);
    arena memory = {0};
    msg_WorldList list = directory_list_here(worlds, &memory);
    figures.worlds = list.worlds.count;
    figures.damaged_worlds = damaged_count(&worlds->damaged);
    for (size_t i = 0; i < list.worlds.count; i++) {
        figures.overloaded_worlds += list.worlds.items[i].overloaded;
        figures.bodies += list.worlds.items[i].bodies;
        figures.guests += list.worlds.items[i].clients;
    }
    arena_free(&memory);
    return figures;
}

/// Sets `place` to where the name is, or would be.
static host *find(const directory *worlds, const char *name, size_t *place)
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
static host *if_open(const directory *worlds, host *found)
{
    bool is_arriving =
        found && directory_placement(worlds) && journal_is_starting(host_stage(found)->journal);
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
static bool find_room(directory *worlds, const char *name, bool is_new, size_t *place, failure *why)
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

bool directory_has_room_for(directory *worlds, const char *name, failure *why)
{
    placement *others = directory_placement(worlds);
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
static bool add(directory *worlds, const char *name, production taken, uint64_t stored,
                receipt *saved, failure *why)
{
    size_t place = 0;
    uv_mutex_lock(&worlds->lock);
    bool ok = find_room(worlds, name, stored == 0, &place, why);
    if (ok) {
        host **slot = &worlds->hosts[place];
        memmove(slot + 1, slot, (worlds->count++ - place) * sizeof(host *));
        *slot = host_start(&worlds->place, name, taken, stored, saved);
    }
    uv_mutex_unlock(&worlds->lock);
    if (!ok)
        production_free(&taken);
    return ok;
}

bool directory_add(directory *worlds, const char *name, production taken, receipt *saved,
                   failure *why)
{
    placement *others = directory_placement(worlds);
    if (!others)
        return add(worlds, name, taken, 0, saved, why);
    others->type->create(others, name, taken, saved);
    return true;
}

bool directory_resume(directory *worlds, const char *name, stored_world taken, receipt *saved,
                      failure *why)
{
    return add(worlds, name, taken.show, taken.last_entry, saved, why);
}

store *directory_store(const directory *worlds)
{
    return worlds->venue.settings.store;
}

bool directory_end_journal(directory *worlds, const char *name, entry_kind last, receipt *ended)
{
    size_t place = 0;
    uv_mutex_lock(&worlds->lock);
    host *found = find(worlds, name, &place);
    if (found && worlds->place.scribe)
        journal_append(host_stage(found)->journal, last, (buffer){0}, ended);
    else if (found)
        remove_at(worlds, place);
    uv_mutex_unlock(&worlds->lock);
    return found != NULL;
}

bool directory_delete(directory *worlds, const char *name, receipt *saved, failure *why)
{
    if (damaged_has(&worlds->damaged, name))
        return damaged_erase(&worlds->damaged, directory_store(worlds), name, why);
    if (strcmp(name, DEFAULT_WORLD) == 0)
        return fail(why, FAILURE_FORBIDDEN, "the world \"%s\" can be reset, but not deleted", name);
    placement *others = directory_placement(worlds);
    if (others)
        others->type->erase(others, name, saved);
    if (others || directory_end_journal(worlds, name, ENTRY_ERASURE, saved))
        return true;
    fail(why, FAILURE_NOT_FOUND, "no world \"%s\"", excerpt_of(span_of(name)).text);
    return failure_within(why, "name");
}

bool directory_has(directory *worlds, const char *name)
{
    size_t place = 0;
    uv_mutex_lock(&worlds->lock);
    bool found = if_open(worlds, find(worlds, name, &place)) != NULL;
    uv_mutex_unlock(&worlds->lock);
    return found;
}

bool directory_describe(directory *worlds, const char *name, msg_WorldInfo *info, arena *memory)
{
    size_t place = 0;
    uv_mutex_lock(&worlds->lock);
    host *found = find(worlds, name, &place);
    if (found)
        *info = stage_describe(host_stage(found), memory);
    uv_mutex_unlock(&worlds->lock);
    return found != NULL;
}

bool directory_holds(directory *worlds, const char *name)
{
    size_t place = 0;
    uv_mutex_lock(&worlds->lock);
    bool found = find(worlds, name, &place) != NULL;
    uv_mutex_unlock(&worlds->lock);
    return found;
}

/// A script's worlds mostly come in the order of their names, so the next place is tried first.
static host *find_after(const directory *worlds, const char *name, size_t *place)
{
    bool follows =
        ++*place < worlds->count && strcmp(name, host_stage(worlds->hosts[*place])->name) == 0;
    return follows ? worlds->hosts[*place] : find(worlds, name, place);
}

static void refuse_loan(string_list names, host *const *borrowed, size_t index, failure *why)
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

size_t directory_borrow(directory *worlds, string_list names, host **borrowed, failure *why)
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

guest *directory_join(directory *worlds, const char *name, const introduction *hello,
                      summons reader)
{
    size_t place = 0;
    uv_mutex_lock(&worlds->lock);
    host *found = if_open(worlds, find(worlds, name, &place));
    guest *newcomer = found ? guest_join(host_inbox(found), hello, reader) : NULL;
    uv_mutex_unlock(&worlds->lock);
    return newcomer;
}

msg_WorldList directory_list_here(directory *worlds, arena *memory)
{
    msg_WorldList list = {0};
    uv_mutex_lock(&worlds->lock);
    msg_WorldInfo *entries = LIST_EXTEND(list.worlds, worlds->count, memory);
    for (size_t i = 0; i < worlds->count; i++)
        entries[i] = stage_describe(host_stage(worlds->hosts[i]), memory);
    uv_mutex_unlock(&worlds->lock);
    return list;
}

msg_WorldList directory_list(directory *worlds, arena *memory)
{
    placement *others = directory_placement(worlds);
    msg_WorldList here = directory_list_here(worlds, memory);
    damaged_list(&worlds->damaged, &here, memory);
    return others ? others->type->list(others, here, memory) : here;
}
