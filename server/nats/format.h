/// Reads the messages of cluster.proto, each of which has its format in field 1.
#ifndef SERVER_NATS_FORMAT_H
#define SERVER_NATS_FORMAT_H

#include "messages.h"
#include "proto/protobuf.h"

enum {
    CLUSTER_FORMAT = 1,
};

bool decode_versioned(const message_schema *schema, span bytes, void *message, arena *memory,
                      failure *why);

#endif
