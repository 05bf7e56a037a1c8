#include "characters/controller.h"

#include "api/bodies.h"
#include "characters/character_move.h"
#include "world/colliders.h"
#include "world/island.h"
#include "world/monitor.h"
#include "world/scratch.h"

static uint32_t slot_of(const rw_world *world, uint32_t id)
{
    return rw_id_map_find(&world->bodies.by_id, id);
}

/// Brings a body up to the speed at which the character walks into it.
static void apply_push(rw_world *world, const rw_character_push *push)
{
    uint32_t slot = slot_of(world, push->id);
    rw_vector direction = rw_normalize(push->velocity);
    float deficit =
        rw_dot(rw_sub(push->velocity, world->bodies.states[slot].velocity.linear), direction);
    rw_impulse impulse = {0};
    rw_vector_write(rw_scale(direction, deficit * rw_body_at(world, slot)->mass), impulse.linear);
    if (deficit > 0) // one that would pass the limit of speed is left alone
        (void)rw_world_apply_impulse(world, push->id, &impulse, NULL);
}

static void set_velocity(rw_world *world, uint32_t slot, rw_vector velocity)
{
    rw_motion *motion = &world->bodies.states[slot].velocity;
    bool moves = rw_dot(velocity, velocity) > 0;
    if (!moves && !rw_is_awake(rw_body_at(world, slot)))
        return;
    rw_wake_with_neighbours(world, slot);
    motion->linear = velocity;
    *motion = rw_apply_locks(rw_body_at(world, slot), *motion);
    rw_set_awake(world, slot, moves || rw_bivector_length(motion->angular) > 0);
    rw_refit_colliders(world, slot);
}

static float mass_of(const rw_body *body)
{
    double mass = body->given_mass > 0 ? body->given_mass : body->density * body->shape->volume;
    return (float)fmin(mass, RW_MAX_MASS);
}

/// A character has no inertia for the solver, so its whole weight would fling a light floor away.
/// It presses with what it weighs while it falls with that floor, which is found over a few ticks.
static void press_on_floor(rw_world *world, rw_character_state *character)
{
    uint32_t slot = slot_of(world, character->move.floor),
             before = slot_of(world, character->floor);
    if (slot != before && before != RW_NONE)
        rw_wake(world, before);
    const rw_body *own = rw_body_at(world, slot_of(world, character->id));
    rw_vector gravity = rw_vector_from(world->def.gravity), up = rw_normalize(rw_negate(gravity));
    float g = rw_length(gravity) * own->gravity_scale, mass = mass_of(own);
    if (slot == RW_NONE || rw_body_at(world, slot)->kind != RW_DYNAMIC || g <= 0) {
        character->floor = 0;
        character->weight = character->floor_speed = 0;
        return;
    }
    rw_vector arm = character->move.floor_point;
    float speed = rw_dot(rw_velocity_at(&world->bodies.states[slot].velocity, arm), up);
    float rise = slot == before ? (speed - character->floor_speed) / world->tick_time : 0;
    float weight = slot == before ? character->weight : 0;
    rw_motion response = rw_response_to(&world->bodies, slot, up, rw_wedge(arm, up));
    float inverse_mass = rw_dot(rw_velocity_at(&response, arm), up);
    if (weight > 0) // a floor that is held up yields less than it would alone
        inverse_mass = rw_min(inverse_mass, rw_max(fabsf(rise), g) / weight);
    float wanted = mass * (g + rw_clamp(rise, -g, 0));
    character->weight = weight + (wanted - weight) / (1 + mass * inverse_mass);
    character->floor = character->move.floor;
    character->floor_speed = speed;
    if (fabsf(character->weight - weight) > 0.01f * weight || rw_is_awake(own))
        rw_wake(world, slot);
    rw_vector force = rw_scale(up, -character->weight);
    *rw_append(&world->scratch->forces) = (rw_tick_force){slot, force, rw_wedge(arm, force)};
}

// All plan before any acts, so that the trees are refreshed once.
void rw_move_characters(rw_world *world)
{
    rw_clear_scratch(&world->scratch->forces);
    if (world->characters.count == 0)
        return;
    rw_broad_phase_refresh(&world->broad_phase);
    rw_character_state *begin = world->characters.items, *end = begin + world->characters.count;
    for (rw_character_state *character = begin; character < end; character++) {
        uint32_t slot = slot_of(world, character->id);
        character->move = rw_body_at(world, slot)->disabled
                              ? (rw_character_move){0}
                              : rw_plan_character_move(world, slot, character);
        if (!rw_report_bodies(world, slot, slot))
            return;
    }
    for (rw_character_state *character = begin; character < end; character++) {
        character->def.jump = 0;
        character->carried = character->move.carried;
        set_velocity(world, slot_of(world, character->id), character->move.velocity);
        for (int k = 0; k < RW_DIM && character->move.pushes[k].id != 0; k++)
            apply_push(world, &character->move.pushes[k]);
        press_on_floor(world, character);
    }
}
