/// The contacts of a world, in colours: no two of one colour share a dynamic body, so they can
/// be solved side by side, in any order.
#ifndef RW_DYNAMICS_GRAPH_H
#define RW_DYNAMICS_GRAPH_H

#include "dynamics/contact_set.h"

#include "core/memory.h"

/// Each level's contacts are a batch of their own. So are those of an island that is catching up.
enum {
    RW_LEVELS = 9,
    RW_LATE_BATCH = RW_LEVELS,
    RW_BATCHES,
};

typedef struct rw_color {
    rw_contact_set sets[2]; ///< of one point, and of more
} rw_color;

/// Where a contact is kept.
typedef struct rw_contact_location {
    uint32_t index;
    uint32_t color : 21;
    uint32_t batch : 4;
    uint32_t level : 4;  ///< of whose substeps its impulses are
    bool a_is_fixed : 1; ///< its body a is static or kinematic
    bool multipoint : 1; ///< it has more than one point
    bool sleeping : 1;   ///< it sleeps, and keeps its colour for when it wakes
} rw_contact_location;

typedef RW_ARRAY(rw_color) rw_colors;

typedef struct rw_graph {
    /// By batch and by rw_contact_location.a_is_fixed. Contacts with a fixed body are coloured
    /// apart and solved last, so that nothing is pushed through the ground.
    rw_colors colors[RW_BATCHES][2];
    rw_color sleeping;
    uint32_t lanes;
} rw_graph;

rw_graph rw_graph_make(uint32_t lanes);

RW_INLINE rw_contact_set *rw_set_of(const rw_graph *graph, rw_contact_location location)
{
    const rw_color *color =
        location.sleeping
            ? &graph->sleeping
            : &graph->colors[location.batch][location.a_is_fixed].items[location.color];
    return (rw_contact_set *)&color->sets[location.multipoint];
}

/// Fills in the location's `index` and `multipoint`.
void rw_graph_add(rw_graph *graph, rw_contact_location *location, const rw_contact *contact);

/// Returns the pair whose contact now has the location's index.
uint32_t rw_graph_remove(rw_graph *graph, rw_contact_location location);

rw_graph rw_graph_copy(const rw_graph *source);

void rw_graph_free(rw_graph *graph);

#endif
