#include "sim/convert/observer.h"

observer observer_make(const msg_Lockstep *lockstep, uint32_t dimension, arena *memory)
{
    size_t worlds = lockstep->worlds.count;
    size_t bodies = worlds * lockstep->observe.bodies.count;
    size_t joints = worlds * lockstep->observe.joints.count;
    size_t contacts = worlds * lockstep->observe.contacts.count;
    observer made = {
        .wanted = &lockstep->observe,
        .seen.dimension = dimension,
        .missing_bodies = arena_allocate(memory, bodies),
        .missing_joints = arena_allocate(memory, joints),
        .missing_contacts = arena_allocate(memory, contacts),
    };
    msg_Observation *seen = &made.seen;
    LIST_EXTEND(seen->ticks, worlds, memory);
    LIST_EXTEND(seen->hashes, lockstep->observe.hashes ? worlds : 0, memory);
    LIST_EXTEND(seen->positions, bodies * dimension, memory);
    LIST_EXTEND(seen->rotors, bodies * rw_rotor_length(dimension), memory);
    LIST_EXTEND(seen->velocities, bodies * dimension, memory);
    LIST_EXTEND(seen->spins, bodies * rw_plane_count(dimension), memory);
    LIST_EXTEND(seen->joint_positions, joints, memory);
    LIST_EXTEND(seen->joint_speeds, joints, memory);
    LIST_EXTEND(seen->contact_forces, contacts * dimension, memory);
    return made;
}

static bool read_body_row(const msg_Observation *seen, const rw_world *physics, uint32_t id,
                          size_t row)
{
    uint32_t n = seen->dimension;
    return rw_world_read_motion(physics, id, seen->positions.items + row * n,
                                seen->rotors.items + row * rw_rotor_length(n),
                                seen->velocities.items + row * n,
                                seen->spins.items + row * rw_plane_count(n), NULL) == RW_OK;
}

static bool read_joint_row(const msg_Observation *seen, const rw_world *physics, uint32_t id,
                           size_t row)
{
    rw_joint_state joint;
    if (rw_world_read_joint_state(physics, id, &joint, NULL) != RW_OK)
        return false;
    seen->joint_positions.items[row] = joint.position;
    seen->joint_speeds.items[row] = joint.speed;
    return true;
}

static bool read_contact_row(const msg_Observation *seen, const rw_world *physics, uint32_t id,
                             size_t row)
{
    float *force = seen->contact_forces.items + row * seen->dimension;
    return rw_world_read_contact_force(physics, id, force, NULL) == RW_OK;
}

void observer_read(const observer *self, const rw_world *physics, size_t world_index)
{
    const msg_Observe *wanted = self->wanted;
    const msg_Observation *seen = &self->seen;
    seen->ticks.items[world_index] = rw_world_tick(physics);
    if (wanted->hashes)
        seen->hashes.items[world_index] = rw_world_hash(physics);
    for (size_t i = 0, row = world_index * wanted->bodies.count; i < wanted->bodies.count;
         i++, row++)
        self->missing_bodies[row] = !read_body_row(seen, physics, wanted->bodies.items[i], row);
    for (size_t i = 0, row = world_index * wanted->joints.count; i < wanted->joints.count;
         i++, row++)
        self->missing_joints[row] = !read_joint_row(seen, physics, wanted->joints.items[i], row);
    for (size_t i = 0, row = world_index * wanted->contacts.count; i < wanted->contacts.count;
         i++, row++)
        self->missing_contacts[row] =
            !read_contact_row(seen, physics, wanted->contacts.items[i], row);
}

static uint32_list list_rows(const bool *marks, size_t count, arena *memory)
{
    uint32_list rows = {0};
    for (uint32_t row = 0; row < count; row++) {
        if (marks[row])
            *LIST_APPEND(rows, memory) = row;
    }
    return rows;
}

msg_Observation observer_finish(observer *self, arena *memory)
{
    const msg_Observe *wanted = self->wanted;
    msg_Observation *seen = &self->seen;
    size_t worlds = seen->ticks.count;
    seen->missing_bodies = list_rows(self->missing_bodies, worlds * wanted->bodies.count, memory);
    seen->missing_joints = list_rows(self->missing_joints, worlds * wanted->joints.count, memory);
    seen->missing_contacts =
        list_rows(self->missing_contacts, worlds * wanted->contacts.count, memory);
    return *seen;
}
