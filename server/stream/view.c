#include "stream/view.h"

#include "sim/convert/state.h"

view view_read(converter *c, const rw_world *world)
{
    msg_Snapshot plain = write_snapshot(c, world);
    size_t n = c->dimension;
    size_t count = plain.ids.count + plain.soft_bodies.count;
    rw_body_outline *rigid_outlines =
        arena_allocate(c->memory, plain.ids.count * sizeof(rw_body_outline));
    rw_world_read_outlines(world, (uint32_t)plain.ids.count, rigid_outlines);
    view seen = {
        .world = world,
        .dimension = c->dimension,
        .tick = plain.tick,
        .poses = {arena_allocate(c->memory, count * sizeof(pose)), count},
        .outlines = arena_allocate(c->memory, count * sizeof(rw_body_outline)),
    };
    for (size_t i = 0, row = 0; i < count; i++) {
        const msg_SoftBodyState *soft =
            i - row < plain.soft_bodies.count ? &plain.soft_bodies.items[i - row] : NULL;
        if (soft && (row == plain.ids.count || soft->id < plain.ids.items[row])) {
            seen.poses.items[i] = (pose){soft->id, (uint32_t)(soft->positions.count / n),
                                         soft->positions.items, NULL};
            seen.outlines[i] = rw_world_soft_outline(world, soft->id);
        } else {
            seen.poses.items[i] = (pose){plain.ids.items[row], 0, &plain.positions.items[row * n],
                                         &plain.rotors.items[row * rw_rotor_length(c->dimension)]};
            seen.outlines[i] = rigid_outlines[row++];
        }
    }
    return seen;
}
