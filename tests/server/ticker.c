#include "support.h"

#include "base/ticker.h"

TEST(an_hour_of_late_wakings_has_exactly_an_hour_of_beats)
{
    uint64_t seed = 1;
    ticker clock = ticker_start(60, 5 * SECOND);
    for (int beat = 1; beat < 60 * 3600; beat++) {
        uint64_t lateness = next_random(&seed) % TICKER_SLACK;
        assert_int_equal(ticker_advance(&clock, ticker_deadline(&clock) + lateness), 0);
    }
    assert_int_equal(ticker_deadline(&clock), 3605 * SECOND);
}

TEST(a_stall_leaves_no_debt_beyond_the_slack)
{
    ticker clock = ticker_start(100, 0);
    uint64_t now = 10 * SECOND;
    assert_int_equal(ticker_advance(&clock, now), now - 10 * MILLISECOND - TICKER_SLACK);
    uint64_t hurried = 0;
    for (; ticker_deadline(&clock) <= now; hurried++)
        ticker_advance(&clock, now);
    assert_int_equal(hurried, TICKER_SLACK / (10 * MILLISECOND));
}

TEST(every_rate_strikes_that_often_and_evenly)
{
    for (uint32_t rate = 0; rate <= 70; rate++) {
        ticker clock = ticker_start(60, 0);
        uint32_t strikes = 0;
        for (uint32_t gap = 1; clock.beats < 120; gap++) {
            ticker_advance(&clock, 0);
            if (!ticker_fires_at(&clock, rate))
                continue;
            assert_true((gap - 1) * rate < 60);
            gap = 0;
            strikes++;
        }
        assert_int_equal(strikes, 2 * (rate < 60 ? rate : 60));
    }
}

TEST(at_a_quarter_of_the_speed_every_fourth_beat_ticks)
{
    float credit = 0;
    for (int beat = 1; beat <= 12; beat++)
        assert_int_equal(beat_earns_tick(&credit, 0.25f), beat % 4 == 0);
}

TEST(the_average_starts_at_the_first_tick_and_hardly_notices_one_slow_one)
{
    float seconds = 0;
    average_tick_time(&seconds, 2 * MILLISECOND);
    assert_float_equal(seconds, 0.002f, 1e-7f);
    average_tick_time(&seconds, 18 * MILLISECOND);
    assert_float_equal(seconds, 0.003f, 1e-7f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_hour_of_late_wakings_has_exactly_an_hour_of_beats),
        cmocka_unit_test(a_stall_leaves_no_debt_beyond_the_slack),
        cmocka_unit_test(every_rate_strikes_that_often_and_evenly),
        cmocka_unit_test(at_a_quarter_of_the_speed_every_fourth_beat_ticks),
        cmocka_unit_test(the_average_starts_at_the_first_tick_and_hardly_notices_one_slow_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
