/// JavaScript cannot make a pointer to a function, so the module imports the one that it calls.
#include "local/local.h"
#include "proto/protobuf.h"

__attribute__((import_module("host"), import_name("deliver"))) local_deliver deliver;

__attribute__((export_name("open"))) local_host *open_host(void)
{
    return local_open(deliver, 1);
}

/// The package asks for no JSON, so the modules of one dimension are spared its writer.
void __wrap_json_encode(const message_schema *schema, const void *message, buffer *out)
{
    protobuf_encode(schema, message, out);
}
