#include "stream/motion.h"

#include <math.h>
#include <stdlib.h>

#define MAX_POSITION (INT64_C(1) << 40)
#define MAX_COMPONENT (INT64_C(1) << 21)
#define MAX_VELOCITY (INT64_C(1) << 30)

static int64_t clamp(int64_t value, int64_t limit)
{
    return value < -limit ? -limit : value > limit ? limit : value;
}

static int64_t checked(motion_coder *m, int64_t value, int64_t limit)
{
    m->bits.broken |= llabs(value) > limit;
    return clamp(value, limit);
}

static int level(int64_t size, int levels)
{
    int length = bit_length((uint64_t)size);
    return length < levels ? length : levels - 1;
}

static int sign_index(int64_t value)
{
    return 1 + (value > 0) - (value < 0);
}

/// The one nearer to 0 if they agree in sign, so that neither noise nor a bounce is carried on.
static int64_t minmod(int64_t a, int64_t b)
{
    return a * b <= 0 ? 0 : llabs(a) < llabs(b) ? a : b;
}

static size_t position_count(const grid *on, uint32_t nodes)
{
    return (size_t)on->dimension * (nodes ? nodes : 1);
}

size_t track_count(const grid *on, uint32_t nodes)
{
    return position_count(on, nodes) + (nodes ? 0 : rw_rotor_length(on->dimension));
}

static inline int64_t quantise(float value, uint32_t steps, int64_t limit)
{
    double scaled = (double)value * steps;
    if (!(fabs(scaled) < (double)limit))
        return scaled < 0 ? -limit : limit;
    return (int64_t)(scaled + copysign(0.5, scaled));
}

/// 0 for a decoder, which has no goal.
static inline int64_t goal_of(const grid *on, const tracked_body *body, size_t index)
{
    size_t positions = position_count(on, body->nodes);
    if (!body->goal)
        return 0;
    if (index < positions)
        return quantise(body->goal->positions[index], on->position_steps, MAX_POSITION);
    return quantise(body->goal->rotor[index - positions], on->rotor_steps, MAX_COMPONENT);
}

void body_snap(const grid *on, tracked_body *body)
{
    for (size_t i = 0, count = track_count(on, body->nodes); i < count; i++)
        body->tracks[i] = (track){.value = goal_of(on, body, i)};
}

bool body_is_at_goal(const grid *on, const tracked_body *body)
{
    for (size_t i = 0, count = track_count(on, body->nodes); i < count; i++) {
        if (body->tracks[i].value != goal_of(on, body, i))
            return false;
    }
    return true;
}

float body_drift(const grid *on, const tracked_body *body)
{
    int64_t most = 0;
    for (size_t i = 0, count = position_count(on, body->nodes); i < count; i++) {
        int64_t drift = llabs(goal_of(on, body, i) - body->tracks[i].value);
        most = drift > most ? drift : most;
    }
    return (float)most / (float)on->position_steps;
}

float body_move_cost(const grid *on, const tracked_body *body)
{
    float bits = 0;
    for (size_t i = 0, count = track_count(on, body->nodes); i < count; i++) {
        const track *each = &body->tracks[i];
        int64_t miss = goal_of(on, body, i) - each->value - each->velocity;
        bits += 1 + 1.5F * (float)bit_length((uint64_t)llabs(miss));
    }
    return bits;
}

void code_place(motion_coder *m, tracked_body *body)
{
    size_t positions = position_count(&m->grid, body->nodes);
    for (size_t i = 0, count = track_count(&m->grid, body->nodes); i < count; i++) {
        bool is_position = i < positions;
        size_t slot = is_position ? i % m->grid.dimension : i;
        number_model *model = is_position ? &m->model->place[slot] : &m->model->turn;
        int64_t *last = &m->last_placed[slot];
        int64_t value = *last + code_number(&m->bits, model, body->tracks[i].value - *last);
        body->tracks[i].value = *last =
            checked(m, value, is_position ? MAX_POSITION : MAX_COMPONENT);
    }
}

static int64_t code_rate(motion_coder *m, int64_t rate, int64_t limit)
{
    return checked(m, code_number(&m->bits, &m->model->history, rate), limit);
}

void code_history(motion_coder *m, tracked_body *body)
{
    for (size_t i = 0, count = track_count(&m->grid, body->nodes); i < count; i++) {
        track *each = &body->tracks[i];
        each->velocity = (int32_t)code_rate(m, each->velocity, MAX_VELOCITY);
        each->acceleration = (int16_t)code_rate(m, each->acceleration, INT16_MAX);
        each->earlier_acceleration = (int16_t)code_rate(m, each->earlier_acceleration, INT16_MAX);
    }
}

static void advance(track *moved, int64_t value)
{
    int64_t velocity = clamp(value - moved->value, MAX_VELOCITY);
    *moved = (track){
        .value = value,
        .velocity = (int32_t)velocity,
        .acceleration = (int16_t)clamp(velocity - moved->velocity, INT16_MAX),
        .earlier_acceleration = moved->acceleration,
    };
}

/// `witness` is a second opinion on the acceleration. `surprise` sums the body's misses so far in
/// this frame, the older ones fading: a collision shows in every track at once.
static void code_track(motion_coder *m, int kind, track *moved, int64_t goal, int64_t witness,
                       int64_t *surprise)
{
    int64_t acceleration = minmod(moved->acceleration, witness);
    int64_t expected = moved->value + moved->velocity + acceleration;
    int64_t own_doubt = moved->acceleration - acceleration;
    int64_t other_doubt = witness - acceleration;
    int past = level(llabs(own_doubt) + llabs(other_doubt), PAST_LEVELS);
    int present = level(*surprise / 2, PRESENT_LEVELS);

    motion_model *model = m->model;
    chance *nonzero = &model->nonzero[kind][past][present][moved->velocity != 0][own_doubt != 0];
    chance *negative = &model->negative[kind][past > 2][sign_index(own_doubt)]
                                       [sign_index(other_doubt)][sign_index(moved->velocity)];
    int64_t miss = code_signed(&m->bits, nonzero, negative, &model->size[kind][past + present],
                               goal - expected);
    *surprise = *surprise - *surprise / 4 + clamp(llabs(miss), INT16_MAX);
    advance(moved, checked(m, expected + miss, kind == TRACK_ROTOR ? MAX_COMPONENT : MAX_POSITION));
}

/// The largest component comes last, and is predicted from the others by the rotor's length of 1.
static void code_rotor(motion_coder *m, tracked_body *body, int64_t *surprise)
{
    size_t first = m->grid.dimension;
    size_t end = track_count(&m->grid, 0);
    track *tracks = body->tracks;
    size_t pivot = first;
    for (size_t i = first; i < end; i++)
        pivot = llabs(tracks[i].value) > llabs(tracks[pivot].value) ? i : pivot;

    int64_t square = (int64_t)m->grid.rotor_steps * m->grid.rotor_steps;
    for (size_t i = first; i < end; i++) {
        if (i == pivot)
            continue;
        code_track(m, TRACK_ROTOR, &tracks[i], goal_of(&m->grid, body, i),
                   tracks[i].earlier_acceleration, surprise);
        square -= tracks[i].value * tracks[i].value;
    }
    int64_t size = square > 0 ? (int64_t)(sqrt((double)square) + 0.5) : 0;
    int64_t expected = tracks[pivot].value < 0 ? -size : size;
    int64_t miss =
        code_number(&m->bits, &m->model->pivot, goal_of(&m->grid, body, pivot) - expected);
    advance(&tracks[pivot], checked(m, expected + miss, MAX_COMPONENT));
}

void code_move(motion_coder *m, tracked_body *body)
{
    size_t n = m->grid.dimension;
    int kind = body->nodes ? TRACK_NODE : TRACK_POSITION;
    track *tracks = body->tracks;
    int64_t surprise = 0;
    for (size_t i = 0, count = position_count(&m->grid, body->nodes); i < count; i++) {
        // The node before has already moved, and is most often a neighbour.
        int64_t witness = i < n ? tracks[i].earlier_acceleration : tracks[i - n].acceleration;
        code_track(m, kind, &tracks[i], goal_of(&m->grid, body, i), witness, &surprise);
    }
    if (!body->nodes)
        code_rotor(m, body, &surprise);
    body->idle = 0;
}

void body_stay(const grid *on, tracked_body *body)
{
    if (body->idle++ > 0)
        return;
    for (size_t i = 0, count = track_count(on, body->nodes); i < count; i++)
        body->tracks[i] = (track){.value = body->tracks[i].value};
}
