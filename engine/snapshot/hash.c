/// The hash of a world. It sees ids and values, and never where in memory something is kept.
#include "world/colliders.h"

#include "core/hash.h"
#include "joints/store.h"
#include "soft/hooks.h"

#define HASH_FLOATS(hash, object) rw_hash_floats(hash, &(object), sizeof(object))

static uint64_t hash_integers(uint64_t hash, const uint32_t *values, size_t size)
{
    for (size_t i = 0; i < size / sizeof *values; i++)
        hash = rw_hash_integer(hash, values[i]);
    return hash;
}

static uint64_t hash_body(uint64_t hash, const rw_world *world, uint32_t slot)
{
    const rw_body *body = rw_body_at(world, slot);
    uint32_t flags = body->given_kind | body->sensor << 2 | body->bullet << 3 |
                     rw_is_awake(body) << 4 | body->disabled << 5 | body->promoted << 6 |
                     body->buried << 7 | body->level << 8;
    uint32_t integers[] = {body->id,
                           flags,
                           body->layer | (uint32_t)body->material << 16,
                           body->resting | body->coasting << 16,
                           body->locked_axes,
                           body->locked_planes};
    struct {
        rw_vector centre, remainder, force;
        rw_rotor rotor;
        rw_motion velocity;
        rw_bivector momentum, torque;
        rw_motion_bound bound;
        float settings[4], motion[5];
    } floats = {
        body->centre,
        body->remainder,
        body->force,
        body->rotor,
        world->bodies.states[slot].velocity,
        body->momentum,
        body->torque,
        world->bodies.motion_bounds[slot],
        {body->mass, body->gravity_scale, body->linear_damping, body->angular_damping},
        {body->demand, body->tolerance, body->strain, body->peak_speed, body->proxy_slack},
    };
    hash = hash_integers(rw_hash_integer(hash, body->shape->hash), integers, sizeof integers);
    // A mass that is kept for later counts only if it was given.
    const float weight[] = {body->given_mass, body->given_mass == 0 ? body->density : 1};
    if (weight[0] != body->mass || weight[1] != 1)
        hash = HASH_FLOATS(hash, weight);
    if (body->conveys)
        hash = HASH_FLOATS(hash, body->surface_velocity);
    if (body->group)
        hash = rw_hash_bytes(hash, body->group, strlen(body->group));
    if (body->kind != RW_STATIC) // whose proxies follow from its pose
        RW_EACH_COLLIDER (collider, world, slot)
            hash = HASH_FLOATS(hash, world->broad_phase.proxies.items[collider].bounds);
    return HASH_FLOATS(hash, floats);
}

static uint64_t hash_pair(const rw_world *world, const rw_pair *pair)
{
    uint64_t hash = pair->touching;
    for (int side = 0; side < 2; side++) {
        const rw_collider *collider = &world->colliders.items[pair->colliders[side]];
        hash = rw_hash_integer(hash, (uint64_t)rw_body_at(world, collider->body)->id << 32 |
                                         collider->part);
    }
    if (pair->active_index != RW_NONE)
        hash = HASH_FLOATS(hash, world->pairs.active.items[pair->active_index].separation_budget);
    if (!rw_has_contact(pair))
        return hash;
    rw_contact contact;
    rw_read_contact(world, pair, &contact);
    size_t first_float = offsetof(rw_contact, normal);
    return rw_hash_floats(rw_hash_integer(hash, pair->location.color),
                          (char *)&contact + first_float,
                          rw_contact_size(contact.count) - first_float);
}

uint64_t rw_world_hash(const rw_world *world)
{
    const rw_world_def *def = &world->def;
    uint32_t settings[] = {
        RW_DIM,           def->tick_rate, def->max_substeps << 16 | def->substeps,
        def->allow_sleep, world->last_id, world->repeat_budget};
    uint64_t hash = hash_integers(world->tick, settings, sizeof settings);
    hash = rw_hash_floats(hash, def->gravity, sizeof(rw_vector));
    hash = rw_hash_floats(hash, def->bounds_min, sizeof(rw_vector));
    hash = rw_hash_floats(hash, def->bounds_max, sizeof(rw_vector));
    hash = rw_tables_hash(hash, &world->tables);
    RW_EACH_BY_ID (slot, &world->bodies.by_id)
        hash = hash_body(hash, world, slot);
    hash = rw_hash_joints(hash, world);
    if (world->softs)
        hash = rw_hash_soft_bodies(hash, world);
    hash = rw_characters_hash(hash, &world->characters);

    uint64_t pairs = 0; // a sum, since they are in no order
    for (uint32_t i = 0; i < world->pairs.all.count; i++)
        if (rw_pair_at(world, i)->colliders[0] != RW_NONE)
            pairs += hash_pair(world, rw_pair_at(world, i));
    return rw_hash_integer(hash, pairs);
}
