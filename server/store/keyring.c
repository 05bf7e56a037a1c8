#include "store/keyring.h"

#include <stdlib.h>

#include "base/log.h"

enum {
    READS_BEFORE_ERROR = 3, ///< since one may just have met a writer
};

bool keyring_load(keyring *ring, failure *why)
{
    token_list fresh = {0};
    if (ring->store && !ring->store->type->read(ring->store, &fresh, why))
        return false;
    token_list_sort(fresh);
    if (fresh.count > 0) {
        ring->trusts_local = false;
        issuer_start_storing(ring->issuer);
    }
    free(ring->stored.items);
    ring->stored = fresh;
    ring->revision++;
    return true;
}

void keyring_free(keyring *ring)
{
    token_store_close(ring->store);
    issuer_free(ring->issuer);
    free(ring->stored.items);
    *ring = (keyring){0};
}

void keyring_refresh(keyring *ring)
{
    failure why;
    if (!ring->store || !ring->store->type->has_changed(ring->store))
        return;
    if (keyring_load(ring, &why))
        ring->failed_reads = 0;
    else if (++ring->failed_reads == READS_BEFORE_ERROR)
        log_error(NULL, "the tokens stay as they were, for they cannot be read: %s",
                  failure_describe(&why).text);
}

static auth_result authenticate_token(const keyring *ring, const token_digest *digest,
                                      grant *granted)
{
    token issued;
    const token *found = token_list_find(ring->stored, digest);
    if (!found && issuer_find(ring->issuer, digest, &issued))
        found = &issued;
    if (!found || found->revoked)
        return found ? AUTH_TOKEN_REVOKED : AUTH_TOKEN_UNKNOWN;
    if (has_expired(found->expires))
        return AUTH_TOKEN_EXPIRED;
    *granted = (grant){.role = found->role, .expires = found->expires};
    if (!found->is_shared)
        granted->token = token_id_of(digest);
    memcpy(granted->world, found->world, sizeof granted->world);
    memcpy(granted->seat, found->seat, sizeof granted->seat);
    return AUTH_GRANTED;
}

auth_result keyring_authenticate(const keyring *ring, const credential *shown, grant *granted)
{
    bool is_trusted = ring->trusts_local && shown->is_local;
    if (shown->has_token) {
        auth_result result = authenticate_token(ring, &shown->digest, granted);
        if (!is_trusted || result != AUTH_TOKEN_UNKNOWN)
            return result;
    }
    msg_Role role = is_trusted ? msg_Role_ADMIN : ring->anonymous;
    if (role == msg_Role_NO_ROLE)
        return AUTH_TOKEN_NEEDED;
    *granted = (grant){.role = role};
    return AUTH_GRANTED;
}
