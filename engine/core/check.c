#include "core/check.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "rotorwire/limits.h"

void rw_describe_failure(rw_error *error, rw_status status, const char *field, const char *format,
                         ...)
{
    if (!error)
        return;
    error->status = status;
    (void)snprintf(error->field, sizeof error->field, "%s", field);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->reason, sizeof error->reason, format, arguments);
    va_end(arguments);
}

rw_status rw_check_number(rw_error *error, const char *field, double value, double low, double high)
{
    if (!isfinite(value))
        return rw_fail(error, RW_INVALID, field, "must be a finite number, but is %s",
                       isnan(value) ? "NaN" : "infinite");
    if (value <= 0 && low > 0)
        return rw_fail(error, RW_INVALID, field, "must be positive (at least %.7g), but is %.7g",
                       low, value);
    if (value < low)
        return rw_fail(error, RW_INVALID, field, "must be at least %.7g, but is %.7g", low, value);
    if (value > high)
        return rw_fail(error, RW_INVALID, field, "must be at most %.7g, but is %.7g", high, value);
    return RW_OK;
}

rw_status rw_check_numbers(rw_error *error, const char *field, const float *values, size_t count,
                           double low, double high)
{
    for (size_t i = 0; i < count; i++) {
        if (values[i] >= low && values[i] <= high)
            continue;
        char element[sizeof error->field];
        (void)snprintf(element, sizeof element, "%s[%zu]", field, i);
        return rw_check_number(error, element, values[i], low, high);
    }
    return RW_OK;
}

static double length_of(const float *values, size_t count)
{
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (double)values[i] * values[i];
    return sqrt(squares);
}

rw_status rw_check_length(rw_error *error, const char *field, const float *values, size_t count,
                          double limit)
{
    RW_TRY(rw_check_numbers(error, field, values, count, -FLT_MAX, FLT_MAX));
    double length = length_of(values, count);
    // What the step has held to the limit must pass again, rounding and all.
    if (length > limit * (1 + 1e-5))
        return rw_fail(error, RW_INVALID, field, "must have a magnitude of at most %g, but has %g",
                       limit, length);
    return RW_OK;
}

rw_status rw_check_direction(rw_error *error, const char *field, const float *values, size_t count,
                             float *unit)
{
    RW_TRY(rw_check_numbers(error, field, values, count, -FLT_MAX, FLT_MAX));
    double length = length_of(values, count);
    if (length == 0)
        return rw_fail(error, RW_INVALID, field, "must be a direction, but is zero");
    // A direction that was read back keeps its bits.
    if (fabs(length - 1) < FLT_EPSILON)
        length = 1;
    for (size_t i = 0; i < count; i++)
        unit[i] = (float)(values[i] / length);
    return RW_OK;
}

rw_status rw_check_name(rw_error *error, const char *field, const char *name)
{
    size_t length = name ? strlen(name) : 0;
    if (length > RW_MAX_NAME_BYTES)
        return rw_fail(error, RW_INVALID, field, "must be at most %d bytes long, but has %zu",
                       RW_MAX_NAME_BYTES, length);
    return RW_OK;
}
