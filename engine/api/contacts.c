/// Reading contacts, and their forces.
#include "world/pair.h"

#include "core/check.h"
#include "rotorwire/probe.h"
#include "world/body_check.h"

/// From b, which moves with it: a ball that rolls keeps its contact for a long way.
static rw_vector middle_of(const rw_world *world, const rw_contact *contact)
{
    return rw_add(rw_body_at(world, contact->b)->centre, contact->anchor_b);
}

/// What a contact gave a body in the last substep, as if that had been one of level 0.
static rw_vector impulse_on(uint32_t slot, const rw_pair *pair, const rw_contact *contact)
{
    float pressed = 0, subticks = (float)(1 << pair->location.level);
    for (uint32_t i = 0; i < contact->count; i++)
        pressed += contact->points[i].impulse;
    return rw_scale(rw_add_scaled(contact->friction_impulse, contact->normal, pressed),
                    contact->b == slot ? subticks : -subticks);
}

rw_status rw_world_read_contact_force(const rw_world *world, uint32_t id, float *force,
                                      rw_error *error)
{
    uint32_t slot;
    RW_TRY(rw_find_body(world, "id", id, &slot, error));
    double sum[RW_DIM] = {0}; // wide, so that the order of the pairs does not show in a float
    RW_EACH_EDGE (edge, world, slot) {
        const rw_pair *pair = rw_pair_at(world, edge / 2);
        if (!rw_has_contact(pair))
            continue;
        rw_contact contact;
        rw_read_contact(world, pair, &contact);
        rw_vector impulse = impulse_on(slot, pair, &contact);
        for (int i = 0; i < RW_DIM; i++)
            sum[i] += impulse.c[i];
    }
    for (int i = 0; i < RW_DIM; i++)
        force[i] = (float)(sum[i] / world->substep_time);
    return RW_OK;
}

static rw_body_contact describe_contact(const rw_world *world, uint32_t edge)
{
    const rw_pair *pair = rw_pair_at(world, edge / 2);
    const rw_collider *own = &world->colliders.items[pair->colliders[edge % 2]];
    const rw_collider *other = &world->colliders.items[pair->colliders[1 - edge % 2]];
    rw_contact contact;
    rw_read_contact(world, pair, &contact);
    rw_body_contact described = {
        .other = rw_body_at(world, other->body)->id, .part = own->part, .other_part = other->part};
    rw_vector_write(middle_of(world, &contact), described.point);
    rw_vector_write(rw_scale(contact.normal, contact.b == own->body ? 1 : -1), described.normal);
    rw_vector_write(rw_scale(impulse_on(own->body, pair, &contact), 1 / world->substep_time),
                    described.force);
    return described;
}

static int compare_contacts(const void *first, const void *second)
{
    const rw_body_contact *a = first, *b = second;
    return a->other != b->other ? RW_COMPARE(a->other, b->other)
           : a->part != b->part ? RW_COMPARE(a->part, b->part)
                                : RW_COMPARE(a->other_part, b->other_part);
}

uint32_t rw_world_read_body_contacts(const rw_world *world, uint32_t id, uint32_t room,
                                     rw_body_contact *contacts)
{
    uint32_t slot = rw_id_map_find(&world->bodies.by_id, id);
    if (slot == RW_NONE)
        return 0;
    RW_ARRAY(rw_body_contact) all = {0};
    RW_EACH_EDGE (edge, world, slot)
        if (rw_has_contact(rw_pair_at(world, edge / 2)))
            *rw_append(&all) = describe_contact(world, edge);
    rw_sort(&all, compare_contacts);
    for (uint32_t i = 0; i < all.count && i < room; i++)
        contacts[i] = all.items[i];
    rw_free(all.items);
    return all.count;
}

uint32_t rw_world_read_contacts(const rw_world *world, uint32_t room, float *points, float *normals)
{
    size_t row = 0;
    for (uint32_t i = 0; i < world->pairs.all.count && row < room; i++) {
        const rw_pair *pair = rw_pair_at(world, i);
        if (pair->colliders[0] == RW_NONE || !rw_has_contact(pair))
            continue;
        rw_contact contact;
        rw_read_contact(world, pair, &contact);
        rw_vector_write(middle_of(world, &contact), &points[row * RW_DIM]);
        rw_vector_write(contact.normal, &normals[row * RW_DIM]);
        row++;
    }
    return world->pairs.contact_count;
}
