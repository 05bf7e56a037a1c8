/// Checking input, and saying what is wrong with it.
#ifndef RW_CORE_CHECK_H
#define RW_CORE_CHECK_H

#include <stddef.h>

#include "rotorwire/error.h"

/// Returns from the caller if a call fails.
#define RW_TRY(call)                                                                               \
    do {                                                                                           \
        rw_status tried = (call);                                                                  \
        if (tried != RW_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

__attribute__((format(printf, 4, 5))) void
rw_describe_failure(rw_error *error, rw_status status, const char *field, const char *format, ...);

/// Fills in `error`, if there is one, and is `status`.
#define rw_fail(error, status, field, ...)                                                         \
    (rw_describe_failure(error, status, field, __VA_ARGS__), (status))

/// Refuses what lies outside [low, high], and so NaN too.
rw_status rw_check_number(rw_error *error, const char *field, double value, double low,
                          double high);

rw_status rw_check_numbers(rw_error *error, const char *field, const float *values, size_t count,
                           double low, double high);

/// Refuses a vector or bivector that is not finite, or longer than `limit`.
rw_status rw_check_length(rw_error *error, const char *field, const float *values, size_t count,
                          double limit);

/// Refuses a direction that is zero or not finite, and otherwise writes it with length 1.
rw_status rw_check_direction(rw_error *error, const char *field, const float *values, size_t count,
                             float *unit);

/// Refuses a name that is too long. NULL passes.
rw_status rw_check_name(rw_error *error, const char *field, const char *name);

#endif
