/// The events of soft bodies, from what each touches in one tick and the next.
#ifndef RW_SOFT_EVENTS_H
#define RW_SOFT_EVENTS_H

#include "soft/body.h"

/// Notes the touch of another body, if the contacts from `first` on make one.
void rw_note_touch(rw_world *world, const rw_soft_body *body, rw_touch other, uint32_t first);

/// Makes what has been noted the body's touches, and ends those that it no longer has.
void rw_close_touches(rw_world *world, rw_soft_body *body);

#endif
