#include "world/pair.h"

#include "world/joints.h"
#include "world/level.h"

static uint32_t slot_of(const rw_world *world, const rw_pair *pair, uint32_t side)
{
    return world->colliders.items[pair->colliders[side]].body;
}

static rw_body *body_of(const rw_world *world, const rw_pair *pair, uint32_t side)
{
    return rw_body_at(world, slot_of(world, pair, side));
}

const rw_collider *rw_collider_at_edge(const rw_world *world, uint32_t edge)
{
    return &world->colliders.items[rw_pair_at(world, edge / 2)->colliders[edge % 2]];
}

uint32_t rw_body_at_edge(const rw_world *world, uint32_t edge)
{
    return slot_of(world, rw_pair_at(world, edge / 2), edge % 2);
}

bool rw_is_across_levels(const rw_world *world, const rw_pair *pair)
{
    const rw_body *a = body_of(world, pair, 0), *b = body_of(world, pair, 1);
    return a->level != b->level && pair->solid && a->kind == RW_DYNAMIC && rw_is_awake(a) &&
           rw_is_awake(b);
}

rw_pair_key rw_key_of_pair(const rw_world *world, uint32_t index)
{
    rw_pair_key key = {0};
    for (int side = 0; side < 2; side++) {
        const rw_collider *collider =
            &world->colliders.items[rw_pair_at(world, index)->colliders[side]];
        key.bodies = key.bodies << 32 | rw_body_at(world, collider->body)->id;
        key.parts = key.parts << 32 | collider->part;
    }
    return key;
}

int rw_compare_pair_keys(const void *first, const void *second)
{
    const rw_pair_key *a = first, *b = second;
    return a->bodies != b->bodies ? RW_COMPARE(a->bodies, b->bodies)
                                  : RW_COMPARE(a->parts, b->parts);
}

bool rw_may_pair(const rw_world *world, const rw_collider *of_a, const rw_collider *of_b)
{
    const rw_body *a = rw_body_at(world, of_a->body), *b = rw_body_at(world, of_b->body);
    if (a == b || rw_is_in_group(a, b->group) ||
        !rw_layers_collide(&world->tables, rw_layer_of(a, of_a->part), rw_layer_of(b, of_b->part)))
        return false;
    if (a->sensor || b->sensor)
        return a->sensor != b->sensor && (a->sensor ? b : a)->kind != RW_STATIC;
    if (a->first_joint != RW_NONE && rw_joint_filters_pair(world, of_a->body, of_b->body))
        return false;
    return a->kind == RW_DYNAMIC || b->kind == RW_DYNAMIC;
}

bool rw_is_new_pair(const rw_world *world, uint32_t collider_a, uint32_t collider_b)
{
    const rw_collider *a = &world->colliders.items[collider_a],
                      *b = &world->colliders.items[collider_b];
    return a->body != b->body &&
           rw_map_get(&world->pairs.by_colliders, rw_unordered_key(collider_a, collider_b)) ==
               RW_NONE &&
           rw_may_pair(world, a, b);
}

static bool comes_first(const rw_world *world, uint32_t collider, uint32_t other)
{
    const rw_body *a = rw_body_at(world, world->colliders.items[collider].body);
    const rw_body *b = rw_body_at(world, world->colliders.items[other].body);
    bool is_dynamic_a = a->kind == RW_DYNAMIC, is_dynamic_b = b->kind == RW_DYNAMIC;
    return is_dynamic_a != is_dynamic_b ? is_dynamic_b : a->id < b->id;
}

uint32_t rw_create_pair(rw_world *world, uint32_t collider_a, uint32_t collider_b)
{
    uint32_t index = rw_pool_alloc(&world->pairs.all);
    rw_pair *pair = rw_pair_at(world, index);
    bool in_order = comes_first(world, collider_a, collider_b);
    *pair = (rw_pair){
        .colliders = {in_order ? collider_a : collider_b, in_order ? collider_b : collider_a},
        .previous = {RW_NONE, RW_NONE},
        .active_index = RW_NONE,
        .solid = true,
    };
    for (uint32_t side = 0; side < 2; side++) {
        rw_body *body = body_of(world, pair, side);
        uint32_t next = pair->next[side] = body->first_edge;
        body->first_edge = 2 * index + side;
        if (next != RW_NONE)
            rw_pair_at(world, next / 2)->previous[next % 2] = body->first_edge;
        pair->solid &= !body->sensor;
    }
    rw_map_set(&world->pairs.by_colliders, rw_unordered_key(collider_a, collider_b), index);
    rw_activate_pair(world, index);
    return index;
}

void rw_destroy_pair(rw_world *world, uint32_t index)
{
    rw_pair *pair = rw_pair_at(world, index);
    if (pair->touching)
        rw_end_touch(world, index);
    rw_deactivate_pair(world, index);
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t next = pair->next[side], previous = pair->previous[side];
        if (next != RW_NONE)
            rw_pair_at(world, next / 2)->previous[next % 2] = previous;
        if (previous != RW_NONE)
            rw_pair_at(world, previous / 2)->next[previous % 2] = next;
        else
            body_of(world, pair, side)->first_edge = next;
        rw_forget_overlaps(&world->broad_phase, pair->colliders[side]);
    }
    rw_map_remove(&world->pairs.by_colliders,
                  rw_unordered_key(pair->colliders[0], pair->colliders[1]));
    pair->colliders[0] = RW_NONE;
    rw_pool_release(&world->pairs.all, index);
}

void rw_activate_pair(rw_world *world, uint32_t index)
{
    rw_pair *pair = rw_pair_at(world, index);
    if (pair->active_index == RW_NONE) {
        pair->active_index = world->pairs.active.count;
        (void)rw_append(&world->pairs.active);
    }
    world->pairs.active.items[pair->active_index] =
        (rw_active_pair){slot_of(world, pair, 0), slot_of(world, pair, 1), -1, index};
}

void rw_deactivate_pair(rw_world *world, uint32_t index)
{
    rw_pair *pair = rw_pair_at(world, index);
    if (pair->active_index == RW_NONE)
        return;
    rw_active_pair last = rw_pop(&world->pairs.active);
    world->pairs.active.items[pair->active_index] = last;
    rw_pair_at(world, last.pair)->active_index = pair->active_index;
    pair->active_index = RW_NONE;
}

static void add_to_graph(rw_world *world, rw_pair *pair, const rw_contact *contact)
{
    const rw_body *b = body_of(world, pair, 1);
    pair->location.sleeping = !rw_is_awake(b);
    pair->location.batch = rw_batch_of(b);
    pair->location.level = b->level;
    rw_graph_add(&world->graph, &pair->location, contact);
}

static void remove_from_graph(rw_world *world, const rw_pair *pair)
{
    rw_pair_at(world, rw_graph_remove(&world->graph, pair->location))->location.index =
        pair->location.index;
}

static void toggle_color(rw_world *world, const rw_pair *pair)
{
    bool a_is_fixed = pair->location.a_is_fixed;
    for (uint32_t side = a_is_fixed; side < 2; side++)
        rw_color_set_toggle(&body_of(world, pair, side)->used_colors[a_is_fixed],
                            pair->location.color);
}

static rw_vector point_of(const rw_world *world, const rw_contact *contact)
{
    const rw_body *a = rw_body_at(world, contact->a);
    return rw_add_scaled(rw_add(a->centre, contact->anchor_a),
                         world->bodies.states[contact->a].velocity.linear,
                         rw_seconds_of(world, rw_lag_of(world, a)));
}

/// Logs the first touch of two bodies, or the end of their last.
static void count_touch(rw_world *world, const rw_pair *pair, const rw_contact *begun)
{
    const rw_body *a = body_of(world, pair, 0), *b = body_of(world, pair, 1);
    if (a->shape->part_count > 1 || b->shape->part_count > 1) {
        uint64_t key = rw_unordered_key(a->id, b->id);
        if (rw_map_count(&world->pairs.touches, key, begun ? 1 : -1) != (begun ? 1 : 0))
            return;
    }
    rw_vector none = {0};
    if (!pair->solid)
        rw_log_event(&world->events, begun ? RW_SENSOR_ENTER : RW_SENSOR_LEAVE,
                     (a->sensor ? a : b)->id, (a->sensor ? b : a)->id, none, none);
    else if (begun)
        rw_log_event(&world->events, RW_CONTACT_BEGIN, a->id, b->id, point_of(world, begun),
                     begun->normal);
    else
        rw_log_event(&world->events, RW_CONTACT_END, a->id, b->id, none, none);
}

void rw_begin_touch(rw_world *world, uint32_t index, const rw_contact *contact, uint32_t color)
{
    rw_pair *pair = rw_pair_at(world, index);
    pair->touching = true;
    count_touch(world, pair, contact);
    if (!pair->solid)
        return;
    const rw_body *a = body_of(world, pair, 0), *b = body_of(world, pair, 1);
    bool a_is_fixed = pair->location.a_is_fixed = a->kind != RW_DYNAMIC;
    if (color == RW_NONE)
        color = rw_first_free_color(&a->used_colors[a_is_fixed], &b->used_colors[a_is_fixed]);
    pair->location.color = color;
    toggle_color(world, pair);
    add_to_graph(world, pair, contact);
    world->pairs.contact_count++;
}

void rw_end_touch(rw_world *world, uint32_t index)
{
    rw_pair *pair = rw_pair_at(world, index);
    pair->touching = false;
    count_touch(world, pair, NULL);
    if (!pair->solid)
        return;
    toggle_color(world, pair);
    remove_from_graph(world, pair);
    world->pairs.contact_count--;
}

void rw_read_contact(const rw_world *world, const rw_pair *pair, rw_contact *contact)
{
    rw_contact_set_read(rw_set_of(&world->graph, pair->location), pair->location.index, contact);
}

void rw_write_contact(rw_world *world, rw_pair *pair, const rw_contact *contact)
{
    remove_from_graph(world, pair);
    add_to_graph(world, pair, contact);
}

static void scale_impulses(rw_contact *contact, float factor)
{
    contact->friction_impulse = rw_scale(contact->friction_impulse, factor);
    contact->twist_impulse = rw_bivector_scale(contact->twist_impulse, factor);
    contact->rolling_impulse = rw_bivector_scale(contact->rolling_impulse, factor);
    for (uint32_t i = 0; i < contact->count; i++)
        contact->points[i].impulse *= factor;
}

void rw_relocate_contact(rw_world *world, rw_pair *pair)
{
    const rw_body *b = body_of(world, pair, 1);
    if (!rw_has_contact(pair) ||
        (pair->location.sleeping != rw_is_awake(b) && pair->location.batch == rw_batch_of(b)))
        return;
    rw_contact contact;
    rw_read_contact(world, pair, &contact);
    scale_impulses(&contact, rw_tick_fraction(b->level) / rw_tick_fraction(pair->location.level));
    rw_write_contact(world, pair, &contact);
}

rw_pairs rw_pairs_copy(const rw_pairs *source)
{
    rw_pairs pairs = *source;
    rw_clone_pool(&pairs.all);
    rw_clone_array(&pairs.active);
    pairs.by_colliders = rw_map_copy(&source->by_colliders);
    pairs.touches = rw_map_copy(&source->touches);
    return pairs;
}

void rw_pairs_free(rw_pairs *pairs)
{
    rw_pool_free(&pairs->all);
    rw_map_free(&pairs->by_colliders);
    rw_map_free(&pairs->touches);
    rw_free(pairs->active.items);
}
