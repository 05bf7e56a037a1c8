#include "soft/surface.h"

#include <string.h>

#include "algebra/dual.h"
#include "core/hash.h"

/// The same for any order of the face's nodes.
static uint64_t face_key(const uint32_t *cell, int omitted, const uint64_t *node_keys)
{
    uint64_t key = 0;
    RW_EACH (k, RW_DIM + 1)
        key += k == omitted ? 0 : node_keys[cell[k]];
    return key;
}

static rw_element face_of(const uint32_t *cell, int omitted, float volume)
{
    rw_element face = {.count = RW_DIM};
    RW_EACH_AXIS (k)
        face.nodes[k] = cell[k + (k >= omitted)];
    rw_frame axes = rw_identity_frame();
    float toward_last = rw_dual_of_wedge(axes.axes).c[RW_DIM - 1] * volume;
    // The omitted node is inside, and would be last after this many swaps.
    float inward = (RW_DIM - omitted) % 2 ? -toward_last : toward_last;
    face.outward = (int8_t)RW_COMPARE(0, inward);
    return face;
}

/// The faces that only one cell has.
static void add_boundary(const rw_soft_state *state, rw_soft_surface *surface)
{
    uint64_t *node_keys = rw_allocate(state->node_count * sizeof *node_keys);
    for (uint32_t node = 0; node < state->node_count; node++)
        node_keys[node] = rw_hash_integer(0, node);
    rw_map tally = {0};
    for (uint32_t i = 0; i < state->cell_volumes.count; i++)
        for (int omitted = 0; omitted <= RW_DIM; omitted++)
            rw_map_count(&tally, face_key(rw_cell_at(state, i), omitted, node_keys), 1);
    for (uint32_t i = 0; i < state->cell_volumes.count; i++)
        for (int omitted = 0; omitted <= RW_DIM; omitted++)
            if (rw_map_get(&tally, face_key(rw_cell_at(state, i), omitted, node_keys)) == 1)
                *rw_append(&surface->elements) =
                    face_of(rw_cell_at(state, i), omitted, state->cell_volumes.items[i]);
    rw_map_free(&tally);
    rw_free(node_keys);
}

static void mark(bool *marks, const uint32_t *nodes, uint32_t count)
{
    for (uint32_t k = 0; k < count; k++)
        marks[nodes[k]] = true;
}

/// Adds the links and the nodes that no face or cell covers.
static void add_loose_parts(const rw_soft_state *state, rw_soft_surface *surface)
{
    bool *covered = rw_allocate(2 * (size_t)state->node_count),
         *linked = covered + state->node_count;
    mark(covered, state->cells.items, state->cells.count);
    mark(covered, state->faces.items, state->faces.count);
    for (uint32_t i = 0; i < state->links.count; i++) {
        rw_soft_link link = state->links.items[i];
        if (covered[link.a] && covered[link.b])
            continue;
        *rw_append(&surface->elements) = (rw_element){{link.a, link.b}, .count = 2};
        linked[link.a] = linked[link.b] = true;
    }
    for (uint32_t node = 0; node < state->node_count; node++)
        if (!covered[node] && !linked[node])
            *rw_append(&surface->elements) = (rw_element){{node}, .count = 1};
    rw_free(covered);
}

static void list_nodes(const rw_soft_state *state, rw_soft_surface *surface)
{
    bool *used = rw_allocate(state->node_count);
    for (uint32_t i = 0; i < surface->elements.count; i++)
        mark(used, surface->elements.items[i].nodes, surface->elements.items[i].count);
    for (uint32_t node = 0; node < state->node_count; node++)
        if (used[node])
            *rw_append(&surface->nodes) = node;
    rw_free(used);
}

typedef struct leaf {
    rw_vector centre; ///< at rest
    uint32_t element;
} leaf;

/// Cuts across the longest axis, and counts the leaves that it has moved to the lower side.
static uint32_t halve(leaf *leaves, uint32_t count)
{
    rw_bounds range = {leaves->centre, leaves->centre};
    for (const leaf *each = leaves; each < leaves + count; each++)
        range = rw_bounds_union(range, (rw_bounds){each->centre, each->centre});
    int axis = rw_longest_axis(rw_sub(range.high, range.low));
    float middle = 0.5f * (range.low.c[axis] + range.high.c[axis]);
    leaf *upper = leaves;
    for (leaf *each = leaves; each < leaves + count; each++) {
        if (each->centre.c[axis] < middle) {
            leaf lower = *each;
            *each = *upper;
            *upper++ = lower;
        }
    }
    uint32_t below = (uint32_t)(upper - leaves);
    return 16 * below < count || 16 * (count - below) < count ? count / 2 : below;
}

static void grow(rw_branches *tree, leaf *leaves, uint32_t count)
{
    rw_branch *branch = &tree->items[tree->count++];
    branch->element = count == 1 ? leaves->element : RW_NONE;
    if (count > 1) {
        uint32_t below = halve(leaves, count);
        grow(tree, leaves, below);
        grow(tree, leaves + below, count - below);
    }
    branch->past = tree->count;
}

/// The nodes of an element or of a cluster, and their number.
RW_INLINE const uint32_t *leaf_nodes(const rw_soft_surface *surface, bool clusters, uint32_t index,
                                     int *count)
{
    *count = clusters ? surface->features.items[index].count : surface->elements.items[index].count;
    return clusters ? surface->features.items[index].nodes : surface->elements.items[index].nodes;
}

/// Elements keep their neighbours as they move, so a tree is grown once, at rest.
static void grow_tree(const rw_soft_state *state, rw_soft_surface *surface, bool clusters)
{
    rw_branches *tree = clusters ? &surface->cluster_branches : &surface->branches;
    uint32_t count = clusters ? surface->features.count : surface->elements.count;
    leaf *leaves = rw_allocate(count * sizeof *leaves);
    for (uint32_t i = 0; i < count; i++) {
        int size;
        const uint32_t *nodes = leaf_nodes(surface, clusters, i, &size);
        leaves[i].element = i;
        for (int k = 0; k < size; k++)
            leaves[i].centre =
                rw_add_scaled(leaves[i].centre, state->rest_positions[nodes[k]], 1 / (float)size);
    }
    rw_reserve(tree, 2 * count);
    if (count > 0)
        grow(tree, leaves, count);
    rw_free(leaves);
    surface->fitted = false;
}

void rw_build_surface(rw_soft_body *body)
{
    const rw_soft_state *state = &body->state;
    rw_soft_surface *surface = &body->surface;
    rw_surface_free(surface);
    *surface = (rw_soft_surface){.solid = state->faces.count == 0 && state->cells.count > 0};
    if (surface->solid)
        add_boundary(state, surface);
    for (uint32_t i = 0; i < state->faces.count; i += RW_DIM) {
        rw_element *face = rw_append(&surface->elements);
        *face = (rw_element){.count = RW_DIM};
        memcpy(face->nodes, &state->faces.items[i], sizeof face->nodes);
    }
    add_loose_parts(state, surface);
    list_nodes(state, surface);
    grow_tree(state, surface, false);
}

static void list_small_simplices(rw_soft_surface *surface)
{
    rw_map listed = {0};
    for (uint32_t i = 0; i < surface->elements.count; i++) {
        const rw_element *element = &surface->elements.items[i];
        for (uint32_t subset = 1; subset < 1U << element->count; subset++) {
            if (__builtin_popcount(subset) > (RW_DIM + 1) / 2)
                continue;
            rw_feature feature = {0};
            uint64_t key = 0;
            for (int k = 0; k < element->count; k++) {
                if (subset >> k & 1) {
                    feature.nodes[feature.count++] = element->nodes[k];
                    key += rw_hash_integer(0, element->nodes[k]);
                }
            }
            if (rw_map_count(&listed, key, 1) == 1)
                *rw_append(&surface->features) = feature;
        }
    }
    rw_map_free(&listed);
}

static uint64_t longest_edge(const rw_soft_state *state, const uint32_t *nodes, int count)
{
    uint64_t key = rw_unordered_key(nodes[0], nodes[0]);
    float longest = 0;
    for (int i = 0; i < count; i++) {
        for (int k = 0; k < i; k++) {
            float length =
                rw_length(rw_sub(state->rest_positions[nodes[i]], state->rest_positions[nodes[k]]));
            key = length > longest ? rw_unordered_key(nodes[i], nodes[k]) : key;
            longest = rw_max(length, longest);
        }
    }
    return key;
}

/// Adds a simplex to the cluster of its longest edge, or to a new one if that has no room.
static void add_to_cluster(rw_soft_body *body, rw_map *by_edge, const uint32_t *nodes, int count)
{
    rw_soft_surface *surface = &body->surface;
    uint64_t key = longest_edge(&body->state, nodes, count);
    uint32_t index = rw_map_get(by_edge, key), outer[RW_DIM + 1];
    int outer_count = 0, missing = 0;
    for (int k = 0; k < count; k++) {
        if (!bsearch(&nodes[k], surface->nodes.items, surface->nodes.count, sizeof *nodes,
                     rw_compare_indices))
            continue;
        outer[outer_count++] = nodes[k];
        missing += index == RW_NONE || !rw_feature_has(&surface->features.items[index], nodes[k]);
    }
    if (missing == 0)
        return;
    if (index == RW_NONE || surface->features.items[index].count + missing > RW_FEATURE_NODES) {
        rw_map_set(by_edge, key, index = surface->features.count);
        *rw_append(&surface->features) = (rw_feature){0};
    }
    rw_feature *cluster = &surface->features.items[index];
    for (int k = 0; k < outer_count; k++)
        if (!rw_feature_has(cluster, outer[k]))
            cluster->nodes[cluster->count++] = outer[k];
}

static void list_clusters(rw_soft_body *body)
{
    rw_soft_surface *surface = &body->surface;
    rw_map by_edge = {0};
    for (uint32_t i = 0; surface->solid && i < body->state.cell_volumes.count; i++)
        add_to_cluster(body, &by_edge, rw_cell_at(&body->state, i), RW_DIM + 1);
    for (uint32_t i = 0; i < surface->elements.count; i++) {
        const rw_element *element = &surface->elements.items[i];
        if (!surface->solid || element->count < RW_DIM)
            add_to_cluster(body, &by_edge, element->nodes, element->count);
    }
    rw_map_free(&by_edge);
    grow_tree(&body->state, surface, true);
}

void rw_list_features(rw_soft_body *body)
{
    if (body->surface.features.count > 0 || body->surface.elements.count == 0)
        return;
    if (RW_CLUSTERS)
        list_clusters(body);
    else
        list_small_simplices(&body->surface);
}

RW_INLINE rw_bounds swept_bounds(const rw_soft_body *body, uint32_t node, float time,
                                 rw_vector shift)
{
    const rw_particle *particle = &body->state.particles[node];
    return rw_bounds_sweep((rw_bounds){particle->position, particle->position},
                           rw_sub(rw_scale(particle->velocity, time), shift));
}

RW_INLINE void fit(rw_soft_body *body, bool clusters, float time, rw_vector shift)
{
    const rw_soft_surface *surface = &body->surface;
    const rw_branches *tree = clusters ? &surface->cluster_branches : &surface->branches;
    rw_branch *branches = tree->items;
    for (uint32_t i = tree->count; i-- > 0;) {
        if (branches[i].element == RW_NONE) {
            const rw_branch *first = &branches[i + 1];
            branches[i].bounds = rw_bounds_union(first->bounds, branches[first->past].bounds);
            continue;
        }
        int count;
        const uint32_t *nodes = leaf_nodes(surface, clusters, branches[i].element, &count);
        rw_bounds bounds = swept_bounds(body, nodes[0], time, shift);
        for (int k = 1; k < count; k++)
            bounds = rw_bounds_union(bounds, swept_bounds(body, nodes[k], time, shift));
        branches[i].bounds = bounds;
    }
}

void rw_fit_surface(rw_soft_body *body)
{
    if (body->surface.fitted)
        return;
    fit(body, false, body->bounds.tick_time, body->bounds.shift);
    if (RW_CLUSTERS)
        fit(body, true, body->bounds.tick_time, body->bounds.shift);
    body->surface.fitted = true;
}

void rw_fit_surface_in_place(rw_soft_body *body)
{
    fit(body, RW_CLUSTERS, 0, (rw_vector){0});
    body->surface.fitted = false;
}

void rw_surface_free(rw_soft_surface *surface)
{
    rw_free(surface->elements.items);
    rw_free(surface->nodes.items);
    rw_free(surface->features.items);
    rw_free(surface->branches.items);
    rw_free(surface->cluster_branches.items);
}
