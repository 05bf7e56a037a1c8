/// Why input was refused, and where in it. The place grows outward as the calls return:
///
///     return read_shape(...) || failure_within(why, "box");
#ifndef SERVER_BASE_FAILURE_H
#define SERVER_BASE_FAILURE_H

#include <stdbool.h>
#include <stddef.h>

typedef enum failure_kind {
    FAILURE_INVALID,
    FAILURE_NOT_FOUND,
    FAILURE_FORBIDDEN,
    FAILURE_LIMIT,
    FAILURE_UNAVAILABLE,
} failure_kind;

typedef struct failure {
    failure_kind kind;
    char place[192]; ///< as "bodies[3].ball.radius"; may be empty
    char reason[640];
    size_t line; ///< from 1, or 0 if the input was not text
    size_t column;
} failure;

typedef struct failure_text {
    char text[1024];
} failure_text;

/// Starts a failure with no place. It returns false, like the other functions here.
__attribute__((format(printf, 3, 4))) bool fail(failure *why, failure_kind kind, const char *format,
                                                ...);

/// Starts a failure for a field whose value is invalid.
__attribute__((format(printf, 3, 4))) bool fail_field(failure *why, const char *field,
                                                      const char *format, ...);

/// Starts a failure for a part of the schema that this version cannot simulate or do.
bool fail_unsupported(failure *why, const char *field);

/// These two succeed unless a list's entries, or a text's bytes, pass their limit.
bool check_count(failure *why, const char *field, size_t count, size_t limit);
bool check_size(failure *why, const char *field, size_t size, size_t limit);

/// Puts a field's name before the place.
bool failure_within(failure *why, const char *field);

/// Puts "field[index]" before the place.
bool failure_within_item(failure *why, const char *field, size_t index);

/// The place and the reason as one printable sentence.
failure_text failure_describe(const failure *why);

#endif
