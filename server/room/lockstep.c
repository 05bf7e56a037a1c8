#include "room/lockstep.h"

#include <stdlib.h>

#include "room/commit.h"
#include "room/record.h"
#include "room/registry.h"
#include "room/tick.h"
#include "sim/actions.h"
#include "sim/convert/observer.h"

enum {
    MAX_WORKERS = 64,
    MIN_TICKS_A_WORKER = 32, ///< fewer take less time than waking a thread
};

typedef struct lockstep lockstep;

/// A run of the worlds, and how far its task has come with them.
typedef struct worker {
    lockstep *job;
    struct task *task;
    size_t begin, end;
    size_t next;
    uint32_t ticks_done; ///< in `next`
    bool checked;
    bool refused;
    failure why;
} worker;

struct lockstep {
    request *req;
    const msg_Lockstep *message;
    struct room **rooms;
    world *fresh; ///< one for each reset, until a room takes it over
    size_t fresh_count;
    observer observer;
    atomic_size_t checking, stepping, alive; ///< how many workers still are
    atomic_bool refused;
    size_t worker_count;
    worker workers[];
};

static void go_to_next(worker *self)
{
    self->next++;
    self->ticks_done = 0;
}

static bool check_world(worker *self, struct room *room, failure *why)
{
    const lockstep *job = self->job;
    if (room->mode == ROOM_REPLAY)
        return refuse_in_replay(why);
    if (!room_is_writable(room, why))
        return false;
    if (room->sim.world.paused && room->step)
        return fail(why, FAILURE_UNAVAILABLE, "is being stepped by another client");
    return lockstep_prepare(&room->sim, job->message, job->observer.seen.dimension, self->next,
                            job->fresh, why);
}

/// A worker stops at its own first refusal and at no other's, so the one that is reported is always
/// that of the first world.
static void check_next(worker *self)
{
    struct room *room = self->job->rooms[self->next];
    room_lock(room);
    bool ok = check_world(self, room, &self->why);
    room_unlock(room);
    if (ok) {
        go_to_next(self);
        return;
    }
    failure_within_item(&self->why, "worlds", self->next);
    self->job->refused = self->refused = true;
    self->next = self->end;
}

/// The actions have been checked, but the world may since have been rolled back after a failed
/// write.
static bool act(worker *self, struct room *room)
{
    const msg_Actions *actions = &self->job->message->actions;
    world *stepped = &room->sim.world;
    command_context context = world_context(stepped, NULL, NULL, &self->why);
    for (size_t i = 0; i < action_count(actions); i++) {
        msg_ClientMessage action = action_at(actions, stepped->dimension, self->next, i);
        if (!room_commit(room, &context, (change){.command = &action})) {
            action_blame(actions, i, &self->why);
            self->why.kind = FAILURE_UNAVAILABLE;
            self->refused = true;
            return failure_within_item(&self->why, "worlds", self->next);
        }
    }
    return true;
}

/// Returns whether the world has had all its ticks, or nobody waits for them any more.
static bool advance(worker *self, struct room *room, uint64_t deadline)
{
    const lockstep *job = self->job;
    if (self->ticks_done == 0 && !act(self, room))
        return true;
    while (self->ticks_done < job->message->ticks) {
        room_tick(room);
        if (++self->ticks_done < job->message->ticks && uv_hrtime() >= deadline)
            return job->req->sender->gone;
    }
    return true;
}

static void step_next(worker *self, uint64_t deadline)
{
    lockstep *job = self->job;
    struct room *room = job->rooms[self->next];
    room_lock(room);
    bool done = true;
    size_t reset;
    if (lockstep_find_reset(job->message, self->next, &reset))
        room_reset(room, &job->fresh[reset]);
    else
        done = advance(self, room, deadline);
    if (done) {
        observer_read(&job->observer, room->sim.world.physics, self->next);
        record_progress(room, NULL, &job->req->job);
    }
    room_update_info(room);
    if (done) {
        room_give_back(room);
        go_to_next(self);
    }
    room_unlock(room);
}

static void finish_request(request *req, const failure *refusal)
{
    if (refusal)
        request_refuse(req, *refusal);
    wait_group_done(&req->job, NULL);
}

static void give_back(struct room **rooms, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        room_lock(rooms[i]);
        room_give_back(rooms[i]);
        room_unlock(rooms[i]);
    }
}

static void finish(lockstep *job)
{
    request *req = job->req;
    const failure *refusal = NULL;
    for (size_t i = job->worker_count; i-- > 0;)
        refusal = job->workers[i].refused ? &job->workers[i].why : refusal;
    req->reply.which_result = msg_Reply_observation_tag;
    req->reply.observation = observer_finish(&job->observer, &req->memory);
    if (job->refused) // in the checks, so that none has been stepped and given back
        give_back(job->rooms, job->message->worlds.count);
    finish_request(req, refusal);
}

/// After the last wake the lockstep may be gone.
static void wake_all(lockstep *job)
{
    for (size_t i = 0, count = job->worker_count; i < count; i++)
        task_wake(job->workers[i].task);
}

static uint64_t take_turn(void *context)
{
    worker *self = context;
    lockstep *job = self->job;
    uint64_t deadline = uv_hrtime() + TURN_LENGTH;
    while (self->next < self->end && !(self->checked && job->refused)) {
        if (self->checked)
            step_next(self, deadline);
        else
            check_next(self);
        if (self->next < self->end && uv_hrtime() >= deadline)
            return 0;
    }
    if (!self->checked) {
        self->checked = true;
        self->next = self->begin;
        if (--job->checking == 0)
            wake_all(job);
        return WHEN_WOKEN;
    }
    if (--job->stepping == 0)
        finish(job);
    return TASK_DONE;
}

static void release(void *context)
{
    lockstep *job = ((worker *)context)->job;
    if (--job->alive > 0)
        return;
    for (size_t i = 0; i < job->fresh_count; i++)
        world_free(&job->fresh[i]);
    free(job->fresh);
    free(job);
}

static size_t count_workers(const msg_Lockstep *message)
{
    size_t worlds = message->worlds.count;
    size_t limits[] = {worlds, uv_available_parallelism(),
                       1 + worlds * ((size_t)message->ticks + 1) / 2 / MIN_TICKS_A_WORKER};
    size_t count = MAX_WORKERS;
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        count = limits[i] < count ? limits[i] : count;
    return count;
}

static void start_workers(scheduler *threads, request *req, struct room **rooms, uint32_t dimension)
{
    static const task_type type = {take_turn, release};
    const msg_Lockstep *message = &req->message.lockstep;
    size_t count = count_workers(message);
    size_t worlds = message->worlds.count;
    lockstep *job = allocate(sizeof *job + count * sizeof(worker));
    job->req = req;
    job->message = message;
    job->rooms = rooms;
    job->fresh_count = message->resets.worlds.count;
    job->fresh = allocate(job->fresh_count * sizeof(world));
    job->observer = observer_make(message, dimension, &req->memory);
    job->checking = job->stepping = job->alive = job->worker_count = count;
    for (size_t i = 0; i < count; i++) {
        worker *self = &job->workers[i];
        *self = (worker){job, scheduler_add(threads, &type, self), worlds * i / count,
                         .end = worlds * (i + 1) / count};
        self->next = self->begin;
    }
    wake_all(job);
}

static bool begin(server_context *server, request *req, failure *why)
{
    const msg_Lockstep *message = &req->message.lockstep;
    struct room **rooms =
        arena_allocate(&req->memory, message->worlds.count * sizeof(struct room *));
    size_t borrowed = registry_borrow(server->registry, message->worlds, rooms, why);
    if (borrowed == message->worlds.count) {
        uint32_t dimension = room_describe(rooms[0], &req->memory).dimension;
        if (lockstep_check(message, dimension, why)) {
            start_workers(server->scheduler, req, rooms, dimension);
            return true;
        }
    }
    give_back(rooms, borrowed);
    return false;
}

/// A lockstep that waits for its worlds to come from other nodes.
typedef struct gathering {
    server_context *server;
    request *req;
    wait_group arrived;
} gathering;

static void begin_when_gathered(void *context)
{
    gathering *waiting = context;
    failure why;
    if (!wait_group_result(&waiting->arrived, &why) || !begin(waiting->server, waiting->req, &why))
        finish_request(waiting->req, &why);
}

static bool has_all(struct registry *worlds, string_list names)
{
    for (size_t i = 0; i < names.count; i++) {
        if (!registry_has(worlds, names.items[i]))
            return false;
    }
    return true;
}

void lockstep_start(server_context *server, request *req)
{
    const msg_Lockstep *message = &req->message.lockstep;
    registry_backend *backend = server->settings.registry_backend;
    gathering *waiting = arena_allocate(&req->memory, sizeof *waiting);
    *waiting = (gathering){server, .req = req};
    wait_group_init(&waiting->arrived, begin_when_gathered, waiting);
    failure why;
    bool ok = lockstep_check_extent(message, &why);
    if (ok && backend && !has_all(server->registry, message->worlds))
        backend->type->gather(backend, message->worlds, &waiting->arrived);
    wait_group_done(&waiting->arrived, ok ? NULL : &why);
}
