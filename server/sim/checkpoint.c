#include "sim/checkpoint.h"

#include <inttypes.h>
#include <stdlib.h>

#include "proto/protobuf.h"
#include "sim/authors.h"
#include "sim/batch.h"
#include "sim/saved_scene.h"
#include "store/seal.h"

static void save_schedules(const agenda *plans, msg_SavedWorld *saved, arena *memory)
{
    appointment **sorted = agenda_list(plans, memory);
    saved->last_schedule_id = plans->last_id;
    for (size_t i = 0; i < plans->waiting.count; i++) {
        const appointment *each = sorted[i];
        *LIST_APPEND(saved->schedules, memory) =
            (msg_SavedSchedule){each->id, each->node.key, {each->batch, each->size}, each->player};
    }
}

/// All but the scene.
static msg_SavedWorld save(const stage *source, arena *memory)
{
    const world *played = &source->sim.world;
    size_t size = 0;
    void *progress = rw_world_save_progress(played->physics, &size);
    msg_SavedWorld saved = {
        .progress = {arena_copy(memory, progress, size), size},
        .hash = rw_world_hash(played->physics),
        .paused = played->paused,
        .speed = played->speed,
        .last_id = played->last_id,
        .last_joint_id = played->last_joint_id,
        .origin = buffer_span(&source->sim.scene),
        .origin_dimension = source->sim.options.dimension,
        .max_contacts = played->max_contacts,
    };
    free(progress);
    authors_save(played, &saved, memory);
    save_schedules(&source->agenda, &saved, memory);
    return saved;
}

/// Whoever sent it is not among the new world's clients, so nobody gets its outcome.
static bool load_schedule(agenda *plans, const msg_SavedSchedule *saved, failure *why)
{
    if (saved->id <= plans->last_id)
        return fail_field(why, "id", "must be above the one before it");
    arena memory = {0};
    msg_Batch batch;
    plans->last_id = saved->id - 1;
    bool ok =
        protobuf_decode(&msg_Batch_schema, saved->batch, &batch, &memory, MAX_DECODED_SIZE, why) &&
        batch_check(&batch, why) &&
        agenda_add(plans, saved->tick, &batch, saved->player, MAX_APPOINTMENTS, why);
    arena_free(&memory);
    return ok;
}

static bool load_schedules(agenda *plans, const msg_SavedWorld *saved, failure *why)
{
    for (size_t i = 0; i < saved->schedules.count; i++) {
        if (!load_schedule(plans, &saved->schedules.items[i], why))
            return failure_within_item(why, "schedules", i);
    }
    if (saved->last_schedule_id > plans->last_id)
        plans->last_id = saved->last_schedule_id;
    return true;
}

static bool load_progress(world *target, const msg_SavedWorld *saved, failure *why)
{
    command_context context = {.world = target, .convert = world_converter(target, NULL, why)};
    converter *c = &context.convert;
    target->paused = saved->paused;
    target->last_id = saved->last_id;
    target->last_joint_id = saved->last_joint_id;
    world_limit_contacts(target, saved->max_contacts);
    authors_load(target, saved);
    return apply_set_speed(&context, &(msg_ClientMessage){.set_speed = {saved->speed}}) &&
           engine_ok(c, rw_world_load_progress(target->physics, saved->progress.data,
                                               saved->progress.size, &c->error));
}

static bool load(struct sim *loaded, const msg_SavedWorld *saved, world_options options,
                 failure *why)
{
    *loaded =
        (struct sim){.options = {.dimension = saved->origin_dimension, .threads = options.threads}};
    if (saved->origin_dimension && !check_dimension(saved->origin_dimension, why))
        return false;
    options.expects_progress = true;
    if (!world_load(&loaded->world, &saved->scene, options, why))
        return failure_within(why, "scene");
    buffer_append(&loaded->scene, saved->origin.data, saved->origin.size);
    if (saved->has_sessions)
        loaded->sessions = sessions_load(&saved->sessions);
    if (load_progress(&loaded->world, saved, why) && load_schedules(&loaded->plans, saved, why))
        return true;
    sim_free(loaded);
    return false;
}

/// Frees the production if it fails.
static bool check_hash(struct sim *loaded, uint64_t saved_hash, failure *why)
{
    uint64_t hash = rw_world_hash(loaded->world.physics);
    if (hash == saved_hash)
        return true;
    sim_free(loaded);
    return fail(why, FAILURE_INVALID,
                "the world has the hash %016" PRIx64 ", but was saved with %016" PRIx64, hash,
                saved_hash);
}

static void seal(stage *source, const msg_SavedWorld *saved, buffer *out)
{
    buffer scene = {0};
    world_encode_scene(&source->sim.world, &scene);
    seal_checkpoint(buffer_span(&scene), saved, out);
    buffer_free(&scene);
}

void checkpoint_save(stage *source, buffer *out)
{
    arena memory = {0};
    msg_SavedWorld saved = save(source, &memory);
    seal(source, &saved, out);
    arena_free(&memory);
}

void checkpoint_save_for_store(stage *source, bool is_last, buffer *out)
{
    arena memory = {0};
    msg_SavedWorld saved = save(source, &memory);
    saved.has_sessions = source->sim.sessions != NULL;
    if (saved.has_sessions)
        saved.sessions = sessions_save(source->sim.sessions, is_last, &memory);
    seal(source, &saved, out);
    arena_free(&memory);
}

bool checkpoint_load(struct sim *loaded, span checkpoint, world_options options, failure *why)
{
    arena memory = {0};
    msg_SavedWorld saved;
    uint32_t version = 0;
    // Another version of the simulation may hash the same world differently.
    bool ok = unseal_checkpoint(checkpoint, &saved, &version, &memory, why) &&
              load(loaded, &saved, options, why) &&
              (version != RW_SIMULATION_VERSION || check_hash(loaded, saved.hash, why));
    arena_free(&memory);
    return ok || failure_within(why, "checkpoint");
}

bool sim_copy(struct sim *copy, const stage *source, failure *why)
{
    arena memory = {0};
    msg_SavedWorld saved = save(source, &memory);
    converter c = world_converter(&source->sim.world, &memory, NULL);
    saved.scene = world_describe(&source->sim.world, &c);
    bool ok = load(copy, &saved, (world_options){0}, why) && check_hash(copy, saved.hash, why);
    arena_free(&memory);
    return ok;
}
