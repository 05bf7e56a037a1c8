#include "host/recorder.h"

#include <errno.h>
#include <inttypes.h>

#include "host/checkpoint.h"
#include "store/recording.h"

#define ENTRY(member, value) .which_entry = msg_Record_##member##_tag, .member = (value)

static uint64_t tick_of(const stage *self)
{
    return rw_world_tick(self->show.world.physics);
}

static void stop(stage *self)
{
    if (self->recording)
        fclose(self->recording);
    self->recording = NULL;
}

static void give_up(stage *self)
{
    fprintf(stderr, "rotorwire: the recording ends at tick %" PRIu64 ", for a write failed: %s\n",
            tick_of(self), strerror(errno));
    stop(self);
}

static void append(stage *self, const msg_Record *record)
{
    if (!recording_append(self->recording, record))
        give_up(self);
}

void record_start(stage *self)
{
    if (self->recording && !recording_begin(self->recording))
        give_up(self);
    record_checkpoint(self, tick_of(self));
}

void record_checkpoint(stage *self, uint64_t tick)
{
    if (!self->recording)
        return;
    buffer checkpoint = {0};
    checkpoint_save(self, &checkpoint);
    append(self, &(msg_Record){tick, ENTRY(checkpoint, buffer_span(&checkpoint))});
    buffer_free(&checkpoint);
}

void record_command(stage *self, const msg_ClientMessage *accepted, uint32_t sender)
{
    if (self->recording)
        append(self, &(msg_Record){tick_of(self), sender, ENTRY(command, *accepted)});
}

void record_due(stage *self, uint32_t schedule_id)
{
    if (self->recording)
        append(self, &(msg_Record){tick_of(self), ENTRY(due, schedule_id)});
}

void record_left(stage *self, uint32_t guest_id)
{
    if (self->recording)
        append(self, &(msg_Record){tick_of(self), ENTRY(left, guest_id)});
}

void record_hash(stage *self)
{
    const rw_world *physics = self->show.world.physics;
    if (self->recording)
        append(self, &(msg_Record){tick_of(self), ENTRY(hash, rw_world_hash(physics))});
}

void record_end(stage *self)
{
    const rw_world *physics = self->show.world.physics;
    if (self->recording)
        append(self, &(msg_Record){tick_of(self), ENTRY(end, rw_world_hash(physics))});
    stop(self);
}
