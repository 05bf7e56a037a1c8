#include "world/joints.h"

void rw_visit_joined(rw_world *world, uint32_t slot, void (*visit)(rw_world *, uint32_t))
{
    RW_EACH_JOINT_END (end, world, slot) {
        const rw_joint_record *record = rw_joint_at(world, end / 2);
        uint32_t other = record->slots[1 - end % 2];
        if (!record->joint.disabled && rw_is_dynamic(world, other))
            visit(world, other);
    }
}

bool rw_is_joined_to_fixed(const rw_world *world, uint32_t slot)
{
    RW_EACH_JOINT_END (end, world, slot) {
        const rw_joint_record *record = rw_joint_at(world, end / 2);
        if (!record->joint.disabled && !rw_is_dynamic(world, record->slots[1 - end % 2]))
            return true;
    }
    return false;
}

bool rw_joint_filters_pair(const rw_world *world, uint32_t slot_a, uint32_t slot_b)
{
    return world->joints &&
           rw_map_get(&world->joints->filters, rw_unordered_key(slot_a, slot_b)) != RW_NONE;
}

void rw_replan_joints_of(rw_world *world, uint32_t slot)
{
    if (rw_body_at(world, slot)->first_joint != RW_NONE)
        world->joints->planned = false;
}

void rw_scale_joint_impulses(rw_world *world, uint32_t slot, float factor)
{
    RW_EACH_JOINT_END (end, world, slot) {
        world->joints->has_batches = false;
        rw_joint_record *record = rw_joint_at(world, end / 2);
        if (rw_leading_slot(world, record) == slot)
            RW_EACH (index, RW_JOINT_IMPULSES)
                record->joint.impulses[index] *= factor;
    }
}
