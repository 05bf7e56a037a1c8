#include "sim/sessions.h"

#include <stdlib.h>
#include <uv.h>

#include "proto/protobuf.h"

/// A run starts its clock beyond any reading that the last one gave out but did not store.
#define CLOCK_LEAP (1ull << 32)

static size_t size_of(const kept_reply *kept)
{
    return KEPT_REPLY_OVERHEAD + kept->saved.reply.size;
}

static void release(sessions *all, session *holder, kept_reply *kept)
{
    holder->size -= size_of(kept);
    all->size -= size_of(kept);
    free((void *)kept->saved.reply.data);
}

static void forget_oldest_reply(sessions *all, session *holder)
{
    release(all, holder, &holder->replies[holder->first++]);
}

static void forget_session(sessions *all, session *forgotten)
{
    while (forgotten->first < forgotten->end)
        forget_oldest_reply(all, forgotten);
    all->forgotten = forgotten->clock > all->forgotten ? forgotten->clock : all->forgotten;
    all->count--;
    TAILQ_REMOVE(&all->all, forgotten, link);
    free(forgotten->replies);
    free(forgotten);
}

static session *add_session(sessions *all, uint64_t key, uint32_t last_seq)
{
    session *added = allocate(sizeof *added);
    added->key = key;
    added->last_seq = last_seq;
    TAILQ_INSERT_HEAD(&all->all, added, link);
    all->count++;
    return added;
}

static kept_reply *append(session *holder)
{
    if (holder->end == holder->capacity) {
        size_t count = holder->end - holder->first;
        if (holder->first > 0)
            memmove(holder->replies, holder->replies + holder->first, count * sizeof(kept_reply));
        holder->first = 0;
        holder->end = count;
        holder->capacity = 2 * count + 2;
        holder->replies = reallocate(holder->replies, holder->capacity * sizeof(kept_reply));
    }
    return &holder->replies[holder->end++];
}

static kept_reply *newest_reply(const session *holder)
{
    return holder->first < holder->end ? &holder->replies[holder->end - 1] : NULL;
}

static kept_reply *keep(sessions *all, session *holder, msg_KeptReply saved)
{
    kept_reply *kept = session_find_reply(holder, saved.seq);
    if (kept)
        release(all, holder, kept);
    else if (holder->first == holder->end || seq_is_after(saved.seq, holder->last_seq))
        kept = append(holder);
    else
        return NULL;
    span bytes = saved.reply;
    saved.reply = (span){0};
    if (bytes.size > 0 && bytes.size <= MAX_SESSION_SIZE - KEPT_REPLY_OVERHEAD)
        saved.reply = (span){memcpy(allocate(bytes.size), bytes.data, bytes.size), bytes.size};
    *kept = (kept_reply){.saved = saved};
    holder->size += size_of(kept);
    all->size += size_of(kept);
    if (seq_is_after(saved.seq, holder->last_seq))
        holder->last_seq = saved.seq;
    return kept;
}

session *sessions_find(const sessions *all, uint64_t key)
{
    session *each = TAILQ_FIRST(&all->all);
    while (each && each->key != key)
        each = TAILQ_NEXT(each, link);
    return each;
}

static int compare_seq(const void *wanted, const void *item)
{
    uint32_t seq = *(const uint32_t *)wanted, other = ((const kept_reply *)item)->saved.seq;
    return seq_is_after(seq, other) - seq_is_after(other, seq);
}

kept_reply *session_find_reply(const session *known, uint32_t seq)
{
    if (known->first == known->end || seq_is_after(seq, known->last_seq))
        return NULL;
    return bsearch(&seq, known->replies + known->first, known->end - known->first,
                   sizeof(kept_reply), compare_seq);
}

static session *bring_to_front(sessions *all, const msg_SessionNote *note)
{
    session *holder = sessions_find(all, note->session);
    if (!holder)
        return add_session(all, note->session, note->kept.seq);
    TAILQ_REMOVE(&all->all, holder, link);
    TAILQ_INSERT_HEAD(&all->all, holder, link);
    return holder;
}

static bool may_forget_oldest(const session *holder, const msg_SessionNote *note)
{
    uint32_t oldest = holder->replies[holder->first].saved.seq;
    bool is_answered = note->answered != 0 && !seq_is_after(oldest, note->answered);
    return oldest != note->kept.seq && (is_answered || holder->size > MAX_SESSION_SIZE);
}

kept_reply *sessions_note(sessions *all, const msg_SessionNote *note)
{
    session *holder = bring_to_front(all, note);
    holder->clock = all->clock = note->clock;
    holder->activity = ACTIVITY_NONE;
    kept_reply *kept = keep(all, holder, note->kept);
    while (kept && may_forget_oldest(holder, note))
        forget_oldest_reply(all, holder);
    while (all->count > 1 && (all->count > MAX_SESSIONS || all->size > MAX_SESSIONS_SIZE))
        forget_session(all, TAILQ_LAST(&all->all, session_list));
    return kept;
}

void sessions_note_replacement(sessions *all, uint64_t tick)
{
    for (session *each = TAILQ_FIRST(&all->all); each; each = TAILQ_NEXT(each, link)) {
        kept_reply *last = newest_reply(each);
        if (!last)
            continue;
        last->saved.until_tick = last->saved.ticks_left = 0;
        if (each->activity != ACTIVITY_REPLACING)
            continue;
        buffer reply = {0};
        uint32_t seq = last->saved.seq;
        protobuf_encode(&msg_Reply_schema, &(msg_Reply){.seq = seq, .tick = tick}, &reply);
        keep(all, each, (msg_KeptReply){seq, buffer_span(&reply), .has_ended = true});
        buffer_free(&reply);
    }
}

sessions *sessions_load(const msg_SavedSessions *saved)
{
    sessions *all = allocate(sizeof *all);
    *all = (sessions){.history = saved->history,
                      .ended_run = saved->ended_run,
                      .clock = saved->clock,
                      .forgotten = saved->forgotten};
    TAILQ_INIT(&all->all);
    for (size_t i = 0; i < saved->sessions.count; i++) {
        const msg_SavedSession *each = &saved->sessions.items[i];
        uint32_t first_seq = each->replies.count > 0 ? each->replies.items[0].seq : 0;
        session *added = add_session(all, each->key, first_seq);
        added->clock = each->clock;
        for (size_t j = 0; j < each->replies.count; j++)
            keep(all, added, each->replies.items[j]);
    }
    return all;
}

msg_SavedSessions sessions_save(const sessions *all, bool is_last, arena *memory)
{
    msg_SavedSessions saved = {all->history, is_last ? all->run : 0, all->clock,
                               .forgotten = all->forgotten};
    for (const session *each = TAILQ_LAST(&all->all, session_list); each;
         each = TAILQ_PREV(each, session_list, link)) {
        msg_SavedSession *one = LIST_APPEND(saved.sessions, memory);
        *one = (msg_SavedSession){.key = each->key, .clock = each->clock};
        for (size_t i = each->first; i < each->end; i++)
            *LIST_APPEND(one->replies, memory) = each->replies[i].saved;
    }
    return saved;
}

void sessions_free(sessions *freed)
{
    if (!freed)
        return;
    for (session *next, *each = TAILQ_FIRST(&freed->all); each; each = next) {
        next = TAILQ_NEXT(each, link);
        forget_session(freed, each);
    }
    free(freed);
}

/// Never 0.
static uint64_t random_number(void)
{
    uint64_t number = uv_hrtime();
    uv_random(NULL, NULL, &number, sizeof number, 0, NULL);
    return number | 1;
}

static void break_off_step(msg_KeptReply *step, uint64_t tick)
{
    step->ticks_left = step->until_tick > tick ? (uint32_t)(step->until_tick - tick) : 0;
    step->has_ended = step->ticks_left == 0;
    step->until_tick = 0;
}

sessions *sessions_open(sessions *loaded, uint64_t tick)
{
    sessions *all =
        loaded ? loaded : sessions_load(&(msg_SavedSessions){.history = random_number()});
    all->run = random_number();
    all->clock += CLOCK_LEAP;
    for (session *each = TAILQ_FIRST(&all->all); each; each = TAILQ_NEXT(each, link)) {
        kept_reply *last = newest_reply(each);
        if (last && last->saved.until_tick > 0)
            break_off_step(&last->saved, tick);
    }
    return all;
}

void sessions_pass_on(sessions **from, sessions **to)
{
    if (*to)
        return;
    *to = *from;
    *from = NULL;
}
