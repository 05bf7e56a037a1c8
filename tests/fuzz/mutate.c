#include "mutate.h"

#include <math.h>
#include <pb_decode.h>

#include "dice.h"
#include "fuzz.h"
#include "invent.h"
#include "proto/json.h"
#include "proto/protobuf.h"

/// A field as it lies in the bytes.
typedef struct piece {
    const field_schema *field; ///< NULL if the schema has none
    span whole;
    span content; ///< NULL unless it has a length
} piece;

typedef LIST(piece) piece_list;

static bool split(const message_schema *schema, span bytes, piece_list *pieces, arena *memory)
{
    pb_istream_t in = pb_istream_from_buffer((const pb_byte_t *)bytes.data, bytes.size);
    const char *end = bytes.data + bytes.size;
    while (in.bytes_left > 0) {
        const char *start = end - in.bytes_left;
        pb_wire_type_t type;
        uint32_t number = 0, size = 0;
        bool ended = false;
        if (!pb_decode_tag(&in, &type, &number, &ended) ||
            !(type == PB_WT_STRING ? pb_decode_varint32(&in, &size) && pb_read(&in, NULL, size)
                                   : pb_skip_field(&in, type)))
            return false;
        const char *after = end - in.bytes_left;
        *LIST_APPEND(*pieces, memory) = (piece){schema_field(schema, number),
                                                {start, (size_t)(after - start)},
                                                {type == PB_WT_STRING ? after - size : NULL, size}};
    }
    return true;
}

/// The message inside a field, be it declared as one or as bytes. NULL if there is none.
static const message_schema *schema_inside(const field_schema *field)
{
    static const struct {
        const char *name;
        const message_schema *schema;
    } encoded[] = {
        {"checkpoint", &msg_Checkpoint_schema},
        {"world", &msg_SavedWorld_schema},
        {"origin", &msg_Scene_schema},
        {"batch", &msg_Batch_schema},
    };
    for (size_t i = 0; field->type == FIELD_BYTES && i < COUNT_OF(encoded); i++) {
        if (strcmp(field->name, encoded[i].name) == 0)
            return encoded[i].schema;
    }
    return field->message;
}

/// Keeps the length, since opaque bytes tend to be a table of words.
static void mutate_word(span bytes, bool is_float, buffer *out)
{
    size_t step = is_float ? sizeof(float) : 1;
    size_t at = out->size + roll((bytes.size - sizeof(float)) / step + 1) * step;
    buffer_append(out, bytes.data, bytes.size);
    if (is_float || one_in(2))
        memcpy(out->data + at, &(float){one_in(32) ? NAN : invent_float()}, sizeof(float));
    else
        out->data[at] = (char)roll(one_in(2) ? 8 : 256);
}

static void mutate_piece(const piece *old, buffer *out)
{
    const field_schema *field = old->field;
    const message_schema *inner = schema_inside(field);
    bool has_words = old->content.size >= sizeof(float);
    buffer content = {0};
    if (inner && old->content.data) {
        if (!mutate_protobuf(inner, old->content, &content))
            mutate_bytes(old->content, &content);
    } else if (has_words && field->type == FIELD_BYTES && one_in(4)) {
        mutate_bytes(old->content, &content);
    } else if (has_words &&
               (field->type == FIELD_BYTES || (field->type == FIELD_FLOAT && one_in(2)))) {
        mutate_word(old->content, field->type == FIELD_FLOAT, &content);
    } else {
        invent_field(field, out);
        return;
    }
    write_delimited(field->number, buffer_span(&content), out);
    buffer_free(&content);
}

/// A long piece holds more to change than a short one, though not in proportion.
static const piece *pick_piece(piece_list pieces)
{
    const piece *a = &pieces.items[roll(pieces.count)];
    const piece *b = &pieces.items[roll(pieces.count)];
    return a->whole.size >= b->whole.size || one_in(3) ? a : b;
}

static void edit(const message_schema *schema, piece_list pieces, const piece *at, buffer *out)
{
    bool is_message = at->field && schema_inside(at->field);
    size_t choice = roll(is_message ? 20 : 8);
    if (choice == 0 || !at->field)
        return;
    if (choice > 3) {
        mutate_piece(at, out);
        return;
    }
    buffer_append(out, at->whole.data, at->whole.size);
    const piece *twin = pick_piece(pieces);
    if (choice == 1 && twin->field && twin->field->presence == PRESENCE_LIST)
        mutate_piece(twin, out);
    else
        invent_field(&schema->fields[roll(schema->field_count)], out);
}

bool mutate_protobuf(const message_schema *schema, span bytes, buffer *out)
{
    arena memory = {0};
    piece_list pieces = {0};
    bool ok = schema->field_count > 0 && split(schema, bytes, &pieces, &memory);
    if (ok && pieces.count == 0) {
        invent_field(&schema->fields[roll(schema->field_count)], out);
    } else if (ok) {
        const piece *at = pick_piece(pieces);
        size_t before = (size_t)(at->whole.data - bytes.data);
        buffer_append(out, bytes.data, before);
        edit(schema, pieces, at, out);
        buffer_append(out, at->whole.data + at->whole.size, bytes.size - before - at->whole.size);
    }
    arena_free(&memory);
    return ok;
}

bool mutate_json(const message_schema *schema, span text, buffer *out)
{
    arena memory = {0};
    buffer old = {0}, changed = {0};
    failure why;
    void *message = arena_allocate(&memory, schema->size);
    bool ok = json_decode(schema, text, message, &memory, DECODING_BUDGET, &why);
    if (ok)
        protobuf_encode(schema, message, &old);
    ok = ok && mutate_protobuf(schema, buffer_span(&old), &changed) &&
         protobuf_decode(schema, buffer_span(&changed), message, &memory, DECODING_BUDGET, &why);
    if (ok)
        json_encode(schema, message, out);
    buffer_free(&old);
    buffer_free(&changed);
    arena_free(&memory);
    return ok;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

void mutate_bytes(span bytes, buffer *out)
{
    size_t room = bytes.size + 64;
    uint8_t *copy = (uint8_t *)buffer_reserve(out, room);
    if (bytes.size > 0)
        memcpy(copy, bytes.data, bytes.size);
    out->size += LLVMFuzzerMutate(copy, bytes.size, room);
}
