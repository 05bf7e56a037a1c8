/// The joints' part in a subtick. Groups share no dynamic body, so threads can take them apart.
#include "joints/plan.h"

#include "joints/tuning.h"
#include "world/level.h"
#include "world/monitor.h"
#include "world/replay.h"

enum {
    GROUPS_A_SHARE = 16
};

/// A thin body turns far more readily about its length. Counting that in full would make its joints
/// soft, and leaving it out would let rounding outweigh their give.
static const float THIN_SHARE = 0.02f;

#define EACH_NODE(node, group)                                                                     \
    RW_EACH_LINK (link, (group)->all)                                                              \
        for (int side = 0; side < 2; side++)                                                       \
            for (rw_joint_node * (node) = link->nodes[side]; (node) && link->keeps[side];          \
                 (node) = NULL)

/// Visits the group's tree, and then each loose link as a tree of its own, while the step goes on.
#define EACH_TREE(tree, group)                                                                     \
    for (rw_joint_links tree = {(group)->all.begin, (group)->first_loose};                         \
         (tree).begin < (group)->all.end && rw_report_solving(world);                              \
         (tree) = (rw_joint_links){(tree).end, (tree).end + 1})                                    \
        if ((tree).begin < (tree).end)

static void open_node(const rw_world *world, rw_joint_node *node)
{
    node->yields = rw_yields(world, node->slot);
    node->velocity = node->slot == RW_NONE ? &world->joints->plan->stillness
                                           : &world->bodies.movers[node->slot].velocity;
    node->moves = node->slot != RW_NONE && rw_is_awake(rw_body_at(world, node->slot));
    node->touches = node->yields && rw_body_at(world, node->slot)->first_edge != RW_NONE;
    node->diagonal = !node->yields || world->bodies.mobilities[node->slot].inverse_moment >= 0;
    node->scales = (rw_motion){.c = {0}};
    node->linear_ease = node->angular_ease = 0;
    node->load = node->most_load = node->leverage = 0;
    node->spin_retention = 1;
    node->shift = (rw_vector){0};
    node->turn = rw_identity_frame();
    for (int i = 0; i < RW_FREEDOMS; i++)
        node->mobility[i] = (rw_motion){.c = {0}};
    node->free = node->yields ? &world->bodies.ledgers[node->slot].free : NULL;
}

/// A light body between taut joints is pulled straight by a spring that may be too stiff for a
/// substep. It is given just the inertia that keeps it stable, after Andrews, Teichmann and Kry,
/// "Geometric Stiffness for Real-time Constrained Multibody Dynamics".
static void weigh_node(const rw_world *world, rw_joint_node *node)
{
    const rw_body *body = rw_body_at(world, node->slot);
    const rw_inertia *inverse = &world->bodies.inertias[node->slot].inverse;
    float moment = 0, h = world->subtick.substep;
    RW_EACH_PLANE (p)
        moment = rw_max(moment, body->shape->moments.c[p]);
    float ease = 1 / (body->mass * moment);
    float passing = rw_min(node->most_load, node->load - node->most_load);
    float strain = passing > 0 ? h * h * ease * node->leverage * (passing / node->most_load) : 0;
    node->strain = strain;
    float steadiness = strain > RW_JOINT_STRAIN ? RW_JOINT_STRAIN / strain : 1;

    node->spin_retention *= steadiness;
    node->linear_ease = 1 / body->mass;
    node->angular_ease = ease + THIN_SHARE * rw_inertia_trace(inverse);
    RW_EACH_AXIS (i)
        node->mobility[i].c[i] = world->bodies.mobilities[node->slot].inverse_mass.c[i];
    for (int p = 0; p < RW_PLANES; p++)
        RW_EACH_PLANE (q)
            node->mobility[RW_DIM + p].angular.c[q] = steadiness * RW_ENTRY(inverse, p, q);
    RW_EACH (i, RW_FREEDOMS)
        node->scales.c[i] = node->mobility[i].c[i];
}

static void load_nodes(const rw_world *world, rw_joint_link *link)
{
    const rw_joint *joint = &link->record->joint;
    float load = rw_length(joint->force);
    RW_EACH_SIDE (side) {
        rw_joint_node *node = link->nodes[side];
        node->load += load;
        node->most_load = rw_max(node->most_load, load);
        node->leverage += load * rw_length(link->start.arms[side]);
    }
    if (joint->kind == RW_DRAG_JOINT)
        link->nodes[RW_BODY]->spin_retention /= 1 + world->subtick.substep * RW_DRAG_SPIN_DAMPING;
}

static float bracing_of(const rw_joint_link *link, float h)
{
    const rw_joint *joint = &link->record->joint;
    if (!rw_spans_a_distance(joint->kind))
        return 0;
    rw_vector gap = link->start.gap;
    float stiffness =
        fabsf(rw_dot(joint->force, gap)) / rw_max(rw_dot(gap, gap), RW_MIN_SIZE * RW_MIN_SIZE);
    return h * h * stiffness -
           0.5f * RW_JOINT_STRAIN / (link->nodes[0]->linear_ease + link->nodes[1]->linear_ease);
}

static void prepare(const rw_world *world, const rw_group *group)
{
    EACH_NODE (node, group)
        open_node(world, node);
    RW_EACH_LINK (link, group->all) {
        link->start = rw_stance_of(world, link->record);
        load_nodes(world, link);
    }
    EACH_NODE (node, group)
        if (node->yields)
            weigh_node(world, node);
    RW_EACH_LINK (link, group->all) {
        link->bracing = bracing_of(link, world->subtick.substep);
        link->driving = false;
        // A tree is as rigid at any level, and a quicker mending would fling what had bent.
        link->mending = link->loose ? RW_LOOSE_JOINT_MENDING / world->subtick.substep
                                    : RW_JOINT_MENDING / world->substep_time;
        const rw_joint *joint = &link->record->joint;
        const rw_joint_settings *settings = &joint->settings;
        link->breakable = (settings->break_force < INFINITY || settings->break_torque < INFINITY) &&
                          !rw_is_joint_kept(world, link->record->joint.id);
        rw_write_rows(link, false, world->subtick.substep);
    }
    EACH_TREE (tree, group)
        rw_factor_tree(tree);
}

static void push(const rw_world *world, const rw_group *group)
{
    EACH_NODE (node, group) {
        if (node->spin_retention == 1)
            continue;
        rw_bivector loss = rw_bivector_scale(node->velocity->angular, 1 - node->spin_retention);
        node->velocity->angular = rw_bivector_sub(node->velocity->angular, loss);
        node->free->angular = rw_bivector_sub(node->free->angular, loss);
    }
    EACH_TREE (tree, group)
        rw_warm_tree(tree);
    EACH_TREE (tree, group)
        rw_solve_tree(tree, false, world->subtick.substep);
    if (world->subtick.batch == 0)
        return;
    // The swerve was that of the last substep's spins. A second round keeps the energy far better.
    RW_EACH_LINK (link, group->all)
        rw_correct_swerve(link, world->subtick.substep);
    EACH_TREE (tree, group)
        rw_solve_tree(tree, false, world->subtick.substep);
}

/// Sets a joint's force and torque: those of this substep, or the mean of this tick.
static void measure(const rw_world *world, const rw_joint_link *link, bool mean)
{
    rw_joint *joint = &link->record->joint;
    float rate = 1 / (mean ? world->subtick.time : world->subtick.substep);
    rw_motion sum = {.c = {0}};
    joint->motor_force = 0;
    for (const rw_row *row = link->rows; row < link->rows + link->row_count; row++) {
        float force = rate * (mean ? row->total : row->impulse);
        sum = rw_motion_add_scaled(sum, row->action[RW_BODY], force);
        if (row->place == RW_MOTOR_PLACE)
            joint->motor_force = force;
    }
    joint->force = sum.linear;
    joint->torque = rw_bivector_sub(sum.angular, rw_wedge(link->levers[RW_BODY], sum.linear));
}

static bool is_overloaded(const rw_world *world, const rw_joint_link *link)
{
    const rw_joint *joint = &link->record->joint;
    measure(world, link, false);
    return rw_length(joint->force) > joint->settings.break_force ||
           rw_bivector_length(joint->torque) > joint->settings.break_torque;
}

/// The next push finds a tree's velocities anew, so relaxing can wait for the end of the tick,
/// unless something acts on them before that or keeps what pushing gave.
static bool must_relax(const rw_world *world, const rw_group *group)
{
    if (world->joints->plan->substeps_left == 0 || group->first_loose < group->all.end)
        return true;
    RW_EACH_LINK (link, group->all) {
        if (link->breakable || link->nodes[0]->touches || link->nodes[1]->touches)
            return true;
        for (uint32_t i = link->bounded_from; i < link->row_count; i++)
            if (link->rows[i].place == RW_LIMIT_PLACE && link->rows[i].impulse != 0)
                return true;
    }
    return false;
}

static void relax(const rw_world *world, const rw_group *group)
{
    EACH_NODE (node, group) {
        if (!node->moves)
            continue;
        const rw_motion *travel = &world->bodies.ledgers[node->slot].travel;
        node->shift = travel->linear;
        node->turn = rw_rotor_frame(rw_rotor_of_angles(travel->angular));
    }
    RW_EACH_LINK (link, group->all)
        if (!link->broken)
            rw_write_rows(link, true, world->subtick.substep);
    bool relaxes = must_relax(world, group);
    EACH_TREE (tree, group) {
        rw_factor_tree(tree);
        if (relaxes)
            rw_solve_tree(tree, true, world->subtick.substep);
        bool broke = false;
        RW_EACH_LINK (link, tree) {
            for (uint32_t i = 0; i < link->row_count; i++)
                link->rows[i].total += link->rows[i].impulse;
            if (!link->breakable || link->broken || !is_overloaded(world, link))
                continue;
            link->broken = broke = true;
            link->row_count = 0;
        }
        if (broke)
            rw_factor_tree(tree);
    }
}

static void add_totals(const rw_group *group, float sign)
{
    RW_EACH_LINK (link, group->all)
        for (uint32_t i = 0; i < link->row_count; i++)
            link->rows[i].total += sign * link->rows[i].impulse;
}

static void relax_again(const rw_world *world, const rw_group *group)
{
    if (!must_relax(world, group))
        return;
    add_totals(group, -1);
    EACH_TREE (tree, group)
        rw_solve_tree(tree, true, world->subtick.substep);
    add_totals(group, 1);
}

/// Within a tick a joint keeps the load of its last subtick, and at the end the mean of all.
static void measure_tick(const rw_world *world, const rw_joint_link *link)
{
    rw_joint *joint = &link->record->joint;
    rw_joint_load *mean = &link->record->mean;
    measure(world, link, true);
    if (world->subtick.batch == 0)
        return;
    if (world->subtick.start == 0)
        *mean = (rw_joint_load){0};
    float share = world->subtick.time / world->tick_time;
    mean->force = rw_add_scaled(mean->force, joint->force, share);
    mean->torque = rw_bivector_add(mean->torque, rw_bivector_scale(joint->torque, share));
    mean->motor_force += joint->motor_force * share;
    if (world->clock < RW_WHOLE_TICK)
        return;
    joint->force = mean->force;
    joint->torque = mean->torque;
    joint->motor_force = mean->motor_force;
}

static void finish(const rw_world *world, const rw_group *group)
{
    rw_note_load_demands(world, group);
    RW_EACH_LINK (link, group->all) {
        measure_tick(world, link);
        float *impulses = link->record->joint.impulses;
        RW_EACH (place, RW_PLACES)
            impulses[place] = 0;
        for (uint32_t i = 0; i < link->row_count; i++)
            impulses[link->rows[i].place] = link->rows[i].impulse;
        RW_EACH_SIDE (side)
            if (link->driving && link->nodes[side]->yields) // however slowly
                rw_body_at(world, link->nodes[side]->slot)->resting = 0;
    }
}

static void remove_broken(rw_world *world)
{
    const rw_joint_plan *plan = world->joints->plan;
    rw_indices *lost = &world->events.lost_joints;
    uint32_t first = lost->count;
    for (uint32_t i = 0; i < plan->due.count; i++)
        RW_EACH_LINK (link, plan->groups.items[plan->due.items[i]].all)
            if (link->broken)
                *rw_append(lost) = link->record->joint.id;
    rw_sort_from(lost, first, rw_compare_indices);
    for (uint32_t i = first; i < lost->count; i++) {
        uint32_t index = rw_directory_find(&world->joints->by_id, lost->items[i]);
        const rw_joint *joint = &rw_joint_at(world, index)->joint;
        const rw_body *body = rw_body_at(world, rw_joint_at(world, index)->slots[RW_BODY]);
        rw_log_event(&world->events, RW_JOINT_BROKEN, body->id, joint->bodies[RW_BASE],
                     rw_to_world(&body->pose, joint->anchors[RW_BODY]), (rw_vector){0})
            ->joint = joint->id;
        rw_remove_joint_at(world, index);
    }
}

typedef struct group_job {
    const rw_world *world;
    void (*work)(const rw_world *, const rw_group *);
} group_job;

static void run_share(void *context, rw_share share)
{
    const group_job *job = context;
    const rw_joint_plan *plan = job->world->joints->plan;
    rw_range range = rw_range_of(share, plan->due.count);
    for (uint32_t i = range.begin; i < range.end && !rw_is_stopped(job->world); i++)
        job->work(job->world, &plan->groups.items[plan->due.items[i]]);
}

static void list_due_groups(const rw_world *world, rw_joint_plan *plan)
{
    plan->due.count = 0;
    plan->substeps_left = world->subtick.substeps;
    for (uint32_t i = 0; i < plan->groups.count; i++) {
        uint32_t slot = rw_leading_slot(world, plan->groups.items[i].all.begin->record);
        if (rw_batch_of(rw_body_at(world, slot)) == world->subtick.batch)
            *rw_append(&plan->due) = i;
    }
}

uint32_t rw_due_joint_count(const rw_world *world)
{
    const rw_joint_plan *plan = world->joints ? world->joints->plan : NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; plan && i < plan->due.count; i++) {
        const rw_joint_links *links = &plan->groups.items[plan->due.items[i]].all;
        count += (uint32_t)(links->end - links->begin);
    }
    return count;
}

static const rw_group *group_of(const rw_world *world, uint32_t slot)
{
    if (!rw_yields(world, slot) || rw_body_at(world, slot)->first_joint == RW_NONE)
        return NULL;
    const rw_joint_plan *plan = world->joints->plan;
    uint32_t node = plan->node_of_slot.items[slot];
    return node == RW_NONE ? NULL : &plan->groups.items[plan->nodes.items[node].group];
}

void rw_pass_on_through_joints(rw_world *world, uint32_t slot_a, uint32_t slot_b)
{
    const rw_group *groups[] = {group_of(world, slot_a), group_of(world, slot_b)};
    for (int side = groups[0] == groups[1]; side < 2; side++)
        if (groups[side] &&
            groups[side]->all.end - groups[side]->all.begin <= RW_MOST_STRUCK_JOINTS)
            EACH_TREE (tree, groups[side])
                rw_solve_tree(tree, false, world->subtick.substep);
}

void rw_run_on_joints(rw_world *world, rw_joint_pass pass)
{
    static void (*const works[])(const rw_world *, const rw_group *) = {
        [RW_PREPARE_JOINTS] = prepare, [RW_PUSH_JOINTS] = push,
        [RW_RELAX_JOINTS] = relax,     [RW_RELAX_JOINTS_AGAIN] = relax_again,
        [RW_FINISH_JOINTS] = finish,
    };
    if (!world->joints)
        return;
    rw_joint_plan *plan = rw_plan_joints(world);
    if (pass == RW_PREPARE_JOINTS)
        list_due_groups(world, plan);
    plan->substeps_left -= pass == RW_PUSH_JOINTS;
    rw_workers_run(world->workers, plan->due.count, GROUPS_A_SHARE, run_share,
                   &(group_job){world, works[pass]});
    if (pass == RW_FINISH_JOINTS && !rw_is_stopped(world))
        remove_broken(world);
}
