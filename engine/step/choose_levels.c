/// Gives each island the level that its bodies ask for, as far as that is worth its cost. Here an
/// island is made by pairs and joints, so that it has all that its bodies may touch in this tick.
#include "step/stages.h"

#include "joints/passes.h"
#include "soft/hooks.h"
#include "step/demand.h"
#include "step/prefetch.h"
#include "world/island.h"

enum {
    SIZE_CLASSES = 33, ///< of islands, by the logarithm of their work
    NORMAL_UNIT = 64,
    STRAIN_UNIT = 256, ///< strains are summed as integers, so that their order does not matter
};

static rw_island *island_of(const rw_world *world, uint32_t slot)
{
    rw_island *islands = world->scratch->islands.items;
    uint32_t at = world->scratch->island_by_slot.items[slot];
    if (at == RW_NONE)
        return NULL;
    while (islands[at].parent != at)
        at = islands[at].parent = islands[islands[at].parent].parent;
    return &islands[at];
}

/// `a` may be a fixed body, or RW_NONE.
static void join(rw_world *world, uint32_t a, uint32_t b, uint32_t work)
{
    rw_island *first = a == RW_NONE ? NULL : island_of(world, a), *second = island_of(world, b);
    if (first && second && first != second) {
        rw_island *kept = first->bodies > second->bodies ? first : second;
        rw_island *merged = kept == first ? second : first;
        merged->parent = kept->parent;
        kept->bodies += merged->bodies;
        kept->pairs += merged->pairs;
        kept->work += merged->work;
        second = kept;
    }
    rw_island *island = second ? second : first;
    if (island) {
        island->pairs++;
        island->work += work;
    }
}

static void join_by_joint(rw_world *world, uint32_t a, uint32_t b)
{
    join(world, a, b, RW_JOINT_WORK);
}

#define EACH_DYNAMIC(body, slot, world)                                                            \
    for (uint32_t at = 0, slot; at < (world)->bodies.awake.count; at++)                            \
        for (rw_body * (body) = rw_body_at(world, (slot) = (world)->bodies.awake.items[at]);       \
             (body) && (body)->kind == RW_DYNAMIC; (body) = NULL)

#define EACH_ISLAND(island, scratch)                                                               \
    for (rw_island * (island) = (scratch)->islands.items;                                          \
         (island) < (scratch)->islands.items + (scratch)->islands.count; (island)++)               \
        if ((island) == &(scratch)->islands.items[(island)->parent])

static void find_islands(rw_world *world)
{
    rw_scratch *scratch = world->scratch;
    while (scratch->island_by_slot.count < world->bodies.all.count)
        *rw_append(&scratch->island_by_slot) = RW_NONE;
    EACH_DYNAMIC (body, slot, world) {
        uint32_t index = scratch->island_by_slot.items[slot] = scratch->islands.count;
        *rw_append(&scratch->islands) =
            (rw_island){.parent = index, .bodies = 1, .work = 1, .level = RW_LEVELS};
    }
    for (uint32_t i = 0; i < world->pairs.active.count; i++) {
        const rw_active_pair *active = &world->pairs.active.items[i];
        const rw_pair *pair = &world->pairs.all.items[active->pair];
        uint32_t later = rw_item_ahead(&world->pairs.active, i, 2 * RW_PAIRS_AHEAD).pair;
        __builtin_prefetch(&world->pairs.all.items[later].solid);
        if (pair->solid)
            join(world, active->a, active->b, pair->touching);
    }
    rw_visit_awake_joints(world, join_by_joint);
}

/// A column of n bodies buckles once n^2 times the strain at its foot passes 2, as Greenhill found.
static float slenderness_at(const rw_world *world, const rw_active_pair *active, float force)
{
    float weight =
        rw_body_at(world, active->b)->mass * rw_length(rw_vector_from(world->def.gravity));
    if (force <= RW_SHORT_COLUMN * weight)
        return 1;
    float height = rw_min(force / weight, (float)island_of(world, active->b)->bodies);
    return rw_clamp(height, RW_SHORT_COLUMN, RW_TALLEST_COLUMN) / RW_SHORT_COLUMN;
}

static bool is_full_review(const rw_world *world)
{
    return world->tick % RW_LEVEL_INTERVAL == 1;
}

void rw_decay_demands(rw_world *world)
{
    if (!is_full_review(world))
        return;
    EACH_DYNAMIC (body, slot, world) {
        body->demand = body->demand > 1 ? RW_DEMAND_DECAY * body->demand : 0;
        body->strain = 0;
    }
}

static void count_contact(rw_world *world, uint32_t slot, rw_vector normal)
{
    uint32_t at = world->scratch->island_by_slot.items[slot];
    if (at == RW_NONE)
        return;
    rw_island *own = &world->scratch->islands.items[at];
    own->contacts++;
    // In whole numbers, so that the order does not matter.
    RW_EACH_AXIS (i)
        own->normals[i] += (int32_t)(NORMAL_UNIT * normal.c[i]);
}

static bool is_surrounded(const rw_world *world, uint32_t slot)
{
    const rw_island *own =
        &world->scratch->islands.items[world->scratch->island_by_slot.items[slot]];
    rw_vector sum = {0};
    RW_EACH_AXIS (i)
        sum.c[i] = (float)own->normals[i];
    return rw_length(sum) < 0.7f * NORMAL_UNIT * (float)own->contacts;
}

/// A contact at rest is not updated, so its load is measured here.
static void measure_contact_strains(rw_world *world)
{
    for (uint32_t i = 0; i < world->pairs.active.count; i++) {
        const rw_active_pair *active = &world->pairs.active.items[i];
        const rw_pair *pair = &world->pairs.all.items[active->pair];
        if (!rw_has_contact(pair) || pair->location.sleeping)
            continue;
        rw_body *a = rw_body_at(world, active->a), *b = rw_body_at(world, active->b);
        const rw_contact_set *set = rw_set_of(&world->graph, pair->location);
        rw_contact_load contact_load = rw_contact_set_load(set, pair->location.index);
        rw_vector normal = rw_contact_set_normal(set, pair->location.index);
        count_contact(world, active->a, rw_negate(normal));
        count_contact(world, active->b, normal);
        if (contact_load.depth == 0)
            continue;
        float force = rw_force_of(world, b, contact_load.impulse);
        float thickness = rw_thickness_of(a, &rw_part_of(world, pair->colliders[0])->convex,
                                          &rw_part_of(world, pair->colliders[1])->convex);
        float strain = rw_strain_of(rw_compression_of(world, a, b, contact_load), thickness);
        float slenderness = pair->location.multipoint ? slenderness_at(world, active, force) : 1;
        b->strain = rw_max(b->strain, strain);
        b->demand = rw_max(b->demand, sqrtf(strain) * slenderness);
    }
}

static void sum_demands(rw_world *world)
{
    EACH_DYNAMIC (body, slot, world) {
        rw_island *island = island_of(world, slot);
        island->demand = rw_max(island->demand, body->demand);
        island->strain += (uint64_t)(body->strain * STRAIN_UNIT);
        island->level = body->level < island->level ? body->level : island->level;
        island->touches_soft |= world->softs && rw_touches_soft(world, slot);
    }
}

static uint32_t size_class_of(const rw_island *island)
{
    return 32 - (uint32_t)__builtin_clz(island->work);
}

/// Small islands get all that they ask for. The more work asks along with an island, not counting
/// larger ones, the more error it is left with, but its mean strain stays bounded.
static void meet_demands(const rw_world *world)
{
    rw_scratch *scratch = world->scratch;
    uint64_t asking[SIZE_CLASSES] = {0};
    EACH_ISLAND (island, scratch)
        asking[size_class_of(island)] += island->demand > 1 ? island->work : 0;
    for (int size = 1; size < SIZE_CLASSES; size++)
        asking[size] += asking[size - 1];
    EACH_ISLAND (island, scratch) {
        float own = rw_max((float)island->work / RW_EXACT_WORK, 1);
        float all = (float)asking[size_class_of(island)] / RW_EXACT_WORK;
        island->tolerance = rw_max(own * own * own, all);
        float strain = (float)island->strain / ((float)island->bodies * STRAIN_UNIT);
        float demand = rw_max(island->demand / island->tolerance,
                              sqrtf(strain * (RW_MAX_STRAIN / RW_MAX_MEAN_STRAIN)));
        uint32_t least = rw_level_for(world, demand),
                 most = rw_level_for(world, RW_LEVEL_HYSTERESIS * demand);
        island->level = island->level < least ? least : island->level > most ? most : island->level;
        // Soft bodies take their steps at level 0.
        island->level = island->touches_soft ? 0 : island->level;
    }
}

/// The highest level at which the world's extra work stays within its bound.
static uint32_t affordable_level(const rw_world *world)
{
    uint64_t work[RW_LEVELS] = {0}, extra = 0;
    EACH_ISLAND (island, world->scratch)
        work[island->level] += island->work + island->pairs / RW_PAIRS_PER_WORK;
    for (int level = RW_LEVELS - 2; level >= 0; level--)
        work[level] += work[level + 1];
    uint32_t level = 0;
    for (; level < RW_LEVELS - 1; level++) {
        extra += work[level + 1] * rw_cost_of_rising(world, level, level + 1);
        if (extra > RW_MAX_EXTRA_WORK)
            break;
    }
    return level;
}

static void review_islands(rw_world *world, bool is_full)
{
    rw_scratch *scratch = world->scratch;
    find_islands(world);
    if (is_full)
        measure_contact_strains(world);
    sum_demands(world);
    meet_demands(world);
    uint32_t highest = affordable_level(world);
    EACH_DYNAMIC (body, slot, world) {
        const rw_island *island = island_of(world, slot);
        rw_change_level(world, slot, island->level < highest ? island->level : highest, false);
        body->tolerance = island->tolerance;
        body->promoted = false;
        if (is_full)
            body->buried = island->work > RW_EXACT_WORK && is_surrounded(world, slot);
    }
    EACH_DYNAMIC (body, slot, world)
        scratch->island_by_slot.items[slot] = RW_NONE;
    rw_clear_scratch(&scratch->islands);
}

static void list_by_level(rw_world *world)
{
    rw_scratch *scratch = world->scratch;
    for (int level = 0; level < RW_LEVELS; level++)
        rw_clear_scratch(&scratch->batches[level]);
    rw_clear_scratch(&scratch->kinematic);
    for (uint32_t i = 0; world->bodies.raised_count > 0 && i < world->bodies.awake.count; i++) {
        uint32_t slot = world->bodies.awake.items[i];
        const rw_body *body = rw_body_at(world, slot);
        if (body->level > 0)
            *rw_append(&scratch->batches[body->level]) = slot;
        else if (body->kind != RW_DYNAMIC)
            *rw_append(&scratch->kinematic) = slot;
    }
}

static bool is_out_of_step(const rw_world *world, uint32_t slot)
{
    const rw_body *body = rw_body_at(world, slot);
    RW_EACH_EDGE (edge, world, slot)
        if (rw_is_across_levels(world, rw_pair_at(world, edge / 2)))
            return true;
    return body->promoted || rw_needs_higher_level(body) ||
           (world->softs && rw_touches_soft(world, slot));
}

void rw_choose_levels(rw_world *world)
{
    rw_scratch *scratch = world->scratch;
    bool is_full = is_full_review(world);
    bool may_rise = rw_level_for(world, INFINITY) > 0;
    bool reviews = (may_rise && (rw_add_joint_demands(world) || scratch->lacks_level)) || is_full;
    list_by_level(world);
    for (int level = 1; level < RW_LEVELS; level++)
        for (uint32_t i = 0; i < scratch->batches[level].count && !reviews; i++)
            reviews = is_out_of_step(world, scratch->batches[level].items[i]);
    if (reviews) {
        review_islands(world, is_full);
        list_by_level(world);
    }
}
