#include "sim/checkpoint.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

#include "proto/protobuf.h"
#include "sim/authors.h"
#include "sim/commands.h"
#include "sim/convert/body.h"
#include "sim/handlers.h"

enum {
    CHECKPOINT_FORMAT = 2,
    PLAIN_FORMAT = 1, ///< of a world without seats and data, which older versions can thus read
    /// Once decoded, lists may take this many times their bytes, and this much more. A body is the
    /// worst case, at some 30 bytes for a struct of under 1,000.
    DECODED_GROWTH = 40,
    DECODED_ALLOWANCE = 256 << 20,
    MIN_CACHED_SHAPE_BYTES = 4096,
};

/// A large shape is encoded once, and copied into later checkpoints.
typedef struct encoded_shape {
    bool is_used; ///< by the scene that is being encoded
    size_t size;
    char bytes[]; ///< a Body that has nothing else
} encoded_shape;

static void append_shape(world *source, converter *c, uint32_t id, buffer *out)
{
    uint64_t hash = rw_world_shape_hash(source->physics, id);
    encoded_shape *cached = map_find(&source->encoded_shapes, MAP_KEY(hash));
    if (cached) {
        cached->is_used = true;
        buffer_append(out, cached->bytes, cached->size);
        return;
    }
    msg_Body body = {0};
    size_t start = out->size;
    write_shape_of(c, source->physics, id, &body);
    protobuf_encode(&msg_Body_schema, &body, out);
    size_t size = out->size - start;
    if (size < MIN_CACHED_SHAPE_BYTES)
        return;
    cached = map_ensure(&source->encoded_shapes, MAP_KEY(hash), sizeof *cached + size);
    *cached = (encoded_shape){.is_used = true, .size = size};
    memcpy(cached->bytes, out->data + start, size);
}

/// The seats are saved apart from it, with what they hold.
static msg_Scene describe_without_seats(const world *source, converter *c)
{
    msg_Scene scene = world_describe(source, c);
    scene.seats.count = 0;
    return scene;
}

/// Two encoded messages in a row read as one that has the fields of both.
static void encode_scene(world *source, buffer *out)
{
    arena memory = {0};
    converter c = world_converter(source, &memory, NULL);
    c.omits_shapes = true;
    msg_Scene scene = describe_without_seats(source, &c);
    buffer body = {0};
    for (size_t i = 0; i < scene.bodies.count; i++) {
        body.size = 0;
        protobuf_encode(&msg_Body_schema, &scene.bodies.items[i], &body);
        append_shape(source, &c, scene.bodies.items[i].id, &body);
        protobuf_append_field(msg_Scene_bodies_tag, buffer_span(&body), out);
    }
    scene.bodies.count = 0;
    protobuf_encode(&msg_Scene_schema, &scene, out);
    MAP_EACH (encoded_shape, each, &source->encoded_shapes) {
        if (each->is_used)
            each->is_used = false;
        else
            map_remove(&source->encoded_shapes, each);
    }
    buffer_free(&body);
    arena_free(&memory);
}

static int compare_ids(const void *left, const void *right)
{
    const msg_SavedSchedule *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

static void save_schedules(const schedule_queue *queue, msg_SavedWorld *saved, arena *memory)
{
    saved->last_schedule_id = queue->last_id;
    for (size_t i = 0; i < queue->waiting.count; i++) {
        const scheduled_batch *each = schedule_at(queue, i);
        *LIST_APPEND(saved->schedules, memory) = (msg_SavedSchedule){
            each->ref.id, each->node.key, {each->bytes, each->size}, each->player};
    }
    if (saved->schedules.count > 0)
        qsort(saved->schedules.items, saved->schedules.count, sizeof(msg_SavedSchedule),
              compare_ids);
}

/// All but the scene and the sessions.
static msg_SavedWorld save(const struct sim *sim, arena *memory)
{
    const world *source = &sim->world;
    size_t size = 0;
    void *progress = rw_world_save_progress(source->physics, &size);
    msg_SavedWorld saved = {
        .progress = {arena_copy(memory, progress, size), size},
        .hash = rw_world_hash(source->physics),
        .paused = source->paused,
        .speed = source->speed,
        .last_id = source->last_id,
        .last_joint_id = source->last_joint_id,
        .origin = buffer_span(&sim->origin),
        .origin_dimension = sim->options.dimension,
        .max_contacts = source->max_contacts,
    };
    rw_free(progress);
    authors_save(source, &saved, memory);
    save_schedules(&source->schedules, &saved, memory);
    converter c = world_converter(source, memory, NULL);
    seats_save(&source->seats, &saved, &c);
    return saved;
}

static uint64_t checksum_of(const msg_Checkpoint *envelope)
{
    span version = span_of(envelope->engine_version);
    uint64_t seed = XXH3_64bits_withSeed(version.data, version.size, envelope->format);
    return XXH3_64bits_withSeed(envelope->world.data, envelope->world.size, seed);
}

static void encode(struct sim *sim, const sessions *with, bool is_last, buffer *out)
{
    arena memory = {0};
    msg_SavedWorld saved = save(sim, &memory);
    saved.has_sessions = with != NULL;
    if (with)
        saved.sessions = sessions_save(with, is_last, &memory);
    buffer scene = {0}, content = {0};
    encode_scene(&sim->world, &scene);
    protobuf_append_field(msg_SavedWorld_scene_tag, buffer_span(&scene), &content);
    protobuf_encode(&msg_SavedWorld_schema, &saved, &content);
    bool is_plain = saved.seats.count == 0 && !texts_any(&sim->world.data, sim->world.physics);
    msg_Checkpoint envelope = {
        .format = is_plain ? PLAIN_FORMAT : CHECKPOINT_FORMAT,
        .engine_version = SIMULATION_VERSION_TEXT,
        .world = buffer_span(&content),
    };
    envelope.checksum = checksum_of(&envelope);
    protobuf_encode(&msg_Checkpoint_schema, &envelope, out);
    buffer_free(&content);
    buffer_free(&scene);
    arena_free(&memory);
}

void checkpoint_save(struct sim *sim, buffer *out)
{
    encode(sim, NULL, false, out);
}

void checkpoint_save_for_store(struct sim *sim, bool is_last, buffer *out)
{
    encode(sim, sim->sessions, is_last, out);
}

/// Whoever sent it is not among the new world's clients, so nobody gets its outcome.
static bool load_schedule(schedule_queue *queue, const msg_SavedSchedule *saved, failure *why)
{
    if (saved->id <= queue->last_id)
        return fail_field(why, "id", "must be above the one before it");
    arena memory = {0};
    msg_Batch batch;
    queue->last_id = saved->id - 1;
    bool ok =
        protobuf_decode(&msg_Batch_schema, saved->batch, &batch, &memory, MAX_DECODED_SIZE, why) &&
        batch_check(&batch, why) &&
        schedule_add(queue, saved->tick, &batch, saved->player, MAX_SCHEDULES, why);
    arena_free(&memory);
    return ok;
}

static bool load_schedules(schedule_queue *queue, const msg_SavedWorld *saved, failure *why)
{
    for (size_t i = 0; i < saved->schedules.count; i++) {
        if (!load_schedule(queue, &saved->schedules.items[i], why))
            return failure_within_item(why, "schedules", i);
    }
    if (saved->last_schedule_id > queue->last_id)
        queue->last_id = saved->last_schedule_id;
    return true;
}

static bool load_progress(world *target, const msg_SavedWorld *saved, failure *why)
{
    command_context context = world_context(target, NULL, NULL, why);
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

static bool check_hash(const world *loaded, uint64_t saved_hash, failure *why)
{
    uint64_t hash = rw_world_hash(loaded->physics);
    return hash == saved_hash ||
           fail(why, FAILURE_INVALID,
                "the world has the hash %016" PRIx64 ", but was saved with %016" PRIx64, hash,
                saved_hash);
}

/// Another version of the simulation may hash the same world differently.
static bool load(struct sim *loaded, const msg_SavedWorld *saved, uint32_t version,
                 world_options options, failure *why)
{
    *loaded =
        (struct sim){.options = {.dimension = saved->origin_dimension, .threads = options.threads}};
    if (saved->origin_dimension && !check_dimension(saved->origin_dimension, why))
        return false;
    options.expects_progress = true;
    if (!world_load(&loaded->world, &saved->scene, options, why))
        return failure_within(why, "scene");
    buffer_append(&loaded->origin, saved->origin.data, saved->origin.size);
    if (saved->has_sessions)
        loaded->sessions = sessions_load(&saved->sessions);
    converter c = world_converter(&loaded->world, NULL, why);
    bool ok = load_progress(&loaded->world, saved, why) &&
              seats_load(&loaded->world.seats, saved, options.keeps_holders, &c) &&
              load_schedules(&loaded->world.schedules, saved, why) &&
              (version != RW_SIMULATION_VERSION || check_hash(&loaded->world, saved->hash, why));
    if (!ok)
        sim_free(loaded);
    return ok;
}

static uint32_t version_of(const msg_Checkpoint *envelope)
{
    span text = span_of(envelope->engine_version);
    char *end = NULL;
    unsigned long number = strtoul(text.data, &end, 10);
    if (span_is(text, "0.1.0"))
        return 1;
    return *end || number > UINT32_MAX ? 0 : (uint32_t)number;
}

static bool read_envelope(span bytes, msg_Checkpoint *envelope, arena *memory, failure *why)
{
    if (bytes.size == 0)
        return fail(why, FAILURE_INVALID, "is empty");
    if (!protobuf_decode(&msg_Checkpoint_schema, bytes, envelope, memory, 0, why) ||
        envelope->format == 0)
        return fail(why, FAILURE_INVALID, "is cut short or damaged, or is no checkpoint");
    if (envelope->format > CHECKPOINT_FORMAT)
        return fail(why, FAILURE_INVALID, "has the format %u, but this version reads only up to %d",
                    envelope->format, CHECKPOINT_FORMAT);
    return envelope->checksum == checksum_of(envelope) ||
           fail(why, FAILURE_INVALID, "is cut short or damaged: its checksum is wrong");
}

bool checkpoint_load(struct sim *loaded, span checkpoint, world_options options, failure *why)
{
    arena memory = {0};
    msg_Checkpoint envelope = {0};
    msg_SavedWorld saved;
    bool ok = read_envelope(checkpoint, &envelope, &memory, why) &&
              protobuf_decode(&msg_SavedWorld_schema, envelope.world, &saved, &memory,
                              DECODED_ALLOWANCE + DECODED_GROWTH * envelope.world.size, why) &&
              load(loaded, &saved, version_of(&envelope), options, why);
    arena_free(&memory);
    return ok || failure_within(why, "checkpoint");
}

bool checkpoint_version(span checkpoint, uint32_t *version, failure *why)
{
    arena memory = {0};
    msg_Checkpoint envelope = {0};
    bool ok = read_envelope(checkpoint, &envelope, &memory, why);
    *version = ok ? version_of(&envelope) : 0;
    arena_free(&memory);
    return ok || failure_within(why, "checkpoint");
}

bool sim_copy(struct sim *copy, const struct sim *source, failure *why)
{
    arena memory = {0};
    msg_SavedWorld saved = save(source, &memory);
    converter c = world_converter(&source->world, &memory, NULL);
    saved.scene = describe_without_seats(&source->world, &c);
    bool ok = load(copy, &saved, RW_SIMULATION_VERSION, (world_options){0}, why);
    arena_free(&memory);
    return ok;
}
