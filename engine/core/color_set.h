/// A bit set of the graph colours that a body's contacts use. All zeros is an empty set.
#ifndef RW_CORE_COLOR_SET_H
#define RW_CORE_COLOR_SET_H

#include <stdbool.h>
#include <stdint.h>

typedef struct rw_color_set {
    uint64_t first; ///< a bit for each of the first 64 colours, which is all that most bodies need
    uint64_t *more; ///< NULL, or a count of further words and then those
} rw_color_set;

bool rw_color_set_has(const rw_color_set *set, uint32_t color);

/// The lowest colour that neither has.
uint32_t rw_first_free_color(const rw_color_set *a, const rw_color_set *b);

/// Takes a colour that is free, or frees one that is taken.
void rw_color_set_toggle(rw_color_set *set, uint32_t color);

rw_color_set rw_color_set_copy(const rw_color_set *set);

void rw_color_set_free(rw_color_set *set);

#endif
