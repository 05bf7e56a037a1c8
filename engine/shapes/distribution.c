/// The inertia of any body takes a spin B to S B + B S, where S is the integral of x x^T over its
/// mass: its second moments. So a given inertia is checked, lifted and diagonalised by way of S.
#include "shapes/distribution.h"

#include "core/check.h"
#include "core/hash.h"
#include "core/symmetric.h"
#include "shapes/build.h"
#include "shapes/mass.h"

/// Of the trace of S: how far an inertia that was typed with three digits may be from a real one.
static const double TOLERANCE = 0.005;

/// Of the same: the least moment. With less, the inverse of a turned rod's is lost in rounding.
static const double THINNEST = 2e-5;

/// m^2, for each kg: that of the thinnest shape.
static const double LEAST_MOMENT = 0.02 * RW_MIN_SIZE * RW_MIN_SIZE;

/// The entry between e_i ^ e_j and e_k ^ e_l.
static double entry_of(const float *inertia, int i, int j, int k, int l)
{
    if (i == j || k == l)
        return 0;
    double entry = inertia[rw_symmetric_index(rw_plane_of(i, j), rw_plane_of(k, l))];
    return (i < j) == (k < l) ? entry : -entry;
}

/// How many axes an inertia of this length is for, or 0.
static int axes_of(uint32_t count)
{
    for (int axes = 2; axes <= RW_DIM; axes++)
        if (count == RW_TRIANGLE(rw_plane_count(axes)))
            return axes;
    return 0;
}

/// Replaces the rows and columns of the first axes with those that fit the inertia best, and
/// returns their trace. One plane does not tell how its two axes share it, so they keep their
/// proportions.
static double fit_second_moments(const float *inertia, int axes, double mass, rw_dvec *second)
{
    double trace = 0, before = second[0].c[0] + second[1].c[1];
    for (uint32_t p = 0; p < rw_plane_count(axes); p++)
        trace += inertia[rw_symmetric_index(p, p)] / (mass * (axes - 1));
    for (int i = 0; i < axes; i++) {
        for (int k = 0; k < RW_DIM; k++) {
            double sum = i == k ? -trace : 0;
            for (int j = 0; j < axes && k < axes; j++)
                sum += entry_of(inertia, i, j, k, j) / mass;
            if (k >= axes)
                second[i].c[k] = second[k].c[i] = 0;
            else
                second[i].c[k] = axes > 2 ? sum / (axes - 2) : second[i].c[k] * trace / before;
        }
    }
    return trace;
}

/// From 4D on an inertia has more numbers than S, so most symmetric matrices are none.
static rw_status check_form(const float *inertia, int axes, double mass, const rw_dvec *second,
                            double slack, rw_error *error)
{
    for (int p = 0; p < (int)rw_plane_count(axes); p++) {
        for (int q = 0; q <= p; q++) {
            int i = rw_low_axis(p), j = rw_high_axis(p), k = rw_low_axis(q), l = rw_high_axis(q);
            double fitted = (j == l) * second[i].c[k] + (i == k) * second[j].c[l] -
                            (j == k) * second[i].c[l] - (i == l) * second[j].c[k];
            size_t at = rw_symmetric_index(p, q);
            if (fabs(inertia[at] / mass - fitted) > slack)
                return rw_fail(
                    error, RW_INVALID, "inertia",
                    "must take a spin B to S B + B S for some matrix S of second moments; "
                    "the nearest that does has %g at [%zu], not %g",
                    fitted * mass, at, inertia[at]);
        }
    }
    return RW_OK;
}

/// `second` is diagonal.
static rw_status check_moments(int axes, double mass, const rw_dvec *second, double slack,
                               rw_error *error)
{
    double least = INFINITY, next = INFINITY;
    for (int i = 0; i < axes; i++) {
        next = fmin(next, fmax(least, second[i].c[i]));
        least = fmin(least, second[i].c[i]);
    }
    if (least + next < -slack)
        return rw_fail(error, RW_INVALID, "inertia",
                       "must be positive, but has a principal moment of %g", (least + next) * mass);
    if (least < -slack)
        return rw_fail(error, RW_INVALID, "inertia",
                       "breaks the triangle inequality: one principal moment is more than the sum "
                       "of two others, by %g",
                       -2 * least * mass);
    return RW_OK;
}

static rw_status set_inertia(rw_shape *shape, const float *inertia, int axes, double mass,
                             rw_error *error)
{
    rw_mass own = {.origin = rw_to_dvec(shape->uniform->centre)};
    rw_mass_add_shape(&own, shape->uniform, &(rw_pose){.frame = rw_identity_frame()});
    rw_dvec *second = own.second;
    for (int i = 0; i < RW_DIM; i++)
        second[i] = rw_dvec_scale(second[i], 1 / own.volume);

    for (uint32_t p = 0; p < rw_plane_count(axes); p++)
        if (inertia[rw_symmetric_index(p, p)] < 0)
            return rw_fail(error, RW_INVALID, "inertia",
                           "must be positive, but has %g on its diagonal",
                           inertia[rw_symmetric_index(p, p)]);
    double trace = fit_second_moments(inertia, axes, mass, second);
    if (trace == 0)
        return rw_fail(error, RW_INVALID, "inertia", "must be positive, but its diagonal is zero");
    if (trace > (double)RW_MAX_SIZE * RW_MAX_SIZE)
        return rw_fail(error, RW_INVALID, "inertia", "would spread %g kg over more than %g m", mass,
                       RW_MAX_SIZE);
    RW_TRY(check_form(inertia, axes, mass, second, TOLERANCE * trace, error));
    shape->skewed = rw_find_principal_axes(second, &shape->principal);
    RW_TRY(check_moments(axes, mass, second, TOLERANCE * trace, error));

    shape->isotropic = true;
    for (int p = 0; p < RW_PLANES; p++) {
        int i = rw_low_axis(p), j = rw_high_axis(p);
        shape->moments.c[p] =
            (float)fmax(second[i].c[i] + second[j].c[j], fmax(THINNEST * trace, LEAST_MOMENT));
        shape->isotropic &= shape->moments.c[p] == shape->moments.c[0];
    }
    return RW_OK;
}

/// Keeps it as it is for the body's mass, so that a body that is read back and added is the same.
static rw_status take_inertia(rw_shape *shape, const rw_mass_def *def, float mass, rw_error *error)
{
    uint32_t count = def->inertia_count;
    int axes = def->inertia ? axes_of(count) : 0;
    if (axes == 0)
        return rw_fail(error, RW_INVALID, "inertia",
                       "has %u numbers, but takes %d in %dD, or as many as in a lower dimension",
                       count, RW_TRIANGLE(RW_PLANES), RW_DIM);
    if (def->inertia_mass != 0)
        RW_TRY(rw_check_number(error, "inertia_mass", def->inertia_mass, RW_MIN_MASS, RW_MAX_MASS));
    float inertia[RW_TRIANGLE(RW_PLANES)] = {0};
    double growth = def->inertia_mass != 0 ? (double)mass / def->inertia_mass : 1;
    for (uint32_t k = 0; k < count; k++)
        inertia[k] = (float)(def->inertia[k] * growth);
    RW_TRY(rw_check_numbers(error, "inertia", inertia, count, -1e30, 1e30));
    RW_TRY(set_inertia(shape, inertia, axes, mass, error));

    shape->distribution.inertia = rw_copy(inertia, count * sizeof *inertia);
    shape->distribution.inertia_count = count;
    shape->distribution.inertia_mass = mass;
    shape->hash = rw_hash_floats(shape->hash, inertia, count * sizeof *inertia);
    shape->hash = rw_hash_floats(shape->hash, &mass, sizeof mass);
    return RW_OK;
}

rw_status rw_distribute_mass(rw_shape *shape, const rw_mass_def *def, float mass, rw_error *error)
{
    if (shape->static_only)
        return rw_fail(error, RW_INVALID, def->has_center ? "center_of_mass" : "inertia",
                       "is not for a shape that has no finite volume");
    shape->hash = rw_hash_integer(shape->hash, 2 * def->inertia_count + def->has_center);
    if (def->has_center) {
        RW_TRY(rw_check_numbers(error, "center_of_mass", def->center, RW_DIM, -RW_MAX_SIZE,
                                RW_MAX_SIZE));
        shape->centre = rw_vector_from(def->center);
        shape->swept_by_parts = shape->distribution.has_center = true;
        rw_vector_write(shape->centre, shape->distribution.center);
        shape->hash = rw_hash_floats(shape->hash, &shape->centre, sizeof shape->centre);
    }
    if (def->inertia_count > 0)
        RW_TRY(take_inertia(shape, def, mass, error));
    rw_measure_from_centre(shape);
    return RW_OK;
}
