/// What one input of a seat does to the physics.
#ifndef SERVER_SIM_EFFECTS_H
#define SERVER_SIM_EFFECTS_H

#include "sim/convert/converter.h"

static inline float input_min(const msg_SeatInput *input)
{
    return input->has_min ? input->min : -1;
}

static inline float input_max(const msg_SeatInput *input)
{
    return input->has_max ? input->max : 1;
}

/// Whether it has an amount that acts once for a press.
static inline bool input_is_trigger(const msg_SeatInput *input)
{
    return input->impulse.count > 0 || input->angular_impulse.count > 0 || input->jump != 0;
}

/// What must hold whatever becomes of its body or joint.
bool effect_check_form(converter *c, const msg_SeatInput *input);

/// Whether its body or joint, as that is now, takes all of its range. It changes nothing.
bool effect_check_target(converter *c, rw_world *physics, const msg_SeatInput *input);

/// Adds the lasting amounts for the next tick, and notes in `undo` what they replace. What the
/// target no longer takes is left out.
void effect_hold(rw_world *physics, const msg_SeatInput *input, float value, buffer *undo);

void effect_trigger(rw_world *physics, const msg_SeatInput *input, float value);

/// Gives the bodies and joints their own settings back.
void effects_undo(rw_world *physics, span undo);

#endif
