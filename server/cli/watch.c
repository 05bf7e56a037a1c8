#include "cli/commands.h"

#include <stdio.h>

#include "cli/visit.h"

typedef struct watcher {
    uint64_t lines_left;
    bool subscribed;
    bool refused;
} watcher;

static bool print_line(void *context, const msg_ServerMessage *message)
{
    watcher *self = context;
    if (message->which_message == msg_ServerMessage_reply_tag) {
        self->subscribed = true;
        self->refused = !report_unless_done(&message->reply);
        return !self->refused;
    }
    if (message->which_message == msg_ServerMessage_snapshot_tag && !self->subscribed)
        return true; // it came at the default rate
    print_message(&msg_ServerMessage_schema, message);
    return fflush(stdout) == 0 && --self->lines_left > 0;
}

bool watch_world(const options *given)
{
    msg_ClientMessage command = {
        .which_command = msg_ClientMessage_subscribe_tag,
        .subscribe = {.has_rate = true,
                      .rate = given->rate,
                      .has_events = given->events,
                      .presence = given->presence},
    };
    watcher self = {.lines_left = given->count ? given->count : UINT64_MAX};
    ws_request visit = {.command = &command, .on_message = print_line, .context = &self};
    return call_server(given, visit) && !self.refused;
}
