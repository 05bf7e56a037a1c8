/// The cosine and sine of an angle, with the same bits on every machine.
#ifndef RW_ALGEBRA_PHASE_H
#define RW_ALGEBRA_PHASE_H

#include "algebra/dimension.h"

typedef struct rw_phase {
    float cos, sin;
} rw_phase;

rw_phase rw_phase_of(float angle);

#endif
