#include "host/reenact.h"

#include <inttypes.h>
#include <stdlib.h>

#include "host/command_table.h"

static bool reenact_command(stage *self, const msg_Record *record, arena *memory, failure *why)
{
    const command *kind = command_for(&record->command);
    if (!command_is_recorded(kind))
        return fail(why, FAILURE_INVALID, "it holds a command that this version cannot play");
    world *played = &self->show.world;
    msg_Changes changes = {0};
    call again = {
        .why = why,
        .stage = self,
        .context = {.world = played,
                    .convert = world_converter(played, memory, why),
                    .changes = &changes,
                    .sender = record->sender,
                    .player = span_of(record->player).size > 0 ? record->player : NULL},
    };
    bool ok = command_perform(kind, &again, &record->command);
    audience_world_changed(&self->audience, &changes);
    return ok || failure_within(why, command_name(&record->command));
}

/// The record says whether it was refused, since that may have been for want of time or memory.
static bool reenact_due(stage *self, const msg_Record *record, failure *why)
{
    appointment *due = agenda_take(&self->agenda, record->due);
    if (!due)
        return fail(why, FAILURE_INVALID, "no schedule %u is waiting", record->due);
    if (record->sender != 0) // which a checkpoint does not keep
        due->sender.guest_id = record->sender;
    if (record->refused)
        free(due);
    else
        stage_keep_appointment(self, due);
    return true;
}

static bool check_hash(const stage *self, uint64_t recorded, failure *why)
{
    uint64_t hash = rw_world_hash(self->show.world.physics);
    return hash == recorded ||
           fail(why, FAILURE_INVALID, "the hash is %016" PRIx64 ", but was %016" PRIx64, hash,
                recorded);
}

bool reenact(stage *self, const msg_Record *record, arena *memory, failure *why)
{
    if (record->has_note && self->show.sessions)
        sessions_note(self->show.sessions, &record->note);
    if (record->has_note && !record->which_entry)
        return true;
    switch (record->which_entry) {
    case msg_Record_command_tag:
        return reenact_command(self, record, memory, why);
    case msg_Record_due_tag:
        return reenact_due(self, record, why);
    case msg_Record_left_tag:
        stage_let_go(self, record->left);
        return true;
    case msg_Record_hash_tag:
        return check_hash(self, record->hash, why);
    case msg_Record_end_tag:
        return check_hash(self, record->end, why);
    default:
        return fail(why, FAILURE_INVALID, "it holds a record that this version does not know");
    }
}
