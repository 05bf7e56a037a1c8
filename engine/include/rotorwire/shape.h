/// The shapes of rigid bodies.
#ifndef ROTORWIRE_SHAPE_H
#define ROTORWIRE_SHAPE_H

#include "rotorwire/limits.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rw_shape_kind {
    RW_BALL,
    RW_BOX,
    RW_HALF_SPACE, ///< all that lies behind the plane through the body's position; static only
} rw_shape_kind;

/// A shape in its body's frame.
typedef struct rw_shape_def {
    rw_shape_kind kind;
    union {
        struct {
            float radius;
        } ball;
        struct {
            float half_extents[RW_MAX_DIMENSION];
        } box;
        struct {
            float normal[RW_MAX_DIMENSION]; ///< of any length but zero
        } half_space;
    };
} rw_shape_def;

#ifdef __cplusplus
}
#endif

#endif
