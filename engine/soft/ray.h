/// Where a ray meets a soft body's skin.
#ifndef RW_SOFT_RAY_H
#define RW_SOFT_RAY_H

#include "collision/cast.h"
#include "soft/body.h"

/// A ray does not meet the skin from inside, nor a part of it in which it starts.
bool rw_cast_ray_at_soft(const rw_ray *ray, rw_soft_body *body, rw_cast_hit *impact);

#endif
