#include "store/token.h"

#include <openssl/rand.h>
#include <openssl/sha.h>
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
