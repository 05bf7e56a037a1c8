/// What happened in a tick, to be read after it.
#ifndef ROTORWIRE_EVENTS_H
#define ROTORWIRE_EVENTS_H

#include "rotorwire/world.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Every begin gets its end and every enter its leave, also when a body is removed or changes
/// layer. Falling asleep ends nothing.
typedef enum rw_event_kind {
    RW_CONTACT_BEGIN, ///< two bodies came within 2 cm, less if they are small, or will meet in this
                      ///< tick
    RW_CONTACT_END,
    RW_CONTACT_HIT, ///< they met faster than what presses them together accounts for
    RW_SENSOR_ENTER,
    RW_SENSOR_LEAVE,
    RW_JOINT_BROKEN, ///< a is its body and b its base, and the point is its anchor
} rw_event_kind;

typedef struct rw_event {
    rw_event_kind kind;
    uint32_t a, b;                  ///< a is the sensor, or else the lower id
    float speed;                    ///< of a hit: how fast they approached
    float point[RW_MAX_DIMENSION];  ///< of a begin or a hit
    float normal[RW_MAX_DIMENSION]; ///< of a begin or a hit, from a to b
    uint32_t joint;                 ///< that broke
    float impulse;                  ///< of a hit: N s along the normal
} rw_event;

typedef struct rw_events {
    const uint32_t *escaped; ///< the bodies that left the bounds and are gone, by ascending id
    size_t escaped_count;
    const rw_event *items; ///< in the order in which they happened
    size_t count;
    const uint32_t *lost_joints; ///< that broke, or left with their body, by ascending id
    size_t lost_joint_count;
} rw_events;

/// The events of the last tick, and of the changes made just before it.
rw_events rw_world_events(const rw_world *world);

#ifdef __cplusplus
}
#endif

#endif
