#include "room/watchdog.h"

#include <stdlib.h>

#include "base/log.h"
#include "room/commands.h"
#include "room/profile.h"
#include "room/recorder.h"
#include "sim/authors.h"
#include "sim/convert/body.h"
#include "sim/convert/joint.h"
#include "sim/convert/soft.h"
#include "sim/transaction.h"

/// By how much ticks may overrun their time. A shorter burst passes, as when a pile is dropped.
#define MAX_DEBT (500 * MILLISECOND)

/// After an overload: for how long no player adds anything, and for how long its cause does not.
#define CLOSED_TIME SECOND
#define BARRED_TIME (10 * SECOND)

#define WARNING_INTERVAL (10 * SECOND)

/// Players are the cause only if they take at least this share of a tick.
#define LEAST_SHARE 0.25

static uint64_t tick_interval(const world *played)
{
    return (uint64_t)((double)SECOND / played->speed /
                      rw_world_settings(played->physics)->tick_rate);
}

static void disable(stage *played, command_context *context, msg_ClientMessage change)
{
    if (world_apply(context, command_for(&change)->apply, &change))
        record_command(played, &change, 0, NULL);
}

#define DISABLING(member, its_id)                                                                  \
    (msg_ClientMessage)                                                                            \
    {                                                                                              \
        .which_command = msg_ClientMessage_##member##_tag,                                         \
        .member = {.id = (its_id), .has_disabled = true, .disabled = true},                        \
    }

static bool is_enabled_body(const rw_world *physics, uint32_t id)
{
    rw_body_def rigid;
    rw_soft_def soft;
    if (rw_world_read_body(physics, id, &rigid, NULL) == RW_OK)
        return !rigid.disabled;
    return rw_world_read_soft_body(physics, id, &soft, NULL) == RW_OK && !soft.settings.disabled;
}

/// By commands, so that it is recorded and announced like any other change.
static void disable_account(stage *played, command_context *context, uint32_t account,
                            msg_Overload *notice)
{
    converter *c = &context->convert;
    const rw_world *physics = context->world->physics;
    uint32_list bodies[] = {write_body_ids(c, physics), write_soft_ids(c, physics)};
    for (size_t is_soft = 0; is_soft < COUNT_OF(bodies); is_soft++) {
        for (size_t i = 0; i < bodies[is_soft].count; i++) {
            uint32_t id = bodies[is_soft].items[i];
            if ((uint32_t)rw_world_user_data(physics, id) != account ||
                !is_enabled_body(physics, id))
                continue;
            disable(played, context,
                    is_soft ? DISABLING(change_soft, id) : DISABLING(change_body, id));
            *LIST_APPEND(notice->bodies, c->memory) = id;
        }
    }
    uint32_list joints = write_joint_ids(c, physics, 0);
    for (size_t i = 0; i < joints.count; i++) {
        rw_joint_def def;
        rw_world_read_joint(physics, joints.items[i], &def, NULL);
        if ((uint32_t)rw_world_joint_user_data(physics, def.id) != account || def.disabled)
            continue;
        disable(played, context, DISABLING(change_joint, def.id));
        *LIST_APPEND(notice->joints, c->memory) = def.id;
    }
}

static const char *identity_of(stage *played, uint32_t account)
{
    EACH_CLIENT(each, &played->audience)
    {
        const char *player = client_as_player(each);
        if (player && player[0] && account_is_of(account, player))
            return player;
    }
    return NULL;
}

/// Returns whether there was anything to disable.
static bool shed(stage *played, uint32_t account, const char *reason)
{
    world *crowded = &played->sim.world;
    arena memory = {0};
    failure unused;
    msg_Changes changes = {0};
    command_context context = {.world = crowded,
                               .convert = world_converter(crowded, &memory, &unused),
                               .changes = &changes};
    msg_Overload *notice = LIST_APPEND(changes.overloads, &memory);
    disable_account(played, &context, account, notice);
    bool any = notice->bodies.count + notice->joints.count > 0;
    if (any) {
        char message[256];
        snprintf(message, sizeof message,
                 "the %s that one player added or moved are disabled (%zu in all), since %s",
                 notice->joints.count > 0 ? "joints" : "bodies",
                 notice->bodies.count + notice->joints.count, reason);
        notice->message = message;
        notice->player = identity_of(played, account);
        log_warning(played->name, "%s (player %s)", message,
                    notice->player ? notice->player : "gone");
        audience_world_changed(&played->audience, &changes);

        overload_guard *guard = &played->overload;
        size_t place = guard->barred_count++ % MAX_BARRED_PLAYERS;
        guard->barred[place].account = account;
        guard->barred[place].until = uv_hrtime() + BARRED_TIME;
        guard->closed_until = uv_hrtime() + CLOSED_TIME;
        guard->mean_work = 0;
        guard->is_slow = false;
    }
    arena_free(&memory);
    return any;
}

/// Sheds the costliest accounts, until what is left of a tick that took `work` fits its time.
/// Returns whether it shed any.
static bool shed_costliest(stage *played, cost_list costs, uint64_t work, const char *reason)
{
    double left = 1, players = 0, bearable = 0.75 * (double)tick_interval(&played->sim.world);
    for (size_t i = 0; i < costs.count; i++)
        players += costs.items[i].share;
    bool any = false;
    for (size_t i = 0; i < costs.count && players >= LEAST_SHARE * left; i++) {
        if (any && left * (double)work <= bearable)
            break;
        any |= shed(played, costs.items[i].account, reason);
        players -= costs.items[i].share;
        left -= costs.items[i].share;
    }
    return any;
}

static const char too_slow[] = "they made the world tick too slowly";

static void step_within_limit(stage *played)
{
    overload_guard *guard = &played->overload;
    world *stepped = &played->sim.world;
    uint64_t limit = later_of(later_of(MAX_DEBT, 3 * tick_interval(stepped)), 2 * guard->last_tick);
    for (;;) {
        transaction_begin(stepped);
        bool is_whole = profile_step(stepped, limit, &guard->samples, &guard->last_tick);
        arena memory = {0};
        cost_list costs =
            is_whole ? (cost_list){0} : profile_costs(stepped, &guard->samples, &memory);
        if (transaction_end(stepped, is_whole))
            return;
        // A second cause gets less time to show, and a scene that is slow by itself gets more.
        limit = shed_costliest(played, costs, guard->last_tick, too_slow)
                    ? later_of(limit / 2, later_of(MAX_DEBT / 4, 3 * tick_interval(stepped)))
                    : 2 * limit;
        arena_free(&memory);
    }
}

void overload_step(stage *played)
{
    world *stepped = &played->sim.world;
    if (stepped->has_authors && played->venue && !played->follows_records)
        step_within_limit(played);
    else
        world_step(stepped);
    rw_counts counts = rw_world_counts(stepped->physics);
    if (counts.held_bodies == 0 || uv_hrtime() < played->overload.next_warning)
        return;
    log_warning(played->name, "has no room for more than %u contacts, so %u bodies stand still",
                counts.pairs, counts.held_bodies);
    played->overload.next_warning = uv_hrtime() + WARNING_INTERVAL;
}

void overload_note_tick(stage *played, uint64_t work)
{
    overload_guard *guard = &played->overload;
    world *ticked = &played->sim.world;
    uint64_t interval = tick_interval(ticked), allowance = interval + interval / 4;
    bool is_full = rw_world_counts(ticked->physics).held_bodies > 0;
    // The tick that was broken off has been dealt with.
    uint64_t charge = guard->closed_until > uv_hrtime() ? sooner_of(work, guard->last_tick) : work;
    guard->mean_work += charge / 8 - guard->mean_work / 8;
    guard->is_slow = guard->mean_work > interval + interval / 2;
    guard->debt += is_full ? later_of(charge, allowance + interval) : charge;
    guard->debt -= sooner_of(guard->debt, allowance);
    if (guard->debt <= MAX_DEBT || !ticked->has_authors || played->follows_records)
        return;
    arena memory = {0};
    bool any = shed_costliest(played, profile_costs(ticked, &guard->samples, &memory), charge,
                              is_full ? "the world has no room for their contacts" : too_slow);
    guard->debt = any ? MAX_DEBT / 2 : 0;
    arena_free(&memory);
}

bool overload_admits(const stage *played, const char *player, failure *why)
{
    const overload_guard *guard = &played->overload;
    const world *served = &played->sim.world;
    uint64_t now = uv_hrtime();
    for (size_t i = 0; i < MAX_BARRED_PLAYERS; i++) {
        if (now < guard->barred[i].until && account_is_of(guard->barred[i].account, player))
            return fail(why, FAILURE_LIMIT,
                        "this player has overloaded the world, and can add to it again in %.0f s",
                        (double)(guard->barred[i].until - now) / SECOND + 0.5);
    }
    if (rw_world_counts(served->physics).held_bodies > 0)
        return fail(why, FAILURE_LIMIT, "the world has too many contacts for players to add to it");
    return (now >= guard->closed_until && (!guard->is_slow || served->paused)) ||
           fail(why, FAILURE_LIMIT, "the world ticks too slowly for players to add to it");
}

void overload_forget(overload_guard *guard)
{
    buffer_free(&guard->samples);
    *guard = (overload_guard){0};
}
