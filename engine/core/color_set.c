#include "core/color_set.h"

#include "core/memory.h"

static uint64_t extra_words(const rw_color_set *set)
{
    return set->more ? set->more[0] : 0;
}

static uint64_t word_of(const rw_color_set *set, uint32_t index)
{
    if (index == 0)
        return set->first;
    return index <= extra_words(set) ? set->more[index] : 0;
}

bool rw_color_set_has(const rw_color_set *set, uint32_t color)
{
    return word_of(set, color / 64) >> color % 64 & 1;
}

uint32_t rw_first_free_color(const rw_color_set *a, const rw_color_set *b)
{
    for (uint32_t index = 0;; index++) {
        uint64_t unused = ~(word_of(a, index) | word_of(b, index));
        if (unused)
            return 64 * index + (uint32_t)__builtin_ctzll(unused);
    }
}

void rw_color_set_toggle(rw_color_set *set, uint32_t color)
{
    uint32_t index = color / 64;
    uint64_t words = extra_words(set);
    if (index > words) {
        set->more = rw_reallocate(set->more, (index + 1) * sizeof(uint64_t));
        while (words < index)
            set->more[++words] = 0;
        set->more[0] = words;
    }
    *(index == 0 ? &set->first : &set->more[index]) ^= (uint64_t)1 << color % 64;
}

rw_color_set rw_color_set_copy(const rw_color_set *set)
{
    size_t size = (extra_words(set) + 1) * sizeof(uint64_t);
    return (rw_color_set){set->first, set->more ? rw_copy(set->more, size) : NULL};
}

void rw_color_set_free(rw_color_set *set)
{
    rw_free(set->more);
}
