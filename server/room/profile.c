#include "room/profile.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <uv.h>

#include "base/duration.h"
#include "sim/authors.h"

#define SAMPLE_INTERVAL (MILLISECOND / 10)

/// A longer gap between two samples counts as this much, since the process may have been stopped.
#define LONGEST_SAMPLE (100 * MILLISECOND)

typedef struct sample {
    uint32_t account;
    bool is_solving;
    uint64_t time;
} sample;

typedef struct sampler {
    uv_mutex_t lock; ///< for the threads of the step
    _Atomic uint64_t last;
    uint64_t elapsed, limit;
    buffer *samples;
} sampler;

static bool take_sample(void *context, bool solving, uint64_t a, uint64_t b)
{
    sampler *self = context;
    if (uv_hrtime() < self->last + SAMPLE_INTERVAL)
        return true;
    uv_mutex_lock(&self->lock);
    uint64_t now = uv_hrtime(), gap = now - self->last;
    sample taken = {account_for_tags(a, b), solving, gap < LONGEST_SAMPLE ? gap : LONGEST_SAMPLE};
    buffer_append(self->samples, &taken, sizeof taken);
    self->last = now;
    self->elapsed += taken.time;
    bool goes_on = self->elapsed < self->limit;
    uv_mutex_unlock(&self->lock);
    return goes_on;
}

bool profile_step(world *stepped, uint64_t limit, buffer *samples, uint64_t *elapsed)
{
    sampler self = {.last = uv_hrtime(), .limit = limit, .samples = samples};
    samples->size = 0;
    uv_mutex_init(&self.lock);
    bool is_whole = world_step_monitored(stepped, take_sample, &self);
    uv_mutex_destroy(&self.lock);
    *elapsed = self.elapsed;
    return is_whole;
}

typedef struct tally {
    cost_list costs;
    double total;
    arena *memory;
} tally;

static void charge(tally *sums, uint32_t account, double cost)
{
    sums->total += cost;
    cost_list *costs = &sums->costs;
    if (costs->count > 0 && costs->items[costs->count - 1].account == account)
        costs->items[costs->count - 1].share += cost;
    else if (account != 0)
        *LIST_APPEND(*costs, sums->memory) = (account_cost){account, cost};
}

static void charge_work(void *context, uint64_t a, uint64_t b, float work)
{
    charge(context, account_for_tags(a, b), work);
}

static int by_account(const void *left, const void *right)
{
    const account_cost *a = left, *b = right;
    return (a->account > b->account) - (a->account < b->account);
}

static int by_falling_share(const void *left, const void *right)
{
    const account_cost *a = left, *b = right;
    return (a->share < b->share) - (a->share > b->share);
}

cost_list profile_costs(const world *stepped, const buffer *samples, arena *memory)
{
    const sample *first = (const sample *)samples->data;
    size_t count = samples->size / sizeof *first;
    // A tick too short for a sample goes by the engine's guess alone.
    double solving = 1, elapsed = 1;
    for (size_t i = 0; i < count; i++) {
        solving += first[i].is_solving ? (double)first[i].time : 0;
        elapsed += (double)first[i].time;
    }
    tally all = {.memory = memory}, merged = all;
    rw_world_visit_work(stepped->physics, charge_work, &all);
    for (size_t i = 0; i < all.costs.count; i++)
        all.costs.items[i].share *= solving / all.total;
    for (size_t i = 0; i < count; i++)
        charge(&all, first[i].account, (double)first[i].time);
    if (all.costs.count == 0)
        return all.costs;
    qsort(all.costs.items, all.costs.count, sizeof(account_cost), by_account);
    for (size_t i = 0; i < all.costs.count; i++)
        charge(&merged, all.costs.items[i].account, all.costs.items[i].share / elapsed);
    if (merged.costs.count > 1)
        qsort(merged.costs.items, merged.costs.count, sizeof(account_cost), by_falling_share);
    return merged.costs;
}
