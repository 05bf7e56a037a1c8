#include "room/drivers.h"

#include "base/text.h"

/// A second, and so many at once. Each is journalled, and goes to every follower.
enum {
    MAX_INPUT_RATE = 250,
    MAX_SIT_RATE = 10,
};

static bool check_rate(rate_limiter *limit, uint32_t rate, failure *why)
{
    return rate_limiter_try(limit, uv_hrtime(), SECOND / rate, SECOND) ||
           fail(why, FAILURE_LIMIT, "a client may send %u of these a second", rate);
}

static bool check_may_sit(const seat_table *seats, const permissions *granted, const char *name,
                          failure *why)
{
    const seat *wanted = seats_find(seats, name);
    if (!wanted || span_is(span_of(name), granted->only_seat))
        return true;
    if (granted->only_seat[0])
        return fail(why, FAILURE_FORBIDDEN, "this client's token is for the seat \"%s\"",
                    excerpt_of(span_of(granted->only_seat)).text);
    return !wanted->def->given.reserved ||
           fail(why, FAILURE_FORBIDDEN, "the seat \"%s\" is reserved, and needs a token for it",
                excerpt_of(span_of(name)).text);
}

bool drivers_admit(const struct room *room, const request *req, failure *why)
{
    struct client *sender = req->sender;
    if (!client_as_player(sender))
        return true;
    if (req->message.which_command == msg_ClientMessage_input_tag)
        return check_rate(&sender->input_limit, MAX_INPUT_RATE, why);
    return req->message.which_command != msg_ClientMessage_sit_tag ||
           (check_may_sit(&room->sim.world.seats, &sender->permissions, req->message.sit, why) &&
            check_rate(&sender->sit_limit, MAX_SIT_RATE, why));
}
