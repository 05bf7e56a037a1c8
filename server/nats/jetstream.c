#include "nats/jetstream.h"

#include <inttypes.h>

#include "base/duration.h"

/// NATS misses a leader after 4 to 9 s, and an election can take a second round.
#define ELECTION_TIMEOUT (15 * SECOND)
#define RECONNECT_TIMEOUT (2 * SECOND)
/// After such a timeout, requests fail untried for this long after each one that was tried.
#define FAIL_FAST_TIME (500 * MILLISECOND)

enum {
    REQUEST_TIMEOUT_MS = 1000,
    PAUSE_MS = 25,
    DEFAULT_REPLICAS = 3,
    /// From nats-server 2.11 on: a message with the same id or subject is still being agreed on.
    ID_IN_FLIGHT = 10158,
    SUBJECT_IN_FLIGHT = 10164,
};

typedef struct result {
    natsStatus status;
    jsErrCode code;
} result;

typedef struct retry_state {
    jetstream *target;
    bool is_once;
    bool may_retry; ///< after its one try
    uint64_t began;
    result last;
} retry_state;

static bool is_full(result got)
{
    return got.code == JSInsufficientResourcesErr || got.code == JSAccountResourcesExceededErr;
}

/// Whether another try may do better. A full JetStream has space again once the reserve is
/// released.
static bool is_retryable(result got)
{
    return got.status != NATS_OK && got.status != NATS_NOT_FOUND &&
           got.status != NATS_MAX_PAYLOAD &&
           (got.code == 0 || got.status == NATS_NO_RESPONDERS || got.code == JSClusterNotAvailErr ||
            got.code == JSClusterNotLeaderErr || got.code == JSStreamSequenceNotMatchErr ||
            got.code == JSStreamOfflineErr || is_full(got));
}

static bool should_fail_fast(const jetstream *self)
{
    uint64_t since = self->timeouts_since;
    return nats_downtime(self->conn) > RECONNECT_TIMEOUT ||
           (since && self->last_timeout > since + ELECTION_TIMEOUT &&
            uv_hrtime() < self->last_timeout + FAIL_FAST_TIME);
}

static void note_timeout(jetstream *self)
{
    uint64_t now = uv_hrtime();
    if (!self->timeouts_since || now > self->last_timeout + 5 * SECOND)
        self->timeouts_since = now;
    self->last_timeout = self->conn->failed_at = now;
}

bool jetstream_back_off(jetstream *self, uint64_t began)
{
    note_timeout(self);
    uv_sleep(PAUSE_MS);
    return uv_hrtime() < began + ELECTION_TIMEOUT;
}

/// The condition of a loop whose body sets `last`.
static bool keep_trying(retry_state *run)
{
    if (!run->began) {
        run->began = uv_hrtime();
        run->last = (result){NATS_TIMEOUT, 0};
        return !should_fail_fast(run->target);
    }
    if (!is_retryable(run->last)) {
        run->target->timeouts_since = 0;
        return false;
    }
    run->may_retry = run->is_once;
    return !run->is_once && jetstream_back_off(run->target, run->began) &&
           !should_fail_fast(run->target);
}

bool fail_full(failure *why)
{
    return fail(why, FAILURE_UNAVAILABLE, "JetStream is full: delete worlds, or raise its limit");
}

static js_status to_status(const retry_state *run, failure *why)
{
    if (run->last.status == NATS_OK)
        return JS_OK;
    if (run->last.status == NATS_NOT_FOUND && run->last.code != JSStreamNotFoundErr)
        return JS_DENIED;
    js_status unanswered = run->may_retry ? JS_NO_ANSWER : JS_FAILED;
    if (is_full(run->last)) {
        fail_full(why);
        return run->is_once ? JS_FULL : JS_FAILED;
    }
    if (!nats_is_up(run->target->conn, why))
        return unanswered;
    if (is_retryable(run->last))
        fail(why, FAILURE_UNAVAILABLE,
             "NATS does not answer for the stream %s; are most of its servers up?",
             run->target->name.text);
    else
        fail(why, FAILURE_UNAVAILABLE, "NATS refuses the use of the stream %s: %s",
             run->target->name.text, nats_error_text(run->last.status).text);
    return unanswered;
}

static result create(jetstream *self, jsStreamConfig config, jsStreamInfo **info)
{
    result got = {0};
    bool has_choice = config.Replicas == 0;
    config.Replicas = has_choice ? DEFAULT_REPLICAS : config.Replicas;
    got.status = js_AddStream(info, self->js, &config, NULL, &got.code);
    if (has_choice && got.code == JSStreamReplicasNotSupportedErr) {
        config.Replicas = 1;
        got.status = js_AddStream(info, self->js, &config, NULL, &got.code);
    }
    // Another node is creating it just now, or servers that have just started are not known yet.
    if (got.code == JSStreamNameExistErr || got.code == JSClusterNoPeersErr)
        got.code = 0;
    return got;
}

static bool fail_to_open(const retry_state *run, bool was_missing, failure *why)
{
    const jetstream *self = run->target;
    if (run->last.status == NATS_NO_RESPONDERS)
        return fail(
            why, FAILURE_UNAVAILABLE,
            "NATS has no JetStream: add \"jetstream { sync_interval: always }\" to its config");
    if (run->last.code == JSStreamNotFoundErr)
        return fail(why, FAILURE_NOT_FOUND, "NATS has no cluster \"%s\"", self->conn->prefix);
    if (was_missing && run->last.status == NATS_ERR)
        return fail(why, FAILURE_UNAVAILABLE,
                    "NATS cannot create the stream %s: %s (see --cluster-replicas)",
                    self->name.text, nats_error_text(NATS_ERR).text);
    to_status(run, why);
    return false;
}

jsStreamConfig jetstream_config(const char *name, const char **subjects, uint32_t replicas)
{
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = name;
    config.Subjects = subjects;
    config.SubjectsLen = 1;
    config.Replicas = replicas;
    return config;
}

bool jetstream_open(jetstream *opened, stream_options options, jsStreamConfig config, failure *why)
{
    nats_conn *conn = options.conn;
    *opened = (jetstream){conn, .name = subject_of("%s", config.Name)};
    if (natsConnection_JetStream(&opened->js, conn->nats, &(jsOptions){.Wait = REQUEST_TIMEOUT_MS}))
        return fail(why, FAILURE_LIMIT, "there is no memory left");
    jsStreamInfo *info = NULL;
    bool is_missing = false;
    retry_state run = {.target = opened};
    while (run.last.status != NATS_NO_RESPONDERS && keep_trying(&run)) {
        run.last.status = js_GetStreamInfo(&info, opened->js, config.Name, NULL, &run.last.code);
        is_missing = run.last.code == JSStreamNotFoundErr;
        if (is_missing && options.may_create)
            run.last = create(opened, config, &info);
    }
    if (run.last.status != NATS_OK)
        return fail_to_open(&run, is_missing, why);
    opened->replicas = (uint32_t)info->Config->Replicas;
    jsStreamInfo_Destroy(info);
    return true;
}

void jetstream_close(jetstream *closed)
{
    jsCtx_Destroy(closed->js);
    closed->js = NULL;
}

/// `expected` is NULL if anything may come before it.
static result publish(jetstream *self, append_request added, const uint64_t *expected,
                      uint64_t *sequence)
{
    // The library reconnects by itself, and may do so before its callback has told of it.
    const result too_old = {NATS_NO_SERVER_SUPPORT, 0};
    nats_conn *conn = self->conn;
    if (!nats_server_is_supported(conn->nats))
        return too_old;
    natsMsg *message = NULL;
    jsPubAck *ack = NULL;
    result got = {
        natsMsg_Create(&message, added.subject, NULL, added.bytes.data, (int)added.bytes.size), 0};
    if (got.status != NATS_OK)
        return got;
    if (expected)
        natsMsgHeader_Set(message, "Nats-Expected-Last-Subject-Sequence",
                          subject_of("%" PRIu64, *expected).text);
    if (added.bytes.size == 0)
        natsMsgHeader_Set(message, "KV-Operation", "DEL");
    got.status = js_PublishMsg(&ack, self->js, message, NULL, &got.code);
    if (is_full(got) && conn->on_full)
        conn->on_full(conn->context);
    if (!nats_server_is_supported(conn->nats))
        got = too_old;
    if (got.status == NATS_OK)
        *sequence = ack->Sequence;
    jsPubAck_Destroy(ack);
    natsMsg_Destroy(message);
    return got;
}

js_status jetstream_append(jetstream *target, append_request added, uint64_t *sequence,
                           failure *why)
{
    retry_state run = {target, .is_once = added.try_once};
    while (keep_trying(&run))
        run.last = publish(target, added, NULL, sequence);
    return to_status(&run, why);
}

/// Takes over the message, which may be NULL.
static void take_message(natsMsg *message, stored_message *found)
{
    found->bytes.size = 0;
    found->sequence = message ? natsMsg_GetSequence(message) : 0;
    if (!message)
        return;
    span content = span_of_message(message);
    found->subject = subject_of("%s", natsMsg_GetSubject(message));
    buffer_append(&found->bytes, content.data, content.size);
    natsMsg_Destroy(message);
}

static result get_last(jetstream *self, const char *whole_subject, stored_message *found)
{
    natsMsg *message = NULL;
    result got = {0};
    got.status = js_GetLastMsg(&message, self->js, self->name.text, whole_subject, NULL, &got.code);
    take_message(message, found);
    return got;
}

bool stored_message_holds(const stored_message *found, span bytes)
{
    return found->sequence > 0 && found->bytes.size == bytes.size &&
           (bytes.size == 0 || memcmp(found->bytes.data, bytes.data, bytes.size) == 0);
}

/// The conflicting message may be this very message, from an attempt whose answer was lost.
static result resolve_conflict(jetstream *self, append_request added, uint64_t expected,
                               stored_message *last)
{
    result got = get_last(self, added.subject, last);
    if (got.status != NATS_OK && got.status != NATS_NOT_FOUND)
        return got;
    if (last->sequence == expected) // it is still on its way
        return (result){NATS_TIMEOUT, 0};
    bool is_own = last->sequence > expected && stored_message_holds(last, added.bytes);
    return is_own || got.status != NATS_OK ? got : (result){NATS_NOT_FOUND, 0};
}

js_status jetstream_append_after(jetstream *target, append_request added, stored_message *last,
                                 failure *why)
{
    uint64_t expected = last->sequence;
    retry_state run = {target, .is_once = added.try_once};
    while (keep_trying(&run)) {
        run.last = publish(target, added, &expected, &last->sequence);
        int code = (int)run.last.code;
        if (code == JSStreamWrongLastSequenceErr || code == ID_IN_FLIGHT ||
            code == SUBJECT_IN_FLIGHT)
            run.last = resolve_conflict(target, added, expected, last);
    }
    return to_status(&run, why);
}

static result get_direct(jetstream *self, jsDirectGetMsgOptions wanted, stored_message *found)
{
    natsMsg *message = NULL;
    result got = {js_DirectGetMsg(&message, self->js, self->name.text, NULL, &wanted), 0};
    take_message(message, found);
    return got;
}

/// A message never changes, so any replica's will do. Only the leader can say that there is none.
js_status jetstream_get(jetstream *source, uint64_t sequence, stored_message *found, failure *why)
{
    retry_state run = {.target = source};
    while (keep_trying(&run)) {
        run.last = get_direct(source, (jsDirectGetMsgOptions){.Sequence = sequence}, found);
        if (run.last.status == NATS_OK)
            continue;
        natsMsg *message = NULL;
        run.last.status =
            js_GetMsg(&message, source->js, source->name.text, sequence, NULL, &run.last.code);
        take_message(message, found);
    }
    return to_status(&run, why);
}

js_status jetstream_get_last(jetstream *source, const char *whole_subject, bool try_once,
                             stored_message *found, failure *why)
{
    retry_state run = {.target = source};
    if (try_once)
        run.last = get_last(source, whole_subject, found);
    while (!try_once && keep_trying(&run))
        run.last = get_last(source, whole_subject, found);
    return to_status(&run, why);
}

js_status jetstream_get_next(jetstream *source, const char *whole_subject, uint64_t sequence,
                             stored_message *found, failure *why)
{
    jsDirectGetMsgOptions wanted = {.Sequence = sequence, .NextBySubject = whole_subject};
    return to_status(&(retry_state){source, .last = get_direct(source, wanted, found)}, why);
}

bool jetstream_delete(jetstream *target, uint64_t sequence)
{
    jsErrCode code = 0;
    return js_DeleteMsg(target->js, target->name.text, sequence, NULL, &code) == NATS_OK ||
           code == JSSequenceNotFoundErr || code == JSStreamMsgDeleteFailed;
}

leader_info jetstream_leader(jetstream *self)
{
    leader_info found = {0};
    jsStreamInfo *info = NULL;
    js_GetStreamInfo(&info, self->js, self->name.text, NULL, NULL);
    const jsClusterInfo *group = info ? info->Cluster : NULL;
    if (group && group->Leader && group->Leader[0]) {
        found.server = subject_of("%s", group->Leader);
        for (int i = 0; i < group->ReplicasLen; i++)
            found.has_current_replica |=
                group->Replicas[i]->Current && !group->Replicas[i]->Offline;
    }
    jsStreamInfo_Destroy(info);
    return found;
}

void jetstream_step_down(jetstream *self)
{
    natsMsg *reply = NULL;
    subject request = subject_of("$JS.API.STREAM.LEADER.STEPDOWN.%s", self->name.text);
    natsConnection_Request(&reply, self->conn->nats, request.text, NULL, 0, REQUEST_TIMEOUT_MS);
    natsMsg_Destroy(reply);
}
