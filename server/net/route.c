#include "net/route.h"

route route_open(struct registry *worlds, gateway *gate, const char *world_name,
                 const client_hello *hello, notify_target reader)
{
    route found = {.client = registry_join(worlds, world_name, hello, reader)};
    if (!found.client && gate)
        found.proxy_client = proxy_client_open(gate, world_name, hello, reader);
    return found;
}

void route_leave(route *left)
{
    if (left->client)
        client_leave(left->client);
    else if (left->proxy_client)
        proxy_client_leave(left->proxy_client);
    *left = (route){0};
}

send_queue *route_mailbox(route open)
{
    return open.client ? &open.client->send_queue : proxy_client_queue(open.proxy_client);
}

message_buffer *route_take(route open)
{
    return open.client ? send_queue_pop(&open.client->send_queue)
                       : proxy_client_take(open.proxy_client);
}

void route_submit(route open, buffer bytes, encoding format)
{
    if (open.client)
        client_submit(open.client, bytes, format);
    else
        proxy_client_submit(open.proxy_client, bytes, format);
}

void route_refuse(route open, span start, encoding format, const failure *why)
{
    if (open.client)
        client_refuse(open.client, start, format, why);
    else
        proxy_client_refuse(open.proxy_client, start, format, why);
}

bool route_is_busy(route open)
{
    return open.client ? client_is_busy(open.client) : proxy_client_is_busy(open.proxy_client);
}

size_t route_buffered(route open)
{
    return send_queue_size(route_mailbox(open)) +
           (open.client ? open.client->unanswered_size : proxy_client_backlog(open.proxy_client));
}
