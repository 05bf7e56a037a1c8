/// Building a soft body's surface and its tree, and fitting that to the nodes.
#ifndef RW_SOFT_SURFACE_H
#define RW_SOFT_SURFACE_H

#include "soft/body.h"

void rw_build_surface(rw_soft_body *body);

/// Makes each branch cover its elements, without their skin, as they will move in a tick apart from
/// the whole body's shift. It is quick if they already do.
void rw_fit_surface(rw_soft_body *body);

/// Makes them cover the targets only where these are now, in the middle of a tick.
void rw_fit_surface_in_place(rw_soft_body *body);

/// It is quick if they have been listed.
void rw_list_features(rw_soft_body *body);

void rw_surface_free(rw_soft_surface *surface);

#endif
