/// sim/ on its own. This program links all of that library and nothing else of the server.
#include "support.h"

#include "proto/json.h"
#include "proto/protobuf.h"
#include "sim/checkpoint.h"
#include "sim/commands.h"
#include "sim/replay.h"

static arena memory;
static failure why;

static void parse(const message_schema *schema, const char *text, void *message)
{
    assert_true(json_decode(schema, span_of(text), message, &memory, SIZE_MAX, &why));
}

static struct sim load_ball(void)
{
    msg_Scene scene;
    struct sim sim;
    parse(&msg_Scene_schema,
          "{\"dimension\": 2, \"gravity\": [0, 0],"
          " \"bodies\": [{\"id\": 1, \"ball\": {\"radius\": 1}, \"mass\": 2}]}",
          &scene);
    assert_true(sim_load(&sim, &scene, (world_options){0}, &why));
    return sim;
}

static bool apply(struct sim *sim, const msg_ClientMessage *message)
{
    command_context context = world_context(&sim->world, NULL, &memory, &why);
    return command_apply(&context, message);
}

static void fail_on_warning(const void *context, const char *text)
{
    (void)context;
    assert_string_equal(text, "");
}

TEST(a_checkpoint_and_the_records_after_it_give_the_same_world)
{
    struct sim live = load_ball(), recovered;
    buffer checkpoint = {0}, bytes = {0};
    checkpoint_save(&live, &checkpoint);
    for (int i = 0; i < 3; i++)
        world_step(&live.world);
    msg_Record record;
    parse(&msg_Record_schema,
          "{\"tick\": 3, \"command\": {\"impulse\": {\"body\": 1, \"linear\": [6, 0]}}}", &record);
    assert_true(apply(&live, &record.command));
    protobuf_encode(&msg_Record_schema, &record, &bytes);

    span records[] = {buffer_span(&bytes)};
    recovery_def def = {buffer_span(&checkpoint), records, 1, .warn = fail_on_warning};
    assert_true(sim_recover(&recovered, &def, &why));
    rw_body_def ball;
    assert_int_equal(rw_world_read_body(recovered.world.physics, 1, &ball, NULL), RW_OK);
    assert_float_equal(ball.velocity[0], 3, 1e-6);
    assert_int_equal(rw_world_hash(recovered.world.physics), rw_world_hash(live.world.physics));

    sim_free(&recovered);
    sim_free(&live);
    buffer_free(&bytes);
    buffer_free(&checkpoint);
    arena_free(&memory);
}

TEST(a_batch_that_fails_is_rolled_back_without_a_clock)
{
    struct sim sim = load_ball();
    msg_ClientMessage batch;
    parse(&msg_ClientMessage_schema,
          "{\"batch\": {\"commands\": [{\"impulse\": {\"body\": 1, \"linear\": [6, 0]}},"
          " {\"remove\": {\"body\": 2}}]}}",
          &batch);
    uint64_t before = rw_world_hash(sim.world.physics);
    assert_false(apply(&sim, &batch));
    assert_int_equal(why.kind, FAILURE_NOT_FOUND);
    assert_int_equal(rw_world_hash(sim.world.physics), before);
    sim_free(&sim);
    arena_free(&memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_checkpoint_and_the_records_after_it_give_the_same_world),
        cmocka_unit_test(a_batch_that_fails_is_rolled_back_without_a_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
