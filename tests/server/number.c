#include "support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "codec/number.h"

typedef struct printed {
    char text[40];
} printed;

static printed print(float value)
{
    buffer out = {0};
    print_float(value, &out);
    printed result = {0};
    memcpy(result.text, out.data, out.size);
    buffer_free(&out);
    return result;
}

static bool reads_as(const char *text, float value)
{
    return strtof(text, NULL) == value && (float)strtod(text, NULL) == value;
}

static int significant_digits(const char *text)
{
    int count = 0;
    int zeros = 0;
    for (; *text && *text != 'e'; text++) {
        if (*text >= '1' && *text <= '9') {
            count += zeros + 1;
            zeros = 0;
        }
        zeros += *text == '0' && count > 0;
    }
    return count;
}

TEST(floats_print_as_people_write_them)
{
    assert_string_equal(print(-9.81f).text, "-9.81");
    assert_string_equal(print(0.001f).text, "0.001");
    assert_string_equal(print(100000).text, "100000");
    assert_string_equal(print(1e-18f).text, "1e-18");
    assert_string_equal(print(-0.0f).text, "-0");
    assert_string_equal(print(3.40282347e38f).text, "3.4028235e38");
}

TEST(random_floats_read_back_exactly_and_printf_is_never_shorter)
{
    uint64_t seed = 1;
    for (int round = 0; round < 200000; round++) {
        uint32_t bits = (uint32_t)next_random(&seed);
        if (round % 16 == 0)
            bits &= 0xff800000; // a power of two
        float value = 0;
        memcpy(&value, &bits, sizeof value);
        if (!isfinite(value))
            continue;
        printed ours = print(value);
        assert_true(reads_as(ours.text, value));
        int digits = significant_digits(ours.text);
        char shorter[320];
        snprintf(shorter, sizeof shorter, "%.*g", digits - 1, (double)value);
        assert_true(digits <= 1 || !reads_as(shorter, value));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_print_as_people_write_them),
        cmocka_unit_test(random_floats_read_back_exactly_and_printf_is_never_shorter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
