/// The goal is that of Müller, Heidelberger, Teschner and Gross's shape matching.
#include "soft/inversion.h"

#include "soft/tuning.h"

enum {
    SWEEPS = 8,
    /// A pinned node counts as this many, so that the shape is fitted to the pins.
    PIN_WEIGHT = 10000,
};

void rw_watch_crushing(const rw_world *world, rw_soft_body *body)
{
    rw_soft_state *state = &body->state;
    if (state->recovering > 0)
        state->recovering--;
    else if (body->constraints.has_shape && state->settings.volume_stiffness > 0 &&
             (float)body->crushed > RW_CRUSHED_SHARE * (float)body->constraints.cell_count)
        state->recovering = (uint32_t)ceilf(RW_RECOVERY_TIME / world->tick_time);
}

static void turn_pair(rw_vector *a, rw_vector *b, float cosine, float sine)
{
    rw_vector turned = rw_add_scaled(rw_scale(*a, cosine), *b, sine);
    *b = rw_add_scaled(rw_scale(*b, cosine), *a, -sine);
    *a = turned;
}

/// The rotation whose axes lie most along these images of the axes. It is made of the best turn in
/// one plane after another, so it is never a reflection.
static rw_frame nearest_rotation(const rw_frame *images)
{
    rw_frame frame = rw_identity_frame();
    for (int turn = 0; turn < SWEEPS * RW_PLANES; turn++) {
        int i = rw_low_axis(turn % RW_PLANES), j = rw_high_axis(turn % RW_PLANES);
        rw_vector *a = &frame.axes[i], *b = &frame.axes[j];
        double along = rw_dot(*a, images->axes[i]) + rw_dot(*b, images->axes[j]);
        double across = rw_dot(*b, images->axes[i]) - rw_dot(*a, images->axes[j]);
        double length = sqrt(along * along + across * across);
        // The mirror image of a cube fits many rotations alike, and rounding must not choose.
        if (length > 1e-3 * (rw_length(images->axes[i]) + rw_length(images->axes[j])))
            turn_pair(a, b, (float)(along / length), (float)(across / length));
    }
    return frame;
}

static float weight_of(const rw_soft_state *state, uint32_t node)
{
    return state->masses[node] * (state->particles[node].inverse_mass > 0 ? 1.0f : PIN_WEIGHT);
}

void rw_match_shape(const rw_world *world, rw_soft_body *body)
{
    rw_soft_state *state = &body->state;
    double total = 0;
    for (uint32_t node = 0; node < state->node_count; node++)
        total += weight_of(state, node);
    rw_vector centre = {0}, rest_centre = {0}, velocity = {0};
    for (uint32_t node = 0; node < state->node_count; node++) {
        float share = (float)(weight_of(state, node) / total);
        centre = rw_add_scaled(centre, state->particles[node].position, share);
        rest_centre = rw_add_scaled(rest_centre, state->rest_positions[node], share);
        velocity = rw_add_scaled(velocity, state->particles[node].velocity, share);
    }
    rw_frame images = {0};
    for (uint32_t node = 0; node < state->node_count; node++) {
        rw_vector arm = rw_scale(rw_sub(state->particles[node].position, centre),
                                 (float)(weight_of(state, node) / total));
        RW_EACH_AXIS (i)
            images.axes[i] = rw_add_scaled(images.axes[i], arm,
                                           state->rest_positions[node].c[i] - rest_centre.c[i]);
    }
    rw_pose goal = {centre, nearest_rotation(&images)};
    float rate = rw_min(RW_RECOVERY_POWER / ((float)state->recovering * world->tick_time),
                        rw_min(RW_RECOVERY_RATE, 1 / world->substep_time));
    for (uint32_t node = 0; node < state->node_count; node++) {
        rw_particle *particle = &state->particles[node];
        rw_vector arm =
            rw_scale(rw_sub(state->rest_positions[node], rest_centre), state->settings.rest_scale);
        if (particle->inverse_mass > 0)
            particle->velocity =
                rw_add_scaled(velocity, rw_sub(rw_to_world(&goal, arm), particle->position), rate);
    }
}
