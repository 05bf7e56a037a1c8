#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "base/duration.h"
#include "base/text.h"

enum {
    LONGEST_MESSAGE = 2048,
};

const char *const log_level_names[] = {"debug", "info", "warning", "error", NULL};
const char *const log_format_names[] = {"text", "json", NULL};

static log_level least_level = LOG_LEVEL_WARNING;
static log_format line_format = LOG_TEXT;

void log_configure(log_level least, log_format format)
{
    least_level = least;
    line_format = format;
}

log_format log_current_format(void)
{
    return line_format;
}

static void append_printable(buffer *line, const char *text)
{
    char printable[LONGEST_MESSAGE];
    copy_printable(printable, sizeof printable, span_of(text));
    for (const char *each = printable; *each; each++) {
        if (line_format == LOG_JSON && (*each == '"' || *each == '\\'))
            buffer_append_byte(line, '\\');
        buffer_append_byte(line, *each);
    }
}

static void append_time(buffer *line)
{
    struct timespec now;
    struct tm calendar;
    char seconds[32];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(seconds, sizeof seconds, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &calendar));
    buffer_printf(line, "%s.%03dZ", seconds, (int)((uint64_t)now.tv_nsec / MILLISECOND));
}

static void compose_json(buffer *line, log_level level, const char *world, const char *message)
{
    buffer_append_text(line, "{\"time\":\"");
    append_time(line);
    buffer_printf(line, "\",\"level\":\"%s", log_level_names[level]);
    if (world) {
        buffer_append_text(line, "\",\"world\":\"");
        append_printable(line, world);
    }
    buffer_append_text(line, "\",\"message\":\"");
    append_printable(line, message);
    buffer_append_text(line, "\"}\n");
}

/// It has no time, which the journal or whatever else keeps the lines adds.
static void compose_text(buffer *line, log_level level, const char *world, const char *message)
{
    buffer_printf(line, "rotorwire: %s: ", log_level_names[level]);
    if (world) {
        buffer_append_text(line, "world \"");
        append_printable(line, world);
        buffer_append_text(line, "\": ");
    }
    append_printable(line, message);
    buffer_append_byte(line, '\n');
}

void log_write(log_level level, const char *world, const char *format, ...)
{
    if (level < least_level)
        return;
    char message[LONGEST_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    buffer line = {0};
    (line_format == LOG_JSON ? compose_json : compose_text)(&line, level, world, message);
    fwrite(line.data, 1, line.size, stderr); // one call holds the stream's lock throughout
    buffer_free(&line);
}
