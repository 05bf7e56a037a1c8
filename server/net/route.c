#include "net/route.h"

static send_queue *queue_of(void *client)
{
    return &((struct client *)client)->send_queue;
}

static message_buffer *pop(void *client)
{
    return send_queue_pop(queue_of(client));
}

static void submit(void *client, buffer bytes, encoding format)
{
    client_submit(client, bytes, format);
}

static void refuse(void *client, span start, encoding format, const failure *why)
{
    client_refuse(client, start, format, why);
}

static bool is_busy(const void *client)
{
    return client_is_busy(client);
}

static size_t backlog(const void *client)
{
    return ((const struct client *)client)->unanswered_size;
}

static void leave(void *client)
{
    client_leave(client);
}

const route_ops local_route = {queue_of, pop, submit, refuse, is_busy, backlog, leave};
