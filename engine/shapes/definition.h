/// Checking, hashing and keeping the definitions of shapes.
#ifndef RW_SHAPES_DEFINITION_H
#define RW_SHAPES_DEFINITION_H

#include "algebra/rotor.h"

#include "core/tables.h"
#include "rotorwire/error.h"
#include "rotorwire/shape.h"

/// Checks all that can be seen without building the shape, and chains all that counts in this
/// dimension onto `*hash`.
rw_status rw_check_shape_def(const rw_shape_def *def, const rw_tables *tables, uint64_t *hash,
                             rw_error *error);

/// Puts "compound.parts[part]." before the field of a failure, and is its status.
rw_status rw_blame_part(rw_status status, uint32_t part, rw_error *error);

rw_status rw_check_part_rotor(const rw_part_def *part, rw_error *error);

/// The pose of a part that has been checked.
rw_pose rw_pose_of_part_def(const rw_part_def *part);

/// Copies a checked definition and the arrays that it points to, but not those of its parts'
/// shapes.
rw_shape_def rw_copy_shape_def(const rw_shape_def *def);

/// Frees what rw_copy_shape_def made.
void rw_free_shape_def(const rw_shape_def *def);

#endif
