#include "collision/clip_poly.h"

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
void rw_clip_poly_cut(rw_clip_poly *poly, rw_vector normal, float offset, uint64_t plane)
{
    int first = 0;
    while (first < poly->count && rw_dot(poly->corners[first], normal) <= offset)
        first++;
    if (first == poly->count)
        return;
    rw_vector lost[RW_MAX_CORNERS];
    uint64_t lost_planes[RW_MAX_CORNERS];
    float depths[RW_MAX_CORNERS], heights[RW_MAX_CORNERS];
    int kept = 0, lost_count = 0;
    for (int k = 0; k < poly->count; k++) {
        rw_vector corner = poly->corners[k];
        uint64_t planes = poly->planes[k];
        float height = rw_dot(corner, normal) - offset;
        if (height <= 0) {
            poly->corners[kept] = corner;
            poly->planes[kept] = planes;
            depths[kept++] = -height;
        } else {
            lost[lost_count] = corner;
            lost_planes[lost_count] = planes;
            heights[lost_count++] = height;
        }
    }
    int count = kept;
    for (int out = 0; out < lost_count; out++) {
        bool crowded = RW_DIM > 4 && has_bits(lost_planes[out], poly->rank + 1);
        for (int in = 0; in < kept; in++) {
            uint64_t shared = poly->planes[in] & lost_planes[out];
            if (!has_bits(shared, poly->rank - 1) || count == RW_MAX_CORNERS ||
                (crowded && has_third_corner(shared, poly->planes, kept, lost_planes, lost_count)))
                continue;
            rw_vector edge = rw_sub(lost[out], poly->corners[in]);
            float fraction = depths[in] / (depths[in] + heights[out]);
            poly->corners[count] = rw_add_scaled(poly->corners[in], edge, fraction);
            poly->planes[count++] = shared | plane;
        }
    }
    poly->count = count;
}
