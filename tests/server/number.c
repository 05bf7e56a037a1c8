#include "support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/number.h"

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

TEST(whole_numbers_are_read_exactly_in_every_form)
{
    const struct {
        const char *text;
        uint64_t value;
    } accepted[] = {{"1e18", 1000000000000000000},
                    {"9007199254740993.0", 9007199254740993},
                    {"1.8446744073709551615E+19", UINT64_MAX},
                    {"184467440737095516150e-1", UINT64_MAX},
                    {"0.00125e5", 125},
                    {"+.5e1", 5},
                    {"7.", 7},
                    {"-0.0", 0},
                    {"0e99999999999999999999", 0}};
    uint64_t value = 0;
    for (size_t i = 0; i < sizeof accepted / sizeof *accepted; i++) {
        assert_true(parse_unsigned(span_of(accepted[i].text), &value));
        assert_int_equal(value, accepted[i].value);
    }
    const char *refused[] = {"18446744073709551616",
                             "2e19",
                             "1e99999999999999999999",
                             "1e-400",
                             "1.00000000000000000001",
                             "4503599627370496.5",
                             "15e-1",
                             "-1",
                             "",
                             "-",
                             ".",
                             "e1",
                             "1e",
                             "1.0.0",
                             "0x10"};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_false(parse_unsigned(span_of(refused[i]), &value));

    int32_t small = 0;
    assert_true(parse_int32(span_of("-2.147483648e9"), &small) && small == INT32_MIN);
    assert_true(parse_int32(span_of("2147483647.0"), &small) && small == INT32_MAX);
    assert_false(parse_int32(span_of("2147483648"), &small));
    assert_false(parse_int32(span_of("-2147483649"), &small));
    assert_false(parse_int32(span_of("-1.00000000000000000001"), &small));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_print_as_people_write_them),
        cmocka_unit_test(random_floats_read_back_exactly_and_printf_is_never_shorter),
        cmocka_unit_test(whole_numbers_are_read_exactly_in_every_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
