/// The subcommands that talk to a daemon: send and watch.
#include "cli/commands.h"

#include <ctype.h>
#include <stdio.h>

#include "base/text.h"
#include "cli/io.h"
#include "net/ws_client.h"
#include "proto/json.h"

/// At the server and the world that the options name. It reports a failure.
static bool call_server(const options *given, ws_call call)
{
    failure why;
    call.address = given->server;
    call.token = given->token;
    call.authorities = given->authorities;
    call.world = given->world;
    call.name = given->name;
    return ws_client_run(&call, &why) || report(authority_format(&given->server.server).text, &why);
}

static bool report_unless_done(const msg_Reply *reply)
{
    if (reply->which_result != msg_Reply_error_tag)
        return true;
    failure why;
    fail(&why, FAILURE_INVALID, "%s", span_of(reply->error.message).data);
    return report("rotorwire", &why);
}

static bool is_word(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length > 0 && !text[length];
}

/// Appends an operand, or for "-" the standard input.
static bool append_operand(buffer *text, const char *operand, failure *why)
{
    if (strcmp(operand, "-") != 0) {
        buffer_append_text(text, operand);
        return true;
    }
    buffer content = {0};
    bool ok = read_text_file(operand, &content, why);
    span json = utf8_without_mark(buffer_span(&content));
    buffer_append(text, json.data, json.size);
    buffer_free(&content);
    return ok;
}

/// An empty Pause would resume the world, which nobody means by `send pause`.
static const char *default_value(const field_schema *field)
{
    return field && field->number == msg_ClientMessage_pause_tag ? "{\"paused\":true}" : "{}";
}

/// The operands are a whole message, or a command's name and perhaps its value.
static bool compose(const char *const *operands, buffer *text, failure *why)
{
    if (!is_word(operands[0]))
        return operands[1] ? fail(why, FAILURE_INVALID, "\"%s\" is not the name of a command",
                                  excerpt_of(span_of(operands[0])).text)
                           : append_operand(text, operands[0], why);
    const field_schema *field = json_find_key(&msg_ClientMessage_schema, span_of(operands[0]));
    const char *value = operands[1] ? operands[1] : default_value(field);
    bool is_bare_text = field && field->type == FIELD_STRING && operands[1] && value[0] != '"';
    buffer_printf(text, "{\"%s\":", operands[0]);
    if (is_bare_text)
        json_encode_string(span_of(value), text);
    else if (!append_operand(text, value, why))
        return false;
    buffer_append_text(text, "\n}");
    return true;
}

static bool read_command(const options *given, msg_ClientMessage *command, arena *memory)
{
    buffer text = {0};
    failure why;
    bool ok =
        compose(given->operands, &text, &why) &&
        json_decode(&msg_ClientMessage_schema, buffer_span(&text), command, memory, SIZE_MAX, &why);
    buffer_free(&text);
    if (ok && command->which_command == msg_ClientMessage_ack_tag)
        ok = fail(&why, FAILURE_INVALID, "an ack has no reply to wait for");
    if (is_word(given->operands[0]))
        why.line = 0; // it would count the text that was added
    return ok || report("rotorwire", &why);
}

static bool add_scene(const char *path, msg_ClientMessage *command, arena *memory)
{
    failure why;
    msg_Scene *scene = NULL;
    if (command->which_command == msg_ClientMessage_create_world_tag) {
        command->create_world.has_scene = true;
        scene = &command->create_world.scene;
    } else if (command->which_command == msg_ClientMessage_reset_tag) {
        command->reset.has_scene = true;
        scene = &command->reset.scene;
    } else {
        fail(&why, FAILURE_INVALID, "--scene is for createWorld and reset");
        return report("rotorwire", &why);
    }
    return read_scene_file(path, scene, memory, &why) || report(path, &why);
}

static bool await_reply(void *context, const msg_ServerMessage *message)
{
    if (message->which_message != msg_ServerMessage_reply_tag)
        return true;
    *(bool *)context = report_unless_done(&message->reply);
    if (*(bool *)context)
        print_message(&msg_Reply_schema, &message->reply);
    return false;
}

bool send_command(const options *given)
{
    arena memory = {0};
    msg_ClientMessage command = {0};
    bool done = false;
    ws_call call = {.quiet = true, .command = &command, .on_message = await_reply, &done};
    bool ok = read_command(given, &command, &memory) &&
              (!given->scene || add_scene(given->scene, &command, &memory)) &&
              call_server(given, call);
    arena_free(&memory);
    return ok && done;
}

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
    ws_call call = {.command = &command, .on_message = print_line, .context = &self};
    return call_server(given, call) && !self.refused;
}
