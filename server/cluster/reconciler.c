#include "cluster/reconciler.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/wait_group.h"
#include "cluster/balancer.h"
#include "room/persist.h"
#include "room/recovery.h"

#define RETRY_INTERVAL (500 * MILLISECOND)
#define MAX_RETRY_INTERVAL (60 * SECOND)
/// NATS keeps track of every removed message after a stream's oldest, so none may stay for long.
/// Each stream is written every second time.
#define MAX_TIME_UNWRITTEN (150 * SECOND)

typedef struct reconcile_state {
    bool is_locked, is_queued;
    uint64_t failed_revision, next_attempt, retry_interval;
} reconcile_state;

typedef struct sync_job {
    cluster *node;
    char world[];
} sync_job;

static reconcile_state *state_of(cluster *node, const char *name)
{
    return map_ensure(&node->reconcile_states, span_of(name), sizeof(reconcile_state));
}

void reconciler_lock_world(cluster *node, const char *name)
{
    uv_mutex_lock(&node->lock);
    while (state_of(node, name)->is_locked)
        uv_cond_wait(&node->world_unlocked, &node->lock);
    state_of(node, name)->is_locked = true;
    uv_mutex_unlock(&node->lock);
}

void reconciler_unlock_world(cluster *node, const char *name)
{
    uv_mutex_lock(&node->lock);
    reconcile_state *state = state_of(node, name);
    state->is_locked = false;
    if (!state->is_queued && uv_hrtime() >= state->next_attempt)
        map_remove(&node->reconcile_states, map_find(&node->reconcile_states, span_of(name)));
    uv_cond_broadcast(&node->world_unlocked);
    uv_mutex_unlock(&node->lock);
}

/// `last` is a deletion or a handoff.
static bool end_journal(cluster *node, const char *name, entry_kind last, failure *why)
{
    wait_group ended;
    registry_end_journal(node->worlds, name, last, wait_group_begin(&ended));
    return wait_group_wait(&ended, why);
}

static void unload(cluster *node, const char *name)
{
    failure unused;
    end_journal(node, name, ENTRY_HANDOFF, &unused);
    while (registry_holds(node->worlds, name)) // its journal had just ended by itself
        uv_sleep(1);
    journal_store_write(node->journal, (store_write){name, .leaves = true}, &unused);
}

/// Of a world that has been erased.
static bool release_name(cluster *node, const char *name, assignment held, failure *why)
{
    journal_store_purge(node->journal, name, held.revision);
    return assignments_compare_and_set(&node->assignments, name, &held, ASSIGNMENT_NONE,
                                       (node_id){0}, why) == JS_OK;
}

/// If the journal has a later epoch although the assignment is still this one, NATS has lost
/// assignments. Each renewal brings the next attempt closer to that epoch.
static bool fence(cluster *node, const char *name, assignment held, failure *why)
{
    failure unused;
    js_status status = journal_store_fence(node->journal, name, held.revision, why);
    if (status == JS_DENIED)
        assignments_compare_and_set(&node->assignments, name, &held, held.state, node->self,
                                    &unused);
    return status == JS_OK;
}

static bool erase_stored(cluster *node, const char *name, assignment held, failure *why)
{
    return fence(node, name, held, why) &&
           journal_store_write(node->journal, (store_write){name, .erases = true}, why) &&
           release_name(node, name, held, why);
}

/// As when its last owner died while deleting it.
static bool forget(cluster *node, const char *name, assignment held, failure *why)
{
    log_warning(name, "is given up, since the journal has nothing of it");
    return erase_stored(node, name, held, why);
}

static bool load(cluster *node, const char *name, room_def *loaded, failure *why)
{
    bool is_default = strcmp(name, DEFAULT_WORLD) == 0;
    uint32_t threads = is_default ? node->first_threads : 0;
    if (room_def_load(loaded, node->journal, name, threads, why))
        return true;
    store_write first_write = {name, .added = {1, .checkpoint = buffer_span(&node->first_world)}};
    return is_default && why->kind == FAILURE_NOT_FOUND &&
           journal_store_write(node->journal, first_write, why) &&
           room_def_load(loaded, node->journal, name, threads, why);
}

static bool adopt(cluster *node, const char *name, assignment held, failure *why)
{
    room_def loaded;
    if (!fence(node, name, held, why))
        return false;
    if (!load(node, name, &loaded, why))
        return why->kind == FAILURE_NOT_FOUND && forget(node, name, held, why);
    log_info(name, "runs on this node from tick %" PRIu64, rw_world_tick(loaded.sim.world.physics));
    wait_group saved;
    failure unsaved; // it can be watched, and its journal recovers by itself
    bool ok = registry_add(node->worlds, name, loaded, wait_group_begin(&saved), why);
    wait_group_wait(&saved, &unsaved);
    return ok;
}

static bool needs_checkpoint(writer_state written)
{
    return written.has_lost_entries || uv_hrtime() > written.written_at + MAX_TIME_UNWRITTEN;
}

static bool force_checkpoint(cluster *node, const char *name, failure *why)
{
    struct room *held = room_freeze(node->worlds, name, why);
    if (held)
        room_unfreeze(held);
    return held != NULL;
}

static bool sync_world(cluster *node, const char *name, assignment seen, failure *why)
{
    writer_state written = journal_store_writer(node->journal, name);
    if (registry_holds(node->worlds, name) && written.epoch == seen.revision)
        return !needs_checkpoint(written) || force_checkpoint(node, name, why);
    failure unused; // if its assignment was lost and written again, the journal may be short too
    if (registry_holds(node->worlds, name) && node_owns(node, seen))
        force_checkpoint(node, name, &unused);
    if (registry_has(node->worlds, name) && !node_owns(node, seen))
        log_warning(name, "has been given to another node");
    unload(node, name);
    if (!node_owns(node, seen))
        return true;
    return (seen.state == ASSIGNMENT_CREATING ? erase_stored : adopt)(node, name, seen, why);
}

/// What looks like damage may be a replica that lags, so it too is tried again, ever more slowly.
static void note_failure(cluster *node, const char *name, assignment seen, const failure *why)
{
    bool is_transient = why->kind == FAILURE_UNAVAILABLE;
    log_write(is_transient ? LOG_LEVEL_WARNING : LOG_LEVEL_ERROR, name, "cannot be run: %s",
              failure_describe(why).text);
    uv_mutex_lock(&node->lock);
    reconcile_state *state = state_of(node, name);
    bool is_repeated = !is_transient && state->failed_revision == seen.revision;
    state->retry_interval = is_repeated ? 2 * state->retry_interval : RETRY_INTERVAL;
    if (state->retry_interval > MAX_RETRY_INTERVAL)
        state->retry_interval = MAX_RETRY_INTERVAL;
    state->failed_revision = seen.revision;
    state->next_attempt = uv_hrtime() + state->retry_interval;
    uv_mutex_unlock(&node->lock);
}

bool reconciler_sync(cluster *node, const char *name, failure *why)
{
    reconciler_lock_world(node, name);
    uv_mutex_lock(&node->lock);
    state_of(node, name)->is_queued = false;
    uv_mutex_unlock(&node->lock);
    assignment seen = assignments_get(&node->assignments, name);
    bool ok = sync_world(node, name, seen, why);
    if (!ok)
        note_failure(node, name, seen, why);
    reconciler_unlock_world(node, name);
    return ok;
}

static void run_sync_job(void *context)
{
    sync_job *job = context;
    failure unused;
    reconciler_sync(job->node, job->world, &unused);
    free(job);
}

static bool needs_sync(cluster *node, struct registry *worlds, const char *name, assignment seen)
{
    if (!registry_holds(worlds, name))
        return node_owns(node, seen);
    writer_state written = journal_store_writer(node->journal, name);
    return written.epoch != seen.revision || needs_checkpoint(written);
}

/// A world that is locked is left to a later reconciler_run.
void reconciler_enqueue(cluster *node, const char *name, assignment seen)
{
    uv_mutex_lock(&node->lock);
    struct registry *worlds = node->worlds;
    const reconcile_state *state = map_find(&node->reconcile_states, span_of(name));
    bool must_wait =
        state && (state->is_locked || state->is_queued ||
                  (state->failed_revision == seen.revision && uv_hrtime() < state->next_attempt));
    if (worlds && !must_wait && needs_sync(node, worlds, name, seen)) {
        sync_job *job = allocate(sizeof *job + strlen(name) + 1);
        job->node = node;
        memcpy(job->world, name, strlen(name) + 1);
        if (thread_pool_submit(node->reconcile_pool, run_sync_job, job))
            state_of(node, name)->is_queued = true;
        else
            free(job);
    }
    uv_mutex_unlock(&node->lock);
}

static bool check_owned(cluster *node, const char *name, assignment *held, failure *why)
{
    *held = assignments_get(&node->assignments, name);
    return node_owns(node, *held) ||
           fail(why, FAILURE_UNAVAILABLE, "the world has just moved to another node");
}

/// Its clients are sent away only once the assignment tells them where to go.
static bool hand_over(cluster *node, const char *name, assignment held, node_id target,
                      failure *why)
{
    struct room *frozen = NULL;
    if (registry_holds(node->worlds, name) && !(frozen = room_freeze(node->worlds, name, why)))
        return false;
    bool ok = assignments_compare_and_set(&node->assignments, name, &held, held.state, target,
                                          why) == JS_OK;
    if (ok)
        unload(node, name);
    if (frozen)
        room_unfreeze(frozen);
    return ok;
}

bool reconciler_hand_over(cluster *node, const char *name, node_id target, failure *why)
{
    assignment held;
    reconciler_lock_world(node, name);
    bool ok = check_owned(node, name, &held, why) &&
              (node_id_equal(target, node->self) || hand_over(node, name, held, target, why));
    reconciler_unlock_world(node, name);
    return ok;
}

bool reconciler_delete(cluster *node, const char *name, failure *why)
{
    assignment held;
    reconciler_lock_world(node, name);
    bool ok = check_owned(node, name, &held, why);
    if (ok && registry_holds(node->worlds, name))
        ok = end_journal(node, name, ENTRY_DELETE, why) && release_name(node, name, held, why);
    else if (ok)
        ok = erase_stored(node, name, held, why);
    reconciler_unlock_world(node, name);
    return ok;
}

/// Two that both think so do no harm, since an assignment changes only by compare-and-set.
static bool is_coordinator(cluster *node, arena *memory)
{
    member_list members = membership_list(&node->membership, memory);
    for (size_t i = 0; i < members.count; i++) {
        if (members.items[i].state == msg_NodeLease_State_SERVING)
            return node_id_equal(members.items[i].id, node->self);
    }
    return false;
}

typedef struct failover {
    cluster *node;
    assignment_list orphans;
    const node_id *targets;
} failover;

static void reassign(void *context, size_t index)
{
    const failover *plan = context;
    named_assignment orphan = plan->orphans.items[index];
    failure unused; // the next run tries again
    if (plan->targets[index].text[0])
        assignments_compare_and_set(&plan->node->assignments, orphan.world, &orphan.assignment,
                                    orphan.assignment.state, plan->targets[index], &unused);
}

static assignment_list find_orphans(cluster *node, assignment_list all, arena *memory)
{
    assignment_list orphans = {0};
    for (size_t i = 0; i < all.count; i++) {
        assignment each = all.items[i].assignment;
        if (each.state != ASSIGNMENT_UNREADABLE &&
            !membership_is_alive(&node->membership, each.node))
            *LIST_APPEND(orphans, memory) = all.items[i];
    }
    return orphans;
}

void reconciler_run(void *context)
{
    cluster *node = context;
    arena memory = {0};
    kv_catch_up(&node->tokens.bucket, UINT64_MAX);
    kv_catch_up(&node->assignments.bucket, UINT64_MAX);

    assignment_list all = assignments_list(&node->assignments, &memory);
    failover plan = {node, .orphans = find_orphans(node, all, &memory)};
    if (plan.orphans.count > 0 && is_coordinator(node, &memory)) {
        plan.targets = balancer_place(node, plan.orphans.count, false, &memory);
        thread_pool_for_each(node->rpc_pool, plan.orphans.count, reassign, &plan);
    }

    string_list owned = assignments_of(&node->assignments, node->self, &memory);
    for (size_t i = 0; i < owned.count; i++)
        reconciler_enqueue(node, owned.items[i],
                           assignments_get(&node->assignments, owned.items[i]));

    if (rate_limiter_try(&node->world_stats.publishing, uv_hrtime(), SECOND, SECOND)) {
        msg_WorldList here = registry_list_here(node->worlds, &memory);
        for (size_t i = 0; i < here.worlds.count; i++) {
            const char *name = here.worlds.items[i].name;
            reconciler_enqueue(node, name, assignments_get(&node->assignments, name));
        }
        world_stats_publish(node->control, here);
    }
    arena_free(&memory);
}

void reconciler_watch_leaders(void *context)
{
    cluster *node = context;
    arena memory = {0};
    if (is_coordinator(node, &memory))
        journal_store_separate_leaders(node->journal);
    arena_free(&memory);
}

void reconciler_watch_for_loss(void *context)
{
    cluster *node = context;
    arena memory = {0};
    kv_repair(&node->tokens.bucket);
    kv_repair(&node->assignments.bucket);
    string_list owned = assignments_of(&node->assignments, node->self, &memory);
    for (size_t i = 0; i < owned.count && journal_store_verify(node->journal, owned.items[i]);
         i++) {
    }
    arena_free(&memory);
}
