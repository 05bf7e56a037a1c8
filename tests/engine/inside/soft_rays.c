#include "soft/sweep.h"

#include "support/softs.h"

static rw_ray ray_down_from(float height)
{
    rw_ray ray = {.direction = rw_negate(rw_axis(1)), .length = 100};
    fill_random(ray.origin.c, RW_DIM, 0.45f);
    ray.origin.c[1] = height;
    return ray;
}

TEST(a_ray_meets_the_skin_between_the_nodes)
{
    seed_random(1);
    for (rw_generator_kind kind = RW_CLOTH; kind <= RW_BLOCK; kind++) {
        rw_world *world = empty_space(RW_DIM);
        rw_soft_body *body = rw_soft_body_of(world, add_soft(world, lattice_at(kind, 3, 0.5f, 2)));
        double top = 3 + SKIN + (kind == RW_BLOCK ? 0.5 : 0);
        for (int i = 0; i < 10; i++) {
            rw_cast_hit impact;
            rw_ray ray = ray_down_from(10), inside = ray_down_from(3), beside = ray,
                   short_ray = ray;
            assert_true(rw_cast_ray_at_soft(&ray, body, &impact));
            assert_near(impact.distance, 10 - top, 1e-4);
            assert_near(impact.point.c[1], top, 1e-4);
            assert_near(impact.normal.c[1], 1, 1e-2);
            beside.origin.c[0] = 0.53f;
            short_ray.length = 6;
            assert_false(rw_cast_ray_at_soft(&beside, body, &impact));
            assert_false(rw_cast_ray_at_soft(&short_ray, body, &impact));
            assert_false(rw_cast_ray_at_soft(&inside, body, &impact));
        }
        rw_world_destroy(world);
    }
}

RUN_TESTS(cmocka_unit_test(a_ray_meets_the_skin_between_the_nodes))
