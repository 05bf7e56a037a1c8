#include "dynamics/graph.h"

enum {
    /// Past these, a colour is mostly that of one contact of a crowd around one body.
    USUAL_COLORS = 16
};

static rw_color make_color(void)
{
    return (rw_color){{{.lanes = 1, .points = 1}, {.lanes = 1, .points = RW_MAX_POINTS}}};
}

static void free_color(rw_color *color)
{
    rw_free(color->sets[0].words);
    rw_free(color->sets[1].words);
}

rw_graph rw_graph_make(uint32_t lanes)
{
    return (rw_graph){.sleeping = make_color(), .lanes = lanes};
}

static void widen(rw_contact_set *set, uint32_t lanes)
{
    rw_contact_set wide = {.lanes = lanes, .points = set->points};
    for (uint32_t i = 0; i < set->count; i++) {
        rw_contact contact;
        rw_contact_set_read(set, i, &contact);
        rw_contact_set_add(&wide, &contact);
    }
    rw_free(set->words);
    *set = wide;
}

void rw_graph_add(rw_graph *graph, rw_contact_location *location, const rw_contact *contact)
{
    rw_colors *colors = &graph->colors[location->batch][location->a_is_fixed];
    while (!location->sleeping && colors->count <= location->color)
        *rw_append(colors) = make_color();
    location->multipoint = contact->count > 1;
    rw_contact_set *set = rw_set_of(graph, *location);
    // A block for each contact of a crowd would fill the cache with empty lanes.
    if (!location->sleeping && set->lanes == 1 &&
        (set->count > 0 || location->color < USUAL_COLORS))
        widen(set, graph->lanes);
    location->index = rw_contact_set_add(set, contact);
}

uint32_t rw_graph_remove(rw_graph *graph, rw_contact_location location)
{
    uint32_t pair = rw_contact_set_remove(rw_set_of(graph, location), location.index);
    // A crowd around one body leaves many colours behind, which every pass would look through.
    rw_colors *colors = &graph->colors[location.batch][location.a_is_fixed];
    while (colors->count > USUAL_COLORS) {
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
    for (int multipoint = 0; multipoint < 2; multipoint++)
        rw_contact_set_clone(&graph.sleeping.sets[multipoint]);
    for (int k = 0; k < 2 * RW_BATCHES; k++) {
        rw_colors *colors = &graph.colors[k / 2][k % 2];
        rw_clone_array(colors);
        for (uint32_t i = 0; i < 2 * colors->count; i++)
            rw_contact_set_clone(&colors->items[i / 2].sets[i % 2]);
    }
    return graph;
}

void rw_graph_free(rw_graph *graph)
{
    for (int k = 0; k < 2 * RW_BATCHES; k++) {
        rw_colors *colors = &graph->colors[k / 2][k % 2];
        for (uint32_t i = 0; i < colors->count; i++)
            free_color(&colors->items[i]);
        rw_free(colors->items);
    }
    free_color(&graph->sleeping);
}
