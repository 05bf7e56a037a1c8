/// The targets `protobuf` and `json`: a message from a client or from a server. What is accepted
/// must come back the same from either encoding.
#include "dice.h"
#include "fuzz.h"
#include "mutate.h"
#include "proto/json.h"
#include "proto/protobuf.h"

typedef struct format {
    const char *name;
    bool (*decode)(const message_schema *, span, void *, arena *, size_t, failure *);
    void (*encode)(const message_schema *, const void *, buffer *);
    uint32_t (*salvage)(span, const field_schema *);
} format;

static const format protobuf = {"protobuf", protobuf_decode, protobuf_encode,
                                protobuf_salvage_uint32};
static const format json = {"JSON", json_decode, json_encode, json_salvage_uint32};

static void require_round_trip(const format *via, const message_schema *schema, const void *message)
{
    arena memory = {0};
    buffer carried = {0}, before = {0}, after = {0};
    failure why;
    void *copy = arena_allocate(&memory, schema->size);
    via->encode(schema, message, &carried);
    REQUIRE(via->decode(schema, buffer_span(&carried), copy, &memory, SIZE_MAX, &why),
            "our own %s is refused: %s", via->name, failure_describe(&why).text);
    // In both encodings, since a fault in one would hide itself.
    json_encode(schema, message, &before);
    protobuf_encode(schema, message, &before);
    json_encode(schema, copy, &after);
    protobuf_encode(schema, copy, &after);
    require_same(buffer_span(&before), buffer_span(&after), via->name);
    buffer_free(&carried);
    buffer_free(&before);
    buffer_free(&after);
    arena_free(&memory);
}

static void read_as(const format *given, const message_schema *schema, span input)
{
    arena memory = {0};
    failure why;
    void *message = arena_allocate(&memory, schema->size);
    if (given->decode(schema, input, message, &memory, DECODING_BUDGET, &why)) {
        require_round_trip(&protobuf, schema, message);
        require_round_trip(&json, schema, message);
    } else {
        require_explained(&why);
    }
    arena_free(&memory);
}

static void read_either(const format *given, span input)
{
    read_as(given, &msg_ClientMessage_schema, input);
    read_as(given, &msg_ServerMessage_schema, input);
    given->salvage(input, schema_field(&msg_ClientMessage_schema, msg_ClientMessage_seq_tag));
}

static void sow_commands(const format *as, const msg_Batch *script)
{
    for (size_t i = 0; i < script->commands.count; i++) {
        buffer seed = {0};
        as->encode(&msg_ClientMessage_schema, &script->commands.items[i], &seed);
        sow(buffer_span(&seed));
        buffer_free(&seed);
    }
}

static const message_schema *either_schema(void)
{
    return one_in(4) ? &msg_ServerMessage_schema : &msg_ClientMessage_schema;
}

static void run_protobuf(span input)
{
    read_either(&protobuf, input);
}

static void sow_protobuf(const msg_Batch *script)
{
    sow_commands(&protobuf, script);
}

static void seed_protobuf(void)
{
    each_script(sow_protobuf);
}

static bool vary_protobuf(span input, buffer *out)
{
    return one_in(3) && mutate_protobuf(either_schema(), input, out);
}

const fuzz_target protobuf_target = {"protobuf", run_protobuf, seed_protobuf,
                                     .mutate = vary_protobuf};

static void run_json(span input)
{
    read_either(&json, input);
}

static void sow_json(const msg_Batch *script)
{
    sow_commands(&json, script);
}

static void seed_json(void)
{
    each_script(sow_json);
    sow(span_of("\xef\xbb\xbf{/* a */ \"seq\": \"1e0\", // b\r\n"
                "\"set_name\": \"\\ud83d\\ude00\\u00e9\\n\", \"say\": null,}"));
    sow(span_of("{\"reply\": {\"tick\": \"18446744073709551615\", \"checkpoint\": \"AQI_-w==\"}}"));
    sow(span_of("{\"reply\": {\"state\": {\"momentum\": [-1.5e-300, \"2\"]}}}"));
}

static bool vary_json(span input, buffer *out)
{
    return one_in(4) && mutate_json(either_schema(), input, out);
}

const fuzz_target json_target = {"json", run_json, seed_json, .mutate = vary_json};
