#include "sim/replay.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/protobuf.h"
#include "sim/checkpoint.h"
#include "sim/commands.h"
#include "sim/handlers.h"
#include "sim/reapply.h"

enum {
    MAX_WARNINGS = 20, ///< about the records of one recovery
};

/// One record while it is applied.
typedef struct replay {
    struct sim *sim;
    const msg_Record *record;
    msg_Changes *changes;
    arena *memory;
    failure *why;
    /// Only in the dry run of keep_what_is_needed: the world that is to keep each body and joint
    /// that a command acts on.
    rw_world *simulated;
} replay;

/// A body that was acted on had its id by then, even if the journal lacks its spawn.
static void note_body(const replay *run, uint32_t id)
{
    world_skip_ids(&run->sim->world, id, 0);
    if (run->simulated)
        rw_world_keep_body(run->simulated, id, run->record->tick);
}

static void note_joint(const replay *run, uint32_t id)
{
    rw_joint_def def;
    if (!run->simulated || rw_world_read_joint(run->sim->world.physics, id, &def, NULL) != RW_OK)
        return;
    rw_world_keep_joint(run->simulated, id, run->record->tick);
    note_body(run, def.body);
    note_body(run, def.base);
}

static void note_attached(const replay *run, const msg_SoftBody_Attachment *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        note_body(run, items[i].body);
}

static void note_subjects(const replay *run, const msg_ClientMessage *message)
{
    switch (message->which_command) {
    case msg_ClientMessage_impulse_tag:
        note_body(run, message->impulse.body);
        break;
    case msg_ClientMessage_set_layer_tag:
        note_body(run, message->set_layer.body);
        break;
    case msg_ClientMessage_change_body_tag:
        note_body(run, message->change_body.id);
        break;
    case msg_ClientMessage_remove_tag:
        note_body(run, message->remove.body);
        break;
    case msg_ClientMessage_change_joint_tag:
        note_joint(run, message->change_joint.id);
        break;
    case msg_ClientMessage_remove_joint_tag:
        note_joint(run, message->remove_joint);
        break;
    case msg_ClientMessage_spawn_soft_tag:
        note_attached(run, message->spawn_soft.attachments.items,
                      message->spawn_soft.attachments.count);
        break;
    case msg_ClientMessage_change_soft_tag:
        note_body(run, message->change_soft.id);
        note_attached(run, message->change_soft.attach.items, message->change_soft.attach.count);
        break;
    case msg_ClientMessage_add_seat_tag:
        for (size_t i = 0; i < message->add_seat.inputs.count; i++) {
            note_body(run, message->add_seat.inputs.items[i].body);
            note_joint(run, message->add_seat.inputs.items[i].joint);
        }
        break;
    default:
        break;
    }
}

static bool replay_command(const replay *run, command_context *context, msg_ClientMessage message,
                           const msg_Reply *reply)
{
    if (!command_for(&message)->is_recorded || message.which_command == msg_ClientMessage_batch_tag)
        return fail(context->convert.why, FAILURE_INVALID,
                    "it holds a command that this version cannot play");
    note_subjects(run, &message);
    context->reply = (msg_Reply){0};
    bool ok = reapply(context, &message,
                      reply && reply->which_result == msg_Reply_id_tag ? reply->id : 0);
    if (message.which_command == msg_ClientMessage_add_joint_tag) // which may name its bodies
        note_joint(run, context->reply.id);
    return ok;
}

/// The batch was accepted, so each command of it has its effect, whatever becomes of the others.
static bool replay_batch(const replay *run, msg_Batch batch, msg_BatchReply recorded,
                         uint32_t sender, const char *player)
{
    failure why;
    command_context context =
        sender_context(&run->sim->world, sender, player, run->changes, run->memory, &why);
    bool ok = true;
    for (size_t i = 0; i < batch.commands.count; i++) {
        const msg_Reply *reply = i < recorded.replies.count ? &recorded.replies.items[i] : NULL;
        if (!replay_command(run, &context, batch.commands.items[i], reply) && ok) {
            *run->why = why;
            ok = false;
        }
    }
    return ok;
}

/// The note of a client's session has the reply that it got, with the ids.
static bool replay_request(const replay *run)
{
    const msg_Record *record = run->record;
    msg_ClientMessage message = record->command;
    msg_Reply reply;
    failure unused;
    if (!protobuf_decode(&msg_Reply_schema, record->note.kept.reply, &reply, run->memory, SIZE_MAX,
                         &unused))
        reply = (msg_Reply){0};
    msg_Batch batch = {.commands = {&message, 1}};
    msg_BatchReply replies = {.replies = {&reply, 1}};
    if (message.which_command == msg_ClientMessage_batch_tag) {
        batch = message.batch;
        replies = reply.which_result == msg_Reply_batch_tag ? reply.batch : (msg_BatchReply){0};
    }
    return replay_batch(run, batch, replies, record->sender, record->player);
}

/// The record says whether it was refused, since that may have been for want of time or memory.
static bool replay_due(const replay *run)
{
    const msg_Record *record = run->record;
    scheduled_batch *due = schedule_take(&run->sim->world.schedules, record->due);
    if (!due)
        return fail(run->why, FAILURE_INVALID, "no schedule %u is waiting", record->due);
    uint32_t sender = record->sender ? record->sender : due->ref.client_id;
    msg_Batch batch;
    bool ok =
        record->refused || (schedule_decode(due, &batch, run->memory, run->why) &&
                            replay_batch(run, batch, (msg_BatchReply){0}, sender, due->player));
    free(due);
    return ok || failure_within(run->why, "schedule");
}

static bool replay_left(const replay *run)
{
    command_context context = world_context(&run->sim->world, run->changes, run->memory, run->why);
    context.sender = run->record->left;
    release_held_joints(&context);
    release_seat(&context);
    return true;
}

static bool check_hash(const replay *run, uint64_t recorded)
{
    uint64_t hash = rw_world_hash(run->sim->world.physics);
    return hash == recorded ||
           fail(run->why, FAILURE_INVALID, "the hash is %016" PRIx64 ", but was %016" PRIx64, hash,
                recorded);
}

static bool replay_record(const replay *run)
{
    const msg_Record *record = run->record;
    if (record->has_note && run->sim->sessions)
        sessions_note(run->sim->sessions, &record->note);
    if (record->has_note && !record->which_entry)
        return true;
    switch (record->which_entry) {
    case msg_Record_command_tag:
        return replay_request(run);
    case msg_Record_due_tag:
        return replay_due(run);
    case msg_Record_left_tag:
        return replay_left(run);
    case msg_Record_hash_tag:
        return check_hash(run, record->hash);
    case msg_Record_end_tag:
        return check_hash(run, record->end);
    default:
        return fail(run->why, FAILURE_INVALID, "it holds a record that this version does not know");
    }
}

bool apply_record(struct sim *sim, const msg_Record *record, msg_Changes *changes, arena *memory,
                  failure *why)
{
    return replay_record(&(replay){sim, record, changes, memory, why, NULL});
}

/// Another version's ticks may lose a body or a joint that a later command acted on. So the records
/// are first applied to a copy whose ticks are skipped, to learn what must be kept, and for how
/// long.
static void keep_what_is_needed(rw_world *simulated, const recovery_def *def)
{
    struct sim copy;
    failure unused;
    if (!checkpoint_load(&copy, def->checkpoint, (world_options){.keeps_holders = true}, &unused))
        return;
    for (size_t i = 0; i < def->record_count; i++) {
        arena memory = {0};
        msg_Record record;
        if (protobuf_decode(&msg_Record_schema, def->records[i], &record, &memory, SIZE_MAX,
                            &unused)) {
            while (rw_world_tick(copy.world.physics) < record.tick)
                world_skip_tick(&copy.world);
            if (!record_is_hash(&record))
                replay_record(&(replay){&copy, &record, NULL, &memory, &unused, simulated});
        }
        arena_free(&memory);
    }
    sim_free(&copy);
}

/// Once a hash has differed, or is another version's, the later ones say nothing.
static bool advance_to_record(struct sim *sim, span bytes, bool *trusts_hashes, failure *why)
{
    arena memory = {0};
    msg_Record record;
    bool ok = protobuf_decode(&msg_Record_schema, bytes, &record, &memory, SIZE_MAX, why);
    while (ok && rw_world_tick(sim->world.physics) < record.tick)
        world_step(&sim->world);
    if (ok && !apply_record(sim, &record, NULL, &memory, why))
        ok = record_is_hash(&record) && !*trusts_hashes;
    *trusts_hashes &= ok;
    arena_free(&memory);
    return ok;
}

#define WARN(def, ...)                                                                             \
    do {                                                                                           \
        char text[2 * sizeof(failure_text)];                                                       \
        snprintf(text, sizeof text, __VA_ARGS__);                                                  \
        (def)->warn((def)->context, text);                                                         \
    } while (0)

static void replay_records(struct sim *sim, const recovery_def *def, uint32_t version)
{
    rw_world *physics = sim->world.physics;
    bool trusts_hashes = version == RW_SIMULATION_VERSION;
    if (!trusts_hashes && def->record_count > 0) {
        WARN(def,
             "was stored by version %u of the simulation, so its ticks after %" PRIu64
             " may come out differently in version %d",
             version, rw_world_tick(physics), RW_SIMULATION_VERSION);
        keep_what_is_needed(physics, def);
    }
    size_t faults = 0;
    for (size_t i = 0; i < def->record_count; i++) {
        failure why;
        if (!advance_to_record(sim, def->records[i], &trusts_hashes, &why) &&
            ++faults <= MAX_WARNINGS)
            WARN(def, "its journal does not play as it did at tick %" PRIu64 ": %s",
                 rw_world_tick(sim->world.physics), failure_describe(&why).text);
    }
    if (faults > MAX_WARNINGS)
        WARN(def, "%zu more records do not play as they did", faults - MAX_WARNINGS);
}

bool sim_recover(struct sim *recovered, const recovery_def *def, failure *why)
{
    world_options options = {.threads = def->threads, .keeps_holders = true};
    uint32_t version = 0;
    if (!checkpoint_version(def->checkpoint, &version, why) ||
        !checkpoint_load(recovered, def->checkpoint, options, why))
        return false;
    replay_records(recovered, def, version);
    const schedule_queue *schedules = &recovered->world.schedules;
    for (size_t i = 0; i < schedules->waiting.count; i++) // the recorded clients are gone
        schedule_at(schedules, i)->ref.client_id = 0;
    return true;
}
