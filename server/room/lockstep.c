#include "room/lockstep.h"

#include <stdlib.h>

#include "room/backend.h"
#include "room/commands.h"
#include "room/playback.h"
#include "room/recorder.h"
#include "room/registry.h"
#include "room/room.h"
#include "sim/actions.h"
#include "sim/convert/observer.h"

enum {
    MAX_SHARES = 64,
    LEAST_TICKS_A_SHARE = 32, ///< fewer take less time than waking a thread
};

typedef struct lockstep lockstep;

/// A run of the worlds, and how far its task has come with them.
typedef struct share {
    lockstep *whole;
    task *turns;
    size_t begin, end;
    size_t next;
    size_t next_reset;   ///< the first of the resets that is for `next` or a later world
    uint32_t ticks_done; ///< in `next`
    bool checked;
    bool refused;
    failure why;
} share;

struct lockstep {
    request *asked;
    const msg_Lockstep *orders;
    struct room **hosts;
    world *fresh; ///< one for each reset, until a stage takes it over
    size_t fresh_count;
    observer observer;
    atomic_size_t checking, playing, alive; ///< how many shares still are
    atomic_bool refused;
    size_t share_count;
    share shares[];
};

static void go_to_start(share *part)
{
    uint32_list resets = part->whole->orders->resets.worlds;
    part->next = part->begin;
    part->next_reset = 0;
    while (part->next_reset < resets.count && resets.items[part->next_reset] < part->begin)
        part->next_reset++;
}

static bool is_to_be_reset(const share *part)
{
    uint32_list resets = part->whole->orders->resets.worlds;
    return part->next_reset < resets.count && resets.items[part->next_reset] == part->next;
}

static void go_to_next(share *part)
{
    part->next_reset += is_to_be_reset(part);
    part->next++;
    part->ticks_done = 0;
}

static bool prepare_reset(const share *part, stage *scene, failure *why)
{
    world *fresh = &part->whole->fresh[part->next_reset];
    if (!sim_load_origin(&scene->sim, fresh, why))
        return false;
    if (fresh->dimension != scene->sim.world.dimension)
        return fail(why, FAILURE_INVALID, "has a scene of another dimension than its own");
    return resets_apply(fresh, &part->whole->orders->resets, part->next_reset, why);
}

static bool check_world(share *part, const struct room *borrowed, stage *scene, failure *why)
{
    const lockstep *whole = part->whole;
    world *played = &scene->sim.world;
    uint32_t dimension = whole->observer.seen.dimension;
    if (scene->playback)
        return refuse_in_replay(why);
    if (!stage_takes_changes(scene, why))
        return false;
    if (!played->paused)
        return fail(why, FAILURE_INVALID, "is running; pause it first");
    if (host_is_stepping(borrowed))
        return fail(why, FAILURE_UNAVAILABLE, "is being stepped by another client");
    if (played->dimension != dimension)
        return fail(why, FAILURE_INVALID, "has the dimension %u, but the first world has %u",
                    played->dimension, dimension);
    if (is_to_be_reset(part))
        return prepare_reset(part, scene, why);
    return actions_check(played, &whole->orders->actions, part->next, why);
}

/// A share stops at its own first refusal and at no other's, so the one that is told is always that
/// of the first world.
static void check_next(share *part)
{
    struct room *borrowed = part->whole->hosts[part->next];
    bool ok = check_world(part, borrowed, host_enter(borrowed), &part->why);
    host_leave(borrowed);
    if (ok) {
        go_to_next(part);
        return;
    }
    failure_within_item(&part->why, "worlds", part->next);
    part->whole->refused = part->refused = true;
    part->next = part->end;
}

/// The actions have been checked, but the world may since have gone back after a failed write.
static bool act(share *part, stage *scene)
{
    const msg_Actions *actions = &part->whole->orders->actions;
    world *played = &scene->sim.world;
    for (size_t i = 0; i < action_count(actions); i++) {
        msg_ClientMessage action = action_at(actions, played->dimension, part->next, i);
        if (!action_apply(played, actions, i, &action, &part->why)) {
            part->why.kind = FAILURE_UNAVAILABLE;
            part->refused = true;
            return failure_within_item(&part->why, "worlds", part->next);
        }
        record_command(scene, &action, 0, NULL);
    }
    if (part->whole->orders->ticks == 0)
        audience_world_changed(&scene->audience, &(msg_Changes){0});
    return true;
}

/// Returns whether the world has had all its ticks, or nobody waits for them any more.
static bool advance(share *part, stage *scene, uint64_t deadline)
{
    const lockstep *whole = part->whole;
    if (part->ticks_done == 0 && !act(part, scene))
        return true;
    while (part->ticks_done < whole->orders->ticks) {
        stage_tick(scene);
        if (++part->ticks_done < whole->orders->ticks && uv_hrtime() >= deadline)
            return whole->asked->sender->gone;
    }
    return true;
}

static void play_next(share *part, uint64_t deadline)
{
    lockstep *whole = part->whole;
    struct room *borrowed = whole->hosts[part->next];
    stage *scene = host_enter(borrowed);
    bool done = true;
    if (is_to_be_reset(part))
        stage_restart(scene, &whole->fresh[part->next_reset]);
    else
        done = advance(part, scene, deadline);
    if (done) {
        observer_look(&whole->observer, scene->sim.world.physics, part->next);
        record_progress(scene, &whole->asked->saved);
    }
    stage_publish(scene);
    if (done) {
        host_give_back(borrowed);
        go_to_next(part);
    }
    host_leave(borrowed);
}

static void hand_back(request *asked, const failure *refusal)
{
    if (refusal)
        refuse_command(asked, *refusal);
    errand_finish(asked);
}

static void give_back(struct room **hosts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        host_enter(hosts[i]);
        host_give_back(hosts[i]);
        host_leave(hosts[i]);
    }
}

static void conclude(lockstep *whole)
{
    request *asked = whole->asked;
    const failure *refusal = NULL;
    for (size_t i = whole->share_count; i-- > 0;)
        refusal = whole->shares[i].refused ? &whole->shares[i].why : refusal;
    asked->reply.which_result = msg_Reply_observation_tag;
    asked->reply.observation = observer_finish(&whole->observer, &asked->memory);
    if (whole->refused) // in the checks, so that none has been played and given back
        give_back(whole->hosts, whole->orders->worlds.count);
    hand_back(asked, refusal);
}

/// After the last wake the lockstep may be gone.
static void wake_all(lockstep *whole)
{
    for (size_t i = 0, count = whole->share_count; i < count; i++)
        task_wake(whole->shares[i].turns);
}

static uint64_t take_turn(void *context)
{
    share *part = context;
    lockstep *whole = part->whole;
    uint64_t deadline = uv_hrtime() + TURN_LENGTH;
    while (part->next < part->end && !(part->checked && whole->refused)) {
        if (part->checked)
            play_next(part, deadline);
        else
            check_next(part);
        if (part->next < part->end && uv_hrtime() >= deadline)
            return 0;
    }
    if (!part->checked) {
        part->checked = true;
        go_to_start(part);
        if (--whole->checking == 0)
            wake_all(whole);
        return WHEN_WOKEN;
    }
    if (--whole->playing == 0)
        conclude(whole);
    return TASK_DONE;
}

static void release(void *context)
{
    lockstep *whole = ((share *)context)->whole;
    if (--whole->alive > 0)
        return;
    for (size_t i = 0; i < whole->fresh_count; i++)
        world_free(&whole->fresh[i]);
    free(whole->fresh);
    free(whole);
}

static size_t count_shares(const msg_Lockstep *orders)
{
    size_t worlds = orders->worlds.count;
    size_t limits[] = {worlds, uv_available_parallelism(),
                       1 + worlds * ((size_t)orders->ticks + 1) / 2 / LEAST_TICKS_A_SHARE};
    size_t count = MAX_SHARES;
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        count = limits[i] < count ? limits[i] : count;
    return count;
}

static void share_out(scheduler *threads, request *asked, struct room **hosts, uint32_t dimension)
{
    static const task_type sharing = {take_turn, release};
    const msg_Lockstep *orders = &asked->message.lockstep;
    size_t count = count_shares(orders);
    size_t worlds = orders->worlds.count;
    lockstep *whole = allocate(sizeof *whole + count * sizeof(share));
    whole->asked = asked;
    whole->orders = orders;
    whole->hosts = hosts;
    whole->fresh_count = orders->resets.worlds.count;
    whole->fresh = allocate(whole->fresh_count * sizeof(world));
    whole->observer = observer_make(orders, dimension, &asked->memory);
    whole->checking = whole->playing = whole->alive = whole->share_count = count;
    for (size_t i = 0; i < count; i++) {
        share *part = &whole->shares[i];
        *part = (share){whole, scheduler_add(threads, &sharing, part), worlds * i / count,
                        .end = worlds * (i + 1) / count};
        go_to_start(part);
    }
    wake_all(whole);
}

static bool check_extent(const msg_Lockstep *orders, failure *why)
{
    if (orders->worlds.count == 0)
        return fail_field(why, "worlds", "is missing: name at least one");
    if (orders->ticks <= MAX_LOCKSTEP_TICKS)
        return check_count(why, "worlds", orders->worlds.count, MAX_WORLDS);
    fail(why, FAILURE_LIMIT, "must be at most %d, but is %u", MAX_LOCKSTEP_TICKS, orders->ticks);
    return failure_within(why, "ticks");
}

static bool begin(scheduler *threads, struct registry *worlds, request *asked, failure *why)
{
    const msg_Lockstep *orders = &asked->message.lockstep;
    struct room **hosts =
        arena_allocate(&asked->memory, orders->worlds.count * sizeof(struct room *));
    size_t borrowed = registry_borrow(worlds, orders->worlds, hosts, why);
    if (borrowed == orders->worlds.count) {
        uint32_t dimension = stage_describe(host_stage(hosts[0]), &asked->memory).dimension;
        if (columns_check(orders, dimension, why)) {
            share_out(threads, asked, hosts, dimension);
            return true;
        }
    }
    give_back(hosts, borrowed);
    return false;
}

/// A lockstep that waits for its worlds to come from other nodes.
typedef struct gathering {
    scheduler *threads;
    struct registry *worlds;
    request *asked;
    wait_group arrived;
} gathering;

static void begin_when_gathered(void *context)
{
    gathering *waiting = context;
    failure why;
    if (!wait_group_result(&waiting->arrived, &why) ||
        !begin(waiting->threads, waiting->worlds, waiting->asked, &why))
        hand_back(waiting->asked, &why);
}

static bool has_all(struct registry *worlds, string_list names)
{
    for (size_t i = 0; i < names.count; i++) {
        if (!registry_has(worlds, names.items[i]))
            return false;
    }
    return true;
}

void lockstep_start(scheduler *threads, struct registry *worlds, request *asked)
{
    const msg_Lockstep *orders = &asked->message.lockstep;
    registry_backend *others = registry_get_backend(worlds);
    gathering *waiting = arena_allocate(&asked->memory, sizeof *waiting);
    *waiting = (gathering){threads, worlds, .asked = asked};
    wait_group_init(&waiting->arrived, begin_when_gathered, waiting);
    failure why;
    bool ok = check_extent(orders, &why);
    if (ok && others && !has_all(worlds, orders->worlds))
        others->type->gather(others, orders->worlds, &waiting->arrived);
    wait_group_done(&waiting->arrived, ok ? NULL : &why);
}
