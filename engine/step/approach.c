#include "step/approach.h"

enum {
    MAX_ADVANCES = 20
};

float rw_approach(const rw_convex *a, const rw_pose *pose_a, const rw_convex *b, rw_pose pose_b,
                  rw_vector shift, float margin, rw_manifold *manifold)
{
    const float overshoot = 1e-4f; // m, so that the approach ends without a margin too
    rw_vector start = pose_b.origin;
    float fraction = 0;
    // Pieces that are within the margin and have no points only graze each other.
    for (int i = 0; i < MAX_ADVANCES && manifold->count == 0 && manifold->separation > margin;
         i++) {
        float closing = -rw_dot(shift, manifold->normal);
        if (closing * (1 - fraction) <= manifold->separation - margin)
            break;
        float advance = (manifold->separation - 0.5f * margin + overshoot) / closing;
        fraction = rw_min(fraction + advance, 1);
        pose_b.origin = rw_add_scaled(start, shift, fraction);
        rw_collide(a, pose_a, b, &pose_b, margin, manifold);
    }
    return fraction;
}
