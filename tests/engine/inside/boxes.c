#include "algebra/rotor.h"
#include "collision/collide.h"
#include "support/testing.h"

static const rw_convex *cube(void)
{
    static rw_convex box = {.kind = RW_CONVEX_BOX, .inner_radius = 0.5f};
    box.half_extents = rw_uniform(0.5f);
    return &box;
}

TEST(a_box_rests_on_the_corners_of_the_overlap)
{
    rw_pose below = {.frame = rw_identity_frame()}, above = below;
    above.origin = rw_uniform(0.25f);
    above.origin.c[1] = 0.999f;
    rw_manifold manifold;
    rw_collide(cube(), &below, cube(), &above, 0.02f, &manifold);
    assert_int_equal(manifold.count, RW_MAX_POINTS);
    assert_near(manifold.normal.c[1], 1, 1e-6);
    for (int k = 0; k < manifold.count; k++) {
        assert_near(manifold.points[k].separation, -0.001, 1e-6);
        for (int i = 0; i < RW_DIM; i++)
            assert_near(fabs(manifold.points[k].position.c[i] - 0.125), 0.375, 1e-3);
    }
}

RUN_TESTS(cmocka_unit_test(a_box_rests_on_the_corners_of_the_overlap))
