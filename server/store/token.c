#include "store/token.h"

#include <openssl/rand.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <time.h>

#include "base/text.h"

bool token_mint(token *minted, token_secret *secret, failure *why)
{
    unsigned char random[TOKEN_RANDOM_BYTES];
    if (RAND_bytes(random, sizeof random) != 1)
        return fail(why, FAILURE_UNAVAILABLE, "the system gives no random numbers");
    *secret = (token_secret){TOKEN_PREFIX};
    write_hex(secret->text + strlen(TOKEN_PREFIX), random, sizeof random);
    minted->digest = token_digest_of(span_of(secret->text));
    minted->created = time(NULL);
    return true;
}

bool has_expired(int64_t expires)
{
    return expires != 0 && time(NULL) >= expires;
}

token_digest token_digest_of(span secret)
{
    token_digest digest = {0};
    SHA256((const unsigned char *)secret.data, secret.size, digest.bytes);
    return digest;
}

token_id token_id_of(const token_digest *digest)
{
    token_id id;
    write_hex(id.text, digest->bytes, TOKEN_ID_DIGITS / 2);
    return id;
}

static int by_digest(const void *a, const void *b)
{
    return memcmp(&((const token *)a)->digest, &((const token *)b)->digest, sizeof(token_digest));
}

void token_list_sort(token_list sorted)
{
    if (sorted.count > 0)
        qsort(sorted.items, sorted.count, sizeof(token), by_digest);
}

const token *token_list_find(token_list sorted, const token_digest *digest)
{
    token sought = {.digest = *digest};
    return sorted.count ? bsearch(&sought, sorted.items, sorted.count, sizeof sought, by_digest)
                        : NULL;
}

bool token_store_merge(token_store *from, token_store *to, size_t *count, failure *why)
{
    token_list offered = {0}, there = {0};
    bool ok = from->type->read(from, &offered, why) && to->type->read(to, &there, why);
    token_list_sort(there);
    *count = 0;
    for (size_t i = 0; ok && i < offered.count; i++) {
        const token *known = token_list_find(there, &offered.items[i].digest);
        if (!known || (offered.items[i].revoked && !known->revoked))
            offered.items[(*count)++] = offered.items[i];
    }
    ok = ok && (*count == 0 || to->type->put(to, (token_list){offered.items, *count}, why));
    free(offered.items);
    free(there.items);
    return ok;
}
