/// What the solver knows of a node: rows of floats, which it can gather into lanes.
#ifndef RW_SOFT_PARTICLE_H
#define RW_SOFT_PARTICLE_H

#include "dynamics/motion.h"

enum {
    RW_PARTICLE_ROW = RW_ROW_LENGTH(RW_DIM + 1)
};

typedef struct rw_particle {
    union {
        struct {
            rw_vector position;
            rw_real inverse_mass; ///< 0 if it is pinned
        };
        rw_real position_row[RW_PARTICLE_ROW];
    };
    union {
        rw_vector velocity;
        rw_real velocity_row[RW_PARTICLE_ROW]; ///< padded with zeros
    };
} rw_particle;

#endif
