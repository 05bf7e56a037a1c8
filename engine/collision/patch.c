#include "collision/patch.h"

/// Two corners of a polytope are the ends of an edge only if they share rank - 1 planes.
RW_INLINE bool share_an_edge(uint64_t shared, int rank)
{
    RW_EACH (k, RW_DIM - 3)
        shared &= k < rank - 2 ? shared - 1 : shared;
    return shared != 0 || rank < 2;
}

// One step of Motzkin's double description method.
void rw_patch_cut(rw_patch *patch, rw_vector normal, float offset, uint64_t plane)
{
    rw_vector lost[RW_MAX_CORNERS];
    uint64_t lost_planes[RW_MAX_CORNERS];
    float depths[RW_MAX_CORNERS], heights[RW_MAX_CORNERS];
    int kept = 0, lost_count = 0;
    for (int k = 0; k < patch->count; k++) {
        rw_vector corner = patch->corners[k];
        uint64_t planes = patch->planes[k];
        float height = rw_dot(corner, normal) - offset;
        patch->corners[kept] = lost[lost_count] = corner;
        patch->planes[kept] = lost_planes[lost_count] = planes;
        depths[kept] = -height;
        heights[lost_count] = height;
        kept += height <= 0;
        lost_count += !(height <= 0);
    }
    int count = kept;
    for (int out = 0; out < lost_count; out++) {
        for (int in = 0; in < kept; in++) {
            uint64_t shared = patch->planes[in] & lost_planes[out];
            if (!share_an_edge(shared, patch->rank) || count == RW_MAX_CORNERS)
                continue;
            rw_vector edge = rw_sub(lost[out], patch->corners[in]);
            float fraction = depths[in] / (depths[in] + heights[out]);
            patch->corners[count] = rw_add_scaled(patch->corners[in], edge, fraction);
            patch->planes[count++] = shared | plane;
        }
    }
    patch->count = count;
}
