/// Runs the subticks of all levels in the order of their ends. Level 0 has one, which comes last.
#include "step/stages.h"

#include "core/tuning.h"
#include "joints/passes.h"
#include "soft/hooks.h"
#include "world/island.h"
#include "world/joints.h"
#include "world/level.h"
#include "world/monitor.h"

/// Solves and moves these bodies, for the span that ends at the clock.
static void advance(rw_world *world, uint32_t batch, uint32_t level, uint32_t span,
                    const rw_indices *slots)
{
    world->subtick = (rw_subtick){
        .batch = batch,
        .slots = slots,
        .start = world->clock - span,
        .substeps = world->def.substeps * (span / rw_span_of(level)),
        .time = rw_seconds_of(world, span),
        .substep = world->substep_time * rw_tick_fraction(level),
    };
    rw_run_stage(world, RW_SOLVER, rw_solve);
    rw_run_stage(world, RW_MOVING, rw_move_bodies);
    world->subtick.start = 0;
}

/// Without those that have left it, for a higher level or for good.
static const rw_indices *bodies_at(rw_world *world, uint32_t level)
{
    rw_indices *slots = &world->scratch->batches[level];
    RW_KEEP_IF(slot, slots, rw_body_at(world, *slot)->level == level);
    return slots;
}

/// Those above 0 that have bodies, and whose subtick ends at the clock.
#define EACH_DUE_LEVEL(level, world)                                                               \
    for (uint32_t level = RW_LEVELS - 1; (level) > 0 && (world)->clock % rw_span_of(level) == 0;   \
         (level)--)                                                                                \
        if (bodies_at(world, level)->count > 0)

static void advance_level_0(rw_world *world)
{
    rw_indices *rest = &world->scratch->batches[0];
    const rw_indices *awake = &world->bodies.awake;
    for (uint32_t i = 0; world->bodies.raised_count > 0 && i < awake->count; i++)
        if (rw_body_at(world, awake->items[i])->level == 0)
            *rw_append(rest) = awake->items[i];
    advance(world, 0, 0, RW_WHOLE_TICK, world->bodies.raised_count > 0 ? rest : awake);
}

static void add_late_body(rw_world *world, uint32_t slot)
{
    rw_indices *late = &world->scratch->batches[RW_LATE_BATCH];
    rw_body *body = rw_body_at(world, slot);
    bool fits = late->count == 0 || body->level == rw_body_at(world, late->items[0])->level;
    if (!body->listed && fits && body->kind == RW_DYNAMIC && rw_is_awake(body)) {
        body->listed = true;
        *rw_append(late) = slot;
    }
}

/// Lists a body's island and returns its work, or gives up past RW_EXACT_WORK.
static uint32_t list_late_island(rw_world *world, uint32_t first)
{
    rw_indices *late = &world->scratch->batches[RW_LATE_BATCH];
    uint32_t work = 0, limit = RW_EXACT_WORK;
    late->count = 0;
    add_late_body(world, first);
    for (uint32_t i = 0; i < late->count && work <= limit; i++) {
        uint32_t slot = late->items[i];
        work += rw_body_at(world, slot)->first_joint == RW_NONE ? 1 : 1 + RW_JOINT_WORK;
        work += world->softs && rw_touches_soft(world, slot) ? limit : 0;
        RW_EACH_EDGE (edge, world, slot) {
            work += rw_has_contact(rw_pair_at(world, edge / 2));
            if (rw_pair_at(world, edge / 2)->solid)
                add_late_body(world, rw_body_at_edge(world, edge ^ 1));
        }
        rw_visit_joined(world, slot, add_late_body);
    }
    for (uint32_t i = 0; i < late->count; i++)
        rw_body_at(world, late->items[i])->listed = false;
    return work;
}

/// Brings a body's island up to the clock, and to the highest of these levels that the budget
/// allows. If there is none it stays as it is until the next tick.
static void promote(rw_world *world, uint32_t slot, uint32_t least, uint32_t level,
                    uint64_t *budget)
{
    uint32_t own = rw_body_at(world, slot)->level, work = list_late_island(world, slot);
    while (level >= least && work * rw_cost_of_rising(world, own, level) > *budget)
        level--;
    if (level < least || work > RW_EXACT_WORK)
        return;
    *budget -= work * rw_cost_of_rising(world, own, level);
    const rw_indices *late = &world->scratch->batches[RW_LATE_BATCH];
    uint32_t lag = rw_lag_of(world, rw_body_at(world, slot));
    if (lag > 0) {
        for (uint32_t i = 0; i < late->count; i++)
            rw_change_level(world, late->items[i], level, true);
        advance(world, RW_LATE_BATCH, level, lag, late);
    }
    for (uint32_t i = 0; i < late->count; i++) {
        rw_body *body = rw_body_at(world, late->items[i]);
        if (body->id == 0) // it has left the world
            continue;
        rw_change_level(world, late->items[i], level, false);
        body->promoted = true;
        *rw_append(&world->scratch->batches[level]) = late->items[i];
        RW_EACH_EDGE (edge, world, late->items[i])
            rw_activate_pair(world, edge / 2);
    }
}

/// Takes the listed ids in their order, since the budget may not last for all.
#define EACH_IN_ID_ORDER(slot, world, ids)                                                         \
    for (uint32_t at = (rw_sort(ids, rw_compare_indices), 0), slot;                                \
         at < (ids)->count && rw_report_solving(world); at++)                                      \
        if (((slot) = rw_id_map_find(&(world)->bodies.by_id, (ids)->items[at])) != RW_NONE)

static uint32_t level_wanted_by(const rw_world *world, const rw_body *body)
{
    return rw_level_for(world, body->demand / body->tolerance);
}

/// A load or an impact that has come within the tick does not wait for the next.
static void promote_demanding(rw_world *world, uint32_t level, uint64_t *budget)
{
    rw_indices *ids = &world->scratch->body_list;
    const rw_indices *slots = bodies_at(world, level);
    for (uint32_t i = 0; i < slots->count; i++)
        if (rw_needs_higher_level(rw_body_at(world, slots->items[i])))
            *rw_append(ids) = rw_body_at(world, slots->items[i])->id;
    EACH_IN_ID_ORDER (slot, world, ids) {
        const rw_body *body = rw_body_at(world, slot);
        if (body->level < level_wanted_by(world, body))
            promote(world, slot, body->level + 1, level_wanted_by(world, body), budget);
    }
    rw_clear_scratch(ids);
}

/// The bodies of a level take along those of lower levels that they have come near.
static void promote_neighbours(rw_world *world, uint32_t level, uint64_t *budget)
{
    rw_indices *ids = &world->scratch->body_list;
    const rw_indices *slots = bodies_at(world, level);
    for (uint32_t i = 0; i < slots->count; i++)
        RW_EACH_EDGE (edge, world, slots->items[i])
            if (rw_is_across_levels(world, rw_pair_at(world, edge / 2)))
                *rw_append(ids) = rw_body_at(world, rw_body_at_edge(world, edge ^ 1))->id;
    EACH_IN_ID_ORDER (slot, world, ids)
        if (rw_body_at(world, slot)->level < level)
            promote(world, slot, level, level, budget);
    rw_clear_scratch(ids);
}

static void collide_due_levels(rw_world *world, uint64_t *budget)
{
    rw_run_stage(world, RW_MOVING, rw_sweep_fast_bodies);
    rw_run_stage(world, RW_BROAD_PHASE, rw_find_more_pairs);
    EACH_DUE_LEVEL (level, world)
        promote_neighbours(world, level, budget);
    rw_run_stage(world, RW_MOVING, rw_sweep_fast_bodies);
    EACH_DUE_LEVEL (level, world)
        rw_list_due_pairs(world, bodies_at(world, level));
    rw_run_stage(world, RW_NARROW_PHASE, rw_update_due_contacts);
    EACH_DUE_LEVEL (level, world)
        promote_demanding(world, level, budget);
}

static uint32_t highest_level(const rw_world *world)
{
    uint32_t level = RW_LEVELS - 1;
    while (level > 0 && world->scratch->batches[level].count == 0)
        level--;
    return level;
}

void rw_run_subticks(rw_world *world)
{
    uint64_t budget = RW_MAX_EXTRA_WORK / 2;
    uint32_t repeats = world->repeat_budget + RW_MAX_REPEATED_WORK / RW_REPEATED_WORK_TICKS;
    world->repeat_budget = repeats < RW_MAX_REPEATED_WORK ? repeats : RW_MAX_REPEATED_WORK;
    while (!rw_is_stopped(world)) {
        uint32_t span = rw_span_of(highest_level(world));
        world->clock += span - world->clock % span;
        EACH_DUE_LEVEL (level, world)
            advance(world, level, level, rw_span_of(level), bodies_at(world, level));
        if (world->clock == RW_WHOLE_TICK)
            break;
        collide_due_levels(world, &budget);
    }
    advance_level_0(world);
    rw_run_stage(world, RW_MOVING, rw_sweep_fast_bodies);
    world->clock = 0;
}
