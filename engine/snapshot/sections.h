/// The sections of a world's progress, which docs/architecture.md describes. Each function writes
/// its section, or reads it into a world that has the same definitions.
#ifndef RW_SNAPSHOT_SECTIONS_H
#define RW_SNAPSHOT_SECTIONS_H

#include "world/world.h"

#include "core/serializer.h"

#define RW_OTHER_WORLD "is that of a world with other contents"

/// A point so far away that a step could overflow is an error.
void rw_require_position(rw_serializer *stream, rw_vector position);

void rw_serialize_bodies(rw_serializer *stream, rw_world *world);

void rw_serialize_joints(rw_serializer *stream, rw_world *world);

/// These two come after the bodies.
void rw_serialize_soft_bodies(rw_serializer *stream, rw_world *world);

void rw_serialize_pairs(rw_serializer *stream, rw_world *world);

#endif
