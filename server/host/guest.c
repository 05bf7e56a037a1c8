#include "host/guest.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/// It is random, since bodies keep their owners through restarts and in checkpoints.
static void invent_identity(rights *granted)
{
    uint64_t number = uv_hrtime();
    uv_random(NULL, NULL, &number, sizeof number, 0, NULL);
    snprintf(granted->identity, sizeof granted->identity, "~%016" PRIx64, number);
}

static liaison *appoint_liaison(guest *appointed)
{
    liaison *made = allocate(sizeof *made);
    made->guest = appointed;
    mailbox_init(&made->tidings, (summons){0});
    return made;
}

const char *const role_names[] = {
    [msg_Role_NO_ROLE] = "none",
    [msg_Role_VIEWER] = "viewer",
    [msg_Role_PLAYER] = "player",
    [msg_Role_ADMIN] = "admin",
    NULL,
};

guest *guest_join(inbox *door, const introduction *hello, summons reader)
{
    guest *newcomer = allocate(sizeof *newcomer);
    newcomer->world = door;
    newcomer->encoding = hello->encoding;
    newcomer->quiet = hello->quiet;
    newcomer->rights = hello->rights;
    if (hello->rights.role == msg_Role_PLAYER && !hello->rights.identity[0])
        invent_identity(&newcomer->rights);
    memcpy(newcomer->name, hello->name, sizeof newcomer->name);
    memcpy(newcomer->session, hello->session, sizeof newcomer->session);
    if (hello->is_liaison)
        newcomer->liaison = appoint_liaison(newcomer);
    newcomer->subscription.snapshot_rate = hello->quiet ? 0 : DEFAULT_SNAPSHOT_RATE;
    mailbox_init(&newcomer->mailbox, reader);
    inbox_post(door, request_create(REQUEST_JOIN, newcomer));
    return newcomer;
}

static request *request_from(guest *sender, request_kind kind, encoding format)
{
    request *asked = request_create(kind, sender);
    asked->format = format;
    asked->reply_encoding = sender->encoding == ENCODING_JSON ? ENCODING_JSON : format;
    return asked;
}

static void post(request *asked)
{
    guest *sender = asked->sender;
    request_weigh(asked);
    sender->unanswered++;
    sender->unanswered_size += asked->size;
    inbox_post(sender->world, asked);
}

void guest_submit(guest *sender, buffer bytes, encoding format)
{
    bool large = bytes.size > LARGE_MESSAGE_SIZE;
    request *asked = request_from(sender, large ? REQUEST_ENCODED : REQUEST_COMMAND, format);
    asked->bytes = bytes;
    if (!large)
        request_decode(asked);
    if (asked->message.which_command == msg_ClientMessage_ack_tag) {
        // A thousand spectators send these all the time, and none is worth waking the world for.
        sender->read_until = asked->message.ack + (asked->message.ack < UINT64_MAX);
        request_free(asked);
        return;
    }
    post(asked);
}

void guest_refuse(guest *sender, span start, encoding format, const failure *why)
{
    request *asked = request_from(sender, REQUEST_COMMAND, format);
    request_refuse_unread(asked, start, why);
    post(asked);
}

void guest_pass_on(guest *sender, buffer bytes)
{
    frame *content = frame_of_bytes(bytes, ENCODING_PROTOBUF);
    mailbox_post(&sender->liaison->tidings, content);
    frame_release(content);
    task_wake(sender->world->reader);
}

bool guest_is_busy(const guest *sender)
{
    return sender->unanswered >= MAX_UNANSWERED || sender->unanswered_size >= MAX_MESSAGE_SIZE;
}

void guest_leave(guest *leaver)
{
    leaver->gone = true;
    cord_cut(&leaver->mailbox.cord);
    inbox_post(leaver->world, request_create(REQUEST_LEAVE, leaver));
}

bool guest_take_ack(guest *sender, uint64_t *tick)
{
    uint64_t read_until = sender->read_until ? atomic_exchange(&sender->read_until, 0) : 0;
    *tick = read_until - 1;
    return read_until > 0;
}

void guest_settle(request *answered)
{
    guest *sender = answered->sender;
    // The loop may be adding commands meanwhile, so the counts are read as they are lowered.
    size_t count = atomic_fetch_sub(&sender->unanswered, 1);
    size_t size = atomic_fetch_sub(&sender->unanswered_size, answered->size);
    if (count >= MAX_UNANSWERED || size >= MAX_MESSAGE_SIZE)
        mailbox_ring(&sender->mailbox);
    request_free(answered);
}

void guest_free(guest *freed)
{
    request_free(freed->awaited);
    event_filter_free(&freed->subscription.events);
    mailbox_destroy(&freed->mailbox);
    if (freed->liaison)
        mailbox_destroy(&freed->liaison->tidings);
    free(freed->liaison);
    free(freed);
}
