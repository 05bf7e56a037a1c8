#include "cluster/membership.h"

#include <math.h>

#include "base/duration.h"
#include "base/log.h"
#include "base/text.h"

/// Of a key in the bucket. It is above the longest lease.
#define KEY_LIFETIME (120 * SECOND)
#define ELECTION_ALLOWANCE (12 * SECOND)
#define LOAD_TIME_CONSTANT (3 * SECOND)

static uint64_t lease_time(const member *holder)
{
    return holder->lease_ms * MILLISECOND;
}

static void read_lease(member *known, span value)
{
    arena memory = {0};
    msg_NodeLease lease;
    failure unused;
    if (decode_versioned(&msg_NodeLease_schema, value, &lease, &memory, &unused)) {
        copy_printable(known->name, sizeof known->name, span_of(lease.name));
        copy_printable(known->address, sizeof known->address, span_of(lease.address));
        copy_printable(known->version, sizeof known->version, span_of(lease.version));
        known->state = lease.state;
        known->lease_ms = lease.lease_ms;
        known->max_worlds = lease.max_worlds;
        known->clients = lease.clients;
        known->load_percent = lease.load_percent;
    }
    arena_free(&memory);
}

/// Until more is known of it, it may hold worlds but is given none.
static member *ensure_member(membership *self, node_id node)
{
    member *known = map_ensure(&self->members, span_of(node.text), sizeof *known);
    if (!known->heard_at)
        *known =
            (member){node, .state = msg_NodeLease_State_VISITING, .lease_ms = self->own.lease_ms,
                     .heard_at = uv_hrtime(), .is_gone = !node.text[0]};
    return known;
}

static void on_kv_change(void *context, const char *key, uint64_t revision, span value)
{
    membership *self = context;
    uv_mutex_lock(&self->lock);
    member *known = ensure_member(self, node_id_of(key));
    bool is_newer = revision > known->revision;
    bool changes = is_newer && (known->revision == 0 || known->is_gone != (value.size == 0));
    if (is_newer) {
        known->revision = revision;
        known->heard_at = uv_hrtime();
        known->is_gone = value.size == 0;
        read_lease(known, value);
    }
    uv_mutex_unlock(&self->lock);
    if (changes)
        self->on_change(self->context);
}

static void measure_load(membership *self)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    uint64_t now = uv_hrtime(), time = (uint64_t)used.tv_sec * SECOND + (uint64_t)used.tv_nsec;
    if (self->measured_at) {
        double elapsed = (double)(now - self->measured_at + 1);
        double share = (double)(time - self->processor_time) / elapsed / uv_available_parallelism();
        self->load += (share - self->load) * (1 - exp(-elapsed / LOAD_TIME_CONSTANT));
    }
    self->processor_time = time;
    self->measured_at = now;
}

/// Returns its revision, or 0.
static uint64_t put_lease(membership *self, bool try_once, failure *why)
{
    uv_mutex_lock(&self->renewing);
    measure_load(self);
    uv_mutex_lock(&self->lock);
    member own = self->own;
    uv_mutex_unlock(&self->lock);
    msg_NodeLease lease = {.format = CLUSTER_FORMAT,
                           .name = own.name,
                           .address = own.address,
                           .version = ROTORWIRE_VERSION,
                           .state = own.state,
                           .lease_ms = own.lease_ms,
                           .max_worlds = own.max_worlds,
                           .clients = own.clients,
                           .load_percent = (uint32_t)(100 * self->load + 0.5)};
    buffer value = {0};
    protobuf_encode(&msg_NodeLease_schema, &lease, &value);
    uint64_t revision = kv_put(&self->bucket, own.id.text, buffer_span(&value), try_once, why);
    uv_mutex_unlock(&self->renewing);
    buffer_free(&value);
    return revision;
}

/// All renewals that were stored before `moment` have been heard. Returns one that it finds dead.
static node_id find_expired(membership *self, uint64_t moment)
{
    MAP_EACH (member, each, &self->members) {
        uint64_t since = each->heard_at > self->steady_since ? each->heard_at : self->steady_since;
        if (each->is_gone && moment > each->heard_at + KEY_LIFETIME) {
            map_remove(&self->members, each);
        } else if (!each->is_gone && moment > since + lease_time(each)) {
            if (each->revision)
                log_warning(NULL, "the lease of node %s (%s) has run out", each->name,
                            each->id.text);
            each->is_gone = true;
            return each->id;
        }
    }
    return (node_id){0};
}

/// Removing a dead node's key tells those that have not been steady for long enough to know.
static void expire_members(membership *self, uint64_t moment)
{
    for (failure unused;;) {
        uv_mutex_lock(&self->lock);
        node_id dead = find_expired(self, moment);
        uv_mutex_unlock(&self->lock);
        if (!dead.text[0])
            return;
        self->on_change(self->context);
        kv_put(&self->bucket, dead.text, (span){0}, true, &unused);
    }
}

static void renew(void *context)
{
    membership *self = context;
    failure why;
    uint64_t start = uv_hrtime();
    uint64_t heard = self->bucket.seen_revision, revision = put_lease(self, true, &why);
    // If NATS has lost renewals, nobody hears new ones until their revisions pass the lost ones.
    bool were_lost = revision <= heard;
    while (revision > 0 && revision <= heard)
        revision = put_lease(self, true, &why);
    bool is_caught_up = revision > 0 && kv_catch_up(&self->bucket, revision);
    uint64_t end = uv_hrtime();
    uv_mutex_lock(&self->lock);
    if (revision == 0)
        self->last_error = why;
    if (were_lost || end > self->renewed_at + lease_time(&self->own) / 2)
        self->steady_since = end;
    if (revision > 0)
        self->renewed_at = start;
    uv_mutex_unlock(&self->lock);
    if (is_caught_up)
        expire_members(self, start);
}

void membership_init(membership *self, member own, void (*on_change)(void *context), void *context)
{
    *self = (membership){.on_change = on_change, .context = context, .own = own};
    uv_mutex_init(&self->lock);
    uv_mutex_init(&self->renewing);
    periodic_init(&self->renewals, renew, self, lease_time(&own) / RENEWALS_PER_LEASE);
    fail(&self->last_error, FAILURE_UNAVAILABLE, "the node has not renewed its lease");
}

bool membership_open(membership *self, stream_options options, failure *why)
{
    return kv_open(&self->bucket, options, "leases", KEY_LIFETIME, on_kv_change, self, why);
}

bool membership_join(membership *self, failure *why)
{
    if (put_lease(self, false, why) == 0)
        return false;
    self->renewed_at = self->steady_since = uv_hrtime();
    return periodic_start(&self->renewals, why);
}

void membership_destroy(membership *self)
{
    failure unused;
    periodic_destroy(&self->renewals);
    if (self->renewed_at)
        kv_put(&self->bucket, self->own.id.text, (span){0}, true, &unused);
    kv_close(&self->bucket);
    map_free(&self->members);
    uv_mutex_destroy(&self->renewing);
    uv_mutex_destroy(&self->lock);
}

void membership_set_state(membership *self, msg_NodeLease_State state)
{
    failure unused;
    uv_mutex_lock(&self->lock);
    self->own.state = state;
    uv_mutex_unlock(&self->lock);
    put_lease(self, true, &unused);
}

void membership_set_address(membership *self, const char *url)
{
    uv_mutex_lock(&self->lock);
    snprintf(self->own.address, sizeof self->own.address, "%s", url);
    uv_mutex_unlock(&self->lock);
    periodic_wake(&self->renewals);
}

void membership_set_clients(membership *self, uint32_t clients)
{
    uv_mutex_lock(&self->lock);
    self->own.clients = clients;
    uv_mutex_unlock(&self->lock);
}

bool membership_has_lease(membership *self, failure *why)
{
    if (!nats_is_up(self->bucket.stream.conn, why))
        return false;
    uv_mutex_lock(&self->lock);
    bool ok = uv_hrtime() < self->renewed_at + self->renewals.interval + ELECTION_ALLOWANCE;
    if (!ok)
        *why = self->last_error;
    uv_mutex_unlock(&self->lock);
    return ok;
}

member membership_get(membership *self, node_id node)
{
    uv_mutex_lock(&self->lock);
    member copy = *ensure_member(self, node);
    copy.is_gone &= !node_id_equal(node, self->own.id);
    uv_mutex_unlock(&self->lock);
    return copy;
}

bool membership_is_alive(membership *self, node_id node)
{
    return !membership_get(self, node).is_gone;
}

member_list membership_list(membership *self, arena *memory)
{
    member_list list = {0};
    uv_mutex_lock(&self->lock);
    map_sort(&self->members, map_compare_keys);
    MAP_EACH (const member, each, &self->members) {
        if (each->revision && !each->is_gone)
            *LIST_APPEND(list, memory) = *each;
    }
    uv_mutex_unlock(&self->lock);
    return list;
}
