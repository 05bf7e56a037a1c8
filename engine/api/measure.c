/// Reading a world's totals, counts, contacts and outlines.
#include "world/totals.h"

#include "core/check.h"
#include "joints/frames.h"
#include "rotorwire/outline.h"
#include "rotorwire/probe.h"
#include "soft/body.h"
#include "soft/hooks.h"
#include "world/body_check.h"
#include "world/pair.h"

static void add_body(const rw_world *world, uint32_t slot, rw_totals *totals)
{
    const rw_body *body = rw_body_at(world, slot);
    const rw_motion *velocity = &world->bodies.states[slot].velocity;
    rw_bivector own = rw_angular_momentum(body, velocity->angular);
    double mass = body->mass;
    rw_add_point_mass(world, totals, mass, body->gravity_scale, body->centre, velocity->linear);
    for (int p = 0; p < RW_PLANES; p++) {
        totals->kinetic_energy += 0.5 * mass * own.c[p] * velocity->angular.c[p];
        totals->angular_momentum[p] += mass * own.c[p];
    }
}

rw_totals rw_world_totals(const rw_world *world)
{
    rw_totals totals = {.potential_energy = rw_joints_energy(world)};
    RW_EACH_BY_ID (slot, &world->bodies.by_id)
        if (rw_body_at(world, slot)->kind == RW_DYNAMIC)
            add_body(world, slot, &totals);
    if (world->softs)
        rw_add_soft_totals(world, &totals);
    return totals;
}

rw_counts rw_world_counts(const rw_world *world)
{
    return (rw_counts){
        .bodies = world->bodies.by_id.size,
        .moving_bodies = world->bodies.by_id.size - world->bodies.static_count,
        .awake_bodies = world->bodies.awake.count,
        .soft_bodies = world->softs ? rw_soft_count(world) : 0,
        .awake_soft_bodies = world->softs ? rw_awake_soft_count(world) : 0,
        .soft_nodes = world->softs ? rw_soft_node_count(world) : 0,
        .pairs = rw_pool_size(&world->pairs.all),
        .contacts = world->pairs.contact_count,
        .refused_pairs = world->pairs.refused,
        .held_bodies = world->pairs.held,
    };
}

/// What a contact gave its body b in the last substep.
static rw_vector impulse_of(const rw_contact *contact)
{
    float pressed = 0;
    for (uint32_t i = 0; i < contact->count; i++)
        pressed += contact->points[i].impulse;
    return rw_add_scaled(contact->friction_impulse, contact->normal, pressed);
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
        rw_vector impulse = impulse_of(&contact);
        for (int i = 0; i < RW_DIM; i++)
            sum[i] +=
                (contact.b == slot ? impulse.c[i] : -impulse.c[i]) * (1 << pair->location.level);
    }
    for (int i = 0; i < RW_DIM; i++)
        force[i] = (float)(sum[i] / world->substep_time);
    return RW_OK;
}

uint32_t rw_world_read_contacts(const rw_world *world, uint32_t room, float *points, float *normals)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < world->pairs.all.count && count < room; i++) {
        const rw_pair *pair = rw_pair_at(world, i);
        if (pair->colliders[0] == RW_NONE || !rw_has_contact(pair))
            continue;
        rw_contact contact;
        rw_read_contact(world, pair, &contact);
        // From b, which moves with it: a ball that rolls keeps its contact for a long way.
        rw_vector point = rw_add(rw_body_at(world, contact.b)->centre, contact.anchor_b);
        RW_EACH_AXIS (axis) {
            points[count * RW_DIM + axis] = point.c[axis];
            normals[count * RW_DIM + axis] = contact.normal.c[axis];
        }
        count++;
    }
    return count;
}

void rw_world_read_outlines(const rw_world *world, rw_body_outline *outlines)
{
    RW_EACH_BY_ID (slot, &world->bodies.by_id) {
        const rw_body *body = rw_body_at(world, slot);
        float reach = body->shape->outer_radius + rw_length(body->shape->centre);
        if (body->given_kind != RW_STATIC)
            *outlines++ = (rw_body_outline){body->layer, reach};
    }
}

rw_body_outline rw_world_soft_outline(const rw_world *world, uint32_t id)
{
    const rw_soft_state *state = &rw_soft_body_of(world, id)->state;
    return (rw_body_outline){state->layer, state->settings.node_radius};
}
