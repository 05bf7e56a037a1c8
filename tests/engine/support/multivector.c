#include "support/multivector.h"

#include <math.h>

enum {
    BLADES = 1 << RW_MAX_DIMENSION
};

multivector mv_from(int dimension, unsigned grades, const float *values)
{
    multivector a = {0};
    for (int blade = 0; blade < 1 << dimension; blade++)
        if (grades >> __builtin_popcount(blade) & 1)
            a.c[blade] = *values++;
    return a;
}

multivector mv_grades(multivector a, unsigned grades)
{
    for (int blade = 0; blade < BLADES; blade++)
        a.c[blade] *= grades >> __builtin_popcount(blade) & 1;
    return a;
}

multivector mv_add(multivector a, multivector b, double s)
{
    for (int blade = 0; blade < BLADES; blade++)
        a.c[blade] += b.c[blade] * s;
    return a;
}

multivector mv_scale(multivector a, double s)
{
    return mv_add((multivector){0}, a, s);
}

/// Moves each axis of b to the left, past the higher axes of a.
static double sign_of_product(int a, int b)
{
    int swaps = 0;
    for (int axis = 0; axis < RW_MAX_DIMENSION; axis++)
        if (b >> axis & 1)
            swaps += __builtin_popcount(a >> (axis + 1));
    return swaps % 2 ? -1 : 1;
}

multivector mv_mul(multivector a, multivector b)
{
    multivector product = {0};
    for (int i = 0; i < BLADES; i++)
        for (int j = 0; j < BLADES && a.c[i] != 0; j++)
            if (b.c[j] != 0)
                product.c[i ^ j] += sign_of_product(i, j) * a.c[i] * b.c[j];
    return product;
}

multivector mv_reverse(multivector a)
{
    for (int blade = 0; blade < BLADES; blade++) {
        int grade = __builtin_popcount(blade);
        a.c[blade] *= grade * (grade - 1) / 2 % 2 ? -1 : 1;
    }
    return a;
}

multivector mv_sandwich(multivector r, multivector x)
{
    return mv_mul(mv_mul(r, x), mv_reverse(r));
}

// The plain series, whose cancellation doubles can bear up to a length of about 15.
multivector mv_exp(multivector a)
{
    multivector sum = {{1}}, term = sum;
    for (int k = 1; mv_distance(term, (multivector){0}) > 1e-15; k++) {
        term = mv_scale(mv_mul(term, a), 1.0 / k);
        sum = mv_add(sum, term, 1);
    }
    return sum;
}

double mv_distance(multivector a, multivector b)
{
    double squares = 0;
    for (int blade = 0; blade < BLADES; blade++)
        squares += (a.c[blade] - b.c[blade]) * (a.c[blade] - b.c[blade]);
    return sqrt(squares);
}
