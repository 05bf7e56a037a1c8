#include "room/tick.h"

#include <stdlib.h>

#include "base/thread.h"
#include "room/commit.h"
#include "room/playback.h"
#include "room/record.h"
#include "room/watchdog.h"
#include "sim/convert/state.h"

/// How far players' schedules may run ahead of their quarter of a room's time.
#define SCHEDULES_BURST SECOND

/// Any number of schedules can fall due at once, and a tick cannot be put off for them.
static bool check_schedules_time(const struct room *room, uint64_t now, failure *why)
{
    return rate_limiter_debt(&room->schedules_time, now) <= SCHEDULES_BURST ||
           fail(why, FAILURE_LIMIT,
                "players' schedules have used up their share of this world's time");
}

static void apply_schedule(struct room *room, const scheduled_batch *due)
{
    arena memory = {0};
    failure why;
    msg_Changes changes = {0};
    command_context context =
        sender_context(&room->sim.world, due->ref.client_id, due->player, &changes, &memory, &why);
    context.limits = room_limits(room);
    bool is_limited = context.player && room->server;
    uint64_t now = is_limited ? uv_hrtime() : 0, start = is_limited ? thread_time() : 0;
    bool has_time = !is_limited || check_schedules_time(room, now, &why);
    msg_ClientMessage batch = {.which_command = msg_ClientMessage_batch_tag};
    bool is_admitted = has_time && schedule_decode(due, &batch.batch, &memory, &why) &&
                       (!room->server || watchdog_admits(room, context.player, &batch, &why));
    room_commit(room, &context, (change){&batch, .due = &due->ref, .is_refused = !is_admitted});
    if (is_limited && has_time)
        rate_limiter_charge(&room->schedules_time, now, 4 * (thread_time() - start));
    if (context.sender && changes.joints.count > 0 && !clients_find(&room->clients, context.sender))
        room_release_client(room, context.sender);
    arena_free(&memory);
}

void room_apply_due(struct room *room)
{
    if (room->mode == ROOM_REPLAY)
        playback_continue(room);
    if (room->mode != ROOM_LIVE)
        return;
    schedule_queue *queue = &room->sim.world.schedules;
    for (scheduled_batch *due; (due = schedule_take_due(queue, room_tick_count(room))); free(due))
        apply_schedule(room, due);
}

static void step_world(struct room *room)
{
    uint64_t start = uv_hrtime();
    if (room->mode == ROOM_REPLAY && room->playback->shows_motion)
        world_skip_tick(&room->sim.world);
    else
        watchdog_step(room);
    average_tick_time(&room->tick_seconds, uv_hrtime() - start);
}

static void announce_tick(struct room *room)
{
    arena memory = {0};
    converter c = world_converter(&room->sim.world, &memory, NULL);
    msg_Changes changes = write_tick_changes(&c, room->sim.world.physics);
    record_motion(room, &changes);
    broadcast_changes(&room->clients, &changes);
    arena_free(&memory);
    broadcast_events(&room->clients);
    if (room_tick_count(room) % TICKS_BETWEEN_HASHES == 0)
        record_hash(room);
}

void room_tick(struct room *room)
{
    if (room->mode != ROOM_REPLAY || !room->playback->finished) {
        step_world(room);
        past_note_tick(&room->past, &room->sim.world);
        announce_tick(room);
    }
    room_apply_due(room);
}
