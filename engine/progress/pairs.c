/// A pair names its colliders by their number, counted through the bodies by ascending id.
#include "progress/sections.h"

#include "world/colliders.h"

#define BAD_PAIR "holds a pair that cannot be"

enum {
    TOUCHING = 1,
    WATCHED = 4,
};

static void tape_contact(rw_tape *tape, rw_contact *contact)
{
    contact->count = rw_tape_word(tape, contact->count);
    size_t first = offsetof(rw_contact, normal);
    if (rw_tape_require(tape, contact->count >= 1 && contact->count <= RW_MAX_POINTS, BAD_PAIR))
        rw_tape_floats(tape, (char *)contact + first, rw_contact_size(contact->count) - first);
}

static void write_pair(rw_tape *tape, const rw_world *world, const rw_pair *pair,
                       const uint32_t *numbers)
{
    bool watched = pair->watch != RW_NONE;
    rw_tape_word(tape, numbers[pair->colliders[0]]);
    rw_tape_word(tape, numbers[pair->colliders[1]]);
    rw_tape_word(tape, pair->touching * TOUCHING | watched * WATCHED);
    if (watched)
        RW_TAPE_FLOATS(tape, world->pairs.watches.items[pair->watch].slack);
    if (rw_has_contact(pair)) {
        rw_contact contact;
        rw_read_contact(world, pair, &contact);
        rw_tape_word(tape, pair->seat.color);
        tape_contact(tape, &contact);
    }
}

static void read_touch(rw_tape *tape, rw_world *world, rw_watch watch)
{
    rw_contact contact = {.a = watch.a, .b = watch.b, .pair = watch.pair};
    uint32_t color = 0;
    if (rw_pair_at(world, watch.pair)->solid) {
        const rw_body *a = rw_body_at(world, watch.a), *b = rw_body_at(world, watch.b);
        bool anchored = a->kind != RW_DYNAMIC;
        color = rw_tape_word(tape, 0);
        tape_contact(tape, &contact);
        rw_tape_require(tape,
                        color <= 2 * RW_MAX_BODIES &&
                            !rw_palette_has(&a->palettes[anchored], color) &&
                            !rw_palette_has(&b->palettes[anchored], color) &&
                            (anchored || rw_is_awake(a) == rw_is_awake(b)),
                        BAD_PAIR);
    }
    if (!tape->fault)
        rw_begin_touch(world, watch.pair, &contact, color);
}

static void read_pair(rw_tape *tape, rw_world *world, const rw_indices *colliders)
{
    uint32_t first = rw_tape_word(tape, 0), second = rw_tape_word(tape, 0);
    uint32_t flags = rw_tape_word(tape, 0);
    if (first >= colliders->count || second >= colliders->count) {
        rw_tape_require(tape, false, BAD_PAIR);
        return;
    }
    uint32_t a = colliders->items[first], b = colliders->items[second];
    if (!rw_tape_require(tape, rw_is_new_pair(world, a, b), BAD_PAIR))
        return;
    uint32_t index = rw_create_pair(world, a, b);
    rw_watch *watch = &world->pairs.watches.items[rw_pair_at(world, index)->watch];
    if (flags & WATCHED)
        RW_TAPE_FLOATS(tape, watch->slack);
    if (flags & TOUCHING)
        read_touch(tape, world, *watch);
    if (!(flags & WATCHED))
        rw_unwatch_pair(world, index);
}

void rw_tape_pairs(rw_tape *tape, rw_world *world)
{
    rw_indices colliders = {0};
    uint32_t *numbers = rw_allocate(world->colliders.count * sizeof *numbers);
    RW_EACH_LISTED (slot, &world->bodies.by_id) {
        RW_EACH_COLLIDER (collider, world, slot) {
            numbers[collider] = colliders.count;
            *rw_append(&colliders) = collider;
        }
    }
    uint32_t count = rw_tape_word(tape, rw_pool_size(&world->pairs.all));
    if (tape->source) {
        for (uint32_t i = 0; i < count && !tape->fault; i++)
            read_pair(tape, world, &colliders);
    } else {
        for (uint32_t i = 0; i < world->pairs.all.count; i++)
            if (rw_pair_at(world, i)->colliders[0] != RW_NONE)
                write_pair(tape, world, rw_pair_at(world, i), numbers);
    }
    free(numbers);
    free(colliders.items);
}
