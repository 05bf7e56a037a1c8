#include "sim/convert/frame.h"

#include <string.h>

/// The sign of a blade times an axis, which has to pass each of the blade's higher axes.
static float sign_of_product(uint32_t blade, uint32_t axis)
{
    return __builtin_parity(blade >> axis >> 1) ? -1 : 1;
}

/// Entry (i, j) is the scalar part of e_j R e_i ~R: the dot product of R e_i with e_j R.
body_frame frame_of_rotor(uint32_t dimension, const float *rotor)
{
    body_frame frame = {.dimension = dimension};
    for (uint32_t k = 0; k < rw_rotor_length(dimension); k++) {
        uint32_t blade = k << 1 | (uint32_t)__builtin_parity(k);
        for (uint32_t i = 0; i < dimension; i++) {
            for (uint32_t j = 0; j < dimension; j++) {
                uint32_t other = blade ^ 1U << i ^ 1U << j;
                float from_left = __builtin_parity(other & ((1U << j) - 1)) ? -1 : 1;
                frame.axes[i][j] +=
                    sign_of_product(blade, i) * from_left * rotor[k] * rotor[other >> 1];
            }
        }
    }
    return frame;
}

void frame_turn_vector(const body_frame *frame, float *vector)
{
    float turned[RW_MAX_DIMENSION] = {0};
    for (uint32_t i = 0; i < frame->dimension; i++) {
        for (uint32_t j = 0; j < frame->dimension; j++)
            turned[j] += vector[i] * frame->axes[i][j];
    }
    memcpy(vector, turned, frame->dimension * sizeof *vector);
}

static void add_wedge(uint32_t dimension, const float *a, const float *b, float weight, float *sum)
{
    for (uint32_t high = 1; high < dimension; high++) {
        for (uint32_t low = 0; low < high; low++)
            *sum++ += weight * (a[low] * b[high] - a[high] * b[low]);
    }
}

void frame_turn_bivector(const body_frame *frame, float *bivector)
{
    float turned[RW_MAX_PLANES] = {0};
    const float *weight = bivector;
    for (uint32_t high = 1; high < frame->dimension; high++) {
        for (uint32_t low = 0; low < high; low++)
            add_wedge(frame->dimension, frame->axes[low], frame->axes[high], *weight++, turned);
    }
    memcpy(bivector, turned, rw_plane_count(frame->dimension) * sizeof *bivector);
}
