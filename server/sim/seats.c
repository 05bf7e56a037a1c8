#include "sim/seats.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "proto/protobuf.h"
#include "sim/effects.h"

#define DEFAULT_TIMEOUT 2.0f
#define MAX_TIMEOUT 86400.0f
#define DEFAULT_COOLDOWN 1.0f

typedef struct timed_values {
    uint64_t tick;
    float values[MAX_SEAT_INPUTS];
} timed_values;

static timed_values *waiting_of(const seat *driven, size_t *count)
{
    *count = driven->waiting.size / sizeof(timed_values);
    return (timed_values *)driven->waiting.data;
}

// Definitions.

static seat_def *create_def(msg_Seat given)
{
    seat_def *def = allocate(sizeof *def);
    def->references = 1;
    given.driver = 0;
    given.identity = NULL;
    given.values = (float_list){0};
    buffer bytes = {0};
    failure unused;
    protobuf_encode(&msg_Seat_schema, &given, &bytes);
    if (!protobuf_decode(&msg_Seat_schema, buffer_span(&bytes), &def->given, &def->memory, SIZE_MAX,
                         &unused))
        abort(); // it has been decoded before
    buffer_free(&bytes);
    return def;
}

static void release_def(seat_def *def)
{
    if (--def->references > 0)
        return;
    arena_free(&def->memory);
    free(def);
}

static bool check_input(converter *c, const msg_SeatInput *input)
{
    if (!check_size(c->why, "name", span_of(input->name).size, MAX_SEAT_NAME_BYTES) ||
        !check_size(c->why, "bodyName", span_of(input->body_name).size, 0) ||
        !check_count(c->why, "keys", input->keys.count, 2))
        return false;
    for (size_t i = 0; i < input->keys.count; i++) {
        if (!check_size(c->why, "keys", strlen(input->keys.items[i]), MAX_SEAT_NAME_BYTES))
            return false;
    }
    return effect_check_form(c, input);
}

static bool check_seat(const seat_table *seats, const msg_Seat *given, converter *c)
{
    span name = span_of(given->name);
    if (name.size == 0)
        return fail_field(c->why, "name", "is missing");
    if (seats_find(seats, name.data))
        return fail_field(c->why, "name", "\"%s\" is already the name of a seat",
                          excerpt_of(name).text);
    if (seats->count >= MAX_SEATS)
        return fail(c->why, FAILURE_LIMIT, "a world has at most %d seats", MAX_SEATS);
    if (given->timeout < 0 || given->timeout > MAX_TIMEOUT)
        return fail_field(c->why, "timeout", "must be from 0 to %g, but is %g", (double)MAX_TIMEOUT,
                          (double)given->timeout);
    if (!check_size(c->why, "name", name.size, MAX_SEAT_NAME_BYTES) ||
        !check_size(c->why, "data", span_of(given->data).size, MAX_DATA_BYTES) ||
        !check_count(c->why, "inputs", given->inputs.count, MAX_SEAT_INPUTS))
        return false;
    for (size_t i = 0; i < given->inputs.count; i++) {
        if (!check_input(c, &given->inputs.items[i]))
            return failure_within_item(c->why, "inputs", i);
    }
    return true;
}

// The table.

seat *seats_find(const seat_table *seats, const char *name)
{
    for (size_t i = 0; i < seats->count; i++) {
        if (span_is(span_of(name), seats->items[i].def->given.name))
            return &seats->items[i];
    }
    return NULL;
}

seat *seats_find_driver(const seat_table *seats, uint32_t client_id)
{
    for (size_t i = 0; client_id != 0 && i < seats->count; i++) {
        if (seats->items[i].driver == client_id)
            return &seats->items[i];
    }
    return NULL;
}

seat *seats_add(seat_table *seats, const msg_Seat *given, converter *c)
{
    if (!check_seat(seats, given, c))
        return NULL;
    seats->items = reallocate(seats->items, (seats->count + 1) * sizeof(seat));
    seats->items[seats->count] = (seat){.def = create_def(*given)};
    return &seats->items[seats->count++];
}

static void free_seat(seat *freed)
{
    release_def(freed->def);
    buffer_free(&freed->waiting);
}

void seats_remove(seat_table *seats, seat *removed)
{
    free_seat(removed);
    size_t later = (size_t)(seats->items + --seats->count - removed);
    memmove(removed, removed + 1, later * sizeof *removed);
}

void seat_set_data(seat *changed, const char *data)
{
    seat_def *old = changed->def;
    msg_Seat given = old->given;
    given.data = data;
    changed->def = create_def(given);
    release_def(old);
}

static void set_driver(seat *given, uint32_t client_id, const char *identity)
{
    given->driver = client_id;
    snprintf(given->identity, sizeof given->identity, "%s", span_of(identity).data);
}

void seat_give(seat *given, uint32_t client_id, const char *identity)
{
    set_driver(given, client_id, identity);
    memset(given->values, 0, sizeof given->values);
    memset(given->presses, 0, sizeof given->presses);
    buffer_free(&given->waiting);
}

void seats_hand_over(seat_table *seats, const seat_table *old)
{
    for (size_t i = 0; i < old->count; i++) {
        seat *same = seats_find(seats, old->items[i].def->given.name);
        if (same)
            set_driver(same, old->items[i].driver, old->items[i].identity);
    }
}

seat_table seats_copy(const seat_table *source)
{
    if (source->count == 0)
        return (seat_table){0};
    seat_table copy = {allocate(source->count * sizeof(seat)), source->count};
    for (size_t i = 0; i < copy.count; i++) {
        const seat *each = &source->items[i];
        copy.items[i] = *each;
        copy.items[i].waiting = (buffer){0};
        if (each->waiting.size > 0)
            buffer_append(&copy.items[i].waiting, each->waiting.data, each->waiting.size);
        each->def->references++;
    }
    return copy;
}

void seats_free(seat_table *seats)
{
    for (size_t i = 0; i < seats->count; i++)
        free_seat(&seats->items[i]);
    free(seats->items);
    *seats = (seat_table){0};
}

// Driving.

static void clamp_values(const seat *driven, float_list given, float *values)
{
    const msg_Seat *def = &driven->def->given;
    for (size_t i = 0; i < def->inputs.count; i++) {
        float least = input_min(&def->inputs.items[i]), most = input_max(&def->inputs.items[i]);
        float value = i < given.count ? given.items[i] : 0;
        values[i] = value < least ? least : value > most ? most : value;
    }
}

static void take_effect(seat *driven, const float *values, uint64_t now)
{
    for (size_t i = 0; i < driven->def->given.inputs.count; i++) {
        driven->values[i] = values[i];
        driven->presses[i] = values[i] != 0 ? values[i] : driven->presses[i];
    }
    driven->heard_at = now;
}

static void take_due(seat *driven, uint64_t now)
{
    size_t count = 0, due = 0;
    timed_values *waiting = waiting_of(driven, &count);
    for (; due < count && waiting[due].tick <= now; due++)
        take_effect(driven, waiting[due].values, now);
    if (due > 0)
        memmove(waiting, waiting + due, (count - due) * sizeof *waiting);
    driven->waiting.size = (count - due) * sizeof *waiting;
}

bool seat_take_input(seat *driven, const msg_Input *input, uint64_t now, failure *why)
{
    timed_values added = {.tick = input->tick > now ? input->tick : now};
    size_t kept = 0;
    const timed_values *waiting = waiting_of(driven, &kept);
    while (kept > 0 && waiting[kept - 1].tick > added.tick)
        kept--;
    if (added.tick > now && kept >= MAX_WAITING_INPUTS)
        return fail(why, FAILURE_LIMIT, "%d inputs of this seat already wait for their ticks",
                    MAX_WAITING_INPUTS);
    clamp_values(driven, input->values, added.values);
    driven->waiting.size = kept * sizeof added;
    buffer_append(&driven->waiting, &added, sizeof added);
    take_due(driven, now);
    return true;
}

static uint64_t ticks_in(const rw_world *physics, float seconds)
{
    return (uint64_t)((double)seconds * rw_world_settings(physics)->tick_rate + 0.5);
}

static float cooldown_of(const msg_SeatInput *input)
{
    bool has_impulse = input->impulse.count > 0 || input->angular_impulse.count > 0;
    return input->has_cooldown || !has_impulse ? input->cooldown : DEFAULT_COOLDOWN;
}

static void drive(seat *driven, rw_world *physics, buffer *undo)
{
    const msg_Seat *def = &driven->def->given;
    uint64_t now = rw_world_tick(physics);
    take_due(driven, now);
    float timeout = def->has_timeout ? def->timeout : DEFAULT_TIMEOUT;
    if (timeout > 0 && now > driven->heard_at &&
        now - driven->heard_at >= ticks_in(physics, timeout))
        memset(driven->values, 0, sizeof driven->values);
    for (size_t i = 0; i < def->inputs.count; i++) {
        const msg_SeatInput *input = &def->inputs.items[i];
        float press = driven->values[i] != 0 ? driven->values[i] : driven->presses[i];
        driven->presses[i] = 0;
        if (driven->values[i] != 0)
            effect_hold(physics, input, driven->values[i], undo);
        if (press != 0 && input_is_trigger(input) && now >= driven->ready_at[i]) {
            effect_trigger(physics, input, press);
            driven->ready_at[i] = now + ticks_in(physics, cooldown_of(input));
        }
    }
}

bool seats_step(seat_table *seats, rw_world *physics, rw_monitor *monitor, void *context)
{
    buffer undo = {0};
    for (size_t i = 0; i < seats->count; i++)
        drive(&seats->items[i], physics, &undo);
    bool is_whole = rw_world_step_monitored(physics, monitor, context);
    if (is_whole && undo.size > 0)
        effects_undo(physics, buffer_span(&undo));
    buffer_free(&undo);
    return is_whole;
}

// Messages.

/// It is a copy, since a later command of a batch may free the definition.
static msg_Seat write_seat(const seat *shown, converter *c)
{
    buffer bytes = {0};
    failure unused;
    msg_Seat written;
    protobuf_encode(&msg_Seat_schema, &shown->def->given, &bytes);
    protobuf_decode(&msg_Seat_schema, buffer_span(&bytes), &written, c->memory, SIZE_MAX, &unused);
    buffer_free(&bytes);
    written.driver = shown->driver;
    written.identity = arena_copy_text(c->memory, shown->identity);
    written.values = write_floats(c, shown->values, written.inputs.count);
    return written;
}

msg_Seat seat_describe(const seat *shown, rw_world *physics, converter *c)
{
    msg_Seat written = write_seat(shown, c);
    failure unused;
    converter checker = {.dimension = c->dimension, .why = &unused};
    for (size_t i = 0; i < written.inputs.count; i++) {
        msg_SeatInput *input = &written.inputs.items[i];
        if (!effect_check_target(&checker, physics, input))
            *input = (msg_SeatInput){.name = input->name,
                                     .has_min = input->has_min,
                                     .min = input->min,
                                     .has_max = input->has_max,
                                     .max = input->max,
                                     .keys = input->keys};
    }
    return written;
}

void seats_save(const seat_table *seats, msg_SavedWorld *saved, converter *c)
{
    for (size_t i = 0; i < seats->count; i++) {
        const seat *each = &seats->items[i];
        size_t inputs = each->def->given.inputs.count, count = 0;
        msg_SavedSeat *written = LIST_APPEND(saved->seats, c->memory);
        *written = (msg_SavedSeat){.has_seat = true,
                                   .seat = write_seat(each, c),
                                   .presses = write_floats(c, each->presses, inputs),
                                   .heard_at = each->heard_at};
        for (size_t k = 0; k < inputs; k++)
            *LIST_APPEND(written->ready_at, c->memory) = each->ready_at[k];
        const timed_values *waiting = waiting_of(each, &count);
        for (size_t k = 0; k < count; k++)
            *LIST_APPEND(written->waiting, c->memory) =
                (msg_Input){write_floats(c, waiting[k].values, inputs), .tick = waiting[k].tick};
    }
}

static bool load_seat(seat_table *seats, const msg_SavedSeat *saved, bool keeps_driver,
                      converter *c)
{
    seat *loaded = seats_add(seats, &saved->seat, c);
    if (!loaded || !check_count(c->why, "readyAt", saved->ready_at.count, MAX_SEAT_INPUTS) ||
        !check_count(c->why, "waiting", saved->waiting.count, MAX_WAITING_INPUTS))
        return false;
    if (keeps_driver)
        set_driver(loaded, saved->seat.driver, saved->seat.identity);
    clamp_values(loaded, saved->seat.values, loaded->values);
    clamp_values(loaded, saved->presses, loaded->presses);
    for (size_t i = 0; i < saved->ready_at.count; i++)
        loaded->ready_at[i] = saved->ready_at.items[i];
    loaded->heard_at = saved->heard_at;
    for (size_t i = 0; i < saved->waiting.count; i++) {
        timed_values added = {.tick = saved->waiting.items[i].tick};
        clamp_values(loaded, saved->waiting.items[i].values, added.values);
        buffer_append(&loaded->waiting, &added, sizeof added);
    }
    return true;
}

bool seats_load(seat_table *seats, const msg_SavedWorld *saved, bool keeps_drivers, converter *c)
{
    for (size_t i = 0; i < saved->seats.count; i++) {
        if (!load_seat(seats, &saved->seats.items[i], keeps_drivers, c))
            return failure_within_item(c->why, "seats", i);
    }
    return true;
}
