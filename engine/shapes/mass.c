#include "shapes/mass.h"

#include "algebra/dual.h"

/// Relative to a shape's size, what is no more than the rounding of its points.
static const double ROUNDING = 2e-6;

static void add_square(rw_dvec *matrix, rw_dvec v, double weight)
{
    for (int i = 0; i < RW_DIM; i++)
        matrix[i] = rw_dvec_add_scaled(matrix[i], v, weight * v.c[i]);
}

void rw_mass_add_cone(rw_mass *mass, const rw_vector *corners)
{
    rw_vector edges[RW_DIM];
    for (int k = 0; k < RW_DIM; k++)
        edges[k] = rw_from_dvec(rw_dvec_sub(rw_to_dvec(corners[k]), mass->origin));
    double volume = fabs(rw_signed_volume(edges));
    for (int k = 2; k <= RW_DIM; k++)
        volume /= k;
    double weight = volume / ((RW_DIM + 1) * (RW_DIM + 2));
    rw_dvec sum = {0};
    for (int k = 0; k < RW_DIM; k++) {
        sum = rw_dvec_add_scaled(sum, rw_to_dvec(edges[k]), 1);
        add_square(mass->second, rw_to_dvec(edges[k]), weight);
    }
    add_square(mass->second, sum, weight);
    mass->first = rw_dvec_add_scaled(mass->first, sum, volume / (RW_DIM + 1));
    mass->volume += volume;
}

void rw_mass_add_shape(rw_mass *mass, const rw_shape *shape, const rw_pose *pose)
{
    rw_dvec centre = rw_dvec_sub(rw_to_dvec(rw_to_world(pose, shape->centre)), mass->origin);
    mass->volume += shape->volume;
    mass->first = rw_dvec_add_scaled(mass->first, centre, shape->volume);
    add_square(mass->second, centre, shape->volume);
    for (int i = 0; i < RW_DIM; i++)
        add_square(mass->second, rw_to_dvec(rw_rotate(&pose->frame, shape->principal.axes[i])),
                   shape->volume * shape->variances.c[i]);
}

static void rotate_pair(double *x, double *y, double c, double s)
{
    double turned = c * *x - s * *y;
    *y = s * *x + c * *y;
    *x = turned;
}

/// One of Jacobi's rotations, which clears entry (i, j). Returns false if that is clear already.
static bool clear_entry(rw_dvec *matrix, rw_dvec *axes, int i, int j)
{
    double entry = matrix[i].c[j];
    if (entry * entry <= ROUNDING * ROUNDING * matrix[i].c[i] * matrix[j].c[j] || entry == 0)
        return false;
    double cotangent = (matrix[j].c[j] - matrix[i].c[i]) / (2 * entry); // of twice the angle
    double tangent = copysign(1, cotangent) / (fabs(cotangent) + sqrt(cotangent * cotangent + 1));
    double c = 1 / sqrt(tangent * tangent + 1), s = tangent * c;
    for (int k = 0; k < RW_DIM; k++) {
        rotate_pair(&matrix[i].c[k], &matrix[j].c[k], c, s);
        rotate_pair(&axes[i].c[k], &axes[j].c[k], c, s);
    }
    for (int k = 0; k < RW_DIM; k++)
        rotate_pair(&matrix[k].c[i], &matrix[k].c[j], c, s);
    return true;
}

bool rw_find_principal_axes(rw_dvec *matrix, rw_frame *frame)
{
    rw_dvec axes[RW_DIM];
    for (int i = 0; i < RW_DIM; i++)
        axes[i] = rw_to_dvec(rw_axis(i));
    int sweeps = 0;
    for (bool turned = true; turned && sweeps < 64; sweeps++) {
        turned = false;
        for (int p = 0; p < RW_PLANES; p++)
            turned |= clear_entry(matrix, axes, rw_low_axis(p), rw_high_axis(p));
    }
    for (int i = 0; i < RW_DIM; i++)
        frame->axes[i] = rw_from_dvec(axes[i]);
    return sweeps > 1;
}

void rw_shape_set_mass(rw_shape *shape, const rw_mass *mass)
{
    rw_dvec offset = rw_dvec_scale(mass->first, 1 / mass->volume), matrix[RW_DIM];
    for (int i = 0; i < RW_DIM; i++)
        matrix[i] = rw_dvec_scale(mass->second[i], 1 / mass->volume);
    add_square(matrix, offset, -1);
    rw_dvec centre = rw_dvec_add_scaled(mass->origin, offset, 1);
    for (int i = 0; i < RW_DIM; i++)
        if (centre.c[i] * centre.c[i] < ROUNDING * ROUNDING * matrix[i].c[i])
            centre.c[i] = 0;
    shape->volume = mass->volume;
    shape->centre = rw_from_dvec(centre);
    shape->skewed = rw_find_principal_axes(matrix, &shape->principal);
    rw_vector variances;
    for (int i = 0; i < RW_DIM; i++) {
        // A turned needle's width is lost in the rounding of its length, and must stay positive.
        variances.c[i] = (float)fmax(matrix[i].c[i], 0.01 * RW_MIN_SIZE * RW_MIN_SIZE);
        for (int j = 0; j < i; j++)
            if (fabsf(variances.c[i] - variances.c[j]) < ROUNDING * variances.c[j])
                variances.c[i] = variances.c[j];
    }
    rw_shape_set_variances(shape, variances);
}

void rw_shape_set_variances(rw_shape *shape, rw_vector variances)
{
    shape->variances = variances;
    shape->isotropic = true;
    for (int p = 0; p < RW_PLANES; p++) {
        shape->moments.c[p] = variances.c[rw_low_axis(p)] + variances.c[rw_high_axis(p)];
        shape->isotropic &= shape->moments.c[p] == shape->moments.c[0];
    }
}
