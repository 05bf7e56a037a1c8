/// The passes over a soft body's nodes, links and cells, compiled once for each vector width.
#ifndef RW_SOFT_KERNELS_H
#define RW_SOFT_KERNELS_H

#include "dynamics/motion.h"

enum {
    RW_PARTICLE_ROW = RW_ROW_LENGTH(RW_DIM + 1)
};

/// What the solver knows of a node: rows of floats, which it can gather into lanes.
typedef struct rw_particle {
    union {
        struct {
            rw_vector position;
            rw_real inverse_mass; ///< 0 if it is pinned
        };
        rw_real position_row[RW_PARTICLE_ROW];
    };
    union {
        rw_vector velocity;
        rw_real velocity_row[RW_PARTICLE_ROW]; ///< padded with zeros
    };
} rw_particle;

enum {
    /// Links or cells in a batch, at every width. Those that fill up a batch are of a spare node.
    RW_BATCH = 8
};

/// Links that share no node. Here a node is the offset of its particle, in floats.
typedef struct rw_link_batch {
    uint32_t a[RW_BATCH], b[RW_BATCH];
    float rest_length[RW_BATCH], strength[RW_BATCH];
    float critical[RW_BATCH]; ///< the critical damping at a stiffness of 1
    uint32_t alike;           ///< how many batches from this one on share no node with each other
} rw_link_batch;

/// Cells, which may share nodes, wound so that their volumes are positive.
typedef struct rw_cell_batch {
    uint32_t corners[RW_DIM + 1][RW_BATCH];
    float size[RW_BATCH]; ///< the n-th root of the outer product of its edges at rest
} rw_cell_batch;

/// One step of one body. The arrays are of rw_particle, seen as plain floats.
typedef struct rw_soft_task {
    float *particles;
    float *probes; ///< where the nodes are looked at; their velocities sum forces or impulses
    const rw_link_batch *links;
    const rw_cell_batch *cells;
    uint32_t link_batches, cell_batches;
    float step;     ///< s
    float implicit; ///< the share of the step by which links and cells look ahead
    /// A link is softened until its ends could bear this many like it in an explicit step.
    float max_degree;
    float stiffness, rest_scale;
    float damping;        ///< N s/m for each of rw_link_batch.critical
    float cell_stiffness; ///< N/m
} rw_soft_task;

typedef struct rw_soft_kernels {
    /// XPBD: changes the velocities, so that the step will bring the links toward their lengths.
    void (*solve_links)(const rw_soft_task *task);
    /// MATRIX: adds the links' forces to the probes.
    void (*sum_offsets)(const rw_soft_task *task);
    /// Adds the cells' impulses to the probes, and counts the crushed cells.
    uint32_t (*solve_cells)(const rw_soft_task *task);
} rw_soft_kernels;

const rw_soft_kernels *rw_soft_kernels_4(void);

/// Needs AVX2.
const rw_soft_kernels *rw_soft_kernels_8(void);

#endif
