#include "nats/connection.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/duration.h"
#include "base/log.h"
#include "base/text.h"
#include "base/thread.h"
#include "proto/list.h"

enum {
    CONNECT_MS = 2000,
    RECONNECT_MS = 100,
    WRITE_MS = 1000,
    /// A server that is frozen or cut off is left after two seconds.
    PING_MS = 500,
    MISSED_PINGS = 3,
    HEADER_ALLOWANCE = 512,
};

/// libnats exports this, but its headers have no way to ask for the server's version.
bool natsConn_srvVersionAtLeast(natsConnection *nats, int major, int minor, int patch);

static const char TOO_OLD[] =
    "nats-server is older than 2.10.23, and can lose what it has acknowledged: upgrade every NATS "
    "server, keep its store_dir, and add \"sync_interval: always\" to its config's jetstream block";

/// Earlier versions have no `sync_interval`, or do not apply it to the replicas' logs.
bool nats_server_is_supported(natsConnection *nats)
{
    return natsConn_srvVersionAtLeast(nats, 2, 10, 23);
}

failure_text nats_error_text(natsStatus status)
{
    natsStatus last = NATS_OK;
    const char *text = nats_GetLastError(&last);
    if (!text || last != status)
        text = natsStatus_GetText(status);
    const char *after_place = text[0] == '(' ? strstr(text, "): ") : NULL;
    failure_text error;
    copy_printable(error.text, 256, span_of(after_place ? after_place + 3 : text));
    return error;
}

/// What follows the scheme and the user's name and password.
static const char *address_in(const char *url)
{
    const char *at = strrchr(url, '@');
    const char *slashes = strstr(url, "://");
    return at ? at + 1 : slashes ? slashes + 3 : url;
}

static bool has_scheme(const char *url, const char *scheme)
{
    return strncmp(url, scheme, strlen(scheme)) == 0;
}

static bool check_url(const char *url, failure *why)
{
    const char *address = address_in(url);
    const char *colon = strrchr(address, ':');
    char *end = NULL;
    long port = colon && !strchr(colon, ']') ? strtol(colon + 1, &end, 10) : 4222;
    bool is_nats = !strstr(url, "://") || has_scheme(url, "nats://") || has_scheme(url, "tls://");
    return (is_nats && *address && colon != address && port > 0 && port < 65536 &&
            (!end || !*end)) ||
           fail_field(why, "--cluster",
                      "must be nats://HOST:PORT or tls://HOST:PORT, or several with commas");
}

static bool split_urls(const char *list, string_list *urls, arena *memory, failure *why)
{
    span rest = span_of(list);
    do {
        span item = take_first_item(&rest);
        item.size -= item.size > 0 && item.data[item.size - 1] == '/';
        char *url = memcpy(arena_allocate(memory, item.size + 1), item.data, item.size);
        if (!check_url(url, why))
            return false;
        *LIST_APPEND(*urls, memory) = url;
    } while (rest.size > 0);
    return true;
}

static bool check_file(const char *flag, const char *path, failure *why)
{
    return !path || access(path, R_OK) == 0 ||
           fail_field(why, flag, "cannot read %s: %s", excerpt_of(span_of(path)).text,
                      strerror(errno));
}

static bool check_settings(const cluster_settings *settings, failure *why)
{
    size_t length = 0;
    while (isalnum((unsigned char)settings->name[length]) || settings->name[length] == '-')
        length++;
    if (length == 0 || length > MAX_CLUSTER_NAME_BYTES || settings->name[length])
        return fail_field(why, "--cluster-name", "must be 1 to %d of A-Z, a-z, 0-9 and \"-\"",
                          MAX_CLUSTER_NAME_BYTES);
    if (!settings->user != !settings->password)
        return fail(why, FAILURE_INVALID,
                    "give both --cluster-user and --cluster-password, or neither");
    if (!settings->certificate != !settings->key)
        return fail(why, FAILURE_INVALID, "give both --cluster-cert and --cluster-key, or neither");
    return check_file("--cluster-credentials", settings->credentials, why) &&
           check_file("--cluster-ca", settings->authorities, why) &&
           check_file("--cluster-cert", settings->certificate, why) &&
           check_file("--cluster-key", settings->key, why);
}

static bool check_option(natsStatus status, const char *flag, failure *why)
{
    return status == NATS_OK || fail_field(why, flag, "%s", nats_error_text(status).text);
}

static bool set_secrets(natsOptions *options, const cluster_settings *settings, failure *why)
{
    const char *file = settings->credentials;
    return check_option(natsOptions_SetUserInfo(options, settings->user, settings->password),
                        "--cluster-user", why) &&
           check_option(natsOptions_SetToken(options, settings->token), "--cluster-token", why) &&
           (!file || check_option(natsOptions_SetUserCredentialsFromFiles(options, file, NULL),
                                  "--cluster-credentials", why));
}

/// The library itself would go on in the clear with a tls:// server that offers no TLS.
static bool set_tls(natsOptions *options, const cluster_settings *settings, string_list urls,
                    failure *why)
{
    bool is_wanted = settings->authorities || settings->certificate;
    for (size_t i = 0; i < urls.count; i++)
        is_wanted |= has_scheme(urls.items[i], "tls://");
    return (!is_wanted || check_option(natsOptions_SetSecure(options, true), "--cluster", why)) &&
           (!settings->authorities ||
            check_option(natsOptions_LoadCATrustedCertificates(options, settings->authorities),
                         "--cluster-ca", why)) &&
           (!settings->certificate ||
            check_option(
                natsOptions_LoadCertificatesChain(options, settings->certificate, settings->key),
                "--cluster-cert", why));
}

static void note_message_limit(nats_conn *self, natsConnection *nats)
{
    int64_t limit = natsConnection_GetMaxPayload(nats);
    if (limit > HEADER_ALLOWANCE)
        self->max_message = (size_t)limit - HEADER_ALLOWANCE;
}

static void on_disconnected(natsConnection *nats, void *context)
{
    (void)nats;
    nats_conn *self = context;
    uint64_t up = 0;
    if (atomic_compare_exchange_strong(&self->down_since, &up, uv_hrtime()) && !self->is_closing)
        log_warning(NULL, "the connection to NATS for %s is lost", self->purpose);
}

static void on_reconnected(natsConnection *nats, void *context)
{
    nats_conn *self = context;
    char url[512] = "";
    natsConnection_GetConnectedUrl(nats, url, sizeof url);
    self->has_old_server = !nats_server_is_supported(nats);
    if (self->has_old_server) {
        log_error(NULL, "the connection to NATS for %s is of no use: at %s, %s", self->purpose,
                  address_in(url), TOO_OLD);
        return;
    }
    note_message_limit(self, nats);
    self->failed_at = uv_hrtime();
    self->down_since = 0;
    log_warning(NULL, "the connection to NATS for %s is back, at %s", self->purpose,
                address_in(url));
}

static void on_closed(natsConnection *nats, void *context)
{
    nats_conn *self = context;
    const char *reason = NULL;
    if (!self->is_closing) {
        natsConnection_GetLastError(nats, &reason);
        log_error(NULL, "NATS has turned this node away, until it is restarted: %s",
                  span_of(reason).data);
        on_disconnected(nats, self);
    }
    uv_sem_post(&self->closed);
}

static void on_error(natsConnection *nats, natsSubscription *source, natsStatus status,
                     void *context)
{
    (void)source, (void)context;
    const char *reason = NULL;
    natsConnection_GetLastError(nats, &reason);
    log_warning(NULL, "NATS: %s", reason && *reason ? reason : natsStatus_GetText(status));
}

static void set_behaviour(natsOptions *options, nats_conn *self)
{
    natsOptions_SetName(options, subject_of("rotorwire %s %s", self->prefix, self->purpose).text);
    natsOptions_SetTimeout(options, CONNECT_MS);
    natsOptions_SetMaxReconnect(options, -1);
    natsOptions_SetReconnectWait(options, RECONNECT_MS);
    natsOptions_SetReconnectJitter(options, RECONNECT_MS, RECONNECT_MS);
    natsOptions_SetReconnectBufSize(options, 1); // 0 would mean 8 MiB of stale messages
    natsOptions_SetFailRequestsOnDisconnect(options, true);
    natsOptions_SetPingInterval(options, PING_MS);
    natsOptions_SetMaxPingsOut(options, MISSED_PINGS);
    natsOptions_SetWriteDeadline(options, WRITE_MS);
    natsOptions_SetSendAsap(options, true);
    natsOptions_SetDisconnectedCB(options, on_disconnected, self);
    natsOptions_SetReconnectedCB(options, on_reconnected, self);
    natsOptions_SetClosedCB(options, on_closed, self);
    natsOptions_SetErrorHandler(options, on_error, self);
}

static bool fail_to_connect(natsStatus status, string_list urls, failure *why)
{
    failure_text error = nats_error_text(status);
    const char *cause = error.text;
    if (status == NATS_CONNECTION_AUTH_FAILED)
        cause = "it refuses the credentials, or wants some";
    else if (status == NATS_NO_SERVER)
        cause = "no server listens there";
    else if (status == NATS_TIMEOUT)
        cause = "it does not answer as a NATS server does";
    else if (status == NATS_SECURE_CONNECTION_WANTED)
        cause = "TLS was asked for, but the server offers none";
    else if (status == NATS_PROTOCOL_ERROR || status == NATS_CONNECTION_CLOSED ||
             status == NATS_IO_ERROR)
        cause = "it is no NATS server, or it hung up for want of a client certificate";
    buffer names = {0};
    for (size_t i = 0; i < urls.count; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "",
                      excerpt_of(span_of(address_in(urls.items[i]))).text);
    fail(why, FAILURE_UNAVAILABLE, "cannot connect to NATS at %s: %s", names.data, cause);
    buffer_free(&names);
    return false;
}

static bool dial(nats_conn *self, const cluster_settings *settings, string_list urls, failure *why)
{
    natsOptions *options = NULL;
    bool ok = check_option(natsOptions_Create(&options), "--cluster", why) &&
              check_option(natsOptions_SetServers(options, urls.items, (int)urls.count),
                           "--cluster", why) &&
              set_secrets(options, settings, why) && set_tls(options, settings, urls, why);
    if (ok) {
        set_behaviour(options, self);
        natsStatus status = natsConnection_Connect(&self->nats, options);
        ok = status == NATS_OK || fail_to_connect(status, urls, why);
    }
    natsOptions_Destroy(options);
    return ok;
}

nats_conn *nats_connect(const cluster_settings *settings, const char *purpose, failure *why)
{
    arena memory = {0};
    string_list urls = {0};
    nats_conn *self = allocate(sizeof *self);
    self->purpose = purpose;
    snprintf(self->prefix, sizeof self->prefix, "%s", settings->name);
    uv_sem_init(&self->closed, 0);
    bool ok =
        check_settings(settings, why) && split_urls(settings->servers, &urls, &memory, why) &&
        dial(self, settings, urls, why) &&
        (nats_server_is_supported(self->nats) || fail(why, FAILURE_UNAVAILABLE, "%s", TOO_OLD));
    arena_free(&memory);
    if (!ok) {
        nats_disconnect(self);
        return NULL;
    }
    note_message_limit(self, self->nats);
    return self;
}

void nats_disconnect(nats_conn *conn)
{
    if (!conn)
        return;
    if (conn->nats) {
        conn->is_closing = true;
        natsConnection_Destroy(conn->nats);
        uv_sem_wait(&conn->closed);
    }
    uv_sem_destroy(&conn->closed);
    free(conn);
}

uint64_t nats_downtime(const nats_conn *conn)
{
    uint64_t since = conn->down_since;
    return since ? uv_hrtime() - since + 1 : 0;
}

bool nats_is_up(const nats_conn *conn, failure *why)
{
    return !conn->down_since || fail(why, FAILURE_UNAVAILABLE, "%s",
                                     conn->has_old_server ? TOO_OLD : "NATS is unreachable");
}

struct nats_subscription {
    natsSubscription *nats;
    size_t prefix_size;
    nats_handler *handle;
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

bool nats_request(nats_conn *conn, const char *topic, span bytes, uint64_t timeout, buffer *reply,
                  failure *why)
{
    natsMsg *message = NULL;
    natsStatus status = conn->down_since
                            ? NATS_CONNECTION_DISCONNECTED
                            : natsConnection_Request(
                                  &message, conn->nats, nats_subject(conn, topic).text, bytes.data,
                                  (int)bytes.size, (int64_t)(timeout / MILLISECOND) + 1);
    if (status != NATS_OK)
        return fail(why, FAILURE_UNAVAILABLE, "%s",
                    status == NATS_TIMEOUT || status == NATS_NO_RESPONDERS
                        ? "the node does not answer"
                        : "NATS is unreachable");
    span content = span_of_message(message);
    buffer_append(reply, content.data, content.size);
    natsMsg_Destroy(message);
    return true;
}

static void on_message(natsConnection *nats, natsSubscription *source, natsMsg *message,
                       void *context)
{
    (void)nats, (void)source;
    const nats_subscription *self = context;
    self->handle(self->context,
                 &(nats_message){natsMsg_GetSubject(message) + self->prefix_size,
                                 span_of_message(message), natsMsg_GetReply(message), message});
    natsMsg_Destroy(message);
}

static void on_ended(void *context)
{
    uv_sem_post(&((nats_subscription *)context)->ended);
}

nats_subscription *nats_subscribe(nats_conn *conn, const char *topic, nats_handler *handle,
                                  void *context, failure *why)
{
    nats_subscription *self = allocate(sizeof *self);
    *self = (nats_subscription){
        .prefix_size = strlen(conn->prefix) + 1, .handle = handle, .context = context};
    uv_sem_init(&self->ended, 0);
    if (natsConnection_Subscribe(&self->nats, conn->nats, nats_subject(conn, topic).text,
                                 on_message, self) == NATS_OK &&
        natsSubscription_SetOnCompleteCB(self->nats, on_ended, self) == NATS_OK)
        return self;
    natsSubscription_Destroy(self->nats);
    uv_sem_destroy(&self->ended);
    free(self);
    fail_no_thread(why);
    return NULL;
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

bool decode_up_to(uint32_t newest_format, const message_schema *schema, span bytes, void *message,
                  arena *memory, failure *why)
{
    uint32_t format = protobuf_salvage_uint32(bytes, &schema->fields[0]);
    if (format > newest_format)
        return fail(why, FAILURE_INVALID, "has the format %u, but this version reads only up to %u",
                    format, newest_format);
    return (format > 0 && protobuf_decode(schema, bytes, message, memory, SIZE_MAX, why)) ||
           fail(why, FAILURE_INVALID, "is damaged");
}
