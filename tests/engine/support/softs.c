#include "support/softs.h"

#include <stdlib.h>
#include <string.h>

rw_soft_def lattice_at(rw_generator_kind kind, float y, float half_extent, uint32_t count)
{
    rw_soft_def def = rw_default_soft_def();
    def.generator.kind = kind;
    def.generator.radius = half_extent;
    for (int i = 0; i < RW_MAX_DIMENSION; i++) {
        def.generator.half_extents[i] = half_extent;
        def.generator.counts[i] = count;
    }
    def.position[1] = y;
    return def;
}

rw_soft_def rope_between(float from_x, float from_y, float to_x, float to_y, uint32_t count)
{
    rw_soft_def def = rw_default_soft_def();
    def.generator =
        (rw_generator){RW_ROPE, .counts = {count}, .from = {from_x, from_y}, .to = {to_x, to_y}};
    return def;
}

uint32_t add_soft(rw_world *world, rw_soft_def def)
{
    uint32_t id = 0;
    rw_error error;
    if (rw_world_add_soft_body(world, &def, &id, &error) != RW_OK)
        fail_msg("%s: %s", error.field, error.reason);
    return id;
}

rw_soft_def soft_of(const rw_world *world, uint32_t id)
{
    rw_soft_def def;
    assert_ok(rw_world_read_soft_body(world, id, &def, NULL));
    return def;
}

rw_soft_node *nodes_of(const rw_world *world, uint32_t id)
{
    static rw_soft_node nodes[5000];
    assert_below(soft_of(world, id).node_count, 5000);
    rw_world_read_soft_nodes(world, id, 5000, nodes);
    return nodes;
}

void change_soft(rw_world *world, uint32_t id, rw_soft_change change)
{
    rw_error error;
    if (rw_world_change_soft_body(world, id, &change, &error) != RW_OK)
        fail_msg("%s: %s", error.field, error.reason);
}

void place_nodes(rw_world *world, uint32_t id, const rw_soft_node *nodes)
{
    size_t count = soft_of(world, id).node_count;
    rw_node_change *changes = calloc(count, sizeof *changes);
    for (uint32_t i = 0; i < count; i++) {
        changes[i] = (rw_node_change){i, true, true, true, .pinned = nodes[i].pinned};
        memcpy(changes[i].position, nodes[i].position, sizeof nodes->position);
        memcpy(changes[i].velocity, nodes[i].velocity, sizeof nodes->velocity);
    }
    change_soft(world, id, (rw_soft_change){.nodes = changes, .node_count = count});
    free(changes);
}

void pin_rim(rw_world *world, uint32_t id, float half_extent)
{
    rw_soft_node *nodes = nodes_of(world, id);
    for (size_t i = 0; i < soft_of(world, id).node_count; i++)
        for (int axis = 0; axis < RW_MAX_DIMENSION; axis++)
            nodes[i].pinned |= fabsf(nodes[i].rest_position[axis]) > 0.999f * half_extent;
    place_nodes(world, id, nodes);
}

double distance_between(const float *a, const float *b)
{
    float span[RW_MAX_DIMENSION];
    for (int i = 0; i < RW_MAX_DIMENSION; i++)
        span[i] = a[i] - b[i];
    return length_of(span, RW_MAX_DIMENSION);
}

/// By Gaussian elimination.
static double simplex_volume(const rw_soft_node *nodes, const uint32_t *cell, uint32_t n)
{
    double rows[RW_MAX_DIMENSION][RW_MAX_DIMENSION], volume = 1;
    for (uint32_t k = 0; k < n; k++)
        for (uint32_t i = 0; i < n; i++)
            rows[k][i] = (double)nodes[cell[k + 1]].position[i] - nodes[cell[0]].position[i];
    for (uint32_t k = 0; k < n && volume != 0; k++) {
        for (uint32_t other = k + 1; other < n; other++) {
            bool swap = fabs(rows[other][k]) > fabs(rows[k][k]);
            for (uint32_t i = 0; swap && i < n; i++) {
                double kept = rows[k][i];
                rows[k][i] = rows[other][i];
                rows[other][i] = -kept;
            }
        }
        volume *= rows[k][k] / (k + 1);
        for (uint32_t other = k + 1; other < n; other++)
            for (uint32_t i = n; i-- > k;)
                rows[other][i] -= rows[k][i] * rows[other][k] / rows[k][k];
    }
    return volume;
}

soft_survey survey(const rw_world *world, uint32_t id)
{
    uint32_t n = rw_world_settings(world)->dimension;
    rw_soft_def def = soft_of(world, id);
    const rw_soft_node *nodes = nodes_of(world, id);
    soft_survey found = {.least_volume = INFINITY};
    for (size_t i = 0; i < def.node_count; i++) {
        double speed = length_of(nodes[i].velocity, n);
        assert_below(speed + length_of(nodes[i].position, n), 1e9);
        found.top_speed = fmax(found.top_speed, speed);
        for (uint32_t axis = 0; axis < n; axis++) {
            double x = nodes[i].position[axis];
            found.low[axis] = i == 0 ? x : fmin(found.low[axis], x);
            found.high[axis] = i == 0 ? x : fmax(found.high[axis], x);
            found.centre[axis] += x / (double)def.node_count;
        }
    }
    for (const rw_soft_link *link = def.links; link && link < def.links + def.link_count; link++) {
        double length = distance_between(nodes[link->a].position, nodes[link->b].position);
        found.strain = fmax(found.strain, fabs(length / link->rest_length - 1));
    }
    for (size_t i = 0; i < def.cell_count; i++) {
        double share = simplex_volume(nodes, def.cells + i * (n + 1), n) / def.cell_volumes[i];
        found.volume += share * fabsf(def.cell_volumes[i]);
        found.least_volume = fmin(found.least_volume, share);
    }
    return found;
}

/// By Radon's theorem: the signs of the volumes that leave out one point each part the link's two
/// points from the face's n.
static bool crosses(const rw_soft_node *nodes, const uint32_t *points, uint32_t n)
{
    for (uint32_t axis = 0; axis < n; axis++) {
        uint32_t above = 0;
        for (uint32_t k = 0; k < 2 * n; k++)
            above += nodes[points[k % 2]].position[axis] > nodes[points[2 + k / 2]].position[axis];
        if (above == 0 || above == 2 * n)
            return false;
    }
    double first = 0;
    for (uint32_t omitted = 0; omitted < n + 2; omitted++) {
        uint32_t cell[RW_MAX_DIMENSION + 1];
        for (uint32_t k = 0; k <= n; k++)
            cell[k] = points[k + (k >= omitted)];
        double volume = simplex_volume(nodes, cell, n) * (omitted % 2 ? -1 : 1);
        first = omitted == 0 ? volume : first;
        // What is all but flat lies side by side.
        if (!(volume * copysign(1, first) * (omitted < 2 ? 1 : -1) > 1e-3 * pow(0.02, n)))
            return false;
    }
    return true;
}

int count_crossings(const rw_world *world, uint32_t links_of, uint32_t faces_of)
{
    uint32_t n = rw_world_settings(world)->dimension;
    rw_soft_def linked = soft_of(world, links_of), faced = soft_of(world, faces_of);
    rw_soft_node *nodes = calloc(linked.node_count + faced.node_count, sizeof *nodes);
    rw_world_read_soft_nodes(world, links_of, linked.node_count, nodes);
    rw_world_read_soft_nodes(world, faces_of, faced.node_count, nodes + linked.node_count);
    int count = 0;
    for (size_t i = 0; i < linked.link_count; i++) {
        for (size_t face = 0; face < faced.face_count; face++) {
            uint32_t points[RW_MAX_DIMENSION + 2] = {linked.links[i].a, linked.links[i].b};
            for (uint32_t k = 0; k < n; k++)
                points[2 + k] = (uint32_t)linked.node_count + faced.faces[face * n + k];
            count += crosses(nodes, points, n);
        }
    }
    free(nodes);
    return count;
}

void step_until_asleep(rw_world *world, double seconds)
{
    uint32_t awake = 1;
    for (int tick = 0; tick < seconds * TICKS_A_SECOND && awake > 0; tick++) {
        rw_world_step(world);
        awake = rw_world_counts(world).awake_bodies + rw_world_counts(world).awake_soft_bodies;
    }
    assert_below(awake, 0);
}
