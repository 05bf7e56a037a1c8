#include "net/tls.h"

#include <errno.h>
#include <openssl/err.h>
#include <string.h>
#include <unistd.h>

/// The first of OpenSSL's errors is the most specific.
static bool refuse_file(failure *why, const char *path, const char *expectation)
{
    const char *detail = ERR_reason_error_string(ERR_get_error());
    ERR_clear_error();
    if (access(path, R_OK) != 0)
        return fail(why, FAILURE_INVALID, "cannot read %s: %s", path, strerror(errno));
    return fail(why, FAILURE_INVALID, "%s is not %s (%s)", path, expectation,
                detail ? detail : "no detail");
}

static bool read_key(SSL_CTX *holder, const char *key, const char *certificate, failure *why)
{
    static char no_passphrase[] = ""; // or OpenSSL would ask for one on the terminal
    BIO *file = BIO_new_file(key, "r");
    EVP_PKEY *read = file ? PEM_read_bio_PrivateKey(file, NULL, NULL, no_passphrase) : NULL;
    BIO_free(file);
    if (!read)
        return refuse_file(why, key, "a private key in PEM without a passphrase");
    bool matches = X509_check_private_key(SSL_CTX_get0_certificate(holder), read) == 1 &&
                   SSL_CTX_use_PrivateKey(holder, read) == 1;
    EVP_PKEY_free(read);
    ERR_clear_error();
    return matches ||
           fail(why, FAILURE_INVALID, "%s is not the key of the certificate %s", key, certificate);
}

static bool read_pair(tls_identity *fresh, const char *certificate, const char *key, failure *why)
{
    if (!fresh->holder || SSL_CTX_use_certificate_chain_file(fresh->holder, certificate) != 1)
        return refuse_file(why, certificate, "a usable certificate in PEM");
    struct tm end = {0};
    ASN1_TIME_to_tm(X509_get0_notAfter(SSL_CTX_get0_certificate(fresh->holder)), &end);
    fresh->expiry = timegm(&end);
    if (fresh->expiry < time(NULL))
        return fail(why, FAILURE_INVALID, "the certificate %s expired on %d-%02d-%02d", certificate,
                    1900 + end.tm_year, 1 + end.tm_mon, end.tm_mday);
    return read_key(fresh->holder, key, certificate, why);
}

bool tls_identity_load(tls_identity *identity, const char *certificate, const char *key,
                       failure *why)
{
    ERR_clear_error();
    tls_identity fresh = {.holder = SSL_CTX_new(TLS_server_method())};
    bool ok = read_pair(&fresh, certificate, key, why);
    tls_identity_free(ok ? identity : &fresh);
    if (ok)
        *identity = fresh;
    return ok;
}

void tls_identity_free(tls_identity *identity)
{
    SSL_CTX_free(identity->holder);
    *identity = (tls_identity){0};
}

static int choose_certificate(SSL *session, void *context)
{
    SSL_CTX *holder = ((tls_identity *)context)->holder;
    STACK_OF(X509) *chain = NULL;
    SSL_CTX_get0_chain_certs(holder, &chain);
    return SSL_use_cert_and_key(session, SSL_CTX_get0_certificate(holder),
                                SSL_CTX_get0_privatekey(holder), chain, 1);
}

void tls_present(SSL_CTX *server, tls_identity *identity)
{
    SSL_CTX_set_min_proto_version(server, TLS1_2_VERSION);
    SSL_CTX_set_cipher_list(server, "ECDHE+AESGCM:ECDHE+CHACHA20");
    SSL_CTX_set_options(server, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_session_cache_mode(server, SSL_SESS_CACHE_OFF); // tickets cost no memory
    SSL_CTX_set_cert_cb(server, choose_certificate, identity);
}

SSL_CTX *tls_client_context(const char *authorities, failure *why)
{
    SSL_CTX *client = SSL_CTX_new(TLS_client_method());
    if (client && SSL_CTX_set_min_proto_version(client, TLS1_2_VERSION) == 1 &&
        (authorities ? SSL_CTX_load_verify_file(client, authorities)
                     : SSL_CTX_set_default_verify_paths(client)) == 1)
        return client;
    refuse_file(why, authorities ? authorities : X509_get_default_cert_file(),
                "a list of certificates in PEM");
    SSL_CTX_free(client);
    return NULL;
}
