#include "sim/convert/observer.h"

observer observer_make(const msg_Lockstep *orders, uint32_t dimension, arena *memory)
{
    size_t worlds = orders->worlds.count;
    size_t bodies = worlds * orders->observe.bodies.count;
    size_t joints = worlds * orders->observe.joints.count;
    size_t contacts = worlds * orders->observe.contacts.count;
    observer made = {
        .wanted = &orders->observe,
        .seen.dimension = dimension,
        .missing_bodies = arena_allocate(memory, bodies),
        .missing_joints = arena_allocate(memory, joints),
        .missing_contacts = arena_allocate(memory, contacts),
    };
    msg_Observation *seen = &made.seen;
    LIST_EXTEND(seen->ticks, worlds, memory);
    LIST_EXTEND(seen->hashes, orders->observe.hashes ? worlds : 0, memory);
    LIST_EXTEND(seen->positions, bodies * dimension, memory);
    LIST_EXTEND(seen->rotors, bodies * rw_rotor_length(dimension), memory);
    LIST_EXTEND(seen->velocities, bodies * dimension, memory);
    LIST_EXTEND(seen->spins, bodies * rw_plane_count(dimension), memory);
    LIST_EXTEND(seen->joint_positions, joints, memory);
    LIST_EXTEND(seen->joint_speeds, joints, memory);
    LIST_EXTEND(seen->contact_forces, contacts * dimension, memory);
    return made;
}

static void write_row(float_list column, size_t row, size_t width, const float *values)
{
    memcpy(column.items + row * width, values, width * sizeof *values);
}

static bool look_at_body(const msg_Observation *seen, const rw_world *physics, uint32_t id,
                         size_t row)
{
    rw_body_def body;
    if (rw_world_read_body(physics, id, &body, NULL) != RW_OK)
        return false;
    uint32_t n = seen->dimension;
    write_row(seen->positions, row, n, body.position);
    write_row(seen->rotors, row, rw_rotor_length(n), body.rotor);
    write_row(seen->velocities, row, n, body.velocity);
    write_row(seen->spins, row, rw_plane_count(n), body.spin);
    return true;
}

static bool look_at_joint(const msg_Observation *seen, const rw_world *physics, uint32_t id,
                          size_t row)
{
    rw_joint_state joint;
    if (rw_world_read_joint_state(physics, id, &joint, NULL) != RW_OK)
        return false;
    seen->joint_positions.items[row] = joint.position;
    seen->joint_speeds.items[row] = joint.speed;
    return true;
}

static bool look_at_contacts(const msg_Observation *seen, const rw_world *physics, uint32_t id,
                             size_t row)
{
    float *force = seen->contact_forces.items + row * seen->dimension;
    return rw_world_read_contact_force(physics, id, force, NULL) == RW_OK;
}

void observer_look(const observer *self, const rw_world *physics, size_t place)
{
    const msg_Observe *wanted = self->wanted;
    const msg_Observation *seen = &self->seen;
    seen->ticks.items[place] = rw_world_tick(physics);
    if (wanted->hashes)
        seen->hashes.items[place] = rw_world_hash(physics);
    for (size_t i = 0, row = place * wanted->bodies.count; i < wanted->bodies.count; i++, row++)
        self->missing_bodies[row] = !look_at_body(seen, physics, wanted->bodies.items[i], row);
    for (size_t i = 0, row = place * wanted->joints.count; i < wanted->joints.count; i++, row++)
        self->missing_joints[row] = !look_at_joint(seen, physics, wanted->joints.items[i], row);
    for (size_t i = 0, row = place * wanted->contacts.count; i < wanted->contacts.count; i++, row++)
        self->missing_contacts[row] =
            !look_at_contacts(seen, physics, wanted->contacts.items[i], row);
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
