#include "algebra/frame.h"

rw_bivector rw_rotate_bivector(const rw_frame *frame, rw_bivector local)
{
    rw_bivector turned = {0};
    for (int j = 1; j < RW_DIM; j++) {
        rw_vector partner = {0};
        for (int i = 0; i < j; i++)
            partner = rw_add_scaled(partner, frame->axes[i], local.c[rw_plane_of(i, j)]);
        turned = rw_bivector_add(turned, rw_wedge(partner, frame->axes[j]));
    }
    return turned;
}

rw_bivector rw_unrotate_bivector(const rw_frame *frame, rw_bivector turned)
{
    rw_bivector local;
    for (int i = 0; i < RW_DIM - 1; i++) {
        rw_vector toward = rw_contract(frame->axes[i], turned);
        for (int j = i + 1; j < RW_DIM; j++)
            local.c[rw_plane_of(i, j)] = rw_dot(toward, frame->axes[j]);
    }
    return local;
}
