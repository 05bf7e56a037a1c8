/// The daemon's certificate and key, and the command line's trust in those of others.
#ifndef SERVER_NET_TLS_H
#define SERVER_NET_TLS_H

#include <openssl/ssl.h>

#include "base/failure.h"

/// One of all zeros is empty and ready.
typedef struct tls_identity {
    SSL_CTX *holder; ///< has checked the pair, and serves no connection itself
    time_t expiry;
} tls_identity;

/// Reads two PEM files, the first with any intermediate certificates. If it fails, the identity
/// stays as it was.
bool tls_identity_load(tls_identity *identity, const char *certificate, const char *key,
                       failure *why);

void tls_identity_free(tls_identity *identity);

/// Has a server present, in each handshake, what the identity holds at that moment.
void tls_present(SSL_CTX *server, tls_identity *identity);

/// Trusts the certificates in a PEM file, or for NULL the system's. The caller frees the result.
SSL_CTX *tls_client_context(const char *authorities, failure *why);

#endif
