/// The short cuts for a smooth mesh, against the distance that GJK finds.
#include "pieces.h"

#include "collision/distance.h"
#include "collision/smooth_mesh.h"
#include "shapes/mesh.h"

enum {
    SAMPLES = RW_DIM <= 4 ? 6 : 4, ///< along each axis
    TRIALS = RW_DIM <= 3 ? 1000 : RW_DIM == 4 ? 200 : RW_DIM == 5 ? 12 : 3,
};

static const rw_expected_motion AT_REST = {.margin = 0.02f, .reuse = 0.01f, .lever = 0.1f};

/// Cells of 1 m, with heights at random.
static const rw_shape *field_of(float roughness)
{
    static float heights[1024];
    fill_random(heights, 1024, roughness);
    rw_shape_def def = {RW_HEIGHT_FIELD, .height_field.heights = heights};
    for (int k = 0; k < RW_DIM - 1; k++) {
        def.height_field.counts[k] = SAMPLES;
        def.height_field.spacing[k] = 1;
    }
    return shape_of(def);
}

/// Visits the simplices that are within 10 cm of a piece's bounds.
#define EACH_NEAR(simplex, field, b, ground)                                                       \
    for (const rw_part *part = (field)->parts; part < (field)->parts + (field)->part_count;        \
         part++)                                                                                   \
        for (const rw_convex *(simplex) = &part->convex; (simplex) && is_near(simplex, ground, b); \
             (simplex) = NULL)

static bool is_near(const rw_convex *simplex, const rw_pose *ground, const piece *b)
{
    rw_bounds own = rw_convex_bounds(simplex, ground);
    rw_bounds other = rw_bounds_widen(rw_convex_bounds(b->convex, &b->pose), 0.1f);
    return rw_bounds_overlap(&own, &other);
}

static rw_gap gap_to(const rw_shape *field, const piece *b)
{
    rw_pose ground = {.frame = rw_identity_frame()};
    rw_gap nearest = {.distance = 0.1f};
    EACH_NEAR(simplex, field, b, &ground)
    {
        rw_gap gap = rw_gap_between(simplex, &ground, b->convex, &b->pose, nearest.distance);
        nearest = gap.distance < nearest.distance ? gap : nearest;
    }
    return nearest;
}

/// A box or a hull, mostly almost level, 1 mm over the field or under it.
static piece lay_on(const rw_shape *field, int trial)
{
    piece b = box_piece(rw_scale(random_extents(), RW_DIM <= 4 ? 0.8f : 0.3f));
    b = trial % 3 == 1 ? as_hull(b) : trial % 3 == 2 ? random_piece(RW_CONVEX_HULL) : b;
    float up = trial % 2 ? 1 : -1;
    b.pose.origin = random_vector(RW_DIM <= 4 ? 0.5f : 0.1f);
    b.pose.frame = rw_rotor_frame(rw_rotor_of_angles(random_bivector(trial % 5 ? 0.03f : 3)));
    b.pose.origin.c[1] = 0;
    b.pose.origin.c[1] = up * (0.05f + (float)reach_along(&b, rw_scale(rw_axis(1), -up)));
    for (int round = 0; round < 4; round++)
        b.pose.origin.c[1] -= up * (gap_to(field, &b).distance - 0.001f);
    return b;
}

static bool collide_smoothly(const rw_convex *simplex, const piece *b, rw_manifold *manifold,
                             float *slack)
{
    rw_pose ground = {.frame = rw_identity_frame()};
    return rw_collide_smooth_mesh(simplex, &ground, b->convex, &b->pose, &AT_REST, manifold, slack);
}

TEST(the_deepest_point_and_its_normal_are_those_of_the_distance)
{
    rw_pose ground = {.frame = rw_identity_frame()};
    const rw_shape *field = field_of(0.06f / RW_DIM);
    int by_short_cut = 0;
    EACH_TRIAL (trial, TRIALS) {
        piece b = lay_on(field, trial);
        rw_gap gap = gap_to(field, &b);
        float least = INFINITY, turn = INFINITY;
        bool is_general = false;
        EACH_NEAR(simplex, field, &b, &ground)
        {
            rw_manifold manifold;
            float slack;
            bool is_smooth = collide_smoothly(simplex, &b, &manifold, &slack);
            if (!is_smooth)
                rw_collide(simplex, &ground, b.convex, &b.pose, AT_REST.margin, &manifold);
            least = rw_min(least, deepest_of(&manifold));
            if (deepest_of(&manifold) < gap.distance + 2e-5f) {
                turn = rw_min(turn, rw_length(rw_sub(manifold.normal, gap.normal)));
                is_general |= !is_smooth;
            }
        }
        assert_near(least, gap.distance, 2e-5);
        assert_below(turn, 0.002);
        by_short_cut += !is_general;
    }
    assert_between(by_short_cut, 0.5 * TRIALS, TRIALS);
}

TEST(no_point_comes_far_into_the_margin_within_the_slack)
{
    rw_pose ground = {.frame = rw_identity_frame()};
    const rw_shape *field = field_of(0.06f / RW_DIM);
    int tried = 0;
    EACH_TRIAL (trial, TRIALS) {
        piece b = lay_on(field, trial);
        rw_vector start = b.pose.origin;
        EACH_NEAR(simplex, field, &b, &ground)
        {
            rw_manifold manifold;
            float slack;
            if (!collide_smoothly(simplex, &b, &manifold, &slack) || manifold.count > 0)
                continue;
            assert_below(0, slack);
            b.pose.origin = rw_add_scaled(start, random_direction(), rw_max(slack - 0.001f, 0));
            if (collide_smoothly(simplex, &b, &manifold, &slack)) {
                tried++;
                // Only a piece that has been pushed into the mesh may have one.
                if (deepest_of(&manifold) < 0.9f * (AT_REST.margin - AT_REST.reuse))
                    assert_below(gap_to(field, &b).distance, 0);
            }
            b.pose.origin = start;
        }
    }
    assert_below(0.25 * TRIALS, tried);
}

TEST(a_box_on_a_flat_mesh_has_its_corners_and_no_other_points)
{
    rw_pose ground = {.frame = rw_identity_frame()};
    const rw_shape *field = field_of(0);
    piece b = box_piece(rw_uniform(0.3f));
    RW_EACH_AXIS (i)
        b.pose.origin.c[i] = i == 1 ? 0.3f : 0.013f * (float)(i + 1);
    int points = 0;
    EACH_NEAR(simplex, field, &b, &ground)
    {
        rw_manifold manifold;
        float slack;
        if (collide_smoothly(simplex, &b, &manifold, &slack))
            points += manifold.count;
        else
            assert_below(0, rw_gap_between(simplex, &ground, b.convex, &b.pose, 1).distance);
    }
    assert_int_equal(points, RW_EVEN_BLADES);
}

RUN_TESTS(cmocka_unit_test(the_deepest_point_and_its_normal_are_those_of_the_distance),
          cmocka_unit_test(no_point_comes_far_into_the_margin_within_the_slack),
          cmocka_unit_test(a_box_on_a_flat_mesh_has_its_corners_and_no_other_points))
