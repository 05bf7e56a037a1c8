/// Turns bodies at the end of a subtick. They come as rows, and go through vector lanes.
#ifndef RW_DYNAMICS_TURN_H
#define RW_DYNAMICS_TURN_H

#include "algebra/rotor.h"
#include "dynamics/motion.h"

typedef union rw_turn_row {
    struct {
        rw_rotor rotor;     ///< before, and then after
        rw_bivector angles; ///< that the solver has turned it by
        rw_frame frame;     ///< after
    };
    rw_real c[RW_ROW_LENGTH(RW_EVEN_BLADES + RW_PLANES + RW_DIM * RW_DIM)];
} rw_turn_row;

/// Of a body whose inertia differs by plane. The solver held that fixed, but as the body turns, its
/// momentum stays and its spin changes.
typedef union rw_tumble_row {
    struct {
        rw_turn_row turn;           ///< whose frame is at first that from before
        rw_bivector spin, momentum; ///< before, and then after
        union {
            struct {
                rw_frame principal; ///< this and the moments are those of its shape
                rw_bivector moments;
                rw_real mass;
                rw_word pushed;  ///< not 0 if the solver has changed its spin
                rw_word follows; ///< likewise, if it must turn by just those angles
            };
            rw_inertia inverse_inertia; ///< after
        };
    };
    rw_real
        c[RW_ROW_LENGTH(sizeof(rw_turn_row) / sizeof(rw_real) + 2 * RW_PLANES +
                        (RW_DIM <= 4 ? RW_DIM * RW_DIM + RW_PLANES + 3 : RW_TRIANGLE(RW_PLANES)))];
} rw_tumble_row;

/// These take rows of the two kinds, as plain floats. No row's result depends on another.
void rw_turn_rows(float *rows, uint32_t count);
void rw_tumble_rows(float *rows, uint32_t count, float time);

#endif
