/// A pair names its colliders by their number, counted through the bodies by ascending id.
#include "snapshot/sections.h"

#include "world/colliders.h"

#define BAD_PAIR "holds a pair that cannot be"

enum {
    TOUCHING = 1,
    ACTIVE = 4,
};

static void serialize_contact(rw_serializer *stream, rw_contact *contact)
{
    contact->count = rw_serialize_word(stream, contact->count);
    size_t first = offsetof(rw_contact, normal);
    if (rw_serializer_require(stream, contact->count >= 1 && contact->count <= RW_MAX_POINTS,
                              BAD_PAIR))
        rw_serialize_floats(stream, (char *)contact + first,
                            rw_contact_size(contact->count) - first);
}

static void write_pair(rw_serializer *stream, const rw_world *world, const rw_pair *pair,
                       const uint32_t *numbers)
{
    bool is_active = pair->active_index != RW_NONE;
    rw_serialize_word(stream, numbers[pair->colliders[0]]);
    rw_serialize_word(stream, numbers[pair->colliders[1]]);
    rw_serialize_word(stream, pair->touching * TOUCHING | is_active * ACTIVE);
    if (is_active)
        RW_SERIALIZE_FLOATS(stream,
                            world->pairs.active.items[pair->active_index].separation_budget);
    if (rw_has_contact(pair)) {
        rw_contact contact;
        rw_read_contact(world, pair, &contact);
        rw_serialize_word(stream, pair->location.color);
        serialize_contact(stream, &contact);
    }
}

static void read_touch(rw_serializer *stream, rw_world *world, rw_active_pair active)
{
    rw_contact contact = {.a = active.a, .b = active.b, .pair = active.pair};
    uint32_t color = 0;
    if (rw_pair_at(world, active.pair)->solid) {
        const rw_body *a = rw_body_at(world, active.a), *b = rw_body_at(world, active.b);
        bool a_is_fixed = a->kind != RW_DYNAMIC;
        color = rw_serialize_word(stream, 0);
        serialize_contact(stream, &contact);
        rw_serializer_require(stream,
                              color <= 2 * RW_MAX_BODIES &&
                                  !rw_color_set_has(&a->used_colors[a_is_fixed], color) &&
                                  !rw_color_set_has(&b->used_colors[a_is_fixed], color) &&
                                  (a_is_fixed || rw_is_awake(a) == rw_is_awake(b)),
                              BAD_PAIR);
    }
    if (!stream->error)
        rw_begin_touch(world, active.pair, &contact, color);
}

static void read_pair(rw_serializer *stream, rw_world *world, const rw_indices *colliders)
{
    uint32_t first = rw_serialize_word(stream, 0), second = rw_serialize_word(stream, 0);
    uint32_t flags = rw_serialize_word(stream, 0);
    if (first >= colliders->count || second >= colliders->count) {
        rw_serializer_require(stream, false, BAD_PAIR);
        return;
    }
    uint32_t a = colliders->items[first], b = colliders->items[second];
    if (!rw_serializer_require(stream, rw_is_new_pair(world, a, b), BAD_PAIR))
        return;
    uint32_t index = rw_create_pair(world, a, b);
    rw_active_pair *active = &world->pairs.active.items[rw_pair_at(world, index)->active_index];
    if (flags & ACTIVE)
        RW_SERIALIZE_FLOATS(stream, active->separation_budget);
    if (flags & TOUCHING)
        read_touch(stream, world, *active);
    if (!(flags & ACTIVE))
        rw_deactivate_pair(world, index);
}

void rw_serialize_pairs(rw_serializer *stream, rw_world *world)
{
    rw_indices colliders = {0};
    uint32_t *numbers = rw_allocate(world->colliders.count * sizeof *numbers);
    RW_EACH_BY_ID (slot, &world->bodies.by_id) {
        RW_EACH_COLLIDER (collider, world, slot) {
            numbers[collider] = colliders.count;
            *rw_append(&colliders) = collider;
        }
    }
    uint32_t count = rw_serialize_word(stream, rw_pool_size(&world->pairs.all));
    if (stream->source) {
        for (uint32_t i = 0; i < count && !stream->error; i++)
            read_pair(stream, world, &colliders);
    } else {
        for (uint32_t i = 0; i < world->pairs.all.count; i++)
            if (rw_pair_at(world, i)->colliders[0] != RW_NONE)
                write_pair(stream, world, rw_pair_at(world, i), numbers);
    }
    rw_free(numbers);
    rw_free(colliders.items);
}
