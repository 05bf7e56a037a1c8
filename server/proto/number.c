#include "proto/number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LONGEST_NUMBER = 128,
    EXACT_POWERS = 22, ///< a double holds every power of ten up to this one
};

/// digits * 10^exponent
typedef struct decimal {
    uint64_t digits;
    int exponent;
} decimal;

/// Terminates the text for strtod, and keeps it from reading "nan", "inf", spaces or hexadecimal.
static bool copy_decimal(span text, char copy[LONGEST_NUMBER])
{
    if (text.size == 0 || text.size >= LONGEST_NUMBER)
        return false;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if ((c < '0' || c > '9') && c != '.' && c != '-' && c != '+' && c != 'e' && c != 'E')
            return false;
        copy[i] = c;
    }
    copy[text.size] = '\0';
    return true;
}

bool parse_float(span text, float *value)
{
    char copy[LONGEST_NUMBER];
    char *end = copy;
    if (!copy_decimal(text, copy))
        return false;
    *value = strtof(copy, &end);
    return *end == '\0';
}

bool parse_double(span text, double *value)
{
    char copy[LONGEST_NUMBER];
    char *end = copy;
    if (!copy_decimal(text, copy))
        return false;
    *value = strtod(copy, &end);
    return *end == '\0';
}

static bool append_digit(uint64_t *number, int digit)
{
    return !__builtin_mul_overflow(*number, 10, number) &&
           !__builtin_add_overflow(*number, digit, number);
}

/// Digit by digit, since a double would round what has more than 53 bits, and small fractions away.
static bool parse_whole(span text, bool *is_negative, uint64_t *magnitude)
{
    char copy[LONGEST_NUMBER] = "";
    char *end = copy;
    if (!copy_decimal(text, copy))
        return false;
    *is_negative = copy[0] == '-';
    const char *digit = copy + (copy[0] == '-' || copy[0] == '+');
    strtod(copy, &end);
    if (*end != '\0')
        return false;
    const char *mark = digit + strcspn(digit, "eE");
    // How many of the digits still to come lie before the point. A double holds any exponent.
    double places = (double)strspn(digit, "0123456789") + (*mark ? strtod(mark + 1, NULL) : 0);
    for (*magnitude = 0; digit < mark; digit++) {
        if (*digit == '.')
            continue;
        if (places-- > 0 ? !append_digit(magnitude, *digit - '0') : *digit != '0')
            return false;
    }
    while (*magnitude > 0 && places-- > 0) {
        if (!append_digit(magnitude, 0))
            return false;
    }
    return true;
}

bool parse_unsigned(span text, uint64_t *value)
{
    bool is_negative = false;
    uint64_t magnitude = 0;
    if (!parse_whole(text, &is_negative, &magnitude) || (is_negative && magnitude > 0))
        return false;
    *value = magnitude;
    return true;
}

bool parse_int32(span text, int32_t *value)
{
    bool is_negative = false;
    uint64_t magnitude = 0;
    if (!parse_whole(text, &is_negative, &magnitude) ||
        magnitude > (uint64_t)INT32_MAX + is_negative)
        return false;
    *value = (int32_t)(is_negative ? -(int64_t)magnitude : (int64_t)magnitude);
    return true;
}

static double times_power_of_ten(double value, int exponent)
{
    static const double powers[EXACT_POWERS + 1] = {
        1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
        1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
    };
    for (; exponent > EXACT_POWERS; exponent -= EXACT_POWERS)
        value *= powers[EXACT_POWERS];
    for (; exponent < -EXACT_POWERS; exponent += EXACT_POWERS)
        value /= powers[EXACT_POWERS];
    return exponent < 0 ? value / powers[-exponent] : value * powers[exponent];
}

/// A reader may round to a float at once or by way of a double, and both must get `value`. The two
/// can differ only when the double lies on or next to the midpoint of two floats.
static bool reads_back(decimal candidate, float value)
{
    double wide = times_power_of_ten((double)candidate.digits, candidate.exponent);
    bool below = (float)(wide * (1 - 8 * DBL_EPSILON)) == value;
    bool above = (float)(wide * (1 + 8 * DBL_EPSILON)) == value;
    if (below == above)
        return below;
    char text[40];
    snprintf(text, sizeof text, "%" PRIu64 "e%d", candidate.digits, candidate.exponent);
    return strtof(text, NULL) == value && (float)strtod(text, NULL) == value;
}

/// `value` is positive. Trying printf at each precision would take thirty times as long.
static decimal shortest_decimal(float value)
{
    for (int exponent = (int)floor(log10((double)value));; exponent--) {
        double scaled = times_power_of_ten(value, -exponent);
        decimal nearest = {(uint64_t)(scaled + 0.5), exponent};
        if (reads_back(nearest, value))
            return nearest;
        // Above a power of two the floats lie twice as far apart as below it.
        decimal next = {nearest.digits + 1, exponent};
        if ((double)nearest.digits < scaled && reads_back(next, value))
            return next;
    }
}

/// Writes backwards from `end`, and returns the digits.
static span write_digits(uint64_t value, char *end)
{
    char *start = end;
    do {
        *--start = (char)('0' + value % 10);
        value /= 10;
    } while (value > 0);
    return (span){start, (size_t)(end - start)};
}

void print_unsigned(uint64_t value, buffer *out)
{
    char text[20];
    span digits = write_digits(value, text + sizeof text);
    buffer_append(out, digits.data, digits.size);
}

static void print_with_point(span digits, size_t whole, buffer *out)
{
    buffer_append(out, digits.data, whole);
    if (whole < digits.size)
        buffer_append_byte(out, '.');
    buffer_append(out, digits.data + whole, digits.size - whole);
}

static void print_decimal(decimal number, buffer *out)
{
    static const char zeros[] = "000000000";
    for (; number.digits % 10 == 0; number.digits /= 10)
        number.exponent++;
    char text[20];
    span digits = write_digits(number.digits, text + sizeof text);
    int whole = (int)digits.size + number.exponent;
    if (whole < -4 || whole > 9) {
        print_with_point(digits, 1, out);
        buffer_append_text(out, whole > 0 ? "e" : "e-");
        print_unsigned((uint64_t)abs(whole - 1), out);
    } else if (whole <= 0) {
        buffer_append_text(out, "0.");
        buffer_append(out, zeros, (size_t)-whole);
        buffer_append(out, digits.data, digits.size);
    } else if (number.exponent < 0) {
        print_with_point(digits, (size_t)whole, out);
    } else {
        buffer_append(out, digits.data, digits.size);
        buffer_append(out, zeros, (size_t)number.exponent);
    }
}

void print_float(float value, buffer *out)
{
    if (signbit(value))
        buffer_append_byte(out, '-');
    if (value == 0)
        buffer_append_byte(out, '0');
    else
        print_decimal(shortest_decimal(fabsf(value)), out);
}

void print_double(double value, buffer *out)
{
    char text[32];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    buffer_append_text(out, text);
}
