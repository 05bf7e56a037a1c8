#include "algebra/phase.h"

#include <math.h>

rw_phase rw_phase_of(float angle)
{
    int halvings = 0;
    for (; fabsf(angle) > 0.5f && halvings < 64; halvings++)
        angle *= 0.5f;
    double square = (double)angle * angle;
    double c = 1 - square / 2 * (1 - square / 12 * (1 - square / 30 * (1 - square / 56)));
    double s = angle * (1 - square / 6 * (1 - square / 20 * (1 - square / 42 * (1 - square / 72))));
    for (int i = 0; i < halvings; i++) {
        double norm = c * c + s * s, doubled = (c * c - s * s) / norm;
        s = 2 * s * c / norm;
        c = doubled;
    }
    return (rw_phase){(float)c, (float)s};
}
