#include "base/low_latency.h"

#ifdef __linux__

#include <linux/sched.h>
#include <linux/sched/types.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/duration.h"

/// From Linux 6.12 on, a thread with a shorter slice than the running one takes the core from it.
/// Otherwise it waits for the end of that one's, which is several milliseconds.
void request_low_latency(void)
{
    struct sched_attr own = {0};
    if (syscall(SYS_sched_getattr, 0, &own, sizeof own, 0) != 0 || own.sched_policy != SCHED_NORMAL)
        return;
    own.sched_runtime = MILLISECOND / 2;
    syscall(SYS_sched_setattr, 0, &own, 0);
}

#else

void request_low_latency(void)
{
}

#endif
