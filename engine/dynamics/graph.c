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
    rw_colors *colors = &graph->colors[seat->batch][seat->anchored];
    while (!seat->dormant && colors->count <= seat->color)
        *rw_append(colors) = make_color(graph->lanes);
    seat->patch = contact->count > 1;
    seat->index = rw_contact_set_add(rw_set_of(graph, *seat), contact);
}

uint32_t rw_graph_remove(rw_graph *graph, rw_seat seat)
{
    const uint32_t usual_colors = 16;
    uint32_t pair = rw_contact_set_remove(rw_set_of(graph, seat), seat.index);
    // A crowd around one body leaves many colours behind, which every pass would look through.
    rw_colors *colors = &graph->colors[seat.batch][seat.anchored];
    while (colors->count > usual_colors) {
        rw_color *last = &colors->items[colors->count - 1];
        if (last->sets[0].count + last->sets[1].count > 0)
            break;
        free_color(last);
        colors->count--;
    }
    return pair;
}

rw_graph rw_graph_copy(const rw_graph *source)
{
    rw_graph graph = *source;
    for (int patch = 0; patch < 2; patch++)
        rw_contact_set_unshare(&graph.dormant.sets[patch]);
    for (int k = 0; k < 2 * RW_BATCHES; k++) {
        rw_colors *colors = &graph.colors[k / 2][k % 2];
        rw_unshare(colors);
        for (uint32_t i = 0; i < 2 * colors->count; i++)
            rw_contact_set_unshare(&colors->items[i / 2].sets[i % 2]);
    }
    return graph;
}

void rw_graph_free(rw_graph *graph)
{
    for (int k = 0; k < 2 * RW_BATCHES; k++) {
        rw_colors *colors = &graph->colors[k / 2][k % 2];
        for (uint32_t i = 0; i < colors->count; i++)
            free_color(&colors->items[i]);
        free(colors->items);
    }
    free_color(&graph->dormant);
}
