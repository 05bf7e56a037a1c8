/// What joints ask of their island's level, as in step/demand.h.
#include "joints/plan.h"

#include "core/tuning.h"
#include "joints/passes.h"
#include "joints/tuning.h"
#include "world/level.h"

static void raise_demand(rw_body *body, float demand)
{
    if (demand > 1)
        body->demand = rw_max(body->demand, rw_min(demand, RW_WHOLE_TICK));
}

/// rad/s that a hinge's motor or effort can add in a tick, against this moment of inertia.
static float drive_of(const rw_joint_settings *settings, float time, float moment)
{
    float effort = fabsf(settings->effort) * time / (moment + settings->damping * time);
    return effort + rw_min(fabsf(settings->motor_speed), settings->max_force * time / moment);
}

/// A body that turns about its own centre, as a wheel does, needs nothing for that.
static float turn_demand(const rw_world *world, const rw_joint_record *record, int side)
{
    uint32_t slot = record->slots[side];
    if (slot == RW_NONE || !rw_is_awake(rw_body_at(world, slot)))
        return 0;
    const rw_body *body = rw_body_at(world, slot);
    const rw_joint *joint = &record->joint;
    const rw_bivector *angular = &world->bodies.states[slot].velocity.angular;
    float square = rw_bivector_dot(*angular, *angular),
          least = RW_MAX_JOINT_TURN * (float)world->def.tick_rate;
    if (square <= least * least && joint->settings.max_force == 0 && joint->settings.effort == 0)
        return 0;
    float spin = sqrtf(square);
    float arm = rw_length(rw_sub(joint->anchors[side], body->shape->centre));
    float leverage = rw_min(4 * arm / body->shape->outer_radius, 1), rate = 0;
    if (joint->kind == RW_HINGE_JOINT && body->kind == RW_DYNAMIC) {
        float moment =
            body->mass * (body->shape->moments.c[0] + arm * arm) + joint->settings.armature;
        float coming = spin + drive_of(&joint->settings, world->tick_time, moment);
        bool is_limited = joint->settings.upper - joint->settings.lower < INFINITY;
        rate = (is_limited ? 1 : leverage) * coming / RW_MAX_DRIVEN_TURN;
    }
    return rw_max(rate, leverage * spin / RW_MAX_JOINT_TURN) * world->tick_time;
}

/// A rod or a rope turns although its bodies do not.
static float swing_demand(const rw_world *world, const rw_joint_record *record)
{
    rw_vector velocity = world->bodies.states[record->slots[RW_BODY]].velocity.linear;
    if (record->slots[RW_BASE] != RW_NONE)
        velocity = rw_sub(velocity, world->bodies.states[record->slots[RW_BASE]].velocity.linear);
    float turn = rw_length(velocity) * world->tick_time / record->joint.settings.length;
    return turn / RW_MAX_JOINT_TURN;
}

bool rw_add_joint_demands(rw_world *world)
{
    if (!world->joints)
        return false;
    const rw_joint_plan *plan = rw_plan_joints(world);
    bool needs_review = false;
    for (uint32_t i = 0; i < plan->links.count; i++) {
        rw_prefetch_record_after(plan, i, offsetof(rw_joint_record, joint.ratio));
        const rw_joint_record *record = plan->links.items[i].record;
        rw_body *body = rw_body_at(world, rw_leading_slot(world, record));
        RW_EACH_SIDE (side)
            raise_demand(body, turn_demand(world, record, side));
        if (record->joint.kind == RW_ROD_JOINT || record->joint.kind == RW_ROPE_JOINT)
            raise_demand(body, swing_demand(world, record));
    }
    for (uint32_t i = 0; i < plan->couplings.count; i++) {
        const uint32_t *slots = plan->couplings.items[i]->slots;
        needs_review |= rw_is_dynamic(world, slots[0]) && rw_is_dynamic(world, slots[1]) &&
                        rw_body_at(world, slots[0])->level != rw_body_at(world, slots[1])->level;
    }
    // Apart from that, so that the order of the joints does not matter.
    for (uint32_t i = 0; i < plan->groups.count && !needs_review; i++) {
        const rw_joint_group *group = &plan->groups.items[i];
        uint32_t leader = rw_leading_slot(world, plan->links.items[group->links.begin].record);
        RW_EACH_IN (at, group->nodes) {
            const rw_joint_node *node = &plan->nodes.items[at];
            const rw_body *body = rw_body_at(world, node->is_dynamic ? node->slot : leader);
            needs_review |=
                body->level != rw_body_at(world, leader)->level || rw_needs_higher_level(body);
        }
    }
    return needs_review;
}

void rw_visit_awake_joints(rw_world *world, void (*visit)(rw_world *, uint32_t, uint32_t))
{
    const rw_joint_plan *plan = world->joints ? rw_plan_joints(world) : NULL;
    for (uint32_t i = 0; plan && i < plan->links.count; i++) {
        const uint32_t *slots = plan->links.items[i].record->slots;
        visit(world, slots[RW_BASE], slots[RW_BODY]);
    }
    for (uint32_t i = 0; plan && i < plan->couplings.count; i++) {
        const uint32_t *slots = plan->couplings.items[i]->slots;
        visit(world, slots[RW_BASE], slots[RW_BODY]);
    }
}

// Both a flutter and the gap of a loop go with the square of the substep.
void rw_add_load_demands(const rw_world *world, const rw_joint_group *group)
{
    const rw_joint_plan *plan = world->joints->plan;
    float flutter = 0, reach = INFINITY, error_speed = 0;
    RW_EACH_IN (i, group->nodes) {
        flutter = rw_max(flutter, plan->nodes.items[i].strain);
        reach = rw_min(reach, plan->nodes.items[i].reach);
    }
    RW_EACH_IN (i, group->links)
        if (plan->links.items[i].closes_loop)
            error_speed = rw_max(error_speed, plan->links.items[i].error_speed);
    float gap = error_speed * world->subtick.substep / RW_LOOP_JOINT_BAUMGARTE;
    float strain = rw_max(flutter / RW_MAX_STEADY_STRAIN, gap / (RW_MAX_LOOP_GAP * reach));
    uint32_t leader = rw_leading_slot(world, plan->links.items[group->links.begin].record);
    raise_demand(rw_body_at(world, leader),
                 sqrtf(strain) * world->substep_time / world->subtick.substep);
}
