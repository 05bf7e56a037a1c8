#include "world/columns.h"

#include <math.h>
#include <xxhash.h>

#include "convert/body.h"

/// A clearance is tried for actions this many times larger than those at hand.
#define HEADROOM 8.0f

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
           check_column("masses", given->masses, worlds, ids, 1, why);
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

bool columns_check(const msg_Lockstep *orders, uint32_t dimension, failure *why)
{
    size_t worlds = orders->worlds.count;
    return (check_actions(&orders->actions, worlds, dimension, why) ||
            failure_within(why, "actions")) &&
           (check_resets(&orders->resets, worlds, dimension, why) ||
            failure_within(why, "resets")) &&
           (check_observe(&orders->observe, worlds, dimension, why) ||
            failure_within(why, "observe"));
}

static float_list row_of(float_list column, size_t row, size_t width)
{
    return column.count ? (float_list){column.items + row * width, width} : column;
}

size_t action_count(const msg_Actions *actions)
{
    return actions->bodies.count + actions->joints.count;
}

static msg_Body body_action(const msg_Actions *actions, uint32_t n, size_t place, size_t index)
{
    size_t row = place * actions->bodies.count + index;
    return (msg_Body){.id = actions->bodies.items[index],
                      .force = row_of(actions->forces, row, n),
                      .torque = row_of(actions->torques, row, rw_plane_count(n))};
}

static msg_Joint joint_action(const msg_Actions *actions, size_t place, size_t index)
{
    size_t row = place * actions->joints.count + index;
    msg_Joint change = {.id = actions->joints.items[index],
                        .has_effort = actions->efforts.count > 0,
                        .has_motor_speed = actions->motor_speeds.count > 0};
    change.effort = change.has_effort ? actions->efforts.items[row] : 0;
    change.motor_speed = change.has_motor_speed ? actions->motor_speeds.items[row] : 0;
    return change;
}

msg_ClientMessage action_at(const msg_Actions *actions, uint32_t dimension, size_t place,
                            size_t index)
{
    if (index < actions->bodies.count)
        return (msg_ClientMessage){.which_command = msg_ClientMessage_change_body_tag,
                                   .change_body = body_action(actions, dimension, place, index)};
    return (msg_ClientMessage){.which_command = msg_ClientMessage_change_joint_tag,
                               .change_joint =
                                   joint_action(actions, place, index - actions->bodies.count)};
}

static bool check_body_action(converter *c, rw_world *physics, msg_Body change)
{
    rw_body_def def;
    return engine_ok(c, rw_world_read_body(physics, change.id, &def, &c->error)) &&
           read_body_fields(c, &change, &def) &&
           engine_ok(c, rw_world_check_body(physics, &def, &c->error));
}

static bool check_joint_action(converter *c, const rw_world *physics, msg_Joint change)
{
    rw_joint_def def;
    if (!engine_ok(c, rw_world_read_joint(physics, change.id, &def, &c->error)))
        return false;
    if (change.has_effort)
        def.settings.effort = change.effort;
    if (change.has_motor_speed)
        def.settings.motor_speed = change.motor_speed;
    return engine_ok(c, rw_world_check_joint(physics, &def, &c->error));
}

static bool check_each(const world *target, const msg_Actions *actions, size_t place, failure *why)
{
    converter c = world_converter(target, NULL, why);
    for (size_t i = 0; i < actions->bodies.count; i++) {
        if (!check_body_action(&c, target->physics, body_action(actions, c.dimension, place, i)))
            return failure_within_item(why, "actions.bodies", i);
    }
    for (size_t i = 0; i < actions->joints.count; i++) {
        if (!check_joint_action(&c, target->physics, joint_action(actions, place, i)))
            return failure_within_item(why, "actions.joints", i);
    }
    return true;
}

#define COLUMNS_OF(actions)                                                                        \
    {                                                                                              \
        &(actions)->forces, &(actions)->torques, &(actions)->efforts, &(actions)->motor_speeds     \
    }

uint64_t actions_kind(const msg_Actions *actions)
{
    const float_list *columns[] = COLUMNS_OF(actions);
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        hash = 2 * hash + (columns[i]->count > 0);
    hash =
        XXH3_64bits_withSeed(actions->bodies.items, actions->bodies.count * sizeof(uint32_t), hash);
    return XXH3_64bits_withSeed(actions->joints.items, actions->joints.count * sizeof(uint32_t),
                                hash);
}

static float largest_action(const msg_Actions *actions, size_t place, size_t worlds)
{
    const float_list *columns[] = COLUMNS_OF(actions);
    float largest = 0;
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        size_t width = columns[i]->count / worlds;
        for (size_t at = place * width; at < (place + 1) * width; at++)
            largest = fmaxf(largest, fabsf(columns[i]->items[at]));
    }
    return largest;
}

/// The engine limits only an action's size, so one with every number at the bound stands for all.
static bool accepts_all_within(const world *target, msg_Actions trial, size_t worlds, float bound)
{
    float_list *columns[] = COLUMNS_OF(&trial);
    arena memory = {0};
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        size_t width = columns[i]->count / worlds;
        *columns[i] = (float_list){0};
        for (size_t at = 0; at < width; at++)
            *LIST_APPEND(*columns[i], &memory) = bound;
    }
    failure unused;
    bool accepted = check_each(target, &trial, 0, &unused);
    arena_free(&memory);
    return accepted;
}

bool actions_check(world *target, const msg_Actions *actions, uint64_t kind, size_t place,
                   size_t worlds, failure *why)
{
    float largest = largest_action(actions, place, worlds);
    if (target->cleared.kind == kind && largest < target->cleared.bound)
        return true;
    float bound = HEADROOM * fmaxf(largest, 1);
    if (!accepts_all_within(target, *actions, worlds, bound))
        return check_each(target, actions, place, why);
    target->cleared = (clearance){kind, bound};
    return true;
}

bool resets_apply(world *fresh, const msg_Resets *resets, size_t place, failure *why)
{
    command_context context = {.world = fresh, .convert = world_converter(fresh, NULL, why)};
    uint32_t n = context.convert.dimension;
    for (size_t i = 0; i < resets->bodies.count; i++) {
        size_t row = place * resets->bodies.count + i;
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
    return true;
}
