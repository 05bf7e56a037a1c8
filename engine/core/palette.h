/// The colours that a body's constraints have taken. All zeros is an empty palette.
#ifndef RW_CORE_PALETTE_H
#define RW_CORE_PALETTE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct rw_palette {
    uint64_t first; ///< a bit for each of the first 64 colours, which is all that most bodies need
    uint64_t *more; ///< NULL, or a count of further words and then those
} rw_palette;

bool rw_palette_has(const rw_palette *palette, uint32_t color);

/// The lowest colour that neither has.
uint32_t rw_first_free_color(const rw_palette *a, const rw_palette *b);

/// Takes a colour that is free, or frees one that is taken.
void rw_palette_toggle(rw_palette *palette, uint32_t color);

rw_palette rw_palette_copy(const rw_palette *palette);

void rw_palette_free(rw_palette *palette);

#endif
