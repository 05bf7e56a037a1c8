/// Bytes: borrowed as a span, or owned and growing as a buffer.
#ifndef SERVER_BASE_BUFFER_H
#define SERVER_BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct span {
    const char *data;
    size_t size;
} span;

/// A buffer of all zeros is empty and ready.
typedef struct buffer {
    char *data;
    size_t size;
    size_t capacity;
} buffer;

/// NULL is "".
static inline span span_of(const char *text)
{
    return text ? (span){text, strlen(text)} : (span){"", 0};
}

static inline bool span_is(span bytes, const char *text)
{
    return strlen(text) == bytes.size && memcmp(bytes.data, text, bytes.size) == 0;
}

static inline span buffer_span(const buffer *bytes)
{
    return (span){bytes->data ? bytes->data : "", bytes->size};
}

/// Makes room for `size` more bytes and returns where they go. The caller adds to `out->size`.
char *buffer_reserve(buffer *out, size_t size);

void buffer_append(buffer *out, const void *data, size_t size);

void buffer_append_text(buffer *out, const char *text);

void buffer_append_byte(buffer *out, int byte);

__attribute__((format(printf, 2, 3))) void buffer_printf(buffer *out, const char *format, ...);

/// Leaves the buffer empty and ready.
void buffer_free(buffer *bytes);

#endif
