#include "dynamics/graph.h"

static rw_color make_color(uint32_t lanes)
{
    return (rw_color){{{.lanes = lanes, .points = 1}, {.lanes = lanes, .points = RW_MAX_POINTS}}};
}

static void free_color(rw_color *color)
{
    free(color->sets[0].words);
    free(color->sets[1].words);
}

rw_graph rw_graph_make(uint32_t lanes)
{
    return (rw_graph){.dormant = make_color(1), .lanes = lanes};
}

void rw_graph_add(rw_graph *graph, rw_seat *seat, const rw_contact *contact)
{
    while (!seat->dormant && graph->colors[seat->anchored].count <= seat->color)
        *rw_append(&graph->colors[seat->anchored]) = make_color(graph->lanes);
    seat->patch = contact->count > 1;
    seat->index = rw_contact_set_add(rw_set_of(graph, *seat), contact);
}

uint32_t rw_graph_remove(rw_graph *graph, rw_seat seat)
{
    const uint32_t usual_colors = 32;
    uint32_t pair = rw_contact_set_remove(rw_set_of(graph, seat), seat.index);
    // A crowd around one body leaves many colours behind, which every pass would look through.
    while (graph->colors[seat.anchored].count > usual_colors) {
        rw_color *last =
            &graph->colors[seat.anchored].items[graph->colors[seat.anchored].count - 1];
        if (last->sets[0].count + last->sets[1].count > 0)
            break;
        free_color(last);
        graph->colors[seat.anchored].count--;
    }
    return pair;
}

rw_graph rw_graph_copy(const rw_graph *source)
{
    rw_graph graph = *source;
    for (int side = 0; side < 2; side++) {
        rw_contact_set_unshare(&graph.dormant.sets[side]);
        rw_unshare(&graph.colors[side]);
        for (uint32_t i = 0; i < 2 * graph.colors[side].count; i++)
            rw_contact_set_unshare(&graph.colors[side].items[i / 2].sets[i % 2]);
    }
    return graph;
}

void rw_graph_free(rw_graph *graph)
{
    for (int anchored = 0; anchored < 2; anchored++) {
        for (uint32_t i = 0; i < graph->colors[anchored].count; i++)
            free_color(&graph->colors[anchored].items[i]);
        free(graph->colors[anchored].items);
    }
    free_color(&graph->dormant);
}
