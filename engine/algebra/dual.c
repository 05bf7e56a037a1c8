#include "algebra/dual.h"

enum {
    BLADES = 1 << RW_DIM,
    PSEUDOSCALAR = BLADES - 1,
};

/// Fills in the outer products of the first 0, 1, ... `count` edges. They differ in grade, so they
/// share one array, which is indexed by the bit mask of a blade's axes.
static void wedge_all(const rw_vector *edges, int count, double *blades)
{
    unsigned char grades[BLADES] = {0};
    blades[0] = 1;
    for (int mask = 1; mask < BLADES; mask++) {
        int grade = grades[mask] = (unsigned char)(grades[mask >> 1] + (mask & 1));
        double sum = 0, sign = 1;
        for (int i = RW_DIM - 1; i >= 0 && grade <= count; i--) {
            if (mask >> i & 1) {
                sum += sign * blades[mask ^ 1 << i] * edges[grade - 1].c[i];
                sign = -sign;
            }
        }
        blades[mask] = sum;
    }
}

rw_vector rw_dual_of_wedge(const rw_vector *edges)
{
    double blades[BLADES];
    wedge_all(edges, RW_DIM - 1, blades);
    rw_vector dual;
    for (int i = 0; i < RW_DIM; i++) {
        // Reversing the blade, and moving e_i to the end of the pseudoscalar, take this many swaps.
        int swaps = (RW_DIM - 1) * (RW_DIM - 2) / 2 + (RW_DIM - 1 - i);
        double coefficient = blades[PSEUDOSCALAR ^ 1 << i];
        dual.c[i] = (float)(swaps % 2 ? -coefficient : coefficient);
    }
    return dual;
}

double rw_signed_volume(const rw_vector *edges)
{
    double blades[BLADES];
    wedge_all(edges, RW_DIM, blades);
    return blades[PSEUDOSCALAR];
}
