/// A coupling acts on up to four bodies, and so fits into no tree. It is solved after the trees, by
/// the secant method: a first impulse shows how heavy they make it, and a second does the rest.
#include "joints/couplings.h"

#include "joints/biases.h"
#include "joints/plan.h"
#include "world/level.h"

#define EACH_COUPLING(state, world)                                                                \
    for (rw_coupling_state *                                                                       \
             (state) = (world)->joints->plan->due_couplings.items,                                 \
             *past = (state) ? (state) + (world)->joints->plan->due_couplings.count : NULL;        \
         (state) < past; (state)++)

/// It wants speed + bias + compliance impulse = 0, within its bounds.
typedef struct row {
    float *impulse;
    float bias, compliance, low, high;
} row;

static bool is_due(const rw_world *world, uint32_t slot)
{
    return rw_is_dynamic(world, slot) && rw_is_awake(rw_body_at(world, slot)) &&
           rw_batch_of(rw_body_at(world, slot)) == world->subtick.batch;
}

static rw_motion response_of(const rw_world *world, uint32_t slot, const rw_motion *impulse)
{
    return rw_response_to(&world->bodies, slot, impulse->linear, impulse->angular);
}

/// Returns the inverse mass that the side adds.
static float prepare_side(const rw_world *world, rw_coupling_state *state, int side)
{
    const rw_joint_record *own = state->sides[side];
    rw_joint_gradient *gradient = &state->gradients[side];
    *gradient = rw_joint_gradient_of(world, own);
    float inverse_mass = 0;
    RW_EACH_SIDE (end) {
        uint32_t slot = own->slots[end];
        state->slots[side][end] = is_due(world, slot) ? slot : RW_NONE;
        if (state->slots[side][end] == RW_NONE)
            continue;
        rw_motion response = response_of(world, slot, &gradient->by_side[end]);
        inverse_mass += rw_dot(response.linear, gradient->by_side[end].linear) +
                        rw_bivector_dot(response.angular, gradient->by_side[end].angular);
    }
    return state->factors[side] * state->factors[side] * inverse_mass /
           (1 + own->joint.settings.armature * inverse_mass);
}

void rw_prepare_couplings(const rw_world *world)
{
    rw_joint_plan *plan = world->joints->plan;
    plan->due_couplings.count = 0;
    for (uint32_t i = 0; i < plan->couplings.count; i++) {
        rw_joint_record *record = plan->couplings.items[i];
        if (!is_due(world, rw_leading_slot(world, record)))
            continue;
        rw_coupling_state state = {.record = record, .factors = {-record->joint.ratio, 1}};
        double position = 0;
        RW_EACH_SIDE (side) {
            state.sides[side] = rw_joint_with_id(world, record->joint.coupled[side]);
            state.inverse_mass += prepare_side(world, &state, side);
            position += state.factors[side] * state.gradients[side].position;
        }
        state.position = (float)(position - record->joint.settings.rest);
        if (state.inverse_mass > 0 && !state.sides[0]->joint.disabled &&
            !state.sides[1]->joint.disabled)
            *rw_append(&plan->due_couplings) = state;
    }
}

/// With the sum of the sizes of its terms, to which its rounding is in proportion.
static float speed_of(const rw_world *world, const rw_coupling_state *state, float *size)
{
    float speed = *size = 0;
    RW_EACH_SIDE (side) {
        float term = state->factors[side] *
                     rw_speed_along(world, state->sides[side], &state->gradients[side]);
        speed += term;
        *size += fabsf(term);
    }
    return speed;
}

/// It goes into the free velocity too, as does that of a tree.
static void apply_impulse(const rw_world *world, const rw_coupling_state *state, float impulse)
{
    for (int i = 0; i < 4; i++) {
        uint32_t slot = state->slots[i / 2][i % 2];
        if (slot == RW_NONE)
            continue;
        rw_motion change = response_of(world, slot, &state->gradients[i / 2].by_side[i % 2]);
        rw_motion *targets[] = {&world->bodies.states[slot].velocity,
                                &world->bodies.step_states[slot].free_velocity};
        RW_EACH (k, 2)
            *targets[k] =
                rw_motion_add_scaled(*targets[k], change, impulse * state->factors[i / 2]);
    }
}

/// Joints that close loops are left out, since solving them again would change more than this did.
static void solve_trees_again(const rw_world *world, const rw_coupling_state *state)
{
    const rw_joint_group *done = NULL;
    RW_EACH_SIDE (side) {
        const uint32_t *slots = state->slots[side];
        const rw_joint_group *group = rw_group_of(world, slots[slots[RW_BODY] != RW_NONE]);
        if (!group || group == done || group->links.end - group->links.begin > RW_MAX_BOUNCE_JOINTS)
            continue;
        const rw_joint_tree *tree = &world->joints->plan->trees.items[group->trees.begin];
        if (tree->color == 0)
            rw_solve_tree_again(world, tree);
        done = group;
    }
}

/// Returns whether there was anything to do.
static bool solve_row(const rw_world *world, const rw_coupling_state *state, row own)
{
    float size, excess = speed_of(world, state, &size) + own.bias + own.compliance * *own.impulse;
    float slope = state->inverse_mass + own.compliance;
    for (int round = 0; round < 2; round++) {
        float noise = RW_JOINT_TOLERANCE + 2e-6f * size;
        float change = rw_clamp(*own.impulse - excess / slope, own.low, own.high) - *own.impulse;
        if (change == 0 ||
            (fabsf(excess) <= noise && own.low <= *own.impulse && *own.impulse <= own.high))
            return round > 0;
        *own.impulse += change;
        apply_impulse(world, state, change);
        solve_trees_again(world, state);
        float before = excess;
        excess = speed_of(world, state, &size) + own.bias + own.compliance * *own.impulse;
        // Where rounding hides the effect, too steep a slope only makes the step short.
        slope =
            rw_max(rw_max(fabsf(excess - before), 0.2f * noise) / fabsf(change), own.compliance);
    }
    return true;
}

static row limit_of(const rw_world *world, const rw_coupling_state *state)
{
    rw_joint *joint = &state->record->joint;
    bool is_gear = joint->kind == RW_GEAR_JOINT;
    float above = state->position + (is_gear ? 0 : joint->settings.rest - joint->settings.lower);
    float below = (is_gear ? 0 : joint->settings.upper - joint->settings.rest) - state->position;
    bool is_fixed = is_gear || joint->settings.lower == joint->settings.upper;
    bool is_lower = is_fixed || above < below;
    float gap = is_lower ? above : below;
    float bias_rate = RW_JOINT_BAUMGARTE / world->substep_time;
    float bias = is_fixed ? rw_limit_speed(bias_rate * gap)
                          : rw_limit_bias(gap, 1 / world->subtick.substep, bias_rate);
    row limit = {&joint->impulses[RW_LIMIT_IMPULSE],
                 .compliance = RW_JOINT_COMPLIANCE * state->inverse_mass};
    if (gap < INFINITY) {
        limit.bias = is_lower ? bias : -bias;
        limit.low = is_fixed || !is_lower ? -INFINITY : 0;
        limit.high = is_lower ? INFINITY : 0;
    }
    return limit;
}

static row spring_of(const rw_world *world, const rw_coupling_state *state)
{
    rw_joint *joint = &state->record->joint;
    float h = world->subtick.substep, stiffness = joint->settings.stiffness;
    float implicitness =
        rw_implicitness_of(stiffness, joint->settings.damping, state->inverse_mass, h);
    float drag = joint->settings.damping + implicitness * h * stiffness;
    if (drag < 1e-25f)
        return (row){&joint->impulses[RW_SPRING_IMPULSE], .compliance = state->inverse_mass};
    return (row){&joint->impulses[RW_SPRING_IMPULSE], state->position * (stiffness / drag),
                 1 / (h * drag) + RW_JOINT_COMPLIANCE * state->inverse_mass, -INFINITY, INFINITY};
}

static float whole_impulse(const rw_joint *joint)
{
    return joint->impulses[RW_SPRING_IMPULSE] + joint->impulses[RW_MOTOR_IMPULSE] +
           joint->impulses[RW_LIMIT_IMPULSE];
}

void rw_warm_start_couplings(const rw_world *world)
{
    EACH_COUPLING (state, world) {
        rw_joint *joint = &state->record->joint;
        float most = RW_MAX_ACCELERATION / state->inverse_mass;
        joint->impulses[RW_MOTOR_IMPULSE] =
            rw_clamp(joint->settings.effort, -most, most) * world->subtick.substep;
        apply_impulse(world, state, whole_impulse(joint));
    }
}

void rw_solve_couplings(const rw_world *world)
{
    bool acted = true;
    for (int round = 0; acted && round < RW_COUPLING_ROUNDS; round++) {
        acted = false;
        EACH_COUPLING (state, world) {
            acted |= solve_row(world, state, spring_of(world, state));
            acted |= solve_row(world, state, limit_of(world, state));
        }
    }
}

void rw_follow_couplings(const rw_world *world)
{
    EACH_COUPLING (state, world) {
        float size;
        state->position += world->subtick.substep * speed_of(world, state, &size);
        state->total += whole_impulse(&state->record->joint);
    }
}

void rw_finish_couplings(const rw_world *world)
{
    EACH_COUPLING (state, world) {
        state->record->joint.motor_force = state->total / world->subtick.time;
        if (world->subtick.batch != 0)
            rw_average_load(world, state->record);
    }
}
