#include "nats/connection.h"

#include <stdarg.h>
#include <stdlib.h>

#include "base/duration.h"
#include "base/memory.h"

struct nats_subscription {
    natsSubscription *nats;
    size_t prefix_size;
    nats_handler *handle; ///< or else the next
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

subject subject_escape(const char *world)
{
    return with_replaced(world, '.', '=');
}

subject subject_unescape(const char *token)
{
    return with_replaced(token, '=', '.');
}

subject nats_subject(const nats_conn *conn, const char *topic)
{
    return subject_of("%s.%s", conn->prefix, topic);
}

static bool publish(nats_conn *conn, const char *whole_subject, span bytes)
{
    return !conn->down_since && natsConnection_Publish(conn->nats, whole_subject, bytes.data,
                                                       (int)bytes.size) == NATS_OK;
}

bool nats_publish(nats_conn *conn, const char *topic, span bytes)
{
    return publish(conn, nats_subject(conn, topic).text, bytes);
}

void nats_reply(nats_conn *conn, const char *reply_to, span bytes)
{
    publish(conn, reply_to, bytes);
}

bool nats_request(nats_conn *conn, const char *topic, span bytes, uint64_t patience, buffer *answer,
                  failure *why)
{
    natsMsg *reply = NULL;
    natsStatus status =
        conn->down_since
            ? NATS_CONNECTION_DISCONNECTED
            : natsConnection_Request(&reply, conn->nats, nats_subject(conn, topic).text, bytes.data,
                                     (int)bytes.size, (int64_t)(patience / MILLISECOND) + 1);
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
    const nats_subscription *self = context;
    if (self->handle)
        self->handle(self->context,
                     &(nats_message){natsMsg_GetSubject(message) + self->prefix_size,
                                     span_of_message(message), natsMsg_GetReply(message)});
    else
        self->handle_raw(self->context, message);
    natsMsg_Destroy(message);
}

static void on_ended(void *context)
{
    uv_sem_post(&((nats_subscription *)context)->ended);
}

static nats_subscription *subscribe(nats_conn *conn, const char *topic, nats_subscription wanted)
{
    nats_subscription *self = memcpy(allocate(sizeof *self), &wanted, sizeof wanted);
    self->prefix_size = strlen(conn->prefix) + 1;
    uv_sem_init(&self->ended, 0);
    if (natsConnection_Subscribe(&self->nats, conn->nats, nats_subject(conn, topic).text,
                                 on_message, self) == NATS_OK &&
        natsSubscription_SetOnCompleteCB(self->nats, on_ended, self) == NATS_OK)
        return self;
    natsSubscription_Destroy(self->nats);
    uv_sem_destroy(&self->ended);
    free(self);
    return NULL;
}

nats_subscription *nats_subscribe(nats_conn *conn, const char *topic, nats_handler *handle,
                                  void *context)
{
    return subscribe(conn, topic, (nats_subscription){.handle = handle, .context = context});
}

nats_subscription *nats_subscribe_raw(nats_conn *conn, const char *topic,
                                      void (*handle)(void *context, natsMsg *received),
                                      void *context)
{
    return subscribe(conn, topic, (nats_subscription){.handle_raw = handle, .context = context});
}

void nats_unsubscribe(nats_subscription *ended)
{
    if (!ended)
        return;
    natsSubscription_Unsubscribe(ended->nats);
    uv_sem_wait(&ended->ended);
    natsSubscription_Destroy(ended->nats);
    uv_sem_destroy(&ended->ended);
    free(ended);
}
