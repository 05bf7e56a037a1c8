#include "access/token.h"

#include <openssl/rand.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <time.h>

const char *const role_names[] = {
    [msg_Role_NO_ROLE] = "none",
    [msg_Role_VIEWER] = "viewer",
    [msg_Role_PLAYER] = "player",
    [msg_Role_ADMIN] = "admin",
    NULL,
};

static void write_hex(char *out, const unsigned char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        snprintf(out + 2 * i, 3, "%02x", bytes[i]);
}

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
