/// Finding and describing bodies.
#include "world/world.h"

#include "core/check.h"

rw_status rw_find_body(const rw_world *world, const char *field, uint32_t id, uint32_t *slot,
                       rw_error *error)
{
    *slot = rw_directory_find(&world->bodies.by_id, id);
    return *slot != RW_NONE ? RW_OK : rw_fail(error, RW_NOT_FOUND, field, "no body %u", id);
}

rw_status rw_world_read_body(const rw_world *world, uint32_t id, rw_body_def *def, rw_error *error)
{
    uint32_t slot;
    RW_TRY(rw_find_body(world, "id", id, &slot, error));
    const rw_body *body = rw_body_at(world, slot);
    *def = (rw_body_def){
        .id = id,
        .name = body->name ? body->name : "",
        .color = body->color,
        .kind = body->given_kind,
        .shape = body->shape->def,
        .density = body->density,
        .mass = body->given_mass,
        .layer = world->tables.layers.list.items[body->layer],
        .material = world->tables.materials.list.items[body->material],
        .sensor = body->sensor,
        .bullet = body->bullet,
        .disabled = body->disabled,
        .asleep = rw_is_asleep(body),
        .linear_damping = body->linear_damping,
        .angular_damping = body->angular_damping,
        .gravity_scale = body->gravity_scale,
        .locked_axes = body->locked_axes,
        .locked_planes = body->locked_planes,
        .character = rw_roster_read(&world->characters, id),
    };
    rw_vector_write(body->pose.origin, def->position);
    rw_rotor_write(&body->rotor, def->rotor);
    rw_vector_write(world->bodies.movers[slot].velocity.linear, def->velocity);
    rw_bivector_write(world->bodies.movers[slot].velocity.angular, def->spin);
    rw_vector_write(body->force, def->force);
    rw_bivector_write(body->torque, def->torque);
    return RW_OK;
}

void rw_world_read_ids(const rw_world *world, uint32_t *ids)
{
    rw_directory_read_ids(&world->bodies.by_id, ids);
}

void rw_world_read_poses(const rw_world *world, uint32_t *ids, float *positions, float *rotors)
{
    size_t row = 0;
    RW_EACH_LISTED (slot, &world->bodies.by_id) {
        const rw_body *body = rw_body_at(world, slot);
        if (body->given_kind == RW_STATIC)
            continue;
        ids[row] = body->id;
        rw_vector_write(body->pose.origin, &positions[row * RW_DIM]);
        rw_rotor_write(&body->rotor, &rotors[row * RW_EVEN_BLADES]);
        row++;
    }
}
