#include "room/watchdog.h"

#include <stdlib.h>

#include "base/log.h"
#include "room/commit.h"
#include "room/profile.h"
#include "sim/authors.h"
#include "sim/commands.h"
#include "sim/convert/body.h"
#include "sim/convert/joint.h"
#include "sim/convert/soft.h"

/// By how much ticks may overrun their time. A shorter burst passes, as when a pile is dropped.
#define MAX_DEBT (500 * MILLISECOND)

/// After an overload: for how long no player adds anything, and for how long its cause does not.
#define CLOSED_TIME SECOND
#define BAN_TIME (10 * SECOND)

/// Players are the cause only if they take at least this share of a tick.
#define LEAST_SHARE 0.25

static uint64_t tick_interval(const world *served)
{
    return (uint64_t)((double)SECOND / served->speed /
                      rw_world_settings(served->physics)->tick_rate);
}

static void disable(struct room *room, command_context *context, msg_ClientMessage disabling)
{
    room_commit(room, context, (change){&disabling, .defers_broadcast = true});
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
static void disable_account(struct room *room, command_context *context, uint32_t account,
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
            disable(room, context,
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
        disable(room, context, DISABLING(change_joint, def.id));
        *LIST_APPEND(notice->joints, c->memory) = def.id;
    }
}

static const char *identity_of(struct room *room, uint32_t account)
{
    EACH_CLIENT(each, &room->clients)
    {
        const char *player = client_as_player(each);
        if (player && player[0] && account_is_of(account, player))
            return player;
    }
    return NULL;
}

/// Returns whether there was anything to disable.
static bool shed(struct room *room, uint32_t account, const char *reason)
{
    arena memory = {0};
    failure unused;
    msg_Changes changes = {0};
    command_context context = world_context(&room->sim.world, &changes, &memory, &unused);
    msg_Overload *notice = LIST_APPEND(changes.overloads, &memory);
    disable_account(room, &context, account, notice);
    bool any = notice->bodies.count + notice->joints.count > 0;
    if (any) {
        char message[256];
        snprintf(message, sizeof message,
                 "the %s that one player added or moved are disabled (%zu in all), since %s",
                 notice->joints.count > 0 ? "joints" : "bodies",
                 notice->bodies.count + notice->joints.count, reason);
        notice->message = message;
        notice->player = identity_of(room, account);
        log_warning(room->name, "%s (player %s)", message,
                    notice->player ? notice->player : "gone");
        broadcast_changes(&room->clients, &changes);

        watchdog_state *state = &room->watchdog;
        size_t slot = state->ban_count++ % MAX_BANNED_PLAYERS;
        state->bans[slot].account = account;
        state->bans[slot].until = uv_hrtime() + BAN_TIME;
        state->closed_until = uv_hrtime() + CLOSED_TIME;
        state->mean_work = 0;
        state->is_slow = false;
    }
    arena_free(&memory);
    return any;
}

/// Sheds the costliest accounts, until what is left of a tick that took `work` fits its time.
/// Returns whether it shed any.
static bool shed_costliest(struct room *room, cost_list costs, uint64_t work, const char *reason)
{
    double left = 1, players = 0, budget = 0.75 * (double)tick_interval(&room->sim.world);
    for (size_t i = 0; i < costs.count; i++)
        players += costs.items[i].share;
    bool any = false;
    for (size_t i = 0; i < costs.count && players >= LEAST_SHARE * left; i++) {
        if (any && left * (double)work <= budget)
            break;
        any |= shed(room, costs.items[i].account, reason);
        players -= costs.items[i].share;
        left -= costs.items[i].share;
    }
    return any;
}

static const char too_slow[] = "they made the world tick too slowly";

static void step_within_limit(struct room *room)
{
    watchdog_state *state = &room->watchdog;
    world *stepped = &room->sim.world;
    uint64_t limit = later_of(later_of(MAX_DEBT, 3 * tick_interval(stepped)), 2 * state->last_tick);
    for (;;) {
        transaction_begin(stepped);
        bool is_whole = profile_step(stepped, limit, &state->samples, &state->last_tick);
        arena memory = {0};
        cost_list costs =
            is_whole ? (cost_list){0} : profile_costs(stepped, &state->samples, &memory);
        if (transaction_end(stepped, is_whole))
            return;
        // A second cause gets less time to show, and a scene that is slow by itself gets more.
        limit = shed_costliest(room, costs, state->last_tick, too_slow)
                    ? later_of(limit / 2, later_of(MAX_DEBT / 4, 3 * tick_interval(stepped)))
                    : 2 * limit;
        arena_free(&memory);
    }
}

void watchdog_step(struct room *room)
{
    world *stepped = &room->sim.world;
    if (stepped->has_authors && room->server && room->mode == ROOM_LIVE)
        step_within_limit(room);
    else
        world_step(stepped);
    rw_counts counts = rw_world_counts(stepped->physics);
    if (counts.held_bodies > 0 &&
        rate_limiter_try(&room->watchdog.warnings, uv_hrtime(), WARNING_INTERVAL, WARNING_INTERVAL))
        log_warning(room->name, "has no room for more than %u contacts, so %u bodies stand still",
                    counts.pairs, counts.held_bodies);
}

void watchdog_note_tick(struct room *room, uint64_t work)
{
    watchdog_state *state = &room->watchdog;
    world *ticked = &room->sim.world;
    uint64_t interval = tick_interval(ticked), allowance = interval + interval / 4;
    bool is_full = rw_world_counts(ticked->physics).held_bodies > 0;
    // The tick that was aborted has been dealt with.
    uint64_t charge = state->closed_until > uv_hrtime() ? sooner_of(work, state->last_tick) : work;
    state->mean_work += charge / 8 - state->mean_work / 8;
    state->is_slow = state->mean_work > interval + interval / 2;
    state->debt += is_full ? later_of(charge, allowance + interval) : charge;
    state->debt -= sooner_of(state->debt, allowance);
    if (state->debt <= MAX_DEBT || !ticked->has_authors || room->mode != ROOM_LIVE)
        return;
    arena memory = {0};
    bool any = shed_costliest(room, profile_costs(ticked, &state->samples, &memory), charge,
                              is_full ? "the world has no room for their contacts" : too_slow);
    state->debt = any ? MAX_DEBT / 2 : 0;
    arena_free(&memory);
}

static bool admits_player(const struct room *room, const char *player, failure *why)
{
    const watchdog_state *state = &room->watchdog;
    const world *served = &room->sim.world;
    uint64_t now = uv_hrtime();
    for (size_t i = 0; i < MAX_BANNED_PLAYERS; i++) {
        if (now < state->bans[i].until && account_is_of(state->bans[i].account, player))
            return fail(why, FAILURE_LIMIT,
                        "this player has overloaded the world, and can add to it again in %.0f s",
                        (double)(state->bans[i].until - now) / SECOND + 0.5);
    }
    if (rw_world_counts(served->physics).held_bodies > 0)
        return fail(why, FAILURE_LIMIT, "the world has too many contacts for players to add to it");
    return (now >= state->closed_until && (!state->is_slow || served->paused)) ||
           fail(why, FAILURE_LIMIT, "the world ticks too slowly for players to add to it");
}

bool watchdog_admits(const struct room *room, const char *player, const msg_ClientMessage *message,
                     failure *why)
{
    return !command_takes_memory(message) ||
           ((!player || admits_player(room, player, why)) && server_has_memory(room->server, why));
}
