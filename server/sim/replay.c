#include "sim/replay.h"

#include <inttypes.h>
#include <stdlib.h>

#include "proto/protobuf.h"
#include "room/commands.h"
#include "sim/reapply.h"

/// One record while it is played.
typedef struct replaying {
    stage *stage;
    const msg_Record *record;
    arena *memory;
    rw_world *simulated; ///< as for reenact_to_keep, or NULL
    failure *why;
} replaying;

/// A body that was acted on had its id by then, even if the journal lacks its spawn.
static void note_body(const replaying *run, uint32_t id)
{
    world_skip_ids(&run->stage->sim.world, id, 0);
    if (run->simulated)
        rw_world_keep_body(run->simulated, id, run->record->tick);
}

static void note_joint(const replaying *run, uint32_t id)
{
    rw_joint_def def;
    if (!run->simulated ||
        rw_world_read_joint(run->stage->sim.world.physics, id, &def, NULL) != RW_OK)
        return;
    rw_world_keep_joint(run->simulated, id, run->record->tick);
    note_body(run, def.body);
    note_body(run, def.base);
}

static void note_attached(const replaying *run, const msg_SoftBody_Attachment *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        note_body(run, items[i].body);
}

static void note_subjects(const replaying *run, const msg_ClientMessage *message)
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
    default:
        break;
    }
}

static bool play_command(const replaying *run, call *again, msg_ClientMessage message,
                         const msg_Reply *told)
{
    if (!command_is_recorded(command_for(&message)) ||
        message.which_command == msg_ClientMessage_batch_tag)
        return fail(again->why, FAILURE_INVALID,
                    "it holds a command that this version cannot play");
    note_subjects(run, &message);
    again->context.reply = (msg_Reply){0};
    bool ok =
        reapply(again, &message, told && told->which_result == msg_Reply_id_tag ? told->id : 0);
    if (message.which_command == msg_ClientMessage_add_joint_tag) // which may name its bodies
        note_joint(run, again->context.reply.id);
    return ok;
}

/// The batch was accepted, so each command of it has its effect, whatever becomes of the others.
static bool play_commands(const replaying *run, msg_Batch batch, msg_BatchReply told,
                          uint32_t sender, const char *player)
{
    world *played = &run->stage->sim.world;
    msg_Changes changes = {0};
    failure sign;
    call again = {
        .why = &sign,
        .stage = run->stage,
        .context = {.world = played,
                    .convert = world_converter(played, run->memory, &sign),
                    .changes = &changes,
                    .sender = sender,
                    .player = span_of(player).size > 0 ? player : NULL},
    };
    bool ok = true;
    for (size_t i = 0; i < batch.commands.count; i++) {
        const msg_Reply *reply = i < told.replies.count ? &told.replies.items[i] : NULL;
        if (!play_command(run, &again, batch.commands.items[i], reply) && ok) {
            *run->why = sign;
            ok = false;
        }
    }
    audience_world_changed(&run->stage->audience, &changes);
    return ok;
}

/// The note of a client's session has the reply that it got, with the ids.
static bool reenact_command(const replaying *run)
{
    const msg_Record *record = run->record;
    msg_ClientMessage message = record->command;
    msg_Reply told;
    failure unused;
    if (!protobuf_decode(&msg_Reply_schema, record->note.kept.reply, &told, run->memory, SIZE_MAX,
                         &unused))
        told = (msg_Reply){0};
    if (message.which_command != msg_ClientMessage_batch_tag)
        return play_commands(run, (msg_Batch){.commands = {&message, 1}},
                             (msg_BatchReply){.replies = {&told, 1}}, record->sender,
                             record->player);
    return play_commands(run, message.batch,
                         told.which_result == msg_Reply_batch_tag ? told.batch
                                                                  : (msg_BatchReply){0},
                         record->sender, record->player);
}

/// The record says whether it was refused, since that may have been for want of time or memory.
static bool reenact_due(const replaying *run)
{
    const msg_Record *record = run->record;
    appointment *due = agenda_take(&run->stage->agenda, record->due);
    if (!due)
        return fail(run->why, FAILURE_INVALID, "no schedule %u is waiting", record->due);
    uint32_t sender = record->sender ? record->sender : due->sender.client_id;
    msg_Batch batch;
    bool ok =
        record->refused || (protobuf_decode(&msg_Batch_schema, (span){due->batch, due->size},
                                            &batch, run->memory, SIZE_MAX, run->why) &&
                            play_commands(run, batch, (msg_BatchReply){0}, sender, due->player));
    free(due);
    return ok || failure_within(run->why, "schedule");
}

static bool check_hash(const replaying *run, uint64_t recorded)
{
    uint64_t hash = rw_world_hash(run->stage->sim.world.physics);
    return hash == recorded ||
           fail(run->why, FAILURE_INVALID, "the hash is %016" PRIx64 ", but was %016" PRIx64, hash,
                recorded);
}

static bool play(const replaying *run)
{
    const msg_Record *record = run->record;
    if (record->has_note && run->stage->sim.sessions)
        sessions_note(run->stage->sim.sessions, &record->note);
    if (record->has_note && !record->which_entry)
        return true;
    switch (record->which_entry) {
    case msg_Record_command_tag:
        return reenact_command(run);
    case msg_Record_due_tag:
        return reenact_due(run);
    case msg_Record_left_tag:
        stage_let_go(run->stage, record->left);
        return true;
    case msg_Record_hash_tag:
        return check_hash(run, record->hash);
    case msg_Record_end_tag:
        return check_hash(run, record->end);
    default:
        return fail(run->why, FAILURE_INVALID, "it holds a record that this version does not know");
    }
}

bool reenact(stage *self, const msg_Record *record, arena *memory, failure *why)
{
    return play(&(replaying){self, record, memory, NULL, why});
}

void reenact_to_keep(stage *self, const msg_Record *record, arena *memory, rw_world *simulated)
{
    failure unused;
    if (!record_is_hash(record))
        play(&(replaying){self, record, memory, simulated, &unused});
}
