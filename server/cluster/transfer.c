/// Copies worlds between a data folder and a cluster.
#include "cluster/admin.h"

#include "base/text.h"
#include "cluster/world_ops.h"

enum {
    /// A checkpoint of a running world can remove the entries that are being read.
    READING_ATTEMPTS = 10,
};

typedef struct side {
    const char *title;
    store *store;
    string_list worlds;
} side;

static bool has_name(string_list names, const char *name)
{
    for (size_t i = 0; i < names.count; i++) {
        if (strcmp(names.items[i], name) == 0)
            return true;
    }
    return false;
}

static side cluster_side(cluster *visited, arena *memory)
{
    side made = {"the cluster", .store = visited->journal};
    assignment_list all = assignments_list(&visited->assignments, memory);
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i].assignment.state != ASSIGNMENT_CREATING)
            *LIST_APPEND(made.worlds, memory) = all.items[i].world;
    }
    return made;
}

/// Leaves in `from` only those that are to be copied.
static bool choose(const transfer *plan, side *from, const side *to, failure *why)
{
    if (plan->only_world && !has_name(from->worlds, plan->only_world))
        return fail(why, FAILURE_NOT_FOUND, "%s has no world \"%s\"", from->title,
                    excerpt_of(span_of(plan->only_world)).text);
    if (plan->only_world)
        from->worlds = (string_list){(const char **)&plan->only_world, 1};
    for (size_t i = 0; i < from->worlds.count; i++) {
        if (!check_world_name(from->worlds.items[i], why))
            return false;
        if (!plan->replaces && has_name(to->worlds, from->worlds.items[i]))
            return fail(why, FAILURE_INVALID,
                        "%s already has a world \"%s\", so nothing was copied; use --replace, or "
                        "--world for another",
                        to->title, from->worlds.items[i]);
    }
    return true;
}

static bool read_world(const side *from, const char *name, history *whole, arena *memory,
                       failure *why)
{
    for (int attempt = 1; !from->store->type->read(from->store, name, whole, memory, why);
         attempt++) {
        if (why->kind != FAILURE_INVALID || attempt == READING_ATTEMPTS)
            return false;
        arena_free(memory);
    }
    return true;
}

static bool write_world(cluster *visited, const side *to, const char *name, history whole,
                        bool replaces, failure *why)
{
    if (to->store == visited->journal)
        return cluster_store_world(visited, name, whole, (node_id){0}, replaces, why);
    arena memory = {0};
    history replaced;
    if (replaces && to->store->type->read(to->store, name, &replaced, &memory, why))
        whole.first =
            history_last(&replaced) + 1; // a store takes no checkpoint with a lower number
    arena_free(&memory);
    store_write copy = {name, .added = whole};
    to->store->type->write(to->store, &copy, 1);
    *why = copy.why;
    return copy.outcome == WRITE_DURABLE;
}

static bool copy_all(cluster *visited, const transfer *plan, const side *from, const side *to,
                     failure *why)
{
    for (size_t i = 0; i < from->worlds.count; i++) {
        const char *name = from->worlds.items[i];
        arena memory = {0};
        history whole;
        failure cause;
        bool ok = read_world(from, name, &whole, &memory, &cause) &&
                  write_world(visited, to, name, whole, plan->replaces, &cause);
        arena_free(&memory);
        if (!ok)
            return fail(why, cause.kind, "world \"%s\": %s", name, cause.reason);
        plan->on_copied(name);
    }
    return true;
}

static bool carry(cluster *visited, const transfer *plan, bool is_import, failure *why)
{
    arena memory = {0};
    side shared = cluster_side(visited, &memory), folder = {"the folder", .store = plan->folder};
    side *from = is_import ? &folder : &shared, *to = is_import ? &shared : &folder;
    bool ok = plan->folder->type->list(plan->folder, &folder.worlds, &memory, why) &&
              choose(plan, from, to, why) &&
              (!is_import || membership_join(&visited->membership, why)) &&
              copy_all(visited, plan, from, to, why);
    arena_free(&memory);
    return ok;
}

bool cluster_import(cluster *visited, const transfer *plan, failure *why)
{
    return carry(visited, plan, true, why);
}

bool cluster_export(cluster *visited, const transfer *plan, failure *why)
{
    return carry(visited, plan, false, why);
}
