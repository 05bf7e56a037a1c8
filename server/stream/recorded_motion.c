#include "stream/recorded_motion.h"

#include "stream/view.h"

enum {
    STEPS_PER_METRE = 4096,
    ROTOR_BITS = 12,
};

static bool has_news(const compact_stream *aimed)
{
    bool has = aimed->count != aimed->goals.count;
    for (size_t i = 0; !has && i < aimed->count; i++)
        has = aimed->bodies[i].moves || !aimed->bodies[i].goal;
    return has;
}

bool recorded_motion_capture(compact_stream *encoder, const world *moved,
                             const msg_Changes *changes, msg_Motion *motion, arena *memory)
{
    converter c = world_converter(moved, memory, NULL);
    view seen = view_read(&c, moved->physics);
    bool is_first = encoder->sequence == 0;
    if (is_first)
        compact_start(encoder, compact_grid(seen.dimension, STEPS_PER_METRE, ROTOR_BITS));
    compact_aim(encoder, seen.poses);
    if (!is_first && !has_news(encoder) &&
        changes->removed.count + changes->removed_joints.count + changes->tears.count == 0)
        return false;
    buffer frame = {0};
    compact_write_delta(encoder, seen.tick, false, &frame);
    if (is_first) {
        frame.size = 0;
        compact_write_key(encoder, seen.tick, 0, &frame);
    }
    *motion = (msg_Motion){
        .compact = {arena_copy(memory, frame.data, frame.size), frame.size},
        .removed = changes->removed,
        .removed_joints = changes->removed_joints,
        .tears = {changes->tears.items, changes->tears.count},
    };
    buffer_free(&frame);
    return true;
}

msg_Changes recorded_motion_changes(const msg_Motion *motion)
{
    return (msg_Changes){.removed = motion->removed,
                         .removed_joints = motion->removed_joints,
                         .tears = {motion->tears.items, motion->tears.count}};
}

/// What is not there needs no removing.
static void remove_lost(rw_world *physics, const msg_Motion *motion)
{
    for (size_t i = 0; i < motion->tears.count; i++) {
        const msg_Tear *tear = &motion->tears.items[i];
        rw_world_tear(physics, tear->body, tear->nodes.items, tear->nodes.count / 2, NULL);
    }
    for (size_t i = 0; i < motion->removed_joints.count; i++)
        rw_world_remove_joint(physics, motion->removed_joints.items[i], NULL);
    for (size_t i = 0; i < motion->removed.count; i++)
        rw_world_remove_body(physics, motion->removed.items[i], NULL);
}

static bool move(converter *c, rw_world *physics, const grid *on, const tracked_body *body)
{
    size_t count = track_count(on, body->nodes), positions = body->nodes ? count : on->dimension;
    float *values = arena_allocate(c->memory, count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)((double)body->tracks[i].value /
                            (i < positions ? on->position_steps : on->rotor_steps));
    return engine_ok(
        c, body->nodes
               ? rw_world_move_soft_body(physics, body->id, values, body->nodes, &c->error)
               : rw_world_move_body(physics, body->id, values, values + positions, &c->error));
}

bool recorded_motion_apply(compact_stream *decoder, world *shown, const msg_Motion *motion,
                           failure *why)
{
    remove_lost(shown->physics, motion);
    if (!compact_read(decoder, rw_world_tick(shown->physics), motion->compact, why))
        return false;
    if (decoder->grid.dimension != shown->dimension)
        return fail(why, FAILURE_INVALID, "the motion is of another dimension than the world");
    arena memory = {0};
    converter c = world_converter(shown, &memory, why);
    compact_aim(decoder, view_read(&c, shown->physics).poses); // to find what is not in its place
    bool ok = true;
    for (size_t i = 0; i < decoder->count; i++) {
        tracked_body *body = &decoder->bodies[i];
        if (body->moves || !body->goal)
            ok &= move(&c, shown->physics, &decoder->grid, body);
    }
    compact_aim(decoder, (pose_list){0});
    arena_free(&memory);
    return ok;
}
