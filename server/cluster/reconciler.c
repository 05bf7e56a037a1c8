#include "cluster/reconciler.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/wait_group.h"
#include "nats/journal_store.h"
#include "room/lock.h"

#define RETRY_INTERVAL (500 * MILLISECOND)
#define LONGEST_RETRY_INTERVAL (60 * SECOND)
/// NATS keeps track of every removed message after a stream's oldest, so none may stay for long.
/// Each volume is written every second time.
#define LONGEST_REST (150 * SECOND)

typedef struct case_file {
    bool is_held, is_queued;
    uint64_t failed_revision, next_attempt, retry_interval;
} case_file;

typedef struct chore {
    cluster *node;
    char world[];
} chore;

static case_file *file_of(cluster *node, const char *name)
{
    return table_ensure(&node->reconcile_states, name, sizeof(case_file));
}

void reconciler_lock_world(cluster *node, const char *name)
{
    uv_mutex_lock(&node->lock);
    while (file_of(node, name)->is_held)
        uv_cond_wait(&node->released, &node->lock);
    file_of(node, name)->is_held = true;
    uv_mutex_unlock(&node->lock);
}

void reconciler_unlock_world(cluster *node, const char *name)
{
    uv_mutex_lock(&node->lock);
    case_file *file = file_of(node, name);
    file->is_held = false;
    if (!file->is_queued && uv_hrtime() >= file->next_attempt)
        table_remove(&node->reconcile_states, name);
    uv_cond_broadcast(&node->released);
    uv_mutex_unlock(&node->lock);
}

/// `last` is an erasure or a departure.
static bool end_journal(cluster *node, const char *name, entry_kind last, failure *why)
{
    wait_group ended;
    registry_end_journal(node->worlds, name, last, wait_group_begin(&ended));
    return wait_group_wait(&ended, why);
}

static void let_go(cluster *node, const char *name)
{
    failure unused;
    end_journal(node, name, ENTRY_HANDOFF, &unused);
    while (registry_holds(node->worlds, name)) // its journal had just ended by itself
        uv_sleep(1);
    journal_store_write(node->journal, (store_write){name, .leaves = true}, &unused);
}

/// Of a world that has been erased.
static bool give_up_name(cluster *node, const char *name, assignment held, failure *why)
{
    journal_store_purge(node->journal, name, held.revision);
    return assignments_compare_and_set(&node->assignments, name, &held, ASSIGNMENT_NONE,
                                       (node_id){0}, why) == JS_OK;
}

/// If the journal has a later epoch although the deed is still this one, NATS has lost deeds. Each
/// renewal brings the next attempt closer to that epoch.
static bool fence(cluster *node, const char *name, assignment held, failure *why)
{
    failure unused;
    js_status answer = journal_store_fence(node->journal, name, held.revision, why);
    if (answer == JS_DENIED)
        assignments_compare_and_set(&node->assignments, name, &held, held.state, node->self,
                                    &unused);
    return answer == JS_OK;
}

static bool erase_stored(cluster *node, const char *name, assignment held, failure *why)
{
    return fence(node, name, held, why) &&
           journal_store_write(node->journal, (store_write){name, .erases = true}, why) &&
           give_up_name(node, name, held, why);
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
    store_write birth = {name, .added = {1, .checkpoint = buffer_span(&node->first_world)}};
    return is_default && why->kind == FAILURE_NOT_FOUND &&
           journal_store_write(node->journal, birth, why) &&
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
    failure unsaved; // it can be watched, and its journal mends by itself
    bool ok = registry_resume(node->worlds, name, loaded, wait_group_begin(&saved), why);
    wait_group_wait(&saved, &unsaved);
    return ok;
}

static bool needs_rewriting(writer_state written)
{
    return written.has_lost_entries || uv_hrtime() > written.written_at + LONGEST_REST;
}

static bool rewrite(cluster *node, const char *name, failure *why)
{
    struct room *held = room_freeze(node->worlds, name, why);
    if (held)
        room_unfreeze(held);
    return held != NULL;
}

static bool settle(cluster *node, const char *name, assignment seen, failure *why)
{
    writer_state written = journal_store_writer(node->journal, name);
    if (registry_holds(node->worlds, name) && written.epoch == seen.revision)
        return !needs_rewriting(written) || rewrite(node, name, why);
    failure unused; // if its deed was lost and written again, the journal may be short too
    if (registry_holds(node->worlds, name) && node_owns(node, seen))
        rewrite(node, name, &unused);
    if (registry_has(node->worlds, name) && !node_owns(node, seen))
        log_warning(name, "has been given to another node");
    let_go(node, name);
    if (!node_owns(node, seen))
        return true;
    return (seen.state == ASSIGNMENT_CREATING ? erase_stored : adopt)(node, name, seen, why);
}

/// What looks like damage may be a replica that lags, so it too is tried again, ever more slowly.
static void note_failure(cluster *node, const char *name, assignment seen, const failure *why)
{
    bool is_passing = why->kind == FAILURE_UNAVAILABLE;
    log_write(is_passing ? LOG_LEVEL_WARNING : LOG_LEVEL_ERROR, name, "cannot be run: %s",
              failure_describe(why).text);
    uv_mutex_lock(&node->lock);
    case_file *file = file_of(node, name);
    bool is_repeated = !is_passing && file->failed_revision == seen.revision;
    file->retry_interval = is_repeated ? 2 * file->retry_interval : RETRY_INTERVAL;
    if (file->retry_interval > LONGEST_RETRY_INTERVAL)
        file->retry_interval = LONGEST_RETRY_INTERVAL;
    file->failed_revision = seen.revision;
    file->next_attempt = uv_hrtime() + file->retry_interval;
    uv_mutex_unlock(&node->lock);
}

bool reconciler_sync(cluster *node, const char *name, failure *why)
{
    reconciler_lock_world(node, name);
    uv_mutex_lock(&node->lock);
    file_of(node, name)->is_queued = false;
    uv_mutex_unlock(&node->lock);
    assignment seen = assignments_get(&node->assignments, name);
    bool ok = settle(node, name, seen, why);
    if (!ok)
        note_failure(node, name, seen, why);
    reconciler_unlock_world(node, name);
    return ok;
}

static void do_chore(void *context)
{
    chore *job = context;
    failure unused;
    reconciler_sync(job->node, job->world, &unused);
    free(job);
}

static bool needs_settling(cluster *node, struct registry *worlds, const char *name,
                           assignment seen)
{
    if (!registry_holds(worlds, name))
        return node_owns(node, seen);
    writer_state written = journal_store_writer(node->journal, name);
    return written.epoch != seen.revision || needs_rewriting(written);
}

/// What is held is left to a later round of the patrol.
void reconciler_enqueue(cluster *node, const char *name, assignment seen)
{
    uv_mutex_lock(&node->lock);
    struct registry *worlds = node->worlds;
    const case_file *file = table_find(&node->reconcile_states, name);
    bool must_wait =
        file && (file->is_held || file->is_queued ||
                 (file->failed_revision == seen.revision && uv_hrtime() < file->next_attempt));
    if (worlds && !must_wait && needs_settling(node, worlds, name, seen)) {
        chore *job = allocate(sizeof *job + strlen(name) + 1);
        job->node = node;
        memcpy(job->world, name, strlen(name) + 1);
        if (thread_pool_submit(node->reconcile_pool, do_chore, job))
            file_of(node, name)->is_queued = true;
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

/// Its clients are sent away only once the deed tells them where to go.
static bool pass_on(cluster *node, const char *name, assignment held, node_id taker, failure *why)
{
    struct room *still = NULL;
    if (registry_holds(node->worlds, name) && !(still = room_freeze(node->worlds, name, why)))
        return false;
    bool ok = assignments_compare_and_set(&node->assignments, name, &held, held.state, taker,
                                          why) == JS_OK;
    if (ok)
        let_go(node, name);
    if (still)
        room_unfreeze(still);
    return ok;
}

bool reconciler_hand_over(cluster *node, const char *name, node_id taker, failure *why)
{
    assignment held;
    reconciler_lock_world(node, name);
    bool ok = check_owned(node, name, &held, why) &&
              (node_id_equal(taker, node->self) || pass_on(node, name, held, taker, why));
    reconciler_unlock_world(node, name);
    return ok;
}

bool reconciler_delete(cluster *node, const char *name, failure *why)
{
    assignment held;
    reconciler_lock_world(node, name);
    bool ok = check_owned(node, name, &held, why);
    if (ok && registry_holds(node->worlds, name))
        ok = end_journal(node, name, ENTRY_DELETE, why) && give_up_name(node, name, held, why);
    else if (ok)
        ok = erase_stored(node, name, held, why);
    reconciler_unlock_world(node, name);
    return ok;
}
