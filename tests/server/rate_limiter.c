#include "support.h"

#include "base/duration.h"
#include "base/rate_limiter.h"

TEST(a_burst_is_allowed_and_then_the_rate)
{
    rate_limiter limiter = {0};
    int allowed = 0;
    for (uint64_t now = 5 * SECOND; now <= 8 * SECOND; now += MILLISECOND)
        allowed += rate_limiter_try(&limiter, now, SECOND / 10, SECOND);
    assert_int_equal(allowed, 10 + 3 * 10);
}

TEST(idle_time_is_not_saved_up)
{
    rate_limiter limiter = {0};
    rate_limiter_charge(&limiter, SECOND, 3 * SECOND);
    assert_int_equal(rate_limiter_debt(&limiter, 2 * SECOND), 2 * SECOND);
    assert_int_equal(rate_limiter_debt(&limiter, 100 * SECOND), 0);
    assert_true(rate_limiter_try(&limiter, 100 * SECOND, SECOND, SECOND));
    assert_false(rate_limiter_try(&limiter, 101 * SECOND - 1, SECOND, SECOND));
    assert_true(rate_limiter_try(&limiter, 101 * SECOND, SECOND, SECOND));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_burst_is_allowed_and_then_the_rate),
        cmocka_unit_test(idle_time_is_not_saved_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
