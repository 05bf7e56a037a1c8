/// The version of the simulation, which is not that of the release.
#ifndef ROTORWIRE_VERSION_H
#define ROTORWIRE_VERSION_H

/// Two builds with the same number compute the same bits from the same calls. It goes up with any
/// change to a result or to rw_world_hash. A test pins the hashes of each version.
#define RW_SIMULATION_VERSION 3

#endif
