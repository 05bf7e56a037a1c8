#include "random.h"

#include "dynamics/turn.h"
#include "support/multivector.h"

enum {
    ROWS = 7, ///< which leave a lane spare
    BIVECTOR = 4,
    EVEN = 0x155,
};

/// From none to many turns, so that neighbours take different paths.
static rw_bivector angles_of_any_size(void)
{
    return random_bivector(random_below(8) == 0 ? 0 : powf(10, random_between(-4, 1)));
}

static rw_turn_row random_turn(void)
{
    rw_turn_row row = {.c = {0}};
    row.rotor = random_rotor();
    row.angles = angles_of_any_size();
    row.frame = rw_rotor_frame(row.rotor);
    return row;
}

TEST(a_row_turns_by_the_exponential_of_its_angles)
{
    EACH_TRIAL (trial, 8) {
        rw_turn_row before[ROWS], rows[ROWS];
        for (int i = 0; i < ROWS; i++)
            before[i] = rows[i] = random_turn();
        rw_turn_rows(rows->c, ROWS);
        for (int i = 0; i < ROWS; i++) {
            multivector turn =
                mv_exp(mv_scale(mv_from(RW_DIM, BIVECTOR, before[i].angles.c), -0.5));
            multivector expected = mv_mul(turn, mv_from(RW_DIM, EVEN, before[i].rotor.c));
            assert_below(mv_distance(mv_from(RW_DIM, EVEN, rows[i].rotor.c), expected),
                         2e-6 + 1e-6 * rw_bivector_length(before[i].angles));
            rw_frame frame = rw_rotor_frame(rows[i].rotor);
            assert_memory_equal(&rows[i].frame, &frame, sizeof frame);
        }
    }
}

static rw_tumble_row random_tumble(float time)
{
    rw_tumble_row row = {.c = {0}};
    row.turn = random_turn();
    row.spin = row.momentum = rw_bivector_scale(row.turn.angles, 1 / time);
    row.principal = rw_rotor_frame(random_rotor());
    for (int p = 0; p < RW_PLANES; p++) // some alike, as a capsule's are
        row.moments.c[p] = random_below(2) ? 1 : random_between(0.5f, 2);
    row.mass = 2;
    row.pushed = random_below(2);
    row.follows = row.pushed && random_below(2);
    return row;
}

TEST(a_row_tumbles_to_the_same_bits_whatever_shares_its_lanes)
{
    const float time = 1 / 60.0f;
    EACH_TRIAL (trial, 8) {
        rw_tumble_row alone[ROWS], together[ROWS];
        for (int i = 0; i < ROWS; i++) {
            alone[i] = together[i] = random_tumble(time);
            rw_tumble_rows(alone[i].c, 1, time);
        }
        rw_tumble_rows(together->c, ROWS, time);
        assert_memory_equal(together, alone, sizeof alone);
    }
}

RUN_TESTS(cmocka_unit_test(a_row_turns_by_the_exponential_of_its_angles),
          cmocka_unit_test(a_row_tumbles_to_the_same_bits_whatever_shares_its_lanes))
