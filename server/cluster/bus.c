#include "cluster/connection.h"

#include <stdarg.h>
#include <stdlib.h>

#include "base/duration.h"
#include "base/memory.h"

struct bus_subscription {
    natsSubscription *nats;
    size_t prefix_size;
    bus_handler *handle; ///< or else the next
    void (*handle_raw)(void *context, natsMsg *received);
    void *context;
    uv_sem_t ended;
};

subject subject_of(const char *format, ...)
{
    subject made;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    return made;
}

static subject with_replaced(const char *text, char old, char replacement)
{
    subject made = subject_of("%s", text);
    for (char *at = made.text; (at = strchr(at, old));)
        *at = replacement;
    return made;
}

subject subject_token(const char *world)
{
    return with_replaced(world, '.', '=');
}

subject subject_token_undo(const char *token)
{
    return with_replaced(token, '=', '.');
}

subject bus_subject(const bus *carrier, const char *topic)
{
    return subject_of("%s.%s", carrier->prefix, topic);
}

static bool publish(bus *carrier, const char *whole_subject, span bytes)
{
    return !carrier->down_since && natsConnection_Publish(carrier->nats, whole_subject, bytes.data,
                                                          (int)bytes.size) == NATS_OK;
}

bool bus_publish(bus *carrier, const char *topic, span bytes)
{
    return publish(carrier, bus_subject(carrier, topic).text, bytes);
}

void bus_reply(bus *carrier, const char *reply_to, span bytes)
{
    publish(carrier, reply_to, bytes);
}

bool bus_request(bus *carrier, const char *topic, span bytes, uint64_t patience, buffer *answer,
                 failure *why)
{
    natsMsg *reply = NULL;
    natsStatus status =
        carrier->down_since
            ? NATS_CONNECTION_DISCONNECTED
            : natsConnection_Request(&reply, carrier->nats, bus_subject(carrier, topic).text,
                                     bytes.data, (int)bytes.size,
                                     (int64_t)(patience / MILLISECOND) + 1);
    if (status != NATS_OK)
        return fail(why, FAILURE_UNAVAILABLE, "%s",
                    status == NATS_TIMEOUT || status == NATS_NO_RESPONDERS
                        ? "the node does not answer"
                        : "NATS is unreachable");
    span content = span_of_message(reply);
    buffer_append(answer, content.data, content.size);
    natsMsg_Destroy(reply);
    return true;
}

static void on_message(natsConnection *nats, natsSubscription *source, natsMsg *message,
                       void *context)
{
    (void)nats, (void)source;
    const bus_subscription *self = context;
    if (self->handle)
        self->handle(self->context,
                     &(bus_message){natsMsg_GetSubject(message) + self->prefix_size,
                                    span_of_message(message), natsMsg_GetReply(message)});
    else
        self->handle_raw(self->context, message);
    natsMsg_Destroy(message);
}

static void on_ended(void *context)
{
    uv_sem_post(&((bus_subscription *)context)->ended);
}

static bus_subscription *subscribe(bus *carrier, const char *topic, bus_subscription wanted)
{
    bus_subscription *self = memcpy(allocate(sizeof *self), &wanted, sizeof wanted);
    self->prefix_size = strlen(carrier->prefix) + 1;
    uv_sem_init(&self->ended, 0);
    if (natsConnection_Subscribe(&self->nats, carrier->nats, bus_subject(carrier, topic).text,
                                 on_message, self) == NATS_OK &&
        natsSubscription_SetOnCompleteCB(self->nats, on_ended, self) == NATS_OK)
        return self;
    natsSubscription_Destroy(self->nats);
    uv_sem_destroy(&self->ended);
    free(self);
    return NULL;
}

bus_subscription *bus_subscribe(bus *carrier, const char *topic, bus_handler *handle, void *context)
{
    return subscribe(carrier, topic, (bus_subscription){.handle = handle, .context = context});
}

bus_subscription *bus_subscribe_raw(bus *carrier, const char *topic,
                                    void (*handle)(void *context, natsMsg *received), void *context)
{
    return subscribe(carrier, topic, (bus_subscription){.handle_raw = handle, .context = context});
}

void bus_unsubscribe(bus_subscription *ended)
{
    if (!ended)
        return;
    natsSubscription_Unsubscribe(ended->nats);
    uv_sem_wait(&ended->ended);
    natsSubscription_Destroy(ended->nats);
    uv_sem_destroy(&ended->ended);
    free(ended);
}
