// Searches of a hull's vertices and facets. They look at all, four at a time: up to the limits
// that is about as fast as a walk along the edges, and no rounding can trap it.
#include "shapes/hull.h"

typedef rw_four_mask four_indices;

RW_INLINE rw_four heights_in(const rw_hull_block *block, rw_vector v)
{
    rw_four heights = block->c[0] * v.c[0] - block->offset;
    RW_EACH (i, RW_DIM - 1)
        heights += block->c[i + 1] * v.c[i + 1];
    return heights;
}

RW_INLINE four_indices pick(four_indices condition, four_indices yes, four_indices no)
{
    return (condition & yes) | (~condition & no);
}

/// The highest so far in each of the four places of a block.
typedef struct lane_maxima {
    rw_four heights;
    four_indices indices;
} lane_maxima;

RW_INLINE void update_maxima(lane_maxima *best, uint32_t block, rw_four heights)
{
    four_indices higher = heights > best->heights;
    best->indices = pick(higher, (four_indices){0, 1, 2, 3} + (int32_t)(4 * block), best->indices);
    best->heights = rw_four_max(heights, best->heights);
}

RW_INLINE uint32_t index_of_maximum(lane_maxima best, uint32_t count)
{
    RW_EACH (round, 2) { // against the next place, and then the next but one
        rw_four heights = round ? __builtin_shufflevector(best.heights, best.heights, 2, 3, 0, 1)
                                : __builtin_shufflevector(best.heights, best.heights, 1, 0, 3, 2);
        four_indices indices =
            round ? __builtin_shufflevector(best.indices, best.indices, 2, 3, 0, 1)
                  : __builtin_shufflevector(best.indices, best.indices, 1, 0, 3, 2);
        four_indices higher = heights > best.heights;
        best.indices = pick(higher, indices, best.indices);
        best.heights = rw_four_max(heights, best.heights);
    }
    uint32_t index = (uint32_t)best.indices[0];
    return index < count ? index : count - 1;
}

RW_INLINE uint32_t highest(const rw_hull_block *blocks, uint32_t count, rw_vector v)
{
    lane_maxima best = {heights_in(blocks, v), {0, 1, 2, 3}};
    for (uint32_t k = 1; k < (count + 3) / 4; k++)
        update_maxima(&best, k, heights_in(&blocks[k], v));
    return index_of_maximum(best, count);
}

uint32_t rw_farthest_vertex(const rw_hull *hull, rw_vector direction)
{
    return highest(hull->vertex_blocks, hull->vertex_count, direction);
}

uint32_t rw_highest_facet(const rw_hull *hull, rw_vector point)
{
    return highest(hull->facet_blocks, hull->facet_count, point);
}

uint32_t rw_separating_facet(const rw_hull *hull, const rw_hull *other, const rw_pose *pose)
{
    lane_maxima best = {(rw_four){0} - INFINITY, {0}};
    for (uint32_t k = 0; k < (hull->facet_count + 3) / 4; k++) {
        const rw_hull_block *own = &hull->facet_blocks[k];
        rw_hull_block planes = {.offset = -heights_in(own, pose->origin)}; // in the other's frame
        RW_EACH_AXIS (j)
            RW_EACH_AXIS (i)
                planes.c[j] += own->c[i] * pose->frame.axes[j].c[i];
        rw_four least = heights_in(&planes, other->vertices[0]);
        for (uint32_t v = 1; v < other->vertex_count; v++)
            least = rw_four_min(heights_in(&planes, other->vertices[v]), least);
        update_maxima(&best, k, least);
    }
    return index_of_maximum(best, hull->facet_count);
}

rw_bounds rw_hull_bounds(const rw_hull *hull, const rw_pose *pose)
{
    rw_bounds bounds = {pose->origin, pose->origin};
    for (int i = 0; i < RW_DIM; i++) {
        rw_vector axis;
        RW_EACH_AXIS (j)
            axis.c[j] = pose->frame.axes[j].c[i];
        rw_four low = {0}, high = {0};
        for (uint32_t k = 0; k < (hull->vertex_count + 3) / 4; k++) {
            rw_four x = heights_in(&hull->vertex_blocks[k], axis);
            low = rw_four_min(x, low);
            high = rw_four_max(x, high);
        }
        bounds.low.c[i] += rw_least_of(low);
        bounds.high.c[i] += rw_greatest_of(high);
    }
    return bounds;
}
