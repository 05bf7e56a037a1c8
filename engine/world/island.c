#include "world/island.h"

#include "world/colliders.h"
#include "world/joints.h"
#include "world/level.h"

void rw_set_level(rw_world *world, uint32_t slot, uint32_t level, bool late)
{
    rw_body *body = rw_body_at(world, slot);
    if (level == body->level && late == body->late)
        return;
    rw_scale_joint_impulses(world, slot, rw_tick_fraction(level) / rw_tick_fraction(body->level));
    world->bodies.raised_count += (level > 0) - (body->level > 0);
    body->level = (uint8_t)level;
    body->late = late;
    RW_EACH_EDGE (edge, world, slot)
        if (edge % 2 == 1)
            rw_relocate_contact(world, rw_pair_at(world, edge / 2));
}

static bool is_supported(const rw_world *world, uint32_t slot)
{
    RW_EACH_EDGE (edge, world, slot) {
        const rw_pair *pair = rw_pair_at(world, edge / 2);
        if (rw_has_contact(pair) &&
            rw_contact_set_load(rw_set_of(&world->graph, pair->location), pair->location.index)
                    .impulse > 0)
            return true;
    }
    return false;
}

// A velocity is that of the middle of the last substep. With other substeps that is another moment.
void rw_change_level(rw_world *world, uint32_t slot, uint32_t level, bool late)
{
    rw_body *body = rw_body_at(world, slot);
    bool has_moved = body->id <= world->last_stepped_id || world->clock > 0;
    if (level != body->level && has_moved && !body->held && !is_supported(world, slot)) {
        float time =
            0.5f * world->substep_time * (rw_tick_fraction(body->level) - rw_tick_fraction(level));
        rw_vector force = rw_add_scaled(body->force, rw_vector_from(world->def.gravity),
                                        body->mass * body->gravity_scale);
        rw_motion *velocity = &world->bodies.states[slot].velocity;
        velocity->linear = rw_add_scaled(
            velocity->linear, rw_stretch(force, world->bodies.inverse_masses[slot].linear), time);
    }
    rw_set_level(world, slot, level, late);
}

void rw_set_awake(rw_world *world, uint32_t slot, bool awake)
{
    rw_bodies *bodies = &world->bodies;
    rw_body *body = rw_body_at(world, slot);
    if (awake == rw_is_awake(body))
        return;
    if (awake) {
        body->awake_at = bodies->awake.count;
        *rw_append(&bodies->awake) = slot;
    } else {
        rw_set_level(world, slot, 0, false);
        uint32_t last = bodies->awake.items[body->awake_at] = rw_pop(&bodies->awake);
        rw_body_at(world, last)->awake_at = body->awake_at;
        body->awake_at = RW_NONE;
        body->momentum = (rw_bivector){0};
        bodies->states[slot] = (rw_body_state){.velocity.c = {0}, .delta.c = {0}};
        bodies->step_states[slot] = (rw_step_state){.predicted_speed = 0};
        bodies->rare_states[slot] = (rw_rare_state){.warm_start.c = {0}};
        bodies->motion_bounds[slot] = (rw_motion_bound){0};
    }
    body->resting = body->coasting = 0;
    body->peak_speed = 0;
    rw_update_collider_trees(world, slot);
    rw_replan_joints_of(world, slot);
}

void rw_visit_neighbours(rw_world *world, uint32_t slot, void (*visit)(rw_world *, uint32_t))
{
    RW_EACH_EDGE (edge, world, slot) {
        if (!rw_has_contact(rw_pair_at(world, edge / 2)))
            continue;
        uint32_t other = rw_body_at_edge(world, edge ^ 1);
        if (rw_body_at(world, other)->kind == RW_DYNAMIC)
            visit(world, other);
    }
    rw_visit_joined(world, slot, visit);
}

static void list_as_awake(rw_world *world, uint32_t slot)
{
    rw_set_awake(world, slot, true);
}

void rw_sync_pairs(rw_world *world, uint32_t slot)
{
    bool awake = rw_is_awake(rw_body_at(world, slot));
    RW_EACH_EDGE (edge, world, slot) {
        if (awake || rw_is_awake(rw_body_at(world, rw_body_at_edge(world, edge ^ 1))))
            rw_activate_pair(world, edge / 2);
        else
            rw_deactivate_pair(world, edge / 2);
        rw_relocate_contact(world, rw_pair_at(world, edge / 2));
    }
}

void rw_wake(rw_world *world, uint32_t slot)
{
    rw_body_at(world, slot)->resting = 0;
    if (!rw_is_asleep(rw_body_at(world, slot)))
        return;
    // The end of the list of awake bodies is the queue of the flood.
    const rw_indices *awake = &world->bodies.awake;
    uint32_t first = awake->count;
    rw_set_awake(world, slot, true);
    for (uint32_t i = first; i < awake->count; i++) {
        rw_visit_neighbours(world, awake->items[i], list_as_awake);
        rw_sync_pairs(world, awake->items[i]);
    }
}

void rw_drop_ignored_pairs(rw_world *world, uint32_t slot)
{
    RW_EACH_EDGE (edge, world, slot) {
        uint32_t other = rw_body_at_edge(world, edge ^ 1);
        if (rw_may_pair(world, rw_collider_at_edge(world, edge),
                        rw_collider_at_edge(world, edge ^ 1)))
            continue;
        if (rw_has_contact(rw_pair_at(world, edge / 2))) {
            rw_wake(world, slot);
            rw_wake(world, other);
        }
        rw_destroy_pair(world, edge / 2);
    }
}
