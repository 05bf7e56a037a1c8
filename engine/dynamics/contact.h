/// A contact, as the solver keeps it from tick to tick. With RW_LANES this is a block of contacts.
#ifndef RW_DYNAMICS_CONTACT_H
#define RW_DYNAMICS_CONTACT_H

#include "algebra/bivector.h"

typedef struct rw_contact_point {
    rw_vector offset; ///< from the anchors, at right angles to the normal
    rw_real separation;
    rw_real impulse; ///< in a substep, as are all impulses here; they act on b, and against a
} rw_contact_point;

typedef struct rw_contact {
    rw_word a, b; ///< body slots; if one body is not dynamic, it is a
    rw_word pair;
    rw_word count; ///< of points; the others are all zeros
    rw_vector normal;
    rw_vector anchor_a, anchor_b; ///< the middle of the points, from each centre of mass
    rw_real friction;
    rw_real restitution;
    rw_real rolling_lever; ///< m: the most torque against rolling, for a unit of load
    rw_vector friction_impulse;
    rw_bivector twist_impulse;
    rw_bivector rolling_impulse;
    rw_contact_point points[RW_MAX_POINTS];
} rw_contact;

/// The size of a contact that has room for only so many points.
RW_INLINE size_t rw_contact_size(uint32_t points)
{
    return offsetof(rw_contact, points) + points * sizeof(rw_contact_point);
}

#endif
