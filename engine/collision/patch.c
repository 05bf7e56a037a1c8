#include "collision/patch.h"

#include "shapes/spread.h"

/// Whether at least this many are set.
RW_INLINE bool has_bits(uint64_t bits, int count)
{
    for (int k = 1; k < count; k++)
        bits &= bits - 1;
    return bits != 0 || count < 1;
}

/// Where more planes meet in a corner than its rank needs, those can be the planes of a larger
/// face, which then has a third corner.
static bool has_third_corner(uint64_t shared, const uint64_t *kept, int kept_count,
                             const uint64_t *lost, int lost_count)
{
    int count = 0;
    for (int k = 0; k < kept_count; k++)
        count += (kept[k] & shared) == shared;
    for (int k = 0; k < lost_count; k++)
        count += (lost[k] & shared) == shared;
    return count > 2;
}

// One step of Motzkin's double description method. The ends of an edge share rank - 1 planes.
void rw_patch_cut(rw_patch *patch, rw_vector normal, float offset, uint64_t plane)
{
    int first = 0;
    while (first < patch->count && rw_dot(patch->corners[first], normal) <= offset)
        first++;
    if (first == patch->count)
        return;
    rw_vector lost[RW_MAX_CORNERS];
    uint64_t lost_planes[RW_MAX_CORNERS];
    float depths[RW_MAX_CORNERS], heights[RW_MAX_CORNERS];
    int kept = 0, lost_count = 0;
    for (int k = 0; k < patch->count; k++) {
        rw_vector corner = patch->corners[k];
        uint64_t planes = patch->planes[k];
        float height = rw_dot(corner, normal) - offset;
        if (height <= 0) {
            patch->corners[kept] = corner;
            patch->planes[kept] = planes;
            depths[kept++] = -height;
        } else {
            lost[lost_count] = corner;
            lost_planes[lost_count] = planes;
            heights[lost_count++] = height;
        }
    }
    int count = kept;
    for (int out = 0; out < lost_count; out++) {
        bool crowded = RW_DIM > 4 && has_bits(lost_planes[out], patch->rank + 1);
        for (int in = 0; in < kept; in++) {
            uint64_t shared = patch->planes[in] & lost_planes[out];
            if (!has_bits(shared, patch->rank - 1) || count == RW_MAX_CORNERS ||
                (crowded && has_third_corner(shared, patch->planes, kept, lost_planes, lost_count)))
                continue;
            rw_vector edge = rw_sub(lost[out], patch->corners[in]);
            float fraction = depths[in] / (depths[in] + heights[out]);
            patch->corners[count] = rw_add_scaled(patch->corners[in], edge, fraction);
            patch->planes[count++] = shared | plane;
        }
    }
    patch->count = count;
}

void rw_manifold_choose(rw_manifold *manifold, const rw_manifold_point *points, int count)
{
    if (count <= RW_MAX_POINTS) {
        for (int k = 0; k < count; k++)
            manifold->points[k] = points[k];
        manifold->count = count;
        return;
    }
    rw_vector positions[RW_MAX_CORNERS];
    int deepest = 0, chosen[RW_MAX_POINTS];
    for (int k = 0; k < count; k++) {
        positions[k] = points[k].position;
        deepest = points[k].separation < points[deepest].separation ? k : deepest;
    }
    manifold->count =
        rw_choose_spread(positions, count, manifold->normal, deepest, RW_MAX_POINTS, chosen);
    for (int k = 0; k < manifold->count; k++)
        manifold->points[k] = points[chosen[k]];
}
