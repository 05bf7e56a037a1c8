#include "support.h"

#include "base/text.h"
#include "messages.h"
#include "proto/json.h"
#include "proto/protobuf.h"

static arena memory;
static buffer out;
static failure why;

static int free_all(__attribute__((unused)) void **state)
{
    arena_free(&memory);
    buffer_free(&out);
    return 0;
}

static bool from_json(span text, msg_ClientMessage *message)
{
    return json_decode(&msg_ClientMessage_schema, text, message, &memory, SIZE_MAX, &why);
}

static bool from_bytes(span bytes, msg_ClientMessage *message)
{
    return protobuf_decode(&msg_ClientMessage_schema, bytes, message, &memory, SIZE_MAX, &why);
}

static const char *to_json(const msg_ClientMessage *message)
{
    out.size = 0;
    json_encode(&msg_ClientMessage_schema, message, &out);
    buffer_append_byte(&out, '\0');
    return arena_copy_text(&memory, out.data);
}

static span to_bytes(const msg_ClientMessage *message)
{
    out.size = 0;
    protobuf_encode(&msg_ClientMessage_schema, message, &out);
    return (span){out.size ? arena_copy(&memory, out.data, out.size) : "", out.size};
}

static const char *cleaned(const char *text)
{
    msg_ClientMessage message;
    if (!from_json(span_of(text), &message))
        return arena_copy_text(&memory, failure_describe(&why).text);
    return to_json(&message);
}

#define BYTES(literal) ((span){literal, sizeof(literal) - 1})

static const char nested[] =
    "{\"seq\":7,\"batch\":{\"commands\":[{\"seq\":0,\"addLayer\":\"é\\\"\\u0001\"},"
    "{\"seq\":0,\"spawn\":{\"id\":0,\"kind\":\"STATIC\",\"position\":[1.5,-2],"
    "\"hull\":{\"points\":[{\"v\":[1,2]}]},\"locked\":{\"axes\":[0,300],\"rotation\":true}}},"
    "{\"seq\":0,\"restore\":{\"checkpoint\":\"AP8+\"}},"
    "{\"seq\":0,\"ack\":\"18446744073709551615\"}]}}";

TEST(encodes_as_the_protobuf_specification_says)
{
    msg_ClientMessage message;
    assert_true(
        from_json(span_of("{\"seq\":300,\"impulse\":{\"body\":1,\"linear\":[1,-2]}}"), &message));
    span expected = BYTES("\x08\xac\x02\x12\x0c\x08\x01\x12\x08\x00\x00\x80\x3f\x00\x00\x00\xc0");
    span bytes = to_bytes(&message);
    assert_int_equal(bytes.size, expected.size);
    assert_memory_equal(bytes.data, expected.data, bytes.size);
}

TEST(takes_unpacked_numbers_and_passes_over_unknown_fields)
{
    msg_ClientMessage message;
    assert_true(from_bytes(BYTES("\xf8\x3f\x01\x12\x0a\x15\x00\x00\x80\x3f\x15\x00\x00\x00\xc0"),
                           &message));
    assert_string_equal(to_json(&message),
                        "{\"seq\":0,\"impulse\":{\"body\":0,\"linear\":[1,-2]}}");
}

TEST(the_last_member_of_a_oneof_wins)
{
    msg_ClientMessage message;
    assert_true(from_bytes(BYTES("\x82\x01\x01x\x12\x02\x08\x05"), &message));
    assert_string_equal(to_json(&message), "{\"seq\":0,\"impulse\":{\"body\":5}}");
    assert_true(from_bytes(BYTES("\x12\x02\x08\x05\x82\x01\x01x"), &message));
    assert_string_equal(to_json(&message), "{\"seq\":0,\"addLayer\":\"x\"}");
}

TEST(every_kind_of_field_survives_both_encodings)
{
    msg_ClientMessage message;
    assert_true(from_json(span_of(nested), &message));
    assert_true(from_bytes(to_bytes(&message), &message));
    assert_string_equal(to_json(&message), nested);
}

TEST(lists_go_past_nanopbs_65535_entries)
{
    enum {
        COUNT = 70000
    };
    msg_ClientMessage message = {.which_command = msg_ClientMessage_reset_tag,
                                 .reset.has_scene = true};
    msg_Scene *scene = &message.reset.scene;
    for (uint32_t i = 0; i < COUNT; i++) {
        LIST_APPEND(scene->bodies, &memory)->id = i;
        *LIST_APPEND(scene->gravity, &memory) = (float)i;
    }
    assert_true(from_json(span_of(to_json(&message)), &message));
    assert_true(from_bytes(to_bytes(&message), &message));
    assert_int_equal(scene->bodies.count, COUNT);
    assert_int_equal(scene->gravity.count, COUNT);
    for (uint32_t i = 0; i < COUNT; i++)
        assert_true(scene->bodies.items[i].id == i && scene->gravity.items[i] == (float)i);
}

TEST(json_as_people_type_it_reads_like_clean_json)
{
    assert_string_equal(
        cleaned("\xef\xbb\xbf// a comment\r\n{\"seq\": 1e1, /* another */ \"spawn\": {\r\n"
                "\"kind\": \"static\", \"mass\": null, \"gravity_scale\": \"+.5\",\r\n"
                "\"hull\": {\"points\": [[1, 2,],]},},}\r\n"),
        "{\"seq\":10,\"spawn\":{\"id\":0,\"kind\":\"STATIC\",\"hull\":{\"points\":[{\"v\":[1,2]}]},"
        "\"gravityScale\":0.5}}");
}

TEST(bad_json_is_refused_with_its_place_and_cause)
{
    static const char *const cases[][2] = {
        {"{\"spwan\":{}}", "spwan: unknown key; did you mean \"spawn\"?"},
        {"{\"spawn\":{\"position\":[0,\nNaN]}}",
         "spawn.position[1] must be a finite number, but is NaN (line 2, column 1)"},
        {"{\"spawn\":{\"mass\":1e39}}", "spawn.mass must be small enough"},
        {"{\"spawn\":{\"position\":3}}", "spawn.position must be an array"},
        {"{\"spawn\":{\"kind\":\"soft\"}}", "one of DYNAMIC, STATIC, KINEMATIC"},
        {"{\"spawn\":{\"ball\":{},\"box\":{}}}", "either \"ball\" or \"box\""},
        {"{\"seq\":1,\"seq\":2}", "seq is given twice"},
        {"{\"seq\":-1}", "seq must be a whole number"},
        {"{\"seq\":4294967296}", "seq must be a whole number"},
        {"{\"addLayer\":\"a\\u0000b\"}", "U+0000"},
        {"{\"addLayer\":\"\\ud800\"}", "half a character"},
        {"{\"addLayer\":\"\xff\"}", "not valid UTF-8"},
        {"{\"\\u001b[2J\":1}", "\\x1b[2J: unknown key"},
        {"{\"seq\":1", "the text ends"},
        {"{} {}", "nothing after"},
        {"[]", "expected a JSON object"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *message = cleaned(cases[i][0]);
        assert_contains(message, cases[i][1]);
    }
}

TEST(bad_protobuf_is_refused_with_its_place_and_cause)
{
    const struct {
        span bytes;
        const char *message;
    } cases[] = {
        {BYTES("\x12\x06\x12\x04\x00\x00\xc0\x7f"), "impulse.linear[0] must be finite, but is NaN"},
        {BYTES("\x12\x06\x12\x04\x00\x00\x80\xff"), "but is infinite"},
        {BYTES("\x32\x02\x18\x09"), "spawn.kind must be one of"},
        {BYTES("\x82\x01\x01\xff"), "addLayer is not valid UTF-8"},
        {BYTES("\x12\x7f"), "not valid protobuf"},
        {BYTES("\x10\x01"), "wrong wire type"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        msg_ClientMessage message;
        assert_false(from_bytes(cases[i].bytes, &message));
        failure_text sentence = failure_describe(&why);
        assert_contains(sentence.text, cases[i].message);
    }
}

TEST(nesting_stops_at_its_limit)
{
    msg_ClientMessage chain[SCHEMA_MAX_DEPTH / 2 + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(chain); i++) {
        chain[i].which_command = msg_ClientMessage_batch_tag;
        chain[i].batch.commands.items = &chain[i + 1];
        chain[i].batch.commands.count = i + 1 < COUNT_OF(chain);
    }
    msg_ClientMessage message;
    assert_true(from_bytes(to_bytes(&chain[1]), &message));
    assert_true(from_json(span_of(to_json(&chain[1])), &message));
    assert_false(from_bytes(to_bytes(chain), &message));
    assert_int_equal(why.kind, FAILURE_LIMIT);
    assert_false(from_json(span_of(to_json(chain)), &message));
    assert_int_equal(why.kind, FAILURE_LIMIT);
}

TEST(a_short_message_cannot_ask_for_more_than_the_budget)
{
    span three_bodies = BYTES("\x5a\x00\x5a\x00\x5a\x00");
    msg_Scene scene;
    size_t budget = 3 * sizeof(msg_Body);
    assert_true(protobuf_decode(&msg_Scene_schema, three_bodies, &scene, &memory, budget, &why));
    assert_false(
        protobuf_decode(&msg_Scene_schema, three_bodies, &scene, &memory, budget - 1, &why));
    assert_int_equal(why.kind, FAILURE_LIMIT);
}

static span mutate(span original, uint64_t *seed)
{
    if (original.size == 0)
        return original;
    char *copy = arena_copy(&memory, original.data, original.size);
    for (uint64_t edits = 1 + next_random(seed) % 3; edits > 0; edits--) {
        uint64_t bits = next_random(seed);
        char like_the_rest = original.data[next_random(seed) % original.size];
        copy[next_random(seed) % original.size] = bits & 256 ? like_the_rest : (char)bits;
    }
    return (span){copy, next_random(seed) % 8 ? original.size : next_random(seed) % original.size};
}

TEST(damaged_input_is_refused_in_printable_words_or_reads_back_as_it_was_read)
{
    uint64_t seed = 1;
    int accepted = 0;
    for (int round = 0; round < 20000; round++) {
        msg_ClientMessage message;
        assert_true(from_json(span_of(nested), &message));
        bool ok = round % 2 ? from_json(mutate(span_of(nested), &seed), &message)
                            : from_bytes(mutate(to_bytes(&message), &seed), &message);
        if (ok) {
            const char *text = to_json(&message);
            assert_true(from_bytes(to_bytes(&message), &message));
            assert_string_equal(to_json(&message), text);
            assert_string_equal(cleaned(text), text);
        } else {
            failure_text sentence = failure_describe(&why);
            assert_true(utf8_is_valid(span_of(sentence.text)) && !strchr(sentence.text, '\n'));
        }
        accepted += ok;
        arena_free(&memory);
    }
    assert_in_range(accepted, 1000, 19000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(encodes_as_the_protobuf_specification_says),
        cmocka_unit_test(takes_unpacked_numbers_and_passes_over_unknown_fields),
        cmocka_unit_test(the_last_member_of_a_oneof_wins),
        cmocka_unit_test(every_kind_of_field_survives_both_encodings),
        cmocka_unit_test(lists_go_past_nanopbs_65535_entries),
        cmocka_unit_test(json_as_people_type_it_reads_like_clean_json),
        cmocka_unit_test(bad_json_is_refused_with_its_place_and_cause),
        cmocka_unit_test(bad_protobuf_is_refused_with_its_place_and_cause),
        cmocka_unit_test(nesting_stops_at_its_limit),
        cmocka_unit_test(a_short_message_cannot_ask_for_more_than_the_budget),
        cmocka_unit_test(damaged_input_is_refused_in_printable_words_or_reads_back_as_it_was_read),
    };
    return cmocka_run_group_tests(tests, NULL, free_all);
}
