// Each axis is the dual of the outer product of n - 1 edges, some of a and the rest of b. Its
// components in both frames are minors of the matrix that turns one frame into the other.
#include "collision/box_axes.h"

/// A sum of products with minors, by their index; minor 0 is 1.
///
/// An expansion makes the next minor: `size` terms of (matrix entry, minor), alternating in sign.
/// A candidate is an axis: `size` terms of (axis of a, component), alternating in sign, and then
/// terms of (axis of b, component but for its sign).
typedef struct minor_sum {
    unsigned char size;
    struct {
        unsigned char factor;
        unsigned short minor;
    } terms[RW_DIM + 1];
} minor_sum;

#include "box_axes_tables.h"

#if RW_DIM <= 4 && !defined RW_KEEP_LOOPS // the tables are short enough to become code
#define EACH_MINOR_SUM(i, count) _Pragma("GCC unroll 128") for (int(i) = 0; (i) < (count); (i)++)
#else
#define EACH_MINOR_SUM(i, count) for (int(i) = 0; (i) < (count); (i)++)
#endif

/// The square of the shortest axis whose direction is more than rounding. Edges that are more
/// nearly parallel have the axes of their neighbours.
static const double DEGENERATE = 1e-10;

RW_INLINE void expand_minors(const rw_frame *frame, double *minors)
{
    double entries[RW_DIM * RW_DIM];
    RW_EACH_AXIS (column)
        RW_EACH_AXIS (row)
            entries[column * RW_DIM + row] = frame->axes[column].c[row];
    minors[0] = 1;
    EACH_MINOR_SUM (m, EXPANSIONS) {
        const minor_sum *r = &expansions[m];
        double sum = entries[r->terms[0].factor] * minors[r->terms[0].minor];
        RW_EACH (k, RW_DIM - 1) {
            if (k > 0 && k < r->size) {
                double term = entries[r->terms[k].factor] * minors[r->terms[k].minor];
                sum = k % 2 ? sum - term : sum + term;
            }
        }
        minors[m + 1] = sum;
    }
}

bool rw_find_box_axis(rw_vector half_a, rw_vector half_b, const rw_pose *b, float enough,
                      rw_vector *normal, float *separation)
{
    double minors[EXPANSIONS + 1];
    expand_minors(&b->frame, minors);
    const minor_sum *best = NULL;
    double widest = (double)*separation * fabsf(*separation); // a square that keeps its sign
    double limit = (double)enough * fabsf(enough);
    EACH_MINOR_SUM (m, CANDIDATES) {
        const minor_sum *r = &candidates[m];
        double square = 0, distance = 0, reach = 0;
        RW_EACH (k, RW_DIM + 1) {
            int axis = r->terms[k].factor;
            double component = minors[r->terms[k].minor];
            if (k < r->size) {
                square += component * component;
                distance += (k % 2 ? -component : component) * b->origin.c[axis];
            }
            reach += fabs(component) * (k < r->size ? half_a.c[axis] : half_b.c[axis]);
        }
        double gap = fabs(distance) - reach;
        if (gap * fabs(gap) > widest * square && square > DEGENERATE) {
            widest = gap * fabs(gap) / square;
            best = r;
            if (widest > limit)
                break;
        }
    }
    if (!best)
        return false;
    rw_vector axis = {0};
    for (int k = 0; k < best->size; k++)
        axis.c[best->terms[k].factor] = (float)minors[best->terms[k].minor] * (k % 2 ? -1 : 1);
    *normal = rw_normalize(rw_dot(axis, b->origin) < 0 ? rw_negate(axis) : axis);
    *separation = (float)copysign(sqrt(fabs(widest)), widest);
    return true;
}
