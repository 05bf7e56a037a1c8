#include "world/body.h"

#include <string.h>

#include "dynamics/contact_set.h"
#include "dynamics/inertia.h"

/// Rows are aligned, so that none lies across more cache lines than it must.
static void *grow_rows(void *rows, size_t size, uint32_t count, uint32_t capacity)
{
    void *grown = rw_copy_aligned(rows, count * size, capacity * size);
    rw_free(rows);
    return grown;
}

static void fit_rows(rw_bodies *bodies, uint32_t kept)
{
    if (bodies->row_capacity >= bodies->all.capacity)
        return;
#define GROW(rows)                                                                                 \
    bodies->rows = grow_rows(bodies->rows, sizeof *bodies->rows, kept, bodies->all.capacity);
    RW_EACH_ROW_ARRAY(GROW)
    bodies->row_capacity = bodies->all.capacity;
}

static void clear_rows(rw_bodies *bodies, uint32_t first, uint32_t count)
{
#define CLEAR(rows) memset(&bodies->rows[first], 0, count * sizeof *bodies->rows);
    CLEAR(all.items)
    RW_EACH_ROW_ARRAY(CLEAR)
}

uint32_t rw_bodies_alloc_slot(rw_bodies *bodies)
{
    uint32_t slot = rw_pool_alloc(&bodies->all);
    fit_rows(bodies, slot);
    clear_rows(bodies, slot, 1);
    return slot;
}

void rw_bodies_resize(rw_bodies *bodies, uint32_t count)
{
    uint32_t before = bodies->all.count;
    rw_reserve(&bodies->all, count);
    fit_rows(bodies, before);
    if (count > before)
        clear_rows(bodies, before, count - before);
    bodies->all.count = count;
}

rw_bodies rw_bodies_make(void)
{
    rw_bodies bodies = {0};
    for (int i = 0; i < RW_VACANT_SLOTS; i++)
        rw_bodies_alloc_slot(&bodies);
    return bodies;
}

void rw_body_free(rw_body *body)
{
    rw_free(body->name);
    rw_free(body->group);
    rw_color_set_free(&body->used_colors[0]);
    rw_color_set_free(&body->used_colors[1]);
}

void rw_bodies_release_slot(rw_bodies *bodies, uint32_t slot)
{
    bodies->anisotropic_count -= bodies->inverse_masses[slot].angular < 0;
    bodies->conveyor_count -= bodies->all.items[slot].conveys;
    rw_body_free(&bodies->all.items[slot]);
    clear_rows(bodies, slot, 1);
    rw_pool_release(&bodies->all, slot);
}

void rw_bodies_free(rw_bodies *bodies)
{
    for (uint32_t slot = 0; slot < bodies->all.count; slot++)
        rw_body_free(&bodies->all.items[slot]);
#define FREE(rows) rw_free(bodies->rows);
    RW_EACH_ROW_ARRAY(FREE)
    rw_free(bodies->all.items);
}

static float limiter(float length, float limit)
{
    return length > 0.9999f * limit ? 0.9999f * limit / length : 1;
}

void rw_limit_motion(rw_body *body, rw_motion *velocity)
{
    float spin_scale = limiter(rw_bivector_length(velocity->angular), RW_MAX_SPIN);
    velocity->linear =
        rw_scale(velocity->linear, limiter(rw_length(velocity->linear), RW_MAX_SPEED));
    velocity->angular = rw_bivector_scale(velocity->angular, spin_scale);
    body->momentum = rw_bivector_scale(body->momentum, spin_scale);
}

rw_frame rw_principal_axes(const rw_body *body)
{
    if (!body->shape->skewed)
        return body->pose.frame;
    return rw_compose(&body->pose, &(rw_pose){.frame = body->shape->principal}).frame;
}

rw_bivector rw_angular_momentum(const rw_body *body, rw_bivector spin)
{
    if (body->shape->isotropic)
        return rw_bivector_scale(spin, body->shape->moments.c[0]);
    rw_frame principal = rw_principal_axes(body);
    return rw_momentum_of_spin(&principal, body->shape->moments, spin);
}

void rw_update_surface_velocity(rw_bodies *bodies, uint32_t slot)
{
    const rw_body *body = &bodies->all.items[slot];
    bodies->surface_velocities[slot].vector = rw_rotate(&body->pose.frame, body->surface_velocity);
}

void rw_update_inverse_mass(rw_bodies *bodies, uint32_t slot)
{
    const rw_body *body = &bodies->all.items[slot];
    const rw_shape *shape = body->shape;
    rw_inverse_mass inverse_mass = {.c = {0}};
    rw_inertia inverse = {0};
    if (body->kind == RW_DYNAMIC && !body->held) {
        RW_EACH_AXIS (i)
            inverse_mass.linear.c[i] = body->locked_axes >> i & 1 ? 0 : 1 / body->mass;
        if (shape->isotropic) {
            RW_EACH_PLANE (p)
                RW_ENTRY(&inverse, p, p) = 1 / (body->mass * shape->moments.c[0]);
        } else {
            rw_frame principal = rw_principal_axes(body);
            inverse = rw_inverse_inertia(&principal, shape->moments, body->mass);
        }
        rw_lock_planes(&inverse, body->locked_planes);
        bool alike = body->locked_planes == (1U << RW_PLANES) - 1 ||
                     (shape->isotropic && body->locked_planes == 0);
        inverse_mass.angular = alike && body->locked_axes == 0 ? inverse.c[0] : -1;
    }
    int change = (inverse_mass.angular < 0) - (bodies->inverse_masses[slot].angular < 0);
    if (change != 0) // which it never does on a worker's thread
        bodies->anisotropic_count += change;
    bodies->inverse_masses[slot] = inverse_mass;
    bodies->inertias[slot].inverse = inverse;
}

rw_motion rw_apply_locks(const rw_body *body, rw_motion motion)
{
    uint64_t locks = body->locked_axes | (uint64_t)body->locked_planes << RW_DIM;
    for (int i = 0; locks >> i != 0; i++)
        if (locks >> i & 1)
            motion.c[i] = 0;
    return motion;
}
