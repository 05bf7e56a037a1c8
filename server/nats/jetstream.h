/// One stream of JetStream. Its functions block, and any thread may call them.
///
/// Unless they say otherwise, they keep trying while NATS elects a leader or the connection is
/// restored.
#ifndef SERVER_NATS_JETSTREAM_H
#define SERVER_NATS_JETSTREAM_H

#include "nats/connection.h"

/// For the log, when NATS has lost what it acknowledged.
#define SYNC_HINT "does every NATS server have \"sync_interval: always\"?"

typedef struct jetstream {
    nats_conn *conn;
    jsCtx *js;
    subject name;
    uint32_t replicas;
    _Atomic uint64_t timeouts_since, last_timeout; ///< of its present run of unanswered requests
} jetstream;

/// For a stream of one subject, which may have wildcards. It borrows both. 0 replicas are the
/// default number.
jsStreamConfig jetstream_config(const char *name, const char **subjects, uint32_t replicas);

/// Where a cluster's streams are, and how to make those that are missing.
typedef struct stream_options {
    nats_conn *conn;
    uint32_t replicas; ///< 0 for the default
    bool may_create;
} stream_options;

/// The caller ends with jetstream_close, also if it fails.
bool jetstream_open(jetstream *opened, stream_options options, jsStreamConfig config, failure *why);

void jetstream_close(jetstream *closed);

typedef enum js_status {
    JS_OK,
    JS_DENIED,    ///< there is no such message, or the subject's last is not the expected one
    JS_FAILED,    ///< a write may still land
    JS_NO_ANSWER, ///< the same, if it was to be tried once and another try may get an answer
    JS_FULL,      ///< it was to be tried once, and JetStream has no space for it
} js_status;

/// Gives the reason of JS_FULL, and returns false.
bool fail_full(failure *why);

/// It owns its bytes. All zeros is none.
typedef struct stored_message {
    uint64_t sequence;
    subject subject;
    buffer bytes;
} stored_message;

typedef struct append_request {
    const char *subject; ///< a whole one
    span bytes;          ///< none deletes a key
    bool try_once;
} append_request;

/// It may be stored twice.
js_status jetstream_append(jetstream *target, append_request added, uint64_t *sequence,
                           failure *why);

/// Appends only if `last->sequence` is that of the subject's last message, or 0 and there is none.
/// Of several who expect the same, one succeeds. If it is done, `last` gets its sequence, and if
/// it is denied, the message that now is last: an earlier one, if NATS has lost the expected one.
js_status jetstream_append_after(jetstream *target, append_request added, stored_message *last,
                                 failure *why);

/// For a caller that tries again by itself after JS_NO_ANSWER, and began at `began`. It pauses,
/// and says whether to try again.
bool jetstream_back_off(jetstream *self, uint64_t began);

bool stored_message_holds(const stored_message *found, span bytes);

// These replace what `found` holds.

js_status jetstream_get(jetstream *source, uint64_t sequence, stored_message *found, failure *why);

/// From the stream's leader. The subject may have wildcards.
js_status jetstream_get_last(jetstream *source, const char *whole_subject, bool try_once,
                             stored_message *found, failure *why);

/// The first from `sequence` on, from any replica, which may lag. It is tried once.
js_status jetstream_get_next(jetstream *source, const char *whole_subject, uint64_t sequence,
                             stored_message *found, failure *why);

/// It is tried once, and is true too if there was no such message.
///
/// A purge would not do: before nats-server 2.10.28, what it removes can come back at a restart.
bool jetstream_delete(jetstream *target, uint64_t sequence);

/// All zeros if NATS does not say at the first try.
typedef struct leader_info {
    subject server;
    bool has_current_replica; ///< a replica that is up to date
} leader_info;

leader_info jetstream_leader(jetstream *self);

/// It is tried once. The stream takes no messages for a quarter of a second or so.
void jetstream_step_down(jetstream *self);

#endif
