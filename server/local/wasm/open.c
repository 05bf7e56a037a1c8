/// JavaScript cannot make a pointer to a function, so the module imports the one that it calls.
#include "local/local.h"

__attribute__((import_module("host"), import_name("deliver"))) local_deliver deliver;

__attribute__((export_name("open"))) local_host *open_host(void)
{
    return local_open(deliver, 1);
}
