/// Saving a world in mid-motion. Its definitions are read and added with the rest of the API. Its
/// progress is all else that decides its future: the tick, sleep, contacts and their warm starts.
#ifndef ROTORWIRE_PROGRESS_H
#define ROTORWIRE_PROGRESS_H

#include "rotorwire/world.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Returns `*size` bytes that are the same on every machine, and that the caller gives to rw_free.
void *rw_world_save_progress(const rw_world *world, size_t *size);

/// For an empty world that is about to get the definitions of a saved one, and then its progress.
/// That holds the motion, so the rules for input are not applied to the motion in the definitions.
void rw_world_expect_progress(rw_world *world);

/// The world has had no tick, and has been given the definitions of the saved one, with their ids.
/// It then has that world's hash and future. If this fails, the world is fit only for destroying.
rw_status rw_world_load_progress(rw_world *world, const void *bytes, size_t size, rw_error *error);

#ifdef __cplusplus
}
#endif

#endif
