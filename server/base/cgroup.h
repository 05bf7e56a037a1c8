/// The memory limit of Linux's control groups, which containers and systemd's units set. libuv 1.44
/// reads only the root of version 1.
#ifndef SERVER_BASE_CGROUP_H
#define SERVER_BASE_CGROUP_H

#include <stdint.h>

/// The lowest limit of a process's group and of those above it, in bytes, or UINT64_MAX for none.
/// `process` is its folder, as "/proc/self".
uint64_t cgroup_memory_limit(const char *process);

#endif
