/// Deriving what the solver needs from a soft body's links, cells and masses.
#ifndef RW_SOFT_CONSTRAINTS_H
#define RW_SOFT_CONSTRAINTS_H

#include "soft/body.h"

/// After a change to the links or the pins.
void rw_batch_links(rw_soft_body *body);

/// After a change to the cells.
void rw_batch_cells(rw_soft_body *body);

/// Pins do not count, so that releasing one cannot make a body too stiff.
float rw_link_eigenvalue(const rw_soft_state *state);

/// How many steps a tick MATRIX needs.
float rw_matrix_steps(const rw_world *world, float stiffness, float link_eigenvalue);

/// 1 for steps that are implicit, and 0 for explicit ones, which keep the energy.
float rw_implicit_share(const rw_soft_state *state);

/// How many steps a body takes in one of the world's substeps.
uint32_t rw_steps_of(const rw_world *world, const rw_soft_body *body);

/// Signed, with the nodes at these positions, which are `stride` bytes apart.
double rw_cell_volume(const uint32_t *cell, const rw_vector *positions, size_t stride);

/// The n-th root of the outer product of a cell's edges.
float rw_cell_size(float volume);

void rw_soft_constraints_free(rw_soft_constraints *constraints);

#endif
