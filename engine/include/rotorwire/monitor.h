/// Finding out what makes a step slow, and breaking off one that is too slow.
///
/// Bodies and joints are told apart here by a number of the caller's, so that it can group them.
/// That is 0 until it is set, and is in neither the hash nor the progress.
#ifndef ROTORWIRE_MONITOR_H
#define ROTORWIRE_MONITOR_H

#include "rotorwire/world.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Of a rigid or a soft body, and of a joint. An id that is not there reads as 0 and is not set.
uint64_t rw_world_user_data(const rw_world *world, uint32_t id);
void rw_world_set_user_data(rw_world *world, uint32_t id, uint64_t data);
uint64_t rw_world_joint_user_data(const rw_world *world, uint32_t id);
void rw_world_set_joint_user_data(rw_world *world, uint32_t id, uint64_t data);

/// Called after each small piece of a step, from any of its threads, with the user data of the two
/// bodies that the piece was about. `solving` says that it was about all of them instead, in the
/// shares that rw_world_visit_work tells. It returns whether to go on.
typedef bool rw_monitor(void *context, bool solving, uint64_t a, uint64_t b);

/// As rw_world_step. If it returns false the monitor broke it off, and the world is fit only for
/// rw_world_visit_work, for rewinding and for being destroyed. The monitor may be NULL.
bool rw_world_step_monitored(rw_world *world, rw_monitor *monitor, void *context);

/// `work` is a rough guess in units of the world's own. For a body or a joint, `b` is `a`.
typedef void rw_work_visitor(void *context, uint64_t a, uint64_t b, float work);

/// Visits each body, pair of bodies and joint that is awake.
void rw_world_visit_work(const rw_world *world, rw_work_visitor *visit, void *context);

#ifdef __cplusplus
}
#endif

#endif
