/// The columns of an Observation.
#ifndef SERVER_SIM_CONVERT_OBSERVER_H
#define SERVER_SIM_CONVERT_OBSERVER_H

#include "sim/convert/converter.h"

/// An Observation while it is filled. Threads may fill the rows of different worlds at once.
typedef struct observer {
    const msg_Observe *wanted;
    msg_Observation seen;
    bool *missing_bodies, *missing_joints, *missing_contacts; ///< by row
} observer;

observer observer_make(const msg_Lockstep *lockstep, uint32_t dimension, arena *memory);

void observer_read(const observer *self, const rw_world *physics, size_t world_index);

msg_Observation observer_finish(observer *self, arena *memory);

#endif
