/// What goes from the bodies and joints into the solver at the start of a subtick, and back.
#include "joints/plan.h"

#include <string.h>

#include "joints/tuning.h"
#include "world/keep.h"
#include "world/level.h"

/// A thin body turns far more readily about its length. Counting that in full would make its joints
/// soft, and leaving it out would let rounding outweigh their compliance.
static const float THIN_FRACTION = 0.02f;

/// A light body between taut joints is pulled straight by a spring that may be too stiff for a
/// substep. It is given just the inertia that keeps it stable, after Andrews, Teichmann and Kry,
/// "Geometric Stiffness for Real-time Constrained Multibody Dynamics".
static void load_node(const rw_world *world, rw_joint_node *node, rw_node_state *state)
{
    if (!node->is_dynamic) {
        *state = (rw_node_state){.c = {0}};
        state->slot = node->slot == RW_NONE ? 0 : node->slot;
        node->reach = INFINITY;
        return;
    }
    const rw_body *body = rw_body_at(world, node->slot);
    const rw_inertia *inverse = &world->bodies.inertias[node->slot].inverse;
    float moment = 0, h = world->subtick.substep;
    RW_EACH_PLANE (p)
        moment = rw_max(moment, body->shape->moments.c[p]);
    float inverse_mass = 1 / (body->mass * moment);
    float passing = rw_min(node->max_load, node->load - node->max_load);
    node->strain = passing > 0 ? h * h / (body->mass * moment + node->armature) * node->leverage *
                                     (passing / node->max_load)
                               : 0;
    float inertia_scale = node->strain > RW_JOINT_STRAIN ? RW_JOINT_STRAIN / node->strain : 1;

    node->spin_retention *= inertia_scale;
    node->reach = body->shape->outer_radius;
    state->slot = state->target = node->slot;
    state->touches = body->first_edge == RW_NONE ? 0 : UINT32_MAX;
    state->rough_inverse_mass = 1 / body->mass;
    state->rough_inverse_inertia = inverse_mass + THIN_FRACTION * rw_inertia_trace(inverse);
    state->inverse_mass = world->bodies.inverse_masses[node->slot].linear;
    RW_EACH (i, RW_TRIANGLE(RW_PLANES))
        state->inverse_inertia.c[i] = inertia_scale * inverse->c[i];
}

static void write_settings(const rw_world *world, const rw_joint *joint, rw_link_settings *settings)
{
    const rw_joint_settings *given = &joint->settings;
    bool is_line = joint->kind == RW_ROD_JOINT || joint->kind == RW_ROPE_JOINT;
    bool breaks = (given->break_force < INFINITY || given->break_torque < INFINITY) &&
                  !rw_is_joint_kept(world, joint->id);
    settings->lower = joint->kind == RW_ROD_JOINT ? given->length : given->lower;
    settings->upper = is_line ? given->length : given->upper;
    settings->break_force = breaks ? given->break_force : INFINITY;
    settings->break_torque = breaks ? given->break_torque : INFINITY;
    settings->rest = rw_rest_position(joint);
    settings->stiffness = given->stiffness;
    settings->damping = given->damping;
    settings->geometric_stiffness = 0;
    settings->motor_speed = given->motor_speed;
    settings->max_force = given->max_force;
    settings->effort = given->effort;
    settings->armature = given->armature;
}

static void load_ball(const rw_joint_record *record, rw_ball_state *state)
{
    const rw_joint *joint = &record->joint;
    state->memory = joint->ball;
    memcpy(state->rest, rw_rest_frame(record).axes, sizeof state->rest);
    state->motor_spin = rw_unrotate_bivector(&record->frames[RW_BASE], joint->motor_spin);
    state->effort = rw_unrotate_bivector(&record->frames[RW_BASE], joint->effort);
    state->lower_twist = joint->lower_twist;
    state->upper_twist = joint->upper_twist;
}

static void load_link(const rw_world *world, rw_joint_link *link, rw_link_state *state)
{
    const rw_joint *joint = &link->record->joint;
    write_settings(world, joint, &state->settings);
    state->outcome.error_speed = 0;
    state->outcome.broken = state->outcome.driving = 0;
    state->outcome.angle = joint->angle;
    state->outcome.armature_speed = joint->armature_speed;
    memcpy(state->outcome.impulses, joint->impulses, sizeof joint->impulses);
    bool has_axes = joint->kind == RW_POINT_JOINT
                        ? joint->is_ball || joint->settings.upper < INFINITY
                        : joint->kind <= RW_WELD_JOINT;
    rw_compute_joint_frames(world, link->record, has_axes, &state->start);
    link->load = rw_length(joint->force);
    link->armature = joint->kind == RW_SLIDER_JOINT ? 0 : joint->settings.armature;
    RW_EACH_SIDE (side)
        link->leverages[side] = link->load * rw_length(state->start.arms[side]);
}

void rw_load_links(const rw_world *world, rw_range links)
{
    rw_joint_plan *plan = world->joints->plan;
    RW_EACH_IN (i, links) {
        rw_prefetch_record_after(plan, i, offsetof(rw_joint_record, coupling_count));
        load_link(world, &plan->links.items[i], &plan->link_states.items[i]);
        if (plan->topologies.items[i].is_ball)
            load_ball(plan->links.items[i].record, &plan->ball_states.items[i]);
    }
}

static void add_to_nodes(const rw_world *world, const rw_joint_link *link, rw_joint_kind kind)
{
    rw_joint_node *nodes = world->joints->plan->nodes.items;
    RW_EACH_SIDE (side) {
        rw_joint_node *node = &nodes[link->nodes[side]];
        node->load += link->load;
        node->armature += link->armature;
        node->max_load = rw_max(node->max_load, link->load);
        node->leverage += link->leverages[side];
    }
    if (kind == RW_DRAG_JOINT)
        nodes[link->nodes[RW_BODY]].spin_retention /=
            1 + world->subtick.substep * RW_DRAG_SPIN_DAMPING;
}

static float geometric_stiffness_of(const rw_world *world, const rw_joint_link *link, rw_vector gap)
{
    const rw_node_state *nodes = world->joints->plan->node_states.items;
    float h = world->subtick.substep;
    float stiffness = fabsf(rw_dot(link->record->joint.force, gap)) /
                      rw_max(rw_dot(gap, gap), RW_MIN_SIZE * RW_MIN_SIZE);
    return h * h * stiffness - 0.5f * RW_JOINT_STRAIN /
                                   (nodes[link->nodes[0]].rough_inverse_mass +
                                    nodes[link->nodes[1]].rough_inverse_mass);
}

void rw_load_group(const rw_world *world, const rw_joint_group *group)
{
    rw_joint_plan *plan = world->joints->plan;
    RW_EACH_IN (i, group->nodes) {
        rw_joint_node *node = &plan->nodes.items[i];
        node->load = node->max_load = node->leverage = node->armature = node->strain = 0;
        node->spin_retention = 1;
    }
    RW_EACH_IN (i, group->links)
        add_to_nodes(world, &plan->links.items[i], plan->topologies.items[i].kind);
    RW_EACH_IN (i, group->nodes)
        load_node(world, &plan->nodes.items[i], &plan->node_states.items[i]);
    RW_EACH_IN (i, group->links) {
        rw_link_state *state = &plan->link_states.items[i];
        if (rw_is_distance_joint(plan->topologies.items[i].kind))
            state->settings.geometric_stiffness =
                geometric_stiffness_of(world, &plan->links.items[i], state->start.gap);
    }
}

void rw_average_load(const rw_world *world, rw_joint_record *record)
{
    rw_joint *joint = &record->joint;
    rw_joint_load *mean = &record->mean;
    if (world->subtick.start == 0)
        *mean = (rw_joint_load){0};
    float fraction = world->subtick.time / world->tick_time;
    mean->force = rw_add_scaled(mean->force, joint->force, fraction);
    mean->torque = rw_bivector_add(mean->torque, rw_bivector_scale(joint->torque, fraction));
    mean->motor_force += joint->motor_force * fraction;
    if (world->clock < RW_WHOLE_TICK)
        return;
    joint->force = mean->force;
    joint->torque = mean->torque;
    joint->motor_force = mean->motor_force;
}

void rw_store_links(const rw_world *world, rw_range links)
{
    rw_joint_plan *plan = world->joints->plan;
    RW_EACH_IN (i, links) {
        rw_prefetch_record_after(plan, i, offsetof(rw_joint_record, joint.lower_twist));
        const rw_link_outcome *outcome = &plan->link_states.items[i].outcome;
        rw_joint_record *record = plan->links.items[i].record;
        rw_joint *joint = &record->joint;
        if (outcome->broken)
            plan->has_broken = true;
        joint->angle = outcome->angle;
        joint->armature_speed = outcome->armature_speed;
        if (joint->is_ball)
            joint->ball = plan->ball_states.items[i].memory;
        memcpy(joint->impulses, outcome->impulses, sizeof joint->impulses);
        joint->force = outcome->force;
        joint->torque = outcome->torque;
        joint->motor_force = outcome->motor_force;
        if (world->subtick.batch != 0)
            rw_average_load(world, record);
        plan->links.items[i].drives = outcome->driving;
        plan->links.items[i].error_speed = outcome->error_speed;
    }
}

void rw_store_group(const rw_world *world, const rw_joint_group *group)
{
    rw_add_load_demands(world, group);
    RW_EACH_IN (i, group->links) {
        const rw_joint_link *link = &world->joints->plan->links.items[i];
        RW_EACH_SIDE (side)
            if (link->drives && rw_is_dynamic(world, link->record->slots[side])) // however slowly
                rw_body_at(world, link->record->slots[side])->resting = 0;
    }
}
