/// Threads for jobs that spend their time waiting for NATS. They start as they are needed.
#ifndef SERVER_CLUSTER_CREW_H
#define SERVER_CLUSTER_CREW_H

#include <stdbool.h>
#include <stddef.h>

typedef struct crew crew;

crew *crew_create(size_t most_threads);

/// False if the crew has stopped, or the system gives it no thread.
bool crew_submit(crew *hands, void (*job)(void *context), void *context);

/// Returns once all are done. The caller works too, so one of the crew's own jobs may call it.
void crew_for_each(crew *hands, size_t count, void (*job)(void *context, size_t index),
                   void *context);

/// Takes no more jobs, and waits for those that it has. It may be called again.
void crew_stop(crew *hands);

/// Takes NULL too.
void crew_free(crew *hands);

#endif
