#include "base/failure.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"

__attribute__((format(printf, 3, 0))) static void start(failure *why, failure_kind kind,
                                                        const char *format, va_list arguments)
{
    *why = (failure){.kind = kind};
    vsnprintf(why->reason, sizeof why->reason, format, arguments);
}

bool fail(failure *why, failure_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    start(why, kind, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_field(failure *why, const char *field, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    start(why, FAILURE_INVALID, format, arguments);
    va_end(arguments);
    return failure_within(why, field);
}

bool fail_unsupported(failure *why, const char *field)
{
    return fail_field(why, field, "is not supported by this version of rotorwire");
}

static bool check_limit(failure *why, const char *field, size_t amount, const char *unit,
                        size_t limit)
{
    if (amount <= limit)
        return true;
    fail(why, FAILURE_LIMIT, "has %zu %s, but the limit is %zu", amount, unit, limit);
    return failure_within(why, field);
}

bool check_count(failure *why, const char *field, size_t count, size_t limit)
{
    return check_limit(why, field, count, "entries", limit);
}

bool check_size(failure *why, const char *field, size_t size, size_t limit)
{
    return check_limit(why, field, size, "bytes", limit);
}

bool failure_within(failure *why, const char *field)
{
    buffer place = {0};
    buffer_printf(&place, "%s%s%s", field, field[0] && why->place[0] ? "." : "", why->place);
    copy_printable(why->place, sizeof why->place, buffer_span(&place));
    buffer_free(&place);
    return false;
}

bool failure_within_item(failure *why, const char *field, size_t index)
{
    char item[sizeof why->place];
    snprintf(item, sizeof item, "%s[%zu]", field, index);
    return failure_within(why, item);
}

/// A reason that starts with a verb has the place as its subject.
static bool starts_with_verb(const char *reason)
{
    static const char *const verbs[] = {"must ", "has ", "is ", "cannot be "};
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        if (strncmp(reason, verbs[i], strlen(verbs[i])) == 0)
            return true;
    }
    return false;
}

failure_text failure_describe(const failure *why)
{
    buffer sentence = {0};
    if (why->place[0])
        buffer_printf(&sentence, "%s%s", why->place, starts_with_verb(why->reason) ? " " : ": ");
    buffer_append_text(&sentence, why->reason);
    if (why->line > 0)
        buffer_printf(&sentence, " (line %zu, column %zu)", why->line, why->column);
    failure_text result;
    copy_printable(result.text, sizeof result.text, buffer_span(&sentence));
    buffer_free(&sentence);
    return result;
}
