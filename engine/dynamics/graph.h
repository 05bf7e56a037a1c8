/// The contacts of a world, in colours: no two of one colour share a body that yields, so they can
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
typedef struct rw_seat {
    uint32_t index;
    uint32_t color : 21;
    uint32_t batch : 4;
    uint32_t level : 4; ///< of whose substeps its impulses are
    bool anchored : 1;  ///< its body a does not yield
    bool patch : 1;     ///< it has more than one point
    bool dormant : 1;   ///< it sleeps, and keeps its colour for when it wakes
} rw_seat;

typedef RW_ARRAY(rw_color) rw_colors;

typedef struct rw_graph {
    /// By batch and by rw_seat.anchored. The anchored are solved last, so that what cannot yield
    /// has the last word, and are coloured apart.
    rw_colors colors[RW_BATCHES][2];
    rw_color dormant;
    uint32_t lanes;
} rw_graph;

rw_graph rw_graph_make(uint32_t lanes);

RW_INLINE rw_contact_set *rw_set_of(const rw_graph *graph, rw_seat seat)
{
    const rw_color *color = seat.dormant
                                ? &graph->dormant
                                : &graph->colors[seat.batch][seat.anchored].items[seat.color];
    return (rw_contact_set *)&color->sets[seat.patch];
}

/// Fills in the seat's index and whether it is a patch.
void rw_graph_add(rw_graph *graph, rw_seat *seat, const rw_contact *contact);

/// Returns the pair whose contact now has the seat's index.
uint32_t rw_graph_remove(rw_graph *graph, rw_seat seat);

rw_graph rw_graph_copy(const rw_graph *source);

void rw_graph_free(rw_graph *graph);

#endif
