/// Building and reading soft bodies through the public API. Any refusal fails the test.
#ifndef TESTS_SOFTS_H
#define TESTS_SOFTS_H

#include "support/worlds.h"

#define SKIN 0.02

/// Loops over the dimensions from `first` to `last`, and names each in a failure.
#define DIMENSIONS(n, first, last)                                                                 \
    for (uint32_t n = (first); describe_case("%uD", n), (n) <= built_up_to(last); (n)++)

/// A block or a cloth of 1 kg about (0, y, 0, ...), with `count` nodes along each axis.
rw_soft_def lattice_at(rw_generator_kind kind, float y, float half_extent, uint32_t count);

rw_soft_def rope_between(float from_x, float from_y, float to_x, float to_y, uint32_t count);

uint32_t add_soft(rw_world *world, rw_soft_def def);

/// Pins every node on the rim of a cloth from lattice_at.
void pin_rim(rw_world *world, uint32_t id, float half_extent);

/// Without its nodes.
rw_soft_def soft_of(const rw_world *world, uint32_t id);

/// They last until the next call.
rw_soft_node *nodes_of(const rw_world *world, uint32_t id);

/// Puts every node where this array has it.
void place_nodes(rw_world *world, uint32_t id, const rw_soft_node *nodes);

void change_soft(rw_world *world, uint32_t id, rw_soft_change change);

typedef struct soft_survey {
    double low[RW_MAX_DIMENSION], high[RW_MAX_DIMENSION], centre[RW_MAX_DIMENSION];
    double top_speed;
    double strain;       ///< the largest of any link, either way
    double volume;       ///< the sum over the cells, each with the sign that it has at rest
    double least_volume; ///< of any cell, as a share of its volume at rest
} soft_survey;

soft_survey survey(const rw_world *world, uint32_t id);

double distance_between(const float *a, const float *b);

/// How often a link of one body passes through a face of another, or of the same.
int count_crossings(const rw_world *world, uint32_t links_of, uint32_t faces_of);

/// Steps until nothing is awake, and fails if that takes longer.
void step_until_asleep(rw_world *world, double seconds);

#endif
