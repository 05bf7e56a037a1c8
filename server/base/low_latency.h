/// What a thread that keeps time asks of the system.
#ifndef SERVER_BASE_LOW_LATENCY_H
#define SERVER_BASE_LOW_LATENCY_H

/// Has the calling thread run soon after it wakes, even on a busy core. Its share of the processor
/// stays the same, so this needs no privilege. Where the system cannot do it, nothing changes.
void request_low_latency(void);

#endif
