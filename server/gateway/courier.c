#include "gateway/courier.h"

#include <stdlib.h>
#include <sys/queue.h>

#include "base/memory.h"

typedef struct dispatch {
    STAILQ_ENTRY(dispatch) link;
    node_id to;
    buffer bytes;
} dispatch;

STAILQ_HEAD(pouch, dispatch);

struct courier {
    uv_async_t arrival; ///< first, so that it is its courier
    nats_conn *conn;
    nats_subscription *subscription;
    void (*receive)(void *context, span bytes);
    void *context;
    uv_thread_t sender;
    uv_mutex_t lock;
    uv_cond_t has_work;
    struct pouch inbound, outbound;
    bool is_stopping;
};

static subject address_of(node_id node)
{
    return subject_of("gate.%s", node.text);
}

static void put(courier *self, struct pouch *into, node_id to, buffer bytes)
{
    dispatch *added = allocate(sizeof *added);
    *added = (dispatch){.to = to, .bytes = bytes};
    uv_mutex_lock(&self->lock);
    STAILQ_INSERT_TAIL(into, added, link);
    uv_mutex_unlock(&self->lock);
}

/// Returns the first of a chain.
static dispatch *take_all(struct pouch *from)
{
    dispatch *first = STAILQ_FIRST(from);
    STAILQ_INIT(from);
    return first;
}

/// Returns the next.
static dispatch *discard(dispatch *done)
{
    dispatch *next = STAILQ_NEXT(done, link);
    buffer_free(&done->bytes);
    free(done);
    return next;
}

static void on_message(void *context, const nats_message *received)
{
    courier *self = context;
    buffer bytes = {0};
    buffer_append(&bytes, received->bytes.data, received->bytes.size);
    put(self, &self->inbound, node_id_of(NULL), bytes);
    uv_async_send(&self->arrival);
}

static void on_arrival(uv_async_t *arrival)
{
    courier *self = (courier *)arrival;
    uv_mutex_lock(&self->lock);
    dispatch *each = take_all(&self->inbound);
    uv_mutex_unlock(&self->lock);
    for (; each; each = discard(each))
        self->receive(self->context, buffer_span(&each->bytes));
}

/// NULL once it is stopping and all has been sent.
static dispatch *await_outbound(courier *self)
{
    uv_mutex_lock(&self->lock);
    while (STAILQ_EMPTY(&self->outbound) && !self->is_stopping)
        uv_cond_wait(&self->has_work, &self->lock);
    dispatch *first = take_all(&self->outbound);
    uv_mutex_unlock(&self->lock);
    return first;
}

static void keep_sending(void *context)
{
    courier *self = context;
    for (dispatch *each; (each = await_outbound(self));) {
        for (; each; each = discard(each))
            nats_publish(self->conn, address_of(each->to).text, buffer_span(&each->bytes));
    }
}

static void release(uv_handle_t *arrival)
{
    courier *self = (courier *)arrival;
    for (dispatch *each = take_all(&self->inbound); each;)
        each = discard(each);
    uv_cond_destroy(&self->has_work);
    uv_mutex_destroy(&self->lock);
    free(self);
}

courier *courier_start(nats_conn *conn, node_id self, uv_loop_t *loop,
                       void (*receive)(void *context, span bytes), void *context)
{
    courier *started = allocate(sizeof *started);
    *started = (courier){.conn = conn, .receive = receive, .context = context};
    STAILQ_INIT(&started->inbound);
    STAILQ_INIT(&started->outbound);
    uv_mutex_init(&started->lock);
    uv_cond_init(&started->has_work);
    uv_async_init(loop, &started->arrival, on_arrival);
    started->subscription =
        nats_subscribe(conn, address_of(self).text, on_message, started, &(failure){0});
    if (started->subscription && uv_thread_create(&started->sender, keep_sending, started) == 0)
        return started;
    nats_unsubscribe(started->subscription);
    uv_close((uv_handle_t *)&started->arrival, release);
    return NULL;
}

void courier_send(courier *self, node_id to, buffer bytes)
{
    put(self, &self->outbound, to, bytes);
    uv_cond_signal(&self->has_work);
}

void courier_stop(courier *self)
{
    uv_mutex_lock(&self->lock);
    self->is_stopping = true;
    uv_cond_signal(&self->has_work);
    uv_mutex_unlock(&self->lock);
    uv_thread_join(&self->sender);
    nats_unsubscribe(self->subscription);
    uv_close((uv_handle_t *)&self->arrival, release);
}
