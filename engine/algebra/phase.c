#include "algebra/phase.h"

#include <math.h>

rw_phase rw_phase_of(float angle)
{
    int halvings = 0;
    for (; fabsf(angle) > 0.5f && halvings < 64; halvings++)
        angle *= 0.5f;
    double square = (double)angle * angle;
    double c = 1, s = 1;
    RW_EACH (i, 4) { // the series, from its last term
        int power = 8 - 2 * i;
        c = 1 - square * (1.0 / (power * (power - 1))) * c;
        s = 1 - square * (1.0 / (power * (power + 1))) * s;
    }
    s *= angle;
    for (int i = 0; i < halvings; i++) {
        double norm = c * c + s * s, doubled = (c * c - s * s) / norm;
        s = 2 * s * c / norm;
        c = doubled;
    }
    return (rw_phase){(float)c, (float)s};
}
