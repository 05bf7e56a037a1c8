#include "support.h"

#include <stdatomic.h>

#include "base/duration.h"
#include "base/thread.h"

enum {
    JOBS = 200,
};

static size_t next_rank;

static void note_rank(void *rank)
{
    *(size_t *)rank = next_rank++;
}

TEST(a_pool_of_one_runs_all_jobs_in_order_before_it_stops)
{
    size_t ranks[JOBS];
    thread_pool *pool = thread_pool_create(1);
    for (size_t i = 0; i < JOBS; i++)
        assert_true(thread_pool_submit(pool, note_rank, &ranks[i]));
    thread_pool_stop(pool);
    assert_false(thread_pool_submit(pool, note_rank, ranks));
    for (size_t i = 0; i < JOBS; i++)
        assert_int_equal(ranks[i], i);
    thread_pool_free(pool);
}

static void add_index(void *sum, size_t index)
{
    *(atomic_size_t *)sum += index;
}

static atomic_size_t total;

static void run_inner_loop(void *pool, size_t index)
{
    (void)index;
    thread_pool_for_each(pool, JOBS, add_index, &total);
}

TEST(loops_nest_in_a_pool_with_no_idle_thread)
{
    thread_pool *pool = thread_pool_create(2);
    thread_pool_for_each(pool, 8, run_inner_loop, pool);
    assert_int_equal(total, 8 * JOBS * (JOBS - 1) / 2);
    thread_pool_free(pool);
}

static void post(void *semaphore)
{
    uv_sem_post(semaphore);
}

TEST(a_periodic_task_runs_at_its_start_and_when_it_is_woken)
{
    uv_sem_t runs;
    periodic_task task;
    failure why;
    uv_sem_init(&runs, 0);
    periodic_init(&task, post, &runs, 3600 * SECOND);
    assert_true(periodic_start(&task, &why));
    uv_sem_wait(&runs);
    periodic_wake(&task);
    uv_sem_wait(&runs);
    periodic_destroy(&task);
    assert_int_not_equal(uv_sem_trywait(&runs), 0);
    uv_sem_destroy(&runs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pool_of_one_runs_all_jobs_in_order_before_it_stops),
        cmocka_unit_test(loops_nest_in_a_pool_with_no_idle_thread),
        cmocka_unit_test(a_periodic_task_runs_at_its_start_and_when_it_is_woken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
