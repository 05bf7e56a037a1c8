/// Running a world to its end as fast as it goes, with its progress and its trace.
#ifndef SERVER_CLI_HEADLESS_H
#define SERVER_CLI_HEADLESS_H

#include "cli/options.h"

typedef struct headless {
    const world *stepped;
    const char *source; ///< what kind of file the first operand is
    uint64_t ticks;     ///< that are expected
    /// Runs a tick, or returns false if there is none left.
    bool (*step)(void *context);
    void *context;
} headless;

/// Prints the final State, or reports why the trace cannot be written.
bool run_headless(const options *given, headless run);

#endif
