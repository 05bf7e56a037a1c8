#include "dynamics/contact_set.h"

#include <string.h>

#include "core/memory.h"

typedef uint32_t __attribute__((may_alias)) word;

static size_t words_per_contact(const rw_contact_set *set)
{
    return rw_contact_size(set->points) / sizeof(word);
}

static word *lane_of(const rw_contact_set *set, uint32_t index)
{
    uint32_t lane = index & (set->lanes - 1);
    return set->words + (index - lane) * words_per_contact(set) + lane;
}

RW_INLINE void copy_contact(const rw_contact_set *set, word *to, size_t to_stride, const word *from,
                            size_t from_stride)
{
    enum {
        HEAD = offsetof(rw_contact, points) / sizeof(word),
        POINT = sizeof(rw_contact_point) / sizeof(word),
    };
    RW_EACH (i, HEAD)
        to[i * to_stride] = from[i * from_stride];
    for (size_t first = HEAD, end = words_per_contact(set); first < end; first += POINT)
        RW_EACH (i, POINT)
            to[(first + i) * to_stride] = from[(first + i) * from_stride];
}

void rw_contact_set_prefetch(const rw_contact_set *set, uint32_t index)
{
    const char *first = (const char *)lane_of(set, index);
    size_t size = set->lanes * rw_contact_size(set->points);
#pragma GCC unroll 4
    for (size_t at = 0; at < size; at += RW_CACHE_LINE)
        __builtin_prefetch(first + at, 1);
}

RW_INLINE float float_at(const rw_contact_set *set, const word *lane, size_t offset)
{
    float value;
    memcpy(&value, &lane[offset / sizeof(word) * set->lanes], sizeof value);
    return value;
}

rw_contact_load rw_contact_set_load(const rw_contact_set *set, uint32_t index)
{
    const word *lane = lane_of(set, index);
    rw_contact_load sum = {0};
    uint32_t count = lane[offsetof(rw_contact, count) / sizeof(word) * set->lanes];
    for (uint32_t i = 0; i < count; i++) {
        size_t point = rw_contact_size(i);
        sum.impulse += float_at(set, lane, point + offsetof(rw_contact_point, impulse));
        sum.depth =
            rw_max(-float_at(set, lane, point + offsetof(rw_contact_point, separation)), sum.depth);
    }
    return sum;
}

rw_vector rw_contact_set_normal(const rw_contact_set *set, uint32_t index)
{
    rw_vector normal = {0};
    RW_EACH_AXIS (i)
        normal.c[i] =
            float_at(set, lane_of(set, index), offsetof(rw_contact, normal) + i * sizeof(float));
    return normal;
}

void rw_contact_set_read(const rw_contact_set *set, uint32_t index, rw_contact *contact)
{
    if (set->lanes == 8) // a known stride halves the cost
        copy_contact(set, (word *)contact, 1, lane_of(set, index), 8);
    else
        copy_contact(set, (word *)contact, 1, lane_of(set, index), set->lanes);
}

void rw_contact_set_write(rw_contact_set *set, uint32_t index, const rw_contact *contact)
{
    if (set->lanes == 8)
        copy_contact(set, lane_of(set, index), 8, (const word *)contact, 1);
    else
        copy_contact(set, lane_of(set, index), set->lanes, (const word *)contact, 1);
}

static void vacate(rw_contact_set *set, uint32_t index)
{
    static const rw_contact vacancies[RW_VACANT_SLOTS] = {{.a = 0, .b = 0}, {.a = 1, .b = 1}};
    rw_contact_set_write(set, index, &vacancies[set->points > 1]);
}

static uint32_t *copy_blocks(const rw_contact_set *set, uint32_t capacity)
{
    size_t block_size = set->lanes * rw_contact_size(set->points);
    return rw_copy_aligned(set->words, rw_block_count(set) * block_size, capacity * block_size);
}

static void resize(rw_contact_set *set, uint32_t blocks)
{
    uint32_t *words = copy_blocks(set, blocks);
    rw_free(set->words);
    set->words = words;
    set->capacity = blocks * set->lanes;
}

void rw_contact_set_clone(rw_contact_set *set)
{
    set->words = copy_blocks(set, rw_block_count(set));
    set->capacity = rw_block_count(set) * set->lanes;
}

static uint32_t roomy_block_count(const rw_contact_set *set)
{
    return rw_block_count(set) + rw_block_count(set) / 16 + 1;
}

uint32_t rw_contact_set_add(rw_contact_set *set, const rw_contact *contact)
{
    if (set->count == set->capacity)
        resize(set, roomy_block_count(set));
    if (set->count % set->lanes == 0)
        for (uint32_t lane = 1; lane < set->lanes; lane++)
            vacate(set, set->count + lane);
    rw_contact_set_write(set, set->count, contact);
    return set->count++;
}

uint32_t rw_contact_set_remove(rw_contact_set *set, uint32_t index)
{
    const word *last = lane_of(set, --set->count);
    uint32_t pair = last[offsetof(rw_contact, pair) / sizeof(word) * set->lanes];
    copy_contact(set, lane_of(set, index), set->lanes, last, set->lanes);
    vacate(set, set->count);
    if (set->capacity > 4 * set->count + 64)
        resize(set, roomy_block_count(set));
    return pair;
}
