#include "host/vigil.h"

static void post(void *semaphore)
{
    uv_sem_post(semaphore);
}

receipt *vigil_begin(vigil *kept)
{
    uv_sem_init(&kept->settled, 0);
    receipt_open(&kept->receipt, post, &kept->settled);
    return &kept->receipt;
}

bool vigil_end(vigil *kept, failure *why)
{
    receipt_settle(&kept->receipt, NULL);
    uv_sem_wait(&kept->settled);
    uv_sem_destroy(&kept->settled);
    return receipt_close(&kept->receipt, why);
}
