/// The command createToken.
#ifndef SERVER_ROOM_TOKENS_H
#define SERVER_ROOM_TOKENS_H

#include "client/request.h"
#include "store/issuer.h"

/// Fills the request's reply. It may wait for the store. `world_name` is that of the sender's
/// world.
bool handle_create_token(token_issuer *issuer, const char *world_name, request *req, failure *why);

#endif
