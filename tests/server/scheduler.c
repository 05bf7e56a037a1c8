#include "support.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>
#include <uv.h>

#include "base/scheduler.h"
#include "base/thread.h"

enum {
    THREADS = 4,
    HOGS = 2 * THREADS,
    PATIENCE_SECONDS = 60, ///< after which a test that hangs is killed
};

static uv_sem_t arrived;
static uv_sem_t gate;
static atomic_int releases;
static _Thread_local bool oversleeps;

/// Stands in for libuv's, so that a thread can miss its time as one does whose core is taken.
int timed_wait(uv_cond_t *condition, uv_mutex_t *lock,
               uint64_t timeout) __asm__("__wrap_uv_cond_timedwait");
int real_timed_wait(uv_cond_t *condition, uv_mutex_t *lock,
                    uint64_t timeout) __asm__("__real_uv_cond_timedwait");

int timed_wait(uv_cond_t *condition, uv_mutex_t *lock, uint64_t timeout)
{
    return real_timed_wait(condition, lock,
                           oversleeps ? timeout + 2 * SECOND * PATIENCE_SECONDS : timeout);
}

static uint64_t arrive(__attribute__((unused)) void *context)
{
    uv_sem_post(&arrived);
    return WHEN_WOKEN;
}

static uint64_t wait_at_gate(void *context)
{
    arrive(context);
    uv_sem_wait(&gate);
    return WHEN_WOKEN;
}

/// Its first turn is long, and its second lasts until the gate opens.
static uint64_t hog(void *context)
{
    int *turns = context;
    if (++*turns > 1) {
        wait_at_gate(context);
        return TASK_DONE;
    }
    for (uint64_t start = thread_time(); thread_time() - start <= (TURNS_AVERAGED + 1) * LONG_TURN;)
        continue;
    return 0;
}

/// Its turns are long only by the clock, as if the machine were busy.
static uint64_t dawdle(void *context)
{
    uv_sleep((TURNS_AVERAGED + 1) * LONG_TURN / MILLISECOND);
    return arrive(context);
}

/// The thread that gives it its first turn does not wake for the second.
static uint64_t lull(void *context)
{
    int *turns = context;
    if (++*turns > 1)
        return arrive(context);
    oversleeps = true;
    return uv_hrtime() + 20 * MILLISECOND;
}

static void count_release(__attribute__((unused)) void *context)
{
    releases++;
}

TEST(tasks_with_long_turns_leave_threads_for_the_others)
{
    static const task_type hogging = {hog, count_release};
    static const task_type quick = {dawdle, count_release};
    int turns[HOGS] = {0};
    scheduler *threads = scheduler_start(THREADS);
    for (int i = 0; i < HOGS; i++)
        task_wake(scheduler_add(threads, &hogging, &turns[i]));
    for (int i = 0; i < THREADS / 2; i++)
        uv_sem_wait(&arrived);

    task *other = scheduler_add(threads, &quick, NULL);
    for (int turn = 0; turn < 2; turn++) {
        task_wake(other);
        uv_sem_wait(&arrived);
    }
    uv_sleep(100);
    assert_int_not_equal(uv_sem_trywait(&arrived), 0);

    for (int i = 0; i < HOGS; i++)
        uv_sem_post(&gate);
    for (int i = THREADS / 2; i < HOGS; i++)
        uv_sem_wait(&arrived);
    scheduler_free(threads);
    assert_int_equal(releases, HOGS + 1);
}

TEST(waking_a_task_in_its_turn_gives_it_one_more_afterwards)
{
    static const task_type waiting = {.take_turn = wait_at_gate};
    scheduler *threads = scheduler_start(THREADS);
    task *woken = scheduler_add(threads, &waiting, NULL);
    task_wake(woken);
    uv_sem_wait(&arrived);
    task_wake(woken);
    task_wake(woken);
    uv_sleep(20);
    assert_int_not_equal(uv_sem_trywait(&arrived), 0);
    uv_sem_post(&gate);
    uv_sem_wait(&arrived);
    uv_sem_post(&gate);
    uv_sleep(20);
    assert_int_not_equal(uv_sem_trywait(&arrived), 0);
    scheduler_free(threads);
}

TEST(a_turn_comes_though_one_thread_is_not_woken_for_it)
{
    static const task_type lulling = {.take_turn = lull};
    int turns = 0;
    scheduler *threads = scheduler_start(THREADS);
    uv_sleep(20); // until all are idle
    task_wake(scheduler_add(threads, &lulling, &turns));
    uv_sem_wait(&arrived);
    scheduler_free(threads);
    assert_int_equal(turns, 2);
}

int main(void)
{
    alarm(PATIENCE_SECONDS);
    uv_sem_init(&arrived, 0);
    uv_sem_init(&gate, 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tasks_with_long_turns_leave_threads_for_the_others),
        cmocka_unit_test(waking_a_task_in_its_turn_gives_it_one_more_afterwards),
        cmocka_unit_test(a_turn_comes_though_one_thread_is_not_woken_for_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
