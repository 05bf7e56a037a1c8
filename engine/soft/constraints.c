#include "soft/constraints.h"

#include <string.h>

#include "algebra/dual.h"
#include "core/hash.h"
#include "soft/tuning.h"

enum {
    /// Links are coloured this many at a time, so that their nodes stay in the cache.
    LINKS_A_RUN = 4096,
    COLORS = 64,
};

static uint32_t offset_of(uint32_t node)
{
    return node * (uint32_t)(sizeof(rw_particle) / sizeof(float));
}

static void put_link(rw_link_batch *batch, uint32_t lane, const rw_soft_state *state,
                     rw_soft_link link)
{
    float inverse_mass =
        state->particles[link.a].inverse_mass + state->particles[link.b].inverse_mass;
    batch->a[lane] = offset_of(link.a);
    batch->b[lane] = offset_of(link.b);
    batch->rest_length[lane] = link.rest_length;
    batch->strength[lane] = inverse_mass > 0 ? link.strength : 0;
    batch->critical[lane] = inverse_mass > 0 ? 2 * sqrtf(link.strength / inverse_mass) : 0;
}

/// Gives links the first colour that is free at both their nodes, and puts each colour into batches
/// of its own. Moves those that found none to the front, and counts them.
static uint32_t color_links(rw_soft_body *body, rw_soft_link *links, uint32_t count,
                            uint64_t *taken)
{
    uint8_t colors[LINKS_A_RUN];
    uint32_t places[COLORS + 1] = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint64_t unused = ~(taken[links[i].a] | taken[links[i].b]), lowest = unused & -unused;
        taken[links[i].a] |= lowest;
        taken[links[i].b] |= lowest;
        colors[i] = unused ? __builtin_ctzll(unused) : COLORS;
        places[colors[i]]++;
    }
    rw_soft_constraints *constraints = &body->constraints;
    rw_soft_link filler = {body->state.node_count, body->state.node_count, 0, 0};
    for (int color = 0; color < COLORS; color++) {
        uint32_t size = places[color];
        places[color] = constraints->links.count * RW_BATCH;
        constraints->links.count += (size + RW_BATCH - 1) / RW_BATCH;
        rw_reserve(&constraints->links, constraints->links.count);
        for (uint32_t i = places[color] / RW_BATCH; i < constraints->links.count; i++)
            constraints->links.items[i].alike = constraints->links.count - i;
        for (; size % RW_BATCH != 0; size++)
            put_link(&constraints->links.items[constraints->links.count - 1], size % RW_BATCH,
                     &body->state, filler);
    }
    uint32_t left = 0;
    for (uint32_t i = 0; i < count; i++) {
        taken[links[i].a] = taken[links[i].b] = 0;
        uint32_t place = places[colors[i]]++;
        if (colors[i] == COLORS)
            links[left++] = links[i];
        else
            put_link(&constraints->links.items[place / RW_BATCH], place % RW_BATCH, &body->state,
                     links[i]);
    }
    return left;
}

/// Gershgorin's bound, from the sum of the strengths at each node.
static float eigenvalue_bound(const rw_soft_state *state, const float *strengths)
{
    float eigenvalue = 0;
    for (uint32_t node = 0; node < state->node_count; node++)
        eigenvalue = rw_max(eigenvalue, 2 * strengths[node] / state->masses[node]);
    return eigenvalue;
}

float rw_link_eigenvalue(const rw_soft_state *state)
{
    float *strengths = rw_allocate(state->node_count * sizeof *strengths);
    for (uint32_t i = 0; i < rw_link_count(state); i++) {
        rw_soft_link link = rw_link_at(state, i);
        strengths[link.a] += link.strength;
        strengths[link.b] += link.strength;
    }
    float eigenvalue = eigenvalue_bound(state, strengths);
    rw_free(strengths);
    return eigenvalue;
}

void rw_batch_links(rw_soft_body *body)
{
    const rw_soft_state *state = &body->state;
    rw_soft_constraints *constraints = &body->constraints;
    uint64_t *taken = rw_allocate(state->node_count * sizeof *taken);
    rw_soft_link *run = rw_allocate(LINKS_A_RUN * sizeof *run);
    uint32_t *degrees = rw_allocate(state->node_count * sizeof *degrees);
    constraints->links.count = 0;
    constraints->link_hash = rw_is_dense(state);
    double moment = 0;
    for (uint32_t next = 0, total = rw_link_count(state); next < total;) {
        uint32_t count = 0;
        while (count < LINKS_A_RUN && next < total) {
            rw_soft_link link = run[count++] = rw_link_at(state, next++);
            moment += link.strength * link.rest_length * link.rest_length;
            degrees[link.a]++;
            degrees[link.b]++;
        }
        constraints->link_hash = rw_hash_bytes(constraints->link_hash, run, count * sizeof *run);
        while (count > 0)
            count = color_links(body, run, count, taken);
    }
    constraints->link_moment = (float)moment;
    constraints->link_eigenvalue = rw_link_eigenvalue(state);
    constraints->max_degree = 0;
    for (uint32_t node = 0; node < state->node_count; node++)
        constraints->max_degree = rw_max(constraints->max_degree, (float)degrees[node]);
    rw_free(degrees);
    rw_free(run);
    rw_free(taken);
}

double rw_cell_volume(const uint32_t *cell, const rw_vector *positions, size_t stride)
{
    rw_vector corners[RW_DIM + 1];
    RW_EACH (k, RW_DIM + 1)
        memcpy(&corners[k], (const char *)positions + cell[k] * stride, sizeof *corners);
    RW_EACH_AXIS (k)
        corners[k + 1] = rw_sub(corners[k + 1], corners[0]);
    return rw_signed_volume(corners + 1) / rw_cells_in_a_cube();
}

// By Newton's method from above, since pow differs between machines.
float rw_cell_size(float volume)
{
    double product = fabsf(volume) * rw_cells_in_a_cube();
    int exponent;
    (void)frexp(product, &exponent);
    double root = ldexp(1, exponent > 0 ? (exponent + RW_DIM - 1) / RW_DIM : exponent / RW_DIM);
    for (bool settled = false; !settled;) {
        double power = 1;
        RW_EACH (i, RW_DIM - 1)
            power *= root;
        double step = (root - product / power) / RW_DIM;
        root -= step;
        settled = !(step > 1e-5 * root);
    }
    return (float)root;
}

static uint32_t root_of(uint32_t *parents, uint32_t node)
{
    while (parents[node] != node)
        node = parents[node] = parents[parents[node]];
    return node;
}

static bool has_shape(const rw_soft_state *state)
{
    uint32_t *parents = rw_allocate(state->node_count * sizeof *parents);
    uint32_t pieces = state->node_count;
    for (uint32_t node = 0; node < state->node_count; node++)
        parents[node] = node;
    double volume = 0, misfit = 0;
    for (uint32_t i = 0; i < state->cell_volumes.count; i++) {
        const uint32_t *cell = rw_cell_at(state, i);
        RW_EACH_AXIS (k) {
            uint32_t a = root_of(parents, cell[0]), b = root_of(parents, cell[k + 1]);
            pieces -= a != b;
            parents[b] = a;
        }
        double wanted = state->cell_volumes.items[i];
        volume += fabs(wanted);
        misfit += fabs(rw_cell_volume(cell, state->rest_positions, sizeof(rw_vector)) - wanted);
    }
    rw_free(parents);
    return pieces == 1 && misfit < 0.5 * volume;
}

static void put_cell(rw_soft_constraints *constraints, const uint32_t *cell, float volume)
{
    rw_cell_batch *batch = &constraints->cells.items[constraints->cell_count / RW_BATCH];
    uint32_t lane = constraints->cell_count++ % RW_BATCH;
    RW_EACH (k, RW_DIM + 1) {
        batch->corners[k][lane] = offset_of(cell[k < 2 && volume < 0 ? 1 - k : k]);
        constraints->cells_at_node[cell[k]]++;
    }
    batch->size[lane] = rw_cell_size(volume);
}

void rw_batch_cells(rw_soft_body *body)
{
    const rw_soft_state *state = &body->state;
    rw_soft_constraints *constraints = &body->constraints;
    uint32_t count = state->cell_volumes.count;
    rw_free(constraints->cells_at_node);
    constraints->cells_at_node = rw_allocate(state->node_count * sizeof(float));
    rw_reserve(&constraints->cells, (count + RW_BATCH - 1) / RW_BATCH);
    constraints->cell_count = 0;
    // Neighbours in the list share nodes, and would wait for each other's sums. So each lane gets
    // a stretch of its own.
    uint32_t stretch = (count + RW_BATCH - 1) / RW_BATCH;
    for (uint32_t start = 0; start < stretch; start++)
        for (uint32_t i = start; i < count; i += stretch)
            if (state->cell_volumes.items[i] != 0)
                put_cell(constraints, rw_cell_at(state, i), state->cell_volumes.items[i]);
    constraints->cells.count = (constraints->cell_count + RW_BATCH - 1) / RW_BATCH;
    for (uint32_t spare = constraints->cell_count; spare % RW_BATCH != 0; spare++) {
        rw_cell_batch *last = &constraints->cells.items[spare / RW_BATCH];
        RW_EACH (k, RW_DIM + 1)
            last->corners[k][spare % RW_BATCH] = offset_of(state->node_count);
        last->size[spare % RW_BATCH] = 1;
    }
    constraints->cell_eigenvalue =
        eigenvalue_bound(state, constraints->cells_at_node) / (float)rw_cells_in_a_cube();
    constraints->has_shape = has_shape(state);

    uint64_t hash = rw_hash_floats(count, state->cell_volumes.items, count * sizeof(float));
    hash = rw_hash_bytes(hash, state->cells.items, state->cells.count * sizeof(uint32_t));
    hash = rw_hash_bytes(hash, state->faces.items, state->faces.count * sizeof(uint32_t));
    hash = rw_hash_floats(hash, state->masses, state->node_count * sizeof(float));
    constraints->cell_hash =
        rw_hash_floats(hash, state->rest_positions, state->node_count * sizeof(rw_vector));
}

float rw_matrix_steps(const rw_world *world, float stiffness, float link_eigenvalue)
{
    return sqrtf(stiffness * link_eigenvalue) * world->tick_time / RW_MATRIX_PHASE;
}

float rw_implicit_share(const rw_soft_state *state)
{
    float damping = state->settings.damping;
    return rw_min((state->model == RW_XPBD ? damping : 1 - damping) / RW_IMPLICIT_DAMPING, 1);
}

uint32_t rw_steps_of(const rw_world *world, const rw_soft_body *body)
{
    const rw_soft_settings *settings = &body->state.settings;
    const rw_soft_constraints *constraints = &body->constraints;
    float eigenvalue =
        constraints->link_eigenvalue + settings->volume_stiffness * constraints->cell_eigenvalue;
    float wanted = sqrtf(settings->stiffness * eigenvalue) * world->tick_time / RW_XPBD_PHASE;
    float steps = settings->substeps ? (float)settings->substeps : rw_min(wanted, RW_XPBD_STEPS);
    steps = rw_max(steps,
                   sqrtf(1 - rw_implicit_share(&body->state)) * rw_min(wanted, RW_EXPLICIT_STEPS));
    if (body->state.model == RW_MATRIX)
        steps = rw_max(steps,
                       rw_matrix_steps(world, settings->stiffness, constraints->link_eigenvalue));
    return (uint32_t)rw_max(ceilf(steps / (float)world->def.substeps), 1);
}

void rw_soft_constraints_free(rw_soft_constraints *constraints)
{
    rw_free(constraints->links.items);
    rw_free(constraints->cells.items);
    rw_free(constraints->cells_at_node);
}
