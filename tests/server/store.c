#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "store/folder.h"

#define TEMPLATE "/tmp/rotorwire-store-XXXXXX"

static failure why;
static const span records[] = {{"one", 3}, {"t\0o", 3}};

static store *open_fresh(char *path)
{
    assert_non_null(mkdtemp(path));
    store *opened = folder_open(path, &why);
    assert_non_null(opened);
    return opened;
}

static void close_and_remove(store *closed, const char *path)
{
    char file[sizeof TEMPLATE "/worlds.db"];
    store_close(closed);
    snprintf(file, sizeof file, "%s/worlds.db", path);
    assert_int_equal(unlink(file), 0);
    assert_int_equal(rmdir(path), 0);
}

static write_outcome add(store *target, uint64_t first, const char *checkpoint, size_t count)
{
    store_write wanted = {"lab", .added = {first, span_of(checkpoint), records, count}};
    target->type->write(target, &wanted, 1);
    return wanted.outcome;
}

static void assert_holds(store *source, uint64_t first, const char *checkpoint, size_t count)
{
    arena memory = {0};
    history whole;
    assert_true(source->type->read(source, "lab", &whole, &memory, &why));
    assert_int_equal(whole.first, first);
    assert_true(span_is(whole.checkpoint, checkpoint));
    assert_int_equal(whole.record_count, count);
    for (size_t i = 0; i < count; i++)
        assert_memory_equal(whole.records[i].data, records[i].data, records[i].size);
    arena_free(&memory);
}

TEST(a_write_that_does_not_follow_the_last_is_fenced_and_a_checkpoint_prunes)
{
    char path[] = TEMPLATE;
    store *target = open_fresh(path);
    assert_int_equal(add(target, 1, "", 1), WRITE_FENCED);
    assert_int_equal(add(target, 1, "first", 0), WRITE_DURABLE);
    assert_int_equal(add(target, 2, "", 2), WRITE_DURABLE);
    assert_int_equal(add(target, 3, "", 1), WRITE_FENCED);
    assert_int_equal(add(target, 5, "", 1), WRITE_FENCED);
    assert_int_equal(add(target, 3, "stale", 0), WRITE_FENCED);
    assert_holds(target, 1, "first", 2);
    assert_int_equal(add(target, 9, "second", 1), WRITE_DURABLE);
    assert_holds(target, 9, "second", 1);
    close_and_remove(target, path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_write_that_does_not_follow_the_last_is_fenced_and_a_checkpoint_prunes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
