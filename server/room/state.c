#include "room/state.h"

#include <stdio.h>
#include <stdlib.h>

#include "proto/protobuf.h"
#include "room/admission.h"
#include "room/context.h"
#include "room/playback.h"
#include "room/recorder.h"
#include "room/replies.h"
#include "sim/batch.h"
#include "sim/convert/joint.h"
#include "sim/convert/state.h"

/// How far players' schedules may run ahead of their quarter of a world's time.
#define AGENDA_BURST SECOND

enum {
    MAX_KEPT_DECODED = 64 << 10,
};

bool sim_load(struct sim *loaded, const msg_Scene *scene, world_options options, failure *why)
{
    *loaded = (struct sim){.options = options};
    loaded->options.limits = NULL; // what was accepted once is accepted at every reset
    if (!world_load(&loaded->world, scene, options, why))
        return false;
    protobuf_encode(&msg_Scene_schema, scene, &loaded->scene);
    return true;
}

static void forget_decoded(struct sim *kept)
{
    arena_free(&kept->memory);
    kept->decoded = NULL;
}

bool sim_load_origin(struct sim *original, world *loaded, failure *why)
{
    bool ok = true;
    if (!original->decoded) {
        original->decoded = arena_allocate(&original->memory, sizeof *original->decoded);
        ok = protobuf_decode(&msg_Scene_schema, buffer_span(&original->scene), original->decoded,
                             &original->memory, SIZE_MAX, why);
    }
    ok = ok && world_load(loaded, original->decoded, original->options, why);
    if (!ok || original->memory.size > MAX_KEPT_DECODED)
        forget_decoded(original);
    return ok;
}

void sim_free(struct sim *freed)
{
    world_free(&freed->world);
    buffer_free(&freed->scene);
    forget_decoded(freed);
    agenda_free(&freed->plans);
    sessions_free(freed->sessions);
    if (freed->recording)
        fclose(freed->recording);
}

/// The stage's agenda is empty. It gives out no id twice, since senders may still hold old ones.
static void take_over(stage *self, struct sim taken)
{
    uint32_t last_id = self->agenda.last_id;
    agenda_free(&self->agenda);
    self->agenda = taken.plans;
    if (self->agenda.last_id < last_id)
        self->agenda.last_id = last_id;
    self->sim = taken;
    self->sim.plans = (agenda){0};
    self->sim.recording = NULL;
    self->sim.playback = NULL;
    if (self->venue && !self->follows_records)
        world_limit_contacts(&self->sim.world, stage_limits(self)->contacts);
}

void stage_open(stage *self, const char *name, struct sim taken, venue *shared, journal *stored)
{
    *self = (stage){.recording = taken.recording,
                    .playback = taken.playback,
                    .venue = shared,
                    .follows_records = taken.playback != NULL};
    STAILQ_INIT(&self->outbox);
    take_over(self, taken);
    snprintf(self->name, sizeof self->name, "%s", name);
    audience_init(&self->audience, &self->sim.world, self->name);
    uv_mutex_init(&self->placard.lock);
    record_start(self);
    self->journal = stored;
    if (self->playback)
        playback_start(self);
    stage_publish(self);
}

void stage_init(stage *self, const char *name, struct sim taken)
{
    stage_open(self, name, taken, NULL, NULL);
}

const world_limits *stage_limits(const stage *self)
{
    return self->venue ? &self->venue->settings.limits : NULL;
}

bool stage_takes_changes(const stage *self, failure *why)
{
    return !self->journal || journal_is_open(self->journal, why);
}

bool stage_has_room(const stage *self, const char *player, const msg_ClientMessage *message,
                    failure *why)
{
    return !takes_memory(message) ||
           ((!player || overload_admits(self, player, why)) && server_has_memory(self->venue, why));
}

void stage_close_journal(stage *self)
{
    if (self->journal)
        journal_close(self->journal);
    self->journal = NULL;
}

void stage_destroy(stage *self)
{
    stage_close_journal(self);
    record_end(self);
    outbox_forget(self, NULL);
    audience_destroy(&self->audience);
    agenda_free(&self->agenda);
    overload_forget(&self->overload);
    sim_free(&self->sim);
    uv_mutex_destroy(&self->placard.lock);
}

void stage_replace(stage *self, struct sim taken)
{
    uint64_t tick = rw_world_tick(self->sim.world.physics);
    record_hash(self);
    stage_drop_agenda(self, "the world was reset");
    sessions_pass_on(&self->sim.sessions, &taken.sessions);
    sim_free(&self->sim);
    take_over(self, taken);
    record_checkpoint(self, tick);
    self->changed_at = 0;
    overload_forget(&self->overload);
    audience_world_replaced(&self->audience);
}

void stage_restart(stage *self, world *fresh)
{
    struct sim again = self->sim;
    again.world = *fresh;
    again.world.paused = self->sim.world.paused;
    again.world.speed = self->sim.world.speed;
    *fresh = (world){0};
    self->sim = (struct sim){.world = self->sim.world};
    stage_replace(self, again);
}

static void note_tick_time(stage *self, float seconds)
{
    float weight = self->tick_seconds > 0 ? 1.0f / 16 : 1;
    self->tick_seconds += weight * (seconds - self->tick_seconds);
}

void stage_tick(stage *self)
{
    world *played = &self->sim.world;
    if (self->playback && self->playback->finished) {
        playback_continue(self);
        return;
    }
    uint64_t started = uv_hrtime();
    if (self->playback && self->playback->shows_motion)
        world_skip_tick(played);
    else
        overload_step(self);
    note_tick_time(self, (float)(uv_hrtime() - started) / SECOND);
    arena memory = {0};
    converter c = world_converter(played, &memory, NULL);
    msg_Changes changes = write_tick_changes(&c, played->physics);
    record_motion(self, &changes);
    audience_world_changed(&self->audience, &changes);
    arena_free(&memory);
    audience_send_events(&self->audience);
    if (rw_world_tick(played->physics) % TICKS_BETWEEN_HASHES == 0)
        record_hash(self);
    stage_apply_due(self);
}

void stage_let_go(stage *self, uint32_t client_id)
{
    arena memory = {0};
    msg_Changes changes = {0};
    release_held_joints(&(command_context){
        .world = &self->sim.world,
        .convert = world_converter(&self->sim.world, &memory, NULL),
        .changes = &changes,
        .sender = client_id,
    });
    if (changes.removed_joints.count > 0) {
        record_left(self, client_id);
        audience_world_changed(&self->audience, &changes);
    }
    arena_free(&memory);
}

void stage_let_go_of_absent(stage *self)
{
    arena memory = {0};
    const rw_world *physics = self->sim.world.physics;
    converter c = world_converter(&self->sim.world, &memory, NULL);
    uint32_list ids = write_joint_ids(&c, physics, 0);
    for (size_t i = 0; i < ids.count; i++) {
        rw_joint_def def;
        if (rw_world_read_joint(physics, ids.items[i], &def, NULL) == RW_OK && def.holder != 0 &&
            !audience_find(&self->audience, def.holder))
            stage_let_go(self, def.holder);
    }
    arena_free(&memory);
}

static bool apply_appointment(command_context *context, const appointment *due, const stage *self)
{
    failure *why = context->convert.why;
    msg_ClientMessage message = {.which_command = msg_ClientMessage_batch_tag};
    return protobuf_decode(&msg_Batch_schema, (span){due->batch, due->size}, &message.batch,
                           context->convert.memory, SIZE_MAX, why) &&
           (!context->limits || stage_has_room(self, context->player, &message, why)) &&
           batch_apply(context, &message.batch);
}

/// Any number of schedules can fall due at once, and a tick cannot be put off for them.
static bool apply_in_time(stage *self, command_context *context, const appointment *due)
{
    if (!context->player || !context->limits)
        return apply_appointment(context, due, self);
    uint64_t now = uv_hrtime(), start = thread_time();
    if (self->agenda_worked_until > now + AGENDA_BURST)
        return fail(context->convert.why, FAILURE_LIMIT,
                    "players' schedules have used up their share of this world's time");
    bool ok = apply_appointment(context, due, self);
    self->agenda_worked_until =
        later_of(self->agenda_worked_until, now) + 4 * (thread_time() - start);
    return ok;
}

void stage_keep_appointment(stage *self, appointment *due)
{
    arena memory = {0};
    failure why;
    msg_Changes changes = {0};
    command_context context = {
        .world = &self->sim.world,
        .convert = world_converter(&self->sim.world, &memory, &why),
        .changes = &changes,
        .sender = due->sender.client_id,
        .player = due->player[0] ? arena_copy_text(&memory, due->player) : NULL,
        .limits = self->follows_records ? NULL : stage_limits(self),
    };
    uint32_t id = due->id;
    bool ok = apply_in_time(self, &context, due) || failure_within(&why, "schedule");
    audience_world_changed(&self->audience, &changes);
    outbox_conclude(self, due, context.reply, ok ? NULL : &why);
    record_due(self, id, context.sender, !ok);
    bool from_guest = context.sender != 0 && !self->follows_records;
    if (from_guest && changes.joints.count > 0 && !audience_find(&self->audience, context.sender))
        stage_let_go(self, context.sender);
    arena_free(&memory);
}

void stage_apply_due(stage *self)
{
    if (self->playback)
        playback_continue(self);
    if (self->follows_records)
        return;
    uint64_t tick = rw_world_tick(self->sim.world.physics);
    for (appointment *due; (due = agenda_take_due(&self->agenda, tick));)
        stage_keep_appointment(self, due);
}

void stage_drop_agenda(stage *self, const char *reason)
{
    failure why;
    fail(&why, FAILURE_UNAVAILABLE, "%s", reason);
    for (appointment *dropped; (dropped = agenda_take_due(&self->agenda, UINT64_MAX));)
        outbox_conclude(self, dropped, (msg_Reply){0}, &why);
}

void stage_note_lateness(stage *self, uint64_t lateness)
{
    int rank = 0;
    while (rank < LATENESS_CLASSES - 1 && lateness >= MILLISECOND / 8 << rank)
        rank++;
    self->placard.tick_lateness[rank]++;
    histogram_observe(&self->venue->metrics.tick_lateness, lateness);
}

void stage_publish(stage *self)
{
    const world *played = &self->sim.world;
    const rw_world_def *settings = rw_world_settings(played->physics);
    rw_counts counts = rw_world_counts(played->physics);
    msg_WorldInfo info = {
        .dimension = settings->dimension,
        .tick_rate = settings->tick_rate,
        .tick = rw_world_tick(played->physics),
        .paused = played->paused,
        .bodies = counts.bodies,
        .held_bodies = counts.held_bodies,
        .clients = audience_size(&self->audience),
        .overloaded = (self->overloaded && !played->paused) || counts.held_bodies > 0,
    };
    uv_mutex_lock(&self->placard.lock);
    self->placard.info = info;
    memcpy(self->placard.scene_name, played->scene_name, sizeof played->scene_name);
    uv_mutex_unlock(&self->placard.lock);
}

msg_WorldInfo stage_describe(stage *self, arena *memory)
{
    uv_mutex_lock(&self->placard.lock);
    msg_WorldInfo info = self->placard.info;
    info.scene_name = arena_copy_text(memory, self->placard.scene_name);
    uv_mutex_unlock(&self->placard.lock);
    for (size_t i = 0; i < LATENESS_CLASSES; i++)
        *LIST_APPEND(info.tick_lateness, memory) = self->placard.tick_lateness[i];
    info.name = arena_copy_text(memory, self->name);
    return info;
}
