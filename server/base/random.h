/// For ids that must differ between processes. Secrets need more: see store/token.h.
#ifndef SERVER_BASE_RANDOM_H
#define SERVER_BASE_RANDOM_H

#include <uv.h>

static inline uint64_t random_number(void)
{
    uint64_t number = uv_hrtime(); // in case the system gives no random bytes
    uv_random(NULL, NULL, &number, sizeof number, 0, NULL);
    return number;
}

#endif
