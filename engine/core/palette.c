#include "core/palette.h"

#include "core/memory.h"

static uint64_t further_words(const rw_palette *palette)
{
    return palette->more ? palette->more[0] : 0;
}

static uint64_t word_of(const rw_palette *palette, uint32_t index)
{
    if (index == 0)
        return palette->first;
    return index <= further_words(palette) ? palette->more[index] : 0;
}

bool rw_palette_has(const rw_palette *palette, uint32_t color)
{
    return word_of(palette, color / 64) >> color % 64 & 1;
}

uint32_t rw_first_free_color(const rw_palette *a, const rw_palette *b)
{
    for (uint32_t index = 0;; index++) {
        uint64_t unused = ~(word_of(a, index) | word_of(b, index));
        if (unused)
            return 64 * index + (uint32_t)__builtin_ctzll(unused);
    }
}

void rw_palette_toggle(rw_palette *palette, uint32_t color)
{
    uint32_t index = color / 64;
    uint64_t words = further_words(palette);
    if (index > words) {
        palette->more = rw_reallocate(palette->more, (index + 1) * sizeof(uint64_t));
        while (words < index)
            palette->more[++words] = 0;
        palette->more[0] = words;
    }
    *(index == 0 ? &palette->first : &palette->more[index]) ^= (uint64_t)1 << color % 64;
}

rw_palette rw_palette_copy(const rw_palette *palette)
{
    size_t size = (further_words(palette) + 1) * sizeof(uint64_t);
    return (rw_palette){palette->first, palette->more ? rw_copy(palette->more, size) : NULL};
}

void rw_palette_free(rw_palette *palette)
{
    free(palette->more);
}
