#include "room/commit.h"

#include <stdlib.h>

#include "client/followers.h"
#include "client/presence.h"
#include "proto/protobuf.h"
#include "room/dedup.h"
#include "room/record.h"
#include "room/replies.h"
#include "sim/commands.h"
#include "sim/convert/joint.h"
#include "sim/handlers.h"
#include "sim/lifecycle.h"
#include "sim/replay.h"

static bool apply(command_context *context, change what)
{
    if (!what.command) {
        release_held_joints(context);
        release_seat(context);
        return context->changes->removed_joints.count + context->changes->seats.count > 0;
    }
    bool ok = !what.is_refused && command_apply(context, what.command);
    return ok || (what.due && failure_within(context->convert.why, "schedule"));
}

static msg_Record record_of(uint64_t tick, const command_context *context, change what, bool ok)
{
    if (what.due)
        return (msg_Record){tick, context->sender, .refused = !ok, RECORD_ENTRY(due, what.due->id)};
    if (!what.command)
        return (msg_Record){tick, RECORD_ENTRY(left, context->sender)};
    return (msg_Record){tick, context->sender, .player = context->player,
                        RECORD_ENTRY(command, *what.command)};
}

static void send_outcomes(struct room *room, const command_context *context, change what, bool ok)
{
    uint64_t entry = room->position.last_entry;
    if (what.due)
        outcome_send(room, *what.due, context->reply, ok ? NULL : context->convert.why, entry);
    if (context->cancelled.id) {
        failure why;
        fail(&why, FAILURE_UNAVAILABLE, "it was cancelled");
        outcome_send(room, context->cancelled, (msg_Reply){0}, &why, entry);
    }
}

/// The sender of a schedule may have left, and the ids in a recording are nobody's here.
static void name_sender(const struct room *room, uint32_t id, const char *player,
                        msg_Changes *changes, arena *memory)
{
    bool is_known = id != 0 || span_of(player).size > 0;
    if (!is_known || !changes || protobuf_is_empty(&msg_Changes_schema, changes))
        return;
    changes->has_sender = true;
    if (room->mode == ROOM_REPLAY || !presence_find(&room->clients, id, &changes->sender, memory))
        changes->sender = (msg_Client){.identity = player};
}

bool room_commit(struct room *room, command_context *context, change what)
{
    bool ok = apply(context, what);
    if (!ok && !what.due)
        return false;
    if (room_keeps_records(room)) {
        msg_Record record = record_of(room_tick_count(room), context, what, ok);
        const msg_SessionNote *note =
            what.req ? dedup_make_note(room, what.req, context->reply, 0) : NULL;
        record_change(room, &record, note);
        dedup_keep_note(room, note);
    }
    if (what.req)
        room->changed_at = uv_hrtime();
    if (ok && what.command)
        name_sender(room, context->sender, context->player, context->changes,
                    context->convert.memory);
    broadcast_changes(&room->clients, ok && !what.defers_broadcast ? context->changes : NULL);
    send_outcomes(room, context, what, ok);
    return ok;
}

bool room_apply_record(struct room *room, const msg_Record *record, arena *memory, failure *why)
{
    msg_Changes changes = {0};
    if (!record_is_hash(record)) // the room makes its own
        followers_add_record(&room->clients, *record);
    bool ok = apply_record(&room->sim, record, &changes, memory, why);
    name_sender(room, record->sender, record->player, &changes, memory);
    if (!record_is_hash(record))
        broadcast_changes(&room->clients, &changes);
    return ok;
}

void room_release_client(struct room *room, uint32_t client_id)
{
    arena memory = {0};
    msg_Changes changes = {0};
    command_context context = world_context(&room->sim.world, &changes, &memory, NULL);
    context.sender = client_id;
    room_commit(room, &context, (change){0});
    arena_free(&memory);
}

void room_release_orphans(struct room *room)
{
    arena memory = {0};
    const rw_world *physics = room->sim.world.physics;
    converter c = world_converter(&room->sim.world, &memory, NULL);
    uint32_list ids = write_joint_ids(&c, physics, 0);
    for (size_t i = 0; i < ids.count; i++) {
        rw_joint_def def;
        if (rw_world_read_joint(physics, ids.items[i], &def, NULL) == RW_OK && def.holder != 0 &&
            !clients_find(&room->clients, def.holder))
            room_release_client(room, def.holder);
    }
    const seat_table *seats = &room->sim.world.seats;
    for (size_t i = 0; i < seats->count; i++) {
        if (seats->items[i].driver != 0 && !clients_find(&room->clients, seats->items[i].driver))
            room_release_client(room, seats->items[i].driver);
    }
    arena_free(&memory);
}

/// The outcomes wait for the next entry of the journal, which is to tell of the cause.
void room_drop_schedules(struct room *room, const char *reason)
{
    failure why;
    fail(&why, FAILURE_UNAVAILABLE, "%s", reason);
    schedule_queue *queue = &room->sim.world.schedules;
    for (scheduled_batch *each; (each = schedule_take_due(queue, UINT64_MAX)); free(each))
        outcome_send(room, each->ref, (msg_Reply){0}, &why, room->position.last_entry + 1);
}

void room_install(struct room *room, struct sim sim)
{
    room->sim = sim;
    room->sim.world.clock = uv_hrtime;
    if (room->server && room->mode == ROOM_LIVE)
        world_limit_contacts(&room->sim.world, room_limits(room)->contacts);
}

void room_replace(struct room *room, struct sim sim)
{
    uint64_t tick = room_tick_count(room);
    record_hash(room);
    past_forget(&room->past, &room->sim.world);
    room_drop_schedules(room, "the world was reset");
    if (room->mode == ROOM_LIVE)
        sim_keep_schedule_ids(&sim, &room->sim);
    bool is_from_store = sim.sessions != NULL;
    if (room->mode == ROOM_LIVE && !is_from_store)
        seats_hand_over(&sim.world.seats, &room->sim.world.seats);
    if (!is_from_store) {
        sim.sessions = room->sim.sessions;
        room->sim.sessions = NULL;
    }
    sim_free(&room->sim);
    room_install(room, sim);
    record_replacement(room, tick);
    room->changed_at = 0;
    buffer_free(&room->watchdog.samples);
    room->watchdog = (watchdog_state){0};
    broadcast_welcome(&room->clients);
}

void room_reset(struct room *room, world *fresh)
{
    room_replace(room, sim_successor_with(&room->sim, fresh));
}
