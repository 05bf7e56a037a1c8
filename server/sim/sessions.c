#include "sim/sessions.h"

#include <stdlib.h>

#include "proto/protobuf.h"

/// A run starts its clock beyond any reading that the last one gave out but did not store.
#define CLOCK_LEAP (1ull << 32)

static size_t size_of(const kept_reply *kept)
{
    return KEPT_REPLY_OVERHEAD + kept->saved.reply.size;
}

static void release(sessions *all, session *owner, kept_reply *kept)
{
    owner->size -= size_of(kept);
    all->size -= size_of(kept);
    free((void *)kept->saved.reply.data);
}

static void forget_oldest_reply(sessions *all, session *owner)
{
    release(all, owner, &owner->replies[owner->first++]);
}

static void forget_session(sessions *all, session *forgotten)
{
    while (forgotten->first < forgotten->end)
        forget_oldest_reply(all, forgotten);
    all->forgotten = forgotten->clock > all->forgotten ? forgotten->clock : all->forgotten;
    TAILQ_REMOVE(&all->all, forgotten, link);
    free(forgotten->replies);
    map_remove(&all->by_key, forgotten);
}

static session *add_session(sessions *all, uint64_t key, uint32_t last_seq)
{
    session *added = map_ensure(&all->by_key, MAP_KEY(key), sizeof *added);
    added->key = key;
    added->last_seq = last_seq;
    TAILQ_INSERT_HEAD(&all->all, added, link);
    return added;
}

static kept_reply *append(session *owner)
{
    if (owner->end == owner->capacity) {
        size_t count = owner->end - owner->first;
        if (owner->first > 0)
            memmove(owner->replies, owner->replies + owner->first, count * sizeof(kept_reply));
        owner->first = 0;
        owner->end = count;
        owner->capacity = 2 * count + 2;
        owner->replies = reallocate(owner->replies, owner->capacity * sizeof(kept_reply));
    }
    return &owner->replies[owner->end++];
}

static kept_reply *newest_reply(const session *owner)
{
    return owner->first < owner->end ? &owner->replies[owner->end - 1] : NULL;
}

static kept_reply *keep(sessions *all, session *owner, msg_KeptReply saved)
{
    kept_reply *kept = session_find_reply(owner, saved.seq);
    if (kept)
        release(all, owner, kept);
    else if (owner->first == owner->end || seq_is_after(saved.seq, owner->last_seq))
        kept = append(owner);
    else
        return NULL;
    span bytes = saved.reply;
    saved.reply = (span){0};
    if (bytes.size > 0 && bytes.size <= MAX_SESSION_SIZE - KEPT_REPLY_OVERHEAD)
        saved.reply = (span){memcpy(allocate(bytes.size), bytes.data, bytes.size), bytes.size};
    *kept = (kept_reply){.saved = saved};
    owner->size += size_of(kept);
    all->size += size_of(kept);
    if (seq_is_after(saved.seq, owner->last_seq))
        owner->last_seq = saved.seq;
    return kept;
}

session *sessions_find(const sessions *all, uint64_t key)
{
    return map_find(&all->by_key, MAP_KEY(key));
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
    session *owner = sessions_find(all, note->session);
    if (!owner)
        return add_session(all, note->session, note->kept.seq);
    TAILQ_REMOVE(&all->all, owner, link);
    TAILQ_INSERT_HEAD(&all->all, owner, link);
    return owner;
}

static bool may_forget_oldest(const session *owner, const msg_SessionNote *note)
{
    uint32_t oldest = owner->replies[owner->first].saved.seq;
    bool is_answered = note->answered != 0 && !seq_is_after(oldest, note->answered);
    return oldest != note->kept.seq && (is_answered || owner->size > MAX_SESSION_SIZE);
}

kept_reply *sessions_note(sessions *all, const msg_SessionNote *note)
{
    session *owner = bring_to_front(all, note);
    owner->clock = all->clock = note->clock;
    owner->activity = ACTIVITY_NONE;
    kept_reply *kept = keep(all, owner, note->kept);
    while (kept && may_forget_oldest(owner, note))
        forget_oldest_reply(all, owner);
    while (map_count(&all->by_key) > 1 &&
           (map_count(&all->by_key) > MAX_SESSIONS || all->size > MAX_SESSIONS_SIZE))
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
        if (sessions_find(all, each->key)) // only in a forged checkpoint
            continue;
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

static void interrupt_step(msg_KeptReply *step, uint64_t tick)
{
    step->ticks_left = step->until_tick > tick ? (uint32_t)(step->until_tick - tick) : 0;
    step->has_ended = step->ticks_left == 0;
    step->until_tick = 0;
}

void sessions_begin_run(sessions *all, uint64_t run, uint64_t tick)
{
    all->run = run;
    all->clock += CLOCK_LEAP;
    for (session *each = TAILQ_FIRST(&all->all); each; each = TAILQ_NEXT(each, link)) {
        kept_reply *last = newest_reply(each);
        if (last && last->saved.until_tick > 0)
            interrupt_step(&last->saved, tick);
    }
}
