#include "proto/message.h"

#include <stdio.h>
#include <stdlib.h>

#include "proto/json.h"
#include "proto/protobuf.h"

static atomic_size_t total_size;

static buffer encode(const msg_ServerMessage *message, encoding format)
{
    buffer bytes = {0};
    if (format == ENCODING_JSON)
        json_encode(&msg_ServerMessage_schema, message, &bytes);
    else
        protobuf_encode(&msg_ServerMessage_schema, message, &bytes);
    return bytes;
}

message_buffer *message_from_bytes(buffer bytes, encoding format)
{
    total_size += bytes.size;
    message_buffer *encoded = allocate(sizeof *encoded);
    atomic_init(&encoded->references, 1);
    encoded->encoding = format;
    encoded->bytes = (buffer){reallocate(bytes.data, bytes.size), bytes.size, bytes.size};
    return encoded;
}

message_buffer *message_encode(const msg_ServerMessage *message, encoding format)
{
    return message_from_bytes(encode(message, format), format);
}

/// Of a message as protobuf: what follows its one tag and length.
static span payload_of(const buffer *bytes)
{
    size_t start = 1;
    while (bytes->data[start++] & 0x80)
        continue;
    return (span){bytes->data + start, bytes->size - start};
}

static void join_protobuf(const buffer *base, const buffer *more, buffer *out)
{
    span first = payload_of(base), second = payload_of(more);
    buffer_append_byte(out, base->data[0]);
    size_t size = first.size + second.size;
    for (; size >= 0x80; size >>= 7)
        buffer_append_byte(out, (int)(size & 0x7f) | 0x80);
    buffer_append_byte(out, (int)size);
    buffer_append(out, first.data, first.size);
    buffer_append(out, second.data, second.size);
}

/// Where the last `"key":` is. Inside a string its quotes would be escaped.
static size_t find_key(const buffer *json, const char *key)
{
    char wanted[64];
    size_t size = (size_t)snprintf(wanted, sizeof wanted, ",\"%s\":", key);
    size_t at = json->size - size;
    while (at > 0 && memcmp(json->data + at, wanted, size) != 0)
        at--;
    return at;
}

static void join_json(const buffer *base, const buffer *more, const char *key, buffer *out)
{
    size_t start = find_key(more, key);
    buffer_append(out, base->data, find_key(base, key));
    buffer_append(out, more->data + start, more->size - start);
}

message_buffer *message_extend(const message_buffer *base, const msg_ServerMessage *more,
                               const char *key)
{
    buffer added = encode(more, base->encoding), joined = {0};
    buffer_reserve(&joined, base->bytes.size + added.size);
    if (base->encoding == ENCODING_JSON)
        join_json(&base->bytes, &added, key, &joined);
    else
        join_protobuf(&base->bytes, &added, &joined);
    buffer_free(&added);
    return message_from_bytes(joined, base->encoding);
}

message_buffer *message_retain(message_buffer *shared)
{
    atomic_fetch_add(&shared->references, 1);
    return shared;
}

void message_release(message_buffer *shared)
{
    if (shared && atomic_fetch_sub(&shared->references, 1) == 1) {
        total_size -= shared->bytes.size;
        buffer_free(&shared->bytes);
        free(shared);
    }
}

size_t message_total_size(void)
{
    return total_size;
}
