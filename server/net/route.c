#include "net/route.h"

route route_open(directory *worlds, gateway *gate, const char *world_name,
                 const introduction *hello, summons reader)
{
    route found = {.guest = directory_join(worlds, world_name, hello, reader)};
    if (!found.guest && gate)
        found.proxy_client = proxy_client_open(gate, world_name, hello, reader);
    return found;
}

void route_leave(route *left)
{
    if (left->guest)
        guest_leave(left->guest);
    else if (left->proxy_client)
        proxy_client_leave(left->proxy_client);
    *left = (route){0};
}

mailbox *route_mailbox(route open)
{
    return open.guest ? &open.guest->mailbox : proxy_client_queue(open.proxy_client);
}

frame *route_take(route open)
{
    return open.guest ? mailbox_take(&open.guest->mailbox) : proxy_client_take(open.proxy_client);
}

void route_submit(route open, buffer bytes, encoding format)
{
    if (open.guest)
        guest_submit(open.guest, bytes, format);
    else
        proxy_client_submit(open.proxy_client, bytes, format);
}

void route_refuse(route open, span start, encoding format, const failure *why)
{
    if (open.guest)
        guest_refuse(open.guest, start, format, why);
    else
        proxy_client_refuse(open.proxy_client, start, format, why);
}

bool route_is_busy(route open)
{
    return open.guest ? guest_is_busy(open.guest) : proxy_client_is_busy(open.proxy_client);
}

size_t route_buffered(route open)
{
    return mailbox_size(route_mailbox(open)) +
           (open.guest ? open.guest->unanswered_size : proxy_client_backlog(open.proxy_client));
}
