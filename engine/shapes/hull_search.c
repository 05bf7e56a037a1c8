// Searches of a hull's vertices and facets. They look at all, four at a time: up to the limits
// that is about as fast as a walk along the edges, and no rounding can trap it.
#include "shapes/hull.h"

typedef int32_t four_indices __attribute__((vector_size(16)));

RW_INLINE rw_four heights_in(const rw_block *block, rw_vector v)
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

RW_INLINE uint32_t highest(const rw_block *blocks, uint32_t count, rw_vector v)
{
    four_indices indices = {0, 1, 2, 3}, best_indices = indices;
    rw_four best = heights_in(blocks, v);
    for (uint32_t k = 1; k < (count + 3) / 4; k++) {
        rw_four heights = heights_in(&blocks[k], v);
        four_indices higher = heights > best;
        indices += 4;
        best_indices = pick(higher, indices, best_indices);
        best = (rw_four)pick(higher, (four_indices)heights, (four_indices)best);
    }
    int low = best[1] > best[0], high = 2 + (best[3] > best[2]);
    uint32_t index = (uint32_t)best_indices[best[high] > best[low] ? high : low];
    return index < count ? index : count - 1;
}

uint32_t rw_farthest_vertex(const rw_hull *hull, rw_vector direction)
{
    return highest(hull->vertex_blocks, hull->vertex_count, direction);
}

uint32_t rw_highest_facet(const rw_hull *hull, rw_vector point)
{
    return highest(hull->facet_blocks, hull->facet_count, point);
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
            low = (rw_four)pick(x < low, (four_indices)x, (four_indices)low);
            high = (rw_four)pick(x > high, (four_indices)x, (four_indices)high);
        }
        bounds.low.c[i] += rw_min(rw_min(low[0], low[1]), rw_min(low[2], low[3]));
        bounds.high.c[i] += rw_max(rw_max(high[0], high[1]), rw_max(high[2], high[3]));
    }
    return bounds;
}
