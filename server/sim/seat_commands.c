/// The commands on seats, and on the data of seats and of the world.
#include "sim/handlers.h"

#include <inttypes.h>

#include "base/text.h"
#include "sim/effects.h"

enum {
    MAX_INPUT_LEAD_SECONDS = 2,
};

/// An earlier entry of a batch must not bring back a seat that a later one has removed.
static void withdraw_announcement(command_context *context, const char *name)
{
    msg_Changes *changes = context->changes;
    size_t kept = 0;
    for (size_t i = 0; changes && i < changes->seats.count; i++) {
        if (strcmp(changes->seats.items[i].name, name) != 0)
            changes->seats.items[kept++] = changes->seats.items[i];
    }
    if (changes)
        changes->seats.count = kept;
}

static void announce_seat(command_context *context, const seat *changed)
{
    ANNOUNCE(context, seats, seat_describe(changed, context->world->physics, &context->convert));
}

static seat *find_seat(command_context *context, const char *name)
{
    const seat_table *seats = &context->world->seats;
    seat *found = seats_find(seats, name);
    if (found)
        return found;
    buffer names = {0};
    for (size_t i = 0; i < seats->count && i < 8; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "the seats are ",
                      excerpt_of(span_of(seats->items[i].def->given.name)).text);
    fail(context->convert.why, FAILURE_NOT_FOUND, "no seat \"%s\" (%s%s)",
         excerpt_of(span_of(name)).text, names.data ? names.data : "this world has none",
         seats->count > 8 ? ", ..." : "");
    buffer_free(&names);
    return NULL;
}

static bool resolve_input(command_context *context, msg_SeatInput *input)
{
    converter *c = &context->convert;
    if (!find_body(context, "bodyName", input->body, input->body_name, &input->body))
        return false;
    input->body_name = NULL;
    return effect_check_form(c, input) && effect_check_target(c, context->world->physics, input);
}

bool apply_add_seat(command_context *context, const msg_ClientMessage *message)
{
    converter *c = &context->convert;
    msg_Seat given = message->add_seat;
    msg_SeatInput inputs[MAX_SEAT_INPUTS];
    if (!check_count(c->why, "inputs", given.inputs.count, MAX_SEAT_INPUTS))
        return false;
    for (size_t i = 0; i < given.inputs.count; i++) {
        inputs[i] = given.inputs.items[i];
        if (!resolve_input(context, &inputs[i]))
            return failure_within_item(c->why, "inputs", i);
    }
    given.inputs.items = inputs;
    const seat *added = seats_add(&context->world->seats, &given, c);
    if (added)
        announce_seat(context, added);
    return added != NULL;
}

bool apply_remove_seat(command_context *context, const msg_ClientMessage *message)
{
    seat *removed = find_seat(context, message->remove_seat);
    if (!removed)
        return false;
    seats_remove(&context->world->seats, removed);
    withdraw_announcement(context, message->remove_seat);
    ANNOUNCE(context, removed_seats, message->remove_seat);
    return true;
}

/// A driver who comes back need not wait until its last connection is found to be dead.
static bool check_is_free(const command_context *context, const seat *wanted)
{
    bool is_own = wanted->driver == context->sender ||
                  (wanted->identity[0] && span_is(span_of(context->player), wanted->identity));
    return wanted->driver == 0 || is_own ||
           fail(context->convert.why, FAILURE_UNAVAILABLE, "the seat \"%s\" is taken",
                excerpt_of(span_of(wanted->def->given.name)).text);
}

static bool sit(command_context *context, const msg_ClientMessage *message)
{
    seat *held = seats_find_driver(&context->world->seats, context->sender), *wanted = NULL;
    if (span_of(message->sit).size > 0 &&
        (!(wanted = find_seat(context, message->sit)) || !check_is_free(context, wanted)))
        return false;
    if (held && held != wanted) {
        seat_give(held, 0, NULL);
        announce_seat(context, held);
    }
    if (wanted && held != wanted) {
        seat_give(wanted, context->sender, context->player);
        announce_seat(context, wanted);
    }
    context->reply = (msg_Reply){.which_result = msg_Reply_id_tag, .id = context->sender};
    return true;
}

bool apply_sit(command_context *context, const msg_ClientMessage *message)
{
    return world_apply(context, sit, message);
}

void release_seat(command_context *context)
{
    if (seats_find_driver(&context->world->seats, context->sender))
        apply_sit(context,
                  &(msg_ClientMessage){.which_command = msg_ClientMessage_sit_tag, .sit = ""});
}

static seat *find_driven(command_context *context, const char *name)
{
    failure *why = context->convert.why;
    seat *held = seats_find_driver(&context->world->seats, context->sender);
    if (span_of(name).size == 0) {
        if (!held)
            fail(why, FAILURE_FORBIDDEN, "this client has no seat; take one with \"sit\"");
        return held;
    }
    seat *named = find_seat(context, name);
    if (named && (named == held || !context->player))
        return named;
    if (named)
        fail(why, FAILURE_FORBIDDEN, "only an admin may drive a seat that it has not taken");
    failure_within(why, "seat");
    return NULL;
}

bool apply_input(command_context *context, const msg_ClientMessage *message)
{
    const msg_Input *input = &message->input;
    const rw_world *physics = context->world->physics;
    failure *why = context->convert.why;
    seat *driven = find_driven(context, input->seat);
    if (!driven)
        return false;
    size_t inputs = driven->def->given.inputs.count;
    if (input->values.count > inputs)
        return fail_field(why, "values", "has %zu numbers, but the seat takes %zu",
                          input->values.count, inputs);
    uint64_t now = rw_world_tick(physics);
    uint32_t lead = MAX_INPUT_LEAD_SECONDS * rw_world_settings(physics)->tick_rate;
    if (input->tick > now + lead)
        return fail_field(why, "tick",
                          "is %" PRIu64
                          ", but may be at most %u after the world's, which is %" PRIu64,
                          input->tick, lead, now);
    return seat_take_input(driven, input, now, why);
}

bool apply_set_data(command_context *context, const msg_ClientMessage *message)
{
    const msg_SetData *given = &message->set_data;
    failure *why = context->convert.why;
    span data = span_of(given->data);
    if (span_of(given->seat).size == 0) {
        if (!check_size(why, "data", data.size, MAX_WORLD_DATA_BYTES))
            return false;
        texts_set(&context->world->data, context->world->physics, THE_WORLD, data.data);
        if (context->changes)
            context->changes->data = data.data;
        return true;
    }
    seat *changed = find_seat(context, given->seat);
    if (!changed)
        return failure_within(why, "seat");
    if (!check_size(why, "data", data.size, MAX_DATA_BYTES))
        return false;
    seat_set_data(changed, data.data);
    announce_seat(context, changed);
    return true;
}
