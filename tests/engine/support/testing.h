/// cmocka, with comparisons of numbers and seeded random ones.
#ifndef TESTS_TESTING_H
#define TESTS_TESTING_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/// Declares a test, which needs no state.
#define TEST(name) static void name(__attribute__((unused)) void **state)

#ifdef __SANITIZE_ADDRESS__
#define IS_SANITIZED 1
#else
#define IS_SANITIZED 0
#endif

/// For worlds so wild that they take all the extra work they may. The sanitizers get a sample.
#define TRIALS(count) (IS_SANITIZED ? ((count) + 24) / 25 : (count))

/// A test that simulates for long, over code that shorter tests reach too. Under the sanitizers it
/// would take minutes, so it runs only without them.
#define LONG_TEST(name)                                                                            \
    static void name##_in_full(void);                                                              \
    TEST(name)                                                                                     \
    {                                                                                              \
        if (IS_SANITIZED)                                                                          \
            skip();                                                                                \
        name##_in_full();                                                                          \
    }                                                                                              \
    static void name##_in_full(void)

/// Runs the cmocka_unit_test(...) items that it is given.
#define RUN_TESTS(...)                                                                             \
    int main(void)                                                                                 \
    {                                                                                              \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }

/// What a failure prints as its circumstances, such as the dimension.
__attribute__((format(printf, 1, 2))) void describe_case(const char *format, ...);

void check_between(double value, double low, double high, const char *text, const char *file,
                   int line);

/// NaN fails each of these.
#define assert_between(value, low, high) check_between(value, low, high, #value, __FILE__, __LINE__)
#define assert_below(value, high) check_between(value, -INFINITY, high, #value, __FILE__, __LINE__)
#define assert_above(value, low) check_between(value, low, INFINITY, #value, __FILE__, __LINE__)
#define assert_near(value, expected, tolerance)                                                    \
    check_between(value, (expected) - (tolerance), (expected) + (tolerance), #value, __FILE__,     \
                  __LINE__)

void check_measured(const char *name, double value, double expected, double tolerance,
                    const char *file, int line);

/// As assert_near. With ROTORWIRE_PRINT_MEASURED set it also prints the figure, for the docs.
#define assert_measured(name, value, expected, tolerance)                                          \
    check_measured(name, value, expected, tolerance, __FILE__, __LINE__)

void seed_random(uint64_t seed);

float random_between(float low, float high);

/// From 0 to count - 1.
uint32_t random_below(uint32_t count);

void fill_random(float *values, size_t count, float magnitude);

#endif
