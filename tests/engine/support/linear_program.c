#include "support/linear_program.h"

#include <stdlib.h>

#include "support/testing.h"

/// The cost of leaving an equation unmet, which is more than any move gains.
static const double PENALTY = 1e5;

/// Dantzig's simplex method. The last row is the objective, the last column the
/// right-hand side, and the first basis is of artificial variables that are not stored.
static double maximise(int rows, int columns, long double (*table)[columns + 1])
{
    for (int r = 0; r < rows; r++) {
        table[r][columns] += 1e-14L * sqrtl(r + 2); // breaks the ties in which it could cycle
        for (int c = 0; c <= columns; c++)
            table[rows][c] += PENALTY * table[r][c];
    }
    for (;;) {
        int in = 0, out = -1;
        for (int c = 0; c < columns; c++)
            in = table[rows][c] > table[rows][in] ? c : in;
        if (table[rows][in] < 1e-8)
            return (double)-table[rows][columns];
        long double least = INFINITY;
        for (int r = 0; r < rows; r++) {
            long double ratio = table[r][in] > 1e-9 ? table[r][columns] / table[r][in] : INFINITY;
            if (ratio < least) {
                least = ratio;
                out = r;
            }
        }
        if (out < 0)
            return INFINITY;
        for (int r = 0; r <= rows; r++) {
            long double factor = table[r][in] / table[out][in];
            for (int c = 0; c <= columns && r != out; c++)
                table[r][c] -= factor * table[out][c];
        }
        long double pivot = table[out][in];
        for (int c = 0; c <= columns; c++)
            table[out][c] /= pivot;
    }
}

// The greatest t for which a mean of a's points is a mean of b's points plus t steps.
double last_touch(int dimension, const float *a, int a_count, const float *b, int b_count,
                  const float *step)
{
    int rows = dimension + 2, t = a_count + b_count, columns = t + 1;
    long double(*table)[columns + 1] = calloc((size_t)rows + 1, sizeof *table);
    for (int k = 0; k < t; k++) {
        for (int i = 0; i < dimension; i++)
            table[i][k] = k < a_count ? a[k * dimension + i] : -b[(k - a_count) * dimension + i];
        table[dimension + (k >= a_count)][k] = 1;
    }
    for (int i = 0; i < dimension; i++)
        table[i][t] = -step[i];
    table[dimension][columns] = table[dimension + 1][columns] = table[rows][t] = 1;
    double greatest = maximise(rows, columns, table);
    free(table);
    return greatest;
}
