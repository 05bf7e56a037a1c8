#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

char *buffer_reserve(buffer *out, size_t size)
{
    if (!out->data || out->capacity - out->size < size) {
        out->capacity = 2 * out->size + size + 64;
        out->data = reallocate(out->data, out->capacity);
    }
    return out->data + out->size;
}

void buffer_append(buffer *out, const void *data, size_t size)
{
    if (size == 0)
        return;
    memcpy(buffer_reserve(out, size), data, size);
    out->size += size;
}

void buffer_append_text(buffer *out, const char *text)
{
    buffer_append(out, text, strlen(text));
}

void buffer_append_byte(buffer *out, int byte)
{
    *buffer_reserve(out, 1) = (char)byte;
    out->size++;
}

void buffer_printf(buffer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf(buffer_reserve(out, size + 1), size + 1, format, arguments);
    va_end(arguments);
    out->size += size;
}

void buffer_free(buffer *bytes)
{
    free(bytes->data);
    *bytes = (buffer){0};
}
