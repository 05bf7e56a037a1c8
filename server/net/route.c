#include "net/route.h"

route route_open(directory *worlds, gateway *way, const char *world_name, const introduction *hello,
                 summons reader)
{
    route found = {.guest = directory_join(worlds, world_name, hello, reader)};
    if (!found.guest && way)
        found.passage = passage_open(way, world_name, hello, reader);
    return found;
}

void route_leave(route *left)
{
    if (left->guest)
        guest_leave(left->guest);
    else if (left->passage)
        passage_leave(left->passage);
    *left = (route){0};
}

mailbox *route_mailbox(route open)
{
    return open.guest ? &open.guest->mailbox : passage_mailbox(open.passage);
}

frame *route_take(route open)
{
    return open.guest ? mailbox_take(&open.guest->mailbox) : passage_take(open.passage);
}

void route_submit(route open, buffer bytes, encoding format)
{
    if (open.guest)
        guest_submit(open.guest, bytes, format);
    else
        passage_submit(open.passage, bytes, format);
}

void route_refuse(route open, span start, encoding format, const failure *why)
{
    if (open.guest)
        guest_refuse(open.guest, start, format, why);
    else
        passage_refuse(open.passage, start, format, why);
}

bool route_is_busy(route open)
{
    return open.guest ? guest_is_busy(open.guest) : passage_is_busy(open.passage);
}

size_t route_buffered(route open)
{
    return mailbox_size(route_mailbox(open)) +
           (open.guest ? open.guest->unanswered_size : passage_backlog(open.passage));
}
