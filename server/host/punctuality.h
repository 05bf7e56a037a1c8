/// What a thread that keeps time asks of the system.
#ifndef SERVER_HOST_PUNCTUALITY_H
#define SERVER_HOST_PUNCTUALITY_H

/// Has the calling thread run soon after it wakes, even on a busy core. Its share of the processor
/// stays the same, so this needs no privilege. Where the system cannot do it, nothing changes.
void ask_for_prompt_wakes(void);

#endif
