#include "random.h"

#include "algebra/dual.h"
#include "algebra/tensor.h"
#include "support/multivector.h"

enum {
    TRIALS = 60,
    VECTOR = 2,
    BIVECTOR = 4,
    EVEN = 0x155,
    PSEUDOSCALAR = (1 << RW_DIM) - 1,
};

#define assert_same(a, b, tolerance) assert_below(mv_distance(a, b), tolerance)

static multivector of_vector(rw_vector v)
{
    return mv_from(RW_DIM, VECTOR, v.c);
}

static multivector of_bivector(rw_bivector b)
{
    return mv_from(RW_DIM, BIVECTOR, b.c);
}

static multivector of_rotor(rw_rotor r)
{
    return mv_from(RW_DIM, EVEN, r.c);
}

static rw_rotor random_even(float magnitude)
{
    rw_rotor r;
    fill_random(r.c, RW_EVEN_BLADES, magnitude);
    return r;
}

static rw_rotor disturbed(rw_rotor r, float size)
{
    rw_rotor noise = random_even(size / sqrtf(RW_EVEN_BLADES));
    for (int i = 0; i < RW_EVEN_BLADES; i++)
        r.c[i] += noise.c[i];
    return r;
}

/// How far a multivector is from taking vectors to vectors of the same length.
static double defect(rw_rotor r)
{
    multivector m = of_rotor(r), image = mv_sandwich(m, of_vector(random_direction()));
    return mv_distance(mv_mul(m, mv_reverse(m)), (multivector){{1}}) +
           mv_distance(image, mv_grades(image, VECTOR));
}

TEST(vectors_have_the_three_products)
{
    EACH_TRIAL (trial, TRIALS) {
        rw_vector a = random_vector(1), b = random_vector(1);
        multivector product = mv_mul(of_vector(a), of_vector(b));
        assert_same(of_rotor(rw_vector_mul(a, b)), product, 1e-6);
        assert_same(of_bivector(rw_wedge(a, b)), mv_grades(product, BIVECTOR), 1e-6);
        assert_near(rw_dot(a, b), product.c[0], 1e-6);
    }
}

TEST(bivectors_have_inner_products)
{
    EACH_TRIAL (trial, TRIALS) {
        rw_vector v = random_vector(1);
        rw_bivector a = random_bivector(1), b = random_bivector(1);
        assert_same(of_vector(rw_contract(v, a)),
                    mv_grades(mv_mul(of_vector(v), of_bivector(a)), VECTOR), 1e-6);
        assert_near(rw_bivector_dot(a, b), mv_mul(of_bivector(a), mv_reverse(of_bivector(b))).c[0],
                    2e-6);
        // Mirroring in a vector negates the part of a bivector that moves it.
        rw_vector unit = rw_normalize(v);
        multivector mirrored = mv_sandwich(of_vector(unit), of_bivector(a));
        assert_same(of_bivector(rw_bivector_reject(a, unit)),
                    mv_scale(mv_add(of_bivector(a), mirrored, 1), 0.5), 2e-6);
    }
}

TEST(even_multivectors_multiply_and_reverse)
{
    EACH_TRIAL (trial, TRIALS) {
        rw_rotor a = random_even(0.5f), b = random_even(0.5f);
        rw_bivector spin = random_bivector(0.5f);
        assert_same(of_rotor(rw_rotor_mul(a, b)), mv_mul(of_rotor(a), of_rotor(b)), 1e-5);
        assert_same(of_rotor(rw_bivector_mul(spin, b)), mv_mul(of_bivector(spin), of_rotor(b)),
                    1e-5);
        assert_same(of_rotor(rw_rotor_reverse(a)), mv_reverse(of_rotor(a)), 0);
    }
}

TEST(the_dual_is_the_outer_product_times_the_pseudoscalar)
{
    EACH_TRIAL (trial, TRIALS) {
        rw_vector edges[RW_DIM];
        multivector wedge = {{1}}, pseudoscalar = {0};
        pseudoscalar.c[PSEUDOSCALAR] = 1;
        for (int k = 0; k < RW_DIM; k++) {
            if (k == RW_DIM - 1)
                assert_same(of_vector(rw_dual_of_wedge(edges)), mv_mul(wedge, pseudoscalar), 2e-6);
            edges[k] = random_vector(1);
            wedge = mv_grades(mv_mul(wedge, of_vector(edges[k])), 2U << k);
        }
        assert_near(rw_signed_volume(edges), wedge.c[PSEUDOSCALAR], 1e-12);
    }
}

TEST(a_frame_turns_as_its_rotor_does)
{
    EACH_TRIAL (trial, TRIALS) {
        rw_rotor r = random_rotor();
        rw_frame frame = rw_rotor_frame(r);
        multivector turn = of_rotor(r), back = mv_reverse(turn);
        rw_vector v = random_vector(1);
        rw_bivector b = random_bivector(0.5f);
        assert_same(of_vector(rw_rotate(&frame, v)), mv_sandwich(turn, of_vector(v)), 1e-5);
        assert_same(of_vector(rw_unrotate(&frame, v)), mv_sandwich(back, of_vector(v)), 1e-5);
        assert_same(of_bivector(rw_rotate_bivector(&frame, b)), mv_sandwich(turn, of_bivector(b)),
                    1e-5);
        assert_same(of_bivector(rw_unrotate_bivector(&frame, b)), mv_sandwich(back, of_bivector(b)),
                    1e-5);
        rw_pose outer = {v, frame}, inner = random_pose(1), both = rw_compose(&outer, &inner);
        assert_same(of_vector(rw_to_world(&both, v)),
                    of_vector(rw_to_world(&outer, rw_to_world(&inner, v))), 1e-5);
    }
}

TEST(the_exponential_is_right_at_every_size)
{
    EACH_TRIAL (trial, TRIALS) {
        rw_bivector b = random_bivector(1);
        float length = 4 * powf(0.8f, (float)trial);
        b = rw_bivector_scale(b, length / rw_bivector_length(b));
        assert_same(of_rotor(rw_bivector_exp(b)), mv_exp(of_bivector(b)), 2e-7 + 1e-6 * length);
    }
    assert_same(of_rotor(rw_bivector_exp((rw_bivector){0})), (multivector){{1}}, 0);
}

/// Turns every pair of axes of a random frame, and checks the result by trigonometry.
static void check_turn_of_planes(float first_angle, float other_angles)
{
    rw_frame planes = rw_rotor_frame(random_rotor());
    rw_bivector angles = {0};
    for (int i = 0; i + 1 < RW_DIM; i += 2)
        angles.c[rw_plane_of(i, i + 1)] = i == 0 ? first_angle : other_angles;
    rw_frame turn = rw_rotor_frame(rw_rotor_of_angles(rw_rotate_bivector(&planes, angles)));
    for (int i = 0; i + 1 < RW_DIM; i += 2) {
        double angle = angles.c[rw_plane_of(i, i + 1)];
        assert_same(of_vector(rw_rotate(&turn, planes.axes[i])),
                    mv_add(mv_scale(of_vector(planes.axes[i]), cos(angle)),
                           of_vector(planes.axes[i + 1]), sin(angle)),
                    2e-5);
    }
}

TEST(double_isoclinic_and_nearly_simple_rotations_turn_each_plane_by_its_angle)
{
    EACH_TRIAL (trial, TRIALS) {
        float angle = random_between(-6, 6);
        check_turn_of_planes(angle, random_between(-6, 6));
        check_turn_of_planes(angle, angle);
        check_turn_of_planes(angle, -angle);
        check_turn_of_planes(angle, 1e-4f);
        check_turn_of_planes(angle, 0);
    }
}

TEST(a_phase_is_a_cosine_and_a_sine)
{
    EACH_TRIAL (trial, TRIALS) {
        float angle = random_between(-1, 1) * (trial % 2 ? 1000 : 1);
        rw_phase phase = rw_phase_of(angle);
        assert_near(phase.cos, cos((double)angle), 1e-6);
        assert_near(phase.sin, sin((double)angle), 1e-6);
        int plane = (int)random_below(RW_PLANES);
        rw_bivector b = {0};
        b.c[plane] = -fmodf(angle, 3);
        assert_same(of_rotor(rw_plane_rotor(plane, rw_phase_of(-b.c[plane]))),
                    mv_exp(of_bivector(b)), 1e-6);
    }
}

TEST(renormalising_removes_the_error_of_every_grade)
{
    EACH_TRIAL (trial, TRIALS) {
        rw_rotor r = random_rotor();
        multivector mended = of_rotor(rw_rotor_renormalize(disturbed(r, 3e-4f)));
        assert_same(mv_mul(mended, mv_reverse(mended)), (multivector){{1}}, 1e-6);
        assert_same(mended, of_rotor(r), 3e-4);
    }
}

TEST(a_frame_gives_back_its_rotor)
{
    EACH_TRIAL (trial, TRIALS) {
        rw_rotor r = random_rotor();
        if (trial < RW_PLANES) // half a turn, where the usual formulas divide by zero
            r = rw_plane_rotor(trial, (rw_phase){0, 1});
        assert_same(of_rotor(rw_rotor_of_frame(rw_rotor_frame(r), r)), of_rotor(r), 5e-6);
    }
}

TEST(mending_corrects_what_is_near_a_rotor_and_refuses_the_rest)
{
    EACH_TRIAL (trial, TRIALS) {
        rw_rotor r = random_rotor(), mended = disturbed(r, 0.015f);
        assert_true(rw_rotor_repair(&mended));
        assert_below(defect(mended), 5e-6);
        assert_same(of_rotor(mended), of_rotor(r), 0.015);
        rw_rotor again = mended;
        assert_true(rw_rotor_repair(&again));
        assert_memory_equal(&again, &mended, sizeof again);
    }
    assert_false(rw_rotor_repair(&(rw_rotor){{0}}));
    assert_false(rw_rotor_repair(&(rw_rotor){{1.05f}}));
    assert_false(rw_rotor_repair(&(rw_rotor){{1, NAN}}));
    // Of length 1, and with the highest blade even R ~R = 1 in 6D, but no rotations.
    for (int blade = 7; blade < RW_EVEN_BLADES; blade = 4 * blade + 3) {
        rw_rotor impostor = {{0.8f}};
        impostor.c[blade] = 0.6f;
        assert_false(rw_rotor_repair(&impostor));
    }
}

TEST(an_inertia_at_a_point_maps_an_impulse_to_a_velocity)
{
    EACH_TRIAL (trial, TRIALS) {
        rw_inertia inertia;
        fill_random(inertia.c, RW_TRIANGLE(RW_PLANES), 1);
        rw_vector r = random_vector(1), impulse = random_vector(1);
        rw_tensor tensor = rw_inertia_at(&inertia, r);
        multivector spin = of_bivector(rw_inertia_apply(&inertia, rw_wedge(r, impulse)));
        assert_same(of_vector(rw_tensor_apply(&tensor, impulse)),
                    mv_grades(mv_mul(of_vector(r), spin), VECTOR), 2e-5);
    }
}

RUN_TESTS(
    cmocka_unit_test(vectors_have_the_three_products),
    cmocka_unit_test(bivectors_have_inner_products),
    cmocka_unit_test(even_multivectors_multiply_and_reverse),
    cmocka_unit_test(the_dual_is_the_outer_product_times_the_pseudoscalar),
    cmocka_unit_test(a_frame_turns_as_its_rotor_does),
    cmocka_unit_test(the_exponential_is_right_at_every_size),
    cmocka_unit_test(double_isoclinic_and_nearly_simple_rotations_turn_each_plane_by_its_angle),
    cmocka_unit_test(a_phase_is_a_cosine_and_a_sine),
    cmocka_unit_test(renormalising_removes_the_error_of_every_grade),
    cmocka_unit_test(a_frame_gives_back_its_rotor),
    cmocka_unit_test(mending_corrects_what_is_near_a_rotor_and_refuses_the_rest),
    cmocka_unit_test(an_inertia_at_a_point_maps_an_impulse_to_a_velocity))
