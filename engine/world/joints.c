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
        if (!record->joint.disabled && !rw_is_coupling(record->joint.kind) &&
            !rw_is_dynamic(world, record->slots[1 - end % 2]))
            return true;
    }
    return false;
}

void rw_list_couplings(const rw_world *world, const rw_joint_record *record, rw_indices *ids)
{
    uint32_t first = ids->count;
    for (int side = 0; side < 2 && record->coupling_count > 0; side++) {
        if (record->slots[side] == RW_NONE)
            continue;
        RW_EACH_JOINT_END (end, world, record->slots[side]) {
            // A coupling has a body of each of its joints, unless they are on one body and the
            // world.
            const rw_joint *other = &rw_joint_at(world, end / 2)->joint;
            if (other->coupled[end % 2] == record->joint.id ||
                (other->bodies[RW_BASE] == 0 && other->coupled[RW_BASE] == record->joint.id))
                *rw_append(ids) = other->id;
        }
    }
    rw_sort_from(ids, first, rw_compare_indices);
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
        if (rw_leading_slot(world, record) != slot)
            continue;
        RW_EACH (index, RW_JOINT_IMPULSES)
            record->joint.impulses[index] *= factor;
        rw_ball_memory *ball = &record->joint.ball;
        if (record->joint.is_ball) {
            ball->spring_impulses = rw_bivector_scale(ball->spring_impulses, factor);
            ball->twist_impulses = rw_bivector_scale(ball->twist_impulses, factor);
        }
    }
}
