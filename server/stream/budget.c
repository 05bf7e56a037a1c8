#include "stream/budget.h"

#include <math.h>
#include <stdlib.h>

#define SAVED_SECONDS 0.25 ///< the most that can be saved up for a burst
#define EMPTY_FRAME_BITS 160
#define SOCKET_HEADER_SIZE 4
#define NEAR 2.0F        ///< m: at this distance a body gathers priority at half the pace
#define MAX_FARNESS 31.F ///< in multiples of that
#define NOTICEABLE                                                                                 \
    0.02F ///< m: a body that is this far from where it is shown gathers it twice as fast
#define MAX_HASTE 15.F ///< in multiples of that

bool budget_earn(budget *funds, uint32_t frames_per_second)
{
    double income = (double)funds->bits_per_second / frames_per_second;
    funds->credit = fmin(funds->credit, SAVED_SECONDS * funds->bits_per_second) + income;
    return funds->credit > EMPTY_FRAME_BITS;
}

static int by_id(const void *id, const void *body)
{
    uint32_t wanted = *(const uint32_t *)id, found = ((const tracked_body *)body)->id;
    return (wanted > found) - (wanted < found);
}

static void note_placed(compact_stream *stream, uint32_t id, size_t nodes)
{
    tracked_body *body = bsearch(&id, stream->bodies, stream->count, sizeof *body, by_id);
    if (body && nodes >= body->nodes)
        body->has_jumped = true;
}

void budget_note_teleports(compact_stream *stream, const msg_Changes *changes)
{
    if (stream->count == 0)
        return;
    for (size_t i = 0; i < changes->teleports.count; i++)
        note_placed(stream, changes->teleports.items[i].body, 0);
    for (size_t i = 0; i < changes->changed_soft.count; i++) {
        const msg_ChangeSoftBody *change = &changes->changed_soft.items[i];
        note_placed(stream, change->id, change->nodes.count);
    }
}

static float pace_of(const grid *on, const tracked_body *body, const interest *wanted)
{
    float farness = interest_distance(wanted, on->dimension, body->goal) / NEAR;
    float haste = body_drift(on, body) / NOTICEABLE;
    return (1 + fminf(haste, MAX_HASTE)) / (1 + fminf(farness, MAX_FARNESS));
}

static int by_falling_priority(const void *a, const void *b)
{
    const tracked_body *first = *(tracked_body *const *)a;
    const tracked_body *second = *(tracked_body *const *)b;
    if (first->priority != second->priority)
        return first->priority > second->priority ? -1 : 1;
    return first->id < second->id ? -1 : 1;
}

void budget_prioritize(const budget *funds, compact_stream *stream, const interest *wanted,
                       arena *memory)
{
    tracked_body **waiting = arena_allocate(memory, (stream->count + 1) * sizeof(tracked_body *));
    size_t count = 0;
    for (size_t i = 0; i < stream->count; i++) {
        tracked_body *body = &stream->bodies[i];
        if (body->moves && !body->has_jumped) {
            body->priority += pace_of(&stream->grid, body, wanted);
            waiting[count++] = body;
        }
        body->has_jumped = false;
    }
    qsort(waiting, count, sizeof(tracked_body *), by_falling_priority);
    // The first goes even if it is too large, or it never would.
    double left = funds->credit - EMPTY_FRAME_BITS;
    for (size_t i = 0; i < count; i++) {
        left -= left >= 0 ? body_move_cost(&stream->grid, waiting[i]) : 0;
        waiting[i]->moves = i == 0 || left >= 0;
        if (waiting[i]->moves)
            waiting[i]->priority = 0;
    }
}

void budget_spend(budget *funds, size_t size)
{
    funds->credit -= 8.0 * (double)(size + SOCKET_HEADER_SIZE);
}
