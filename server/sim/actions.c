#include "sim/actions.h"

#include "sim/commands.h"
#include "sim/handlers.h"
#include "sim/lifecycle.h"

static bool check_column(const char *field, float_list column, size_t worlds, uint32_list ids,
                         size_t width, failure *why)
{
    return column.count == 0 || column.count == worlds * ids.count * width ||
           fail_field(why, field,
                      "has %zu numbers, but needs %zu: worlds (%zu) times ids (%zu) times %zu",
                      column.count, worlds * ids.count * width, worlds, ids.count, width);
}

static bool check_actions(const msg_Actions *given, size_t worlds, uint32_t n, failure *why)
{
    return check_count(why, "bodies", worlds * given->bodies.count, MAX_LOCKSTEP_NUMBERS) &&
           check_count(why, "joints", worlds * given->joints.count, MAX_LOCKSTEP_NUMBERS) &&
           check_column("forces", given->forces, worlds, given->bodies, n, why) &&
           check_column("torques", given->torques, worlds, given->bodies, rw_plane_count(n), why) &&
           check_column("efforts", given->efforts, worlds, given->joints, 1, why) &&
           check_column("motorSpeeds", given->motor_speeds, worlds, given->joints, 1, why);
}

static bool check_places(uint32_list places, size_t worlds, failure *why)
{
    for (size_t i = 0; i < places.count; i++) {
        if (places.items[i] >= worlds || (i > 0 && places.items[i] <= places.items[i - 1])) {
            fail(why, FAILURE_INVALID, "must be above the one before it and below %zu, but is %u",
                 worlds, places.items[i]);
            return failure_within_item(why, "worlds", i);
        }
    }
    return true;
}

static bool check_resets(const msg_Resets *given, size_t all_worlds, uint32_t n, failure *why)
{
    size_t worlds = given->worlds.count;
    uint32_list ids = given->bodies;
    return check_places(given->worlds, all_worlds, why) &&
           check_count(why, "bodies", worlds * ids.count, MAX_LOCKSTEP_NUMBERS) &&
           check_column("positions", given->positions, worlds, ids, n, why) &&
           check_column("rotations", given->rotations, worlds, ids, rw_plane_count(n), why) &&
           check_column("rotors", given->rotors, worlds, ids, rw_rotor_length(n), why) &&
           check_column("velocities", given->velocities, worlds, ids, n, why) &&
           check_column("spins", given->spins, worlds, ids, rw_plane_count(n), why) &&
           check_column("masses", given->masses, worlds, ids, 1, why) &&
           check_count(why, "joints", worlds * given->joints.count, MAX_LOCKSTEP_NUMBERS) &&
           check_column("jointPositions", given->joint_positions, worlds, given->joints, 1, why) &&
           check_column("jointSpeeds", given->joint_speeds, worlds, given->joints, 1, why);
}

static bool check_observe(const msg_Observe *wanted, size_t worlds, uint32_t n, failure *why)
{
    size_t a_body = 2 * (size_t)n + rw_rotor_length(n) + rw_plane_count(n);
    size_t numbers = worlds * (wanted->bodies.count * a_body + wanted->joints.count * 2 +
                               wanted->contacts.count * n);
    return numbers <= MAX_LOCKSTEP_NUMBERS ||
           fail(why, FAILURE_LIMIT, "asks for %zu numbers, but the limit is %d", numbers,
                MAX_LOCKSTEP_NUMBERS);
}

bool lockstep_check_extent(const msg_Lockstep *message, failure *why)
{
    if (message->worlds.count == 0)
        return fail_field(why, "worlds", "is missing: name at least one");
    if (message->ticks <= MAX_LOCKSTEP_TICKS)
        return check_count(why, "worlds", message->worlds.count, MAX_WORLDS);
    fail(why, FAILURE_LIMIT, "must be at most %d, but is %u", MAX_LOCKSTEP_TICKS, message->ticks);
    return failure_within(why, "ticks");
}

bool lockstep_refuse_name(string_list names, size_t index, failure *why)
{
    size_t first = 0;
    while (!span_is(span_of(names.items[first]), span_of(names.items[index]).data))
        first++;
    if (first < index)
        fail(why, FAILURE_INVALID, "is the same as worlds[%zu]", first);
    else
        refuse_missing_world(names.items[index], why);
    return failure_within_item(why, "worlds", index);
}

bool lockstep_check(const msg_Lockstep *lockstep, uint32_t dimension, failure *why)
{
    size_t worlds = lockstep->worlds.count;
    return (check_actions(&lockstep->actions, worlds, dimension, why) ||
            failure_within(why, "actions")) &&
           (check_resets(&lockstep->resets, worlds, dimension, why) ||
            failure_within(why, "resets")) &&
           (check_observe(&lockstep->observe, worlds, dimension, why) ||
            failure_within(why, "observe"));
}

static float_list row_of(float_list column, size_t row, size_t width)
{
    return column.count ? (float_list){column.items + row * width, width} : (float_list){0};
}

size_t action_count(const msg_Actions *actions)
{
    return actions->bodies.count + actions->joints.count;
}

static msg_Body body_action(const msg_Actions *actions, uint32_t n, size_t world_index,
                            size_t index)
{
    size_t row = world_index * actions->bodies.count + index;
    return (msg_Body){.id = actions->bodies.items[index],
                      .force = row_of(actions->forces, row, n),
                      .torque = row_of(actions->torques, row, rw_plane_count(n))};
}

static msg_Joint joint_action(const msg_Actions *actions, size_t world_index, size_t index)
{
    size_t row = world_index * actions->joints.count + index;
    msg_Joint change = {.id = actions->joints.items[index],
                        .has_effort = actions->efforts.count > 0,
                        .has_motor_speed = actions->motor_speeds.count > 0};
    change.effort = change.has_effort ? actions->efforts.items[row] : 0;
    change.motor_speed = change.has_motor_speed ? actions->motor_speeds.items[row] : 0;
    return change;
}

msg_ClientMessage action_at(const msg_Actions *actions, uint32_t dimension, size_t world_index,
                            size_t index)
{
    if (index < actions->bodies.count)
        return (msg_ClientMessage){.which_command = msg_ClientMessage_change_body_tag,
                                   .change_body =
                                       body_action(actions, dimension, world_index, index)};
    return (msg_ClientMessage){
        .which_command = msg_ClientMessage_change_joint_tag,
        .change_joint = joint_action(actions, world_index, index - actions->bodies.count)};
}

bool action_blame(const msg_Actions *actions, size_t index, failure *why)
{
    size_t bodies = actions->bodies.count;
    return index < bodies ? failure_within_item(why, "actions.bodies", index)
                          : failure_within_item(why, "actions.joints", index - bodies);
}

/// A body's force and torque, or a joint's effort and motor speed. Each is NULL if it is not given.
typedef struct action {
    bool is_of_body;
    uint32_t id;
    const float *first, *second;
} action;

static action values_at(const msg_Actions *actions, uint32_t n, size_t world_index, size_t index)
{
    size_t bodies = actions->bodies.count, row = world_index * bodies + index;
    if (index < bodies)
        return (action){true, actions->bodies.items[index], row_of(actions->forces, row, n).items,
                        row_of(actions->torques, row, rw_plane_count(n)).items};
    row = world_index * actions->joints.count + index - bodies;
    return (action){false, actions->joints.items[index - bodies],
                    row_of(actions->efforts, row, 1).items,
                    row_of(actions->motor_speeds, row, 1).items};
}

static bool word_refusal(world *target, const msg_Actions *actions, size_t world_index,
                         size_t index, failure *why)
{
    command_context context = world_context(target, NULL, NULL, why);
    context.only_checks = true;
    msg_ClientMessage change = action_at(actions, target->dimension, world_index, index);
    return command_for(&change)->handler(&context, &change) || action_blame(actions, index, why);
}

// Each sets only numbers that have no say in whether another is accepted. It goes through its
// command only to word a refusal, since that reads much more of a world that is not in the cache.
bool actions_check(world *target, const msg_Actions *actions, size_t world_index, failure *why)
{
    for (size_t i = 0; i < action_count(actions); i++) {
        action given = values_at(actions, target->dimension, world_index, i);
        rw_status status = (given.is_of_body ? rw_world_check_force : rw_world_check_drive)(
            target->physics, given.id, given.first, given.second, NULL);
        if (status != RW_OK && !word_refusal(target, actions, world_index, i, why))
            return false;
    }
    return true;
}

void actions_apply(world *target, const msg_Actions *actions, size_t world_index)
{
    for (size_t i = 0; i < action_count(actions); i++) {
        action given = values_at(actions, target->dimension, world_index, i);
        (given.is_of_body ? world_set_force : world_drive_joint)(target, given.id, given.first,
                                                                 given.second);
    }
}

static bool resets_apply(world *fresh, const msg_Resets *resets, size_t world_index, failure *why)
{
    command_context context = world_context(fresh, NULL, NULL, why);
    context.needs_no_rollback = true;
    uint32_t n = context.convert.dimension;
    for (size_t i = 0; i < resets->bodies.count; i++) {
        size_t row = world_index * resets->bodies.count + i;
        msg_Body change = {
            .id = resets->bodies.items[i],
            .position = row_of(resets->positions, row, n),
            .rotation = row_of(resets->rotations, row, rw_plane_count(n)),
            .rotor = row_of(resets->rotors, row, rw_rotor_length(n)),
            .velocity = row_of(resets->velocities, row, n),
            .spin = row_of(resets->spins, row, rw_plane_count(n)),
            .has_mass = resets->masses.count > 0,
            .mass = resets->masses.count > 0 ? resets->masses.items[row] : 0,
        };
        if (!apply_change_body(&context, &(msg_ClientMessage){.change_body = change}))
            return failure_within_item(why, "resets.bodies", i);
    }
    for (size_t i = 0; i < resets->joints.count; i++) {
        size_t row = world_index * resets->joints.count + i;
        msg_Joint change = {.id = resets->joints.items[i],
                            .has_position = resets->joint_positions.count > 0,
                            .has_speed = resets->joint_speeds.count > 0};
        change.position = change.has_position ? resets->joint_positions.items[row] : 0;
        change.speed = change.has_speed ? resets->joint_speeds.items[row] : 0;
        if (!apply_change_joint(&context, &(msg_ClientMessage){.change_joint = change}))
            return failure_within_item(why, "resets.joints", i);
    }
    return true;
}

bool lockstep_find_reset(const msg_Lockstep *lockstep, size_t world_index, size_t *reset)
{
    uint32_list worlds = lockstep->resets.worlds;
    size_t low = 0, high = worlds.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (worlds.items[middle] < world_index)
            low = middle + 1;
        else
            high = middle;
    }
    *reset = low;
    return low < worlds.count && worlds.items[low] == world_index;
}

bool lockstep_prepare(struct sim *sim, const msg_Lockstep *lockstep, uint32_t dimension,
                      size_t world_index, world *fresh, failure *why)
{
    size_t reset;
    if (!sim->world.paused)
        return fail(why, FAILURE_INVALID, "is running; pause it first");
    if (sim->world.dimension != dimension)
        return fail(why, FAILURE_INVALID, "has the dimension %u, but the first world has %u",
                    sim->world.dimension, dimension);
    if (!lockstep_find_reset(lockstep, world_index, &reset))
        return actions_check(&sim->world, &lockstep->actions, world_index, why);
    if (!sim_load_origin(sim, &fresh[reset], why))
        return false;
    if (fresh[reset].dimension != dimension)
        return fail(why, FAILURE_INVALID, "has a scene of another dimension than its own");
    return resets_apply(&fresh[reset], &lockstep->resets, reset, why);
}
