/// Takes bodies' rows into vector lanes, and back.
#ifndef RW_DYNAMICS_GATHER_H
#define RW_DYNAMICS_GATHER_H

#include "dynamics/motion.h"

/// Where each lane's body has its row.
typedef struct rw_rows {
    float *of[RW_LANES];
} rw_rows;

RW_INLINE rw_rows rw_rows_at(float *first, size_t stride, const rw_word *slots)
{
    rw_rows rows;
    RW_EACH (lane, RW_LANES)
        rows.of[lane] = first + stride * (*slots)[lane];
    return rows;
}

#define RW_ROWS(array, type, member, slots)                                                        \
    rw_rows_at((array) + offsetof(type, member) / sizeof(rw_real), sizeof(type) / sizeof(rw_real), \
               slots)

/// As rw_gather, but not written out.
static inline void rw_gather_long(rw_real *lanes, rw_rows rows, size_t size)
{
    for (size_t first = 0; first < size / sizeof *lanes; first += 4) {
        rw_gather(lanes + first, rows.of, 4);
        RW_EACH (lane, RW_LANES)
            rows.of[lane] += 4;
    }
}

static inline void rw_scatter_long(const rw_real *lanes, rw_rows rows, size_t size)
{
    for (size_t first = 0; first < size / sizeof *lanes; first += 4) {
        rw_scatter(lanes + first, rows.of, 4);
        RW_EACH (lane, RW_LANES)
            rows.of[lane] += 4;
    }
}

/// An rw_motion without its padding, which the compiler can then keep in registers.
typedef struct rw_movement {
    rw_vector linear;
    rw_bivector angular;
} rw_movement;

RW_INLINE rw_movement rw_load_movement(rw_rows rows)
{
    rw_real lanes[RW_MOTION_LENGTH];
    rw_gather(lanes, rows.of, RW_MOTION_LENGTH);
    rw_movement movement;
    RW_EACH_AXIS (i)
        movement.linear.c[i] = lanes[i];
    RW_EACH_PLANE (p)
        movement.angular.c[p] = lanes[RW_DIM + p];
    return movement;
}

RW_INLINE void rw_store_movement(rw_rows rows, const rw_movement *movement)
{
    rw_real lanes[RW_MOTION_LENGTH];
    RW_EACH (i, RW_MOTION_LENGTH)
        lanes[i] = i < RW_DIM               ? movement->linear.c[i]
                   : i < RW_DIM + RW_PLANES ? movement->angular.c[i - RW_DIM]
                                            : rw_splat(0);
    rw_scatter(lanes, rows.of, RW_MOTION_LENGTH);
}

#endif
