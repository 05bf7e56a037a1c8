#include "nats/format.h"

bool decode_versioned(const message_schema *schema, span bytes, void *message, arena *memory,
                      failure *why)
{
    uint32_t format = protobuf_salvage_uint32(bytes, &schema->fields[0]);
    if (format > CLUSTER_FORMAT)
        return fail(why, FAILURE_INVALID, "has the format %u, but this version reads only up to %d",
                    format, CLUSTER_FORMAT);
    return (format > 0 && protobuf_decode(schema, bytes, message, memory, SIZE_MAX, why)) ||
           fail(why, FAILURE_INVALID, "is damaged");
}
