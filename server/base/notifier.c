#include "base/notifier.h"

static _Thread_local struct {
    bool is_under_way;
    notifier *owed;
} round_of_pulls;

static void take_out(notifier *rung, notify_handle *taken)
{
    TAILQ_REMOVE(&rung->pulled, taken, link);
    rung->pulled_count--;
    taken->is_pulled = false;
}

/// What is pulled meanwhile waits for the loop's next round, so that sockets are read in between.
static void on_sound(uv_async_t *sound)
{
    notifier *rung = (notifier *)sound;
    uv_mutex_lock(&rung->lock);
    for (size_t left = rung->pulled_count; left > 0 && rung->pulled_count > 0; left--) {
        notify_handle *first = TAILQ_FIRST(&rung->pulled);
        take_out(rung, first);
        uv_mutex_unlock(&rung->lock);
        rung->attend(first->calls.reader);
        uv_mutex_lock(&rung->lock);
    }
    uv_mutex_unlock(&rung->lock);
}

void notifier_open(notifier *opened, uv_loop_t *loop, void (*attend)(void *reader))
{
    *opened = (notifier){.attend = attend};
    TAILQ_INIT(&opened->pulled);
    uv_mutex_init(&opened->lock);
    uv_async_init(loop, &opened->sound, on_sound);
}

void notifier_close(notifier *closed)
{
    uv_close((uv_handle_t *)&closed->sound, NULL); // the lock stays, for cords yet to be cut
}

void notify_send(notify_handle *pulled)
{
    notifier *rung = pulled->calls.notifier;
    if (!rung || pulled->is_pulled)
        return;
    uv_mutex_lock(&rung->lock);
    bool is_news = !pulled->is_cut && !atomic_exchange(&pulled->is_pulled, true);
    if (is_news) {
        TAILQ_INSERT_TAIL(&rung->pulled, pulled, link);
        rung->pulled_count++;
    }
    uv_mutex_unlock(&rung->lock);
    if (is_news && round_of_pulls.is_under_way && !round_of_pulls.owed)
        round_of_pulls.owed = rung;
    if (is_news && rung != round_of_pulls.owed)
        uv_async_send(&rung->sound);
}

void notify_cancel(notify_handle *cut)
{
    notifier *rung = cut->calls.notifier;
    if (!rung)
        return;
    uv_mutex_lock(&rung->lock);
    if (cut->is_pulled)
        take_out(rung, cut);
    cut->is_cut = true;
    uv_mutex_unlock(&rung->lock);
}

void notifier_begin_batch(void)
{
    round_of_pulls.is_under_way = true;
}

void notifier_end_batch(void)
{
    if (round_of_pulls.owed)
        uv_async_send(&round_of_pulls.owed->sound);
    round_of_pulls.is_under_way = false;
    round_of_pulls.owed = NULL;
}
