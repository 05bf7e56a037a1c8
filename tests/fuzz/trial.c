#include "trial.h"

#include <inttypes.h>

#include "fuzz.h"
#include "proto/protobuf.h"
#include "room/loop.h"
#include "room/playback.h"
#include "room/tick.h"
#include "sim/checkpoint.h"
#include "sim/convert/state.h"

enum {
    TICKS_A_TRIAL = 24,
    TICKS_TO_COMPARE = 2,
};

static rw_world *physics_of(const trial *self)
{
    return self->room->sim.world.physics;
}

void trial_begin(trial *self, room_def def)
{
    *self = (trial){.clock = ticker_start(DEFAULT_SNAPSHOT_RATE, 0), .ticks_left = TICKS_A_TRIAL};
    self->room = room_create_headless("default", def);
    self->client = allocate(sizeof *self->client);
    self->client->permissions.role = msg_Role_ADMIN;
    send_queue_init(&self->client->send_queue, (notify_target){0});
    clients_add(&self->room->clients, self->client);
}

void trial_end(trial *self)
{
    trial_read_messages(self);
    compact_free(&self->decoder);
    room_free(self->room);
}

uint64_t trial_hash(const trial *self)
{
    return rw_world_hash(physics_of(self));
}

void trial_tick(trial *self, uint32_t ticks)
{
    for (; ticks > 0 && self->ticks_left > 0; ticks--, self->ticks_left--) {
        room_tick(self->room);
        ticker_advance(&self->clock, ticker_deadline(&self->clock));
        broadcast_snapshots(&self->room->clients, &self->clock);
        trial_read_messages(self);
    }
}

static void read_message(trial *self, span bytes)
{
    arena memory = {0};
    msg_ServerMessage message;
    failure why;
    REQUIRE(protobuf_decode(&msg_ServerMessage_schema, bytes, &message, &memory, SIZE_MAX, &why),
            "the server sent: %s", failure_describe(&why).text);
    const msg_Snapshot *snapshot = &message.snapshot;
    if (message.which_message == msg_ServerMessage_snapshot_tag && snapshot->compact.size > 0) {
        REQUIRE(compact_read(&self->decoder, snapshot->tick, snapshot->compact, &why), "%s",
                failure_describe(&why).text);
        self->client->acked_until = snapshot->tick + 1;
    }
    arena_free(&memory);
}

void trial_read_messages(trial *self)
{
    for (message_buffer *next; (next = send_queue_pop(&self->client->send_queue));
         message_release(next))
        read_message(self, buffer_span(&next->bytes));
}

static void require_finite(trial *self)
{
    arena memory = {0};
    converter c = world_converter(&self->room->sim.world, &memory, NULL);
    msg_Reply reply = {.which_result = msg_Reply_state_tag,
                       .state = write_state(&c, physics_of(self))};
    client_send(self->client, SERVER_MESSAGE(reply, reply));
    trial_read_messages(self);
    arena_free(&memory);
}

static void require_restorable(trial *self)
{
    buffer checkpoint = {0};
    struct sim restored;
    failure why;
    checkpoint_save(&self->room->sim, &checkpoint);
    REQUIRE(checkpoint_load(&restored, buffer_span(&checkpoint), (world_options){0}, &why),
            "our own checkpoint is refused: %s", failure_describe(&why).text);
    buffer_free(&checkpoint);
    // What was scheduled by a client that the twin lacks would have another outcome there.
    bool comparable = self->room->sim.world.schedules.waiting.count == 0 && !self->room->playback;
    for (int i = 0; comparable && i < TICKS_TO_COMPARE; i++) {
        room_tick(self->room);
        world_step(&restored.world);
        REQUIRE(rw_world_hash(restored.world.physics) == trial_hash(self),
                "a restored world differs at tick %" PRIu64, rw_world_tick(physics_of(self)));
    }
    sim_free(&restored);
}

void trial_require_sound(trial *self)
{
    require_finite(self);
    require_restorable(self);
    require_finite(self);
}

void require_replayable(const char *path)
{
    playback recording;
    room_def first;
    failure why;
    REQUIRE(playback_open(&recording, path, 0, &first, &why), "%s", failure_describe(&why).text);
    struct room *replay = room_create_headless("", first);
    while (!recording.finished)
        room_tick(replay);
    REQUIRE(!recording.diverged, "a replay differs from what was recorded");
    room_free(replay);
    playback_close(&recording);
}
