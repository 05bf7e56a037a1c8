/// The events of soft bodies, from what each touches in one tick and the next.
#ifndef RW_SOFT_EVENTS_H
#define RW_SOFT_EVENTS_H

#include "soft/body.h"

/// Notes the touch of another body, if the contacts from `first` on make one.
void rw_note_touch(rw_world *world, const rw_soft_body *body, rw_touch other, uint32_t first);

/// Makes what has been noted the body's touches, and ends those that it no longer has.
void rw_close_touches(rw_world *world, rw_soft_body *body);

/// Sums what the body does to another in this tick: by its contacts from `first` on, and its last
/// pair.
void rw_watch_for_hit(rw_soft_body *body, uint32_t other, uint32_t first);

/// The contact's points, of this mass, meet faster than what presses them together accounts for.
void rw_note_impact(rw_soft_body *body, const rw_soft_contact *contact, float mass);

/// At the end of a tick.
void rw_report_soft_hits(rw_world *world, const rw_soft_body *body);

#endif
