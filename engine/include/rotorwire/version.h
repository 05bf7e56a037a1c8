/// The versions of the release and of the simulation.
#ifndef ROTORWIRE_VERSION_H
#define ROTORWIRE_VERSION_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RW_VERSION_MAJOR 0
#define RW_VERSION_MINOR 1
#define RW_VERSION_PATCH 0

/// The release as one number for comparisons: 1.2.3 is 10203.
#define RW_VERSION (RW_VERSION_MAJOR * 10000 + RW_VERSION_MINOR * 100 + RW_VERSION_PATCH)

/// Two builds with the same number compute the same bits from the same calls. It goes up with any
/// change to a result or to rw_world_hash. A test pins the hashes of each version.
#define RW_SIMULATION_VERSION 4

/// The same two of the library that is linked.
uint32_t rw_version(void);
uint32_t rw_simulation_version(void);

#ifdef __cplusplus
}
#endif

#endif
