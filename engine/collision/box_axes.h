/// The axes that can separate two boxes and are the normal of no facet.
#ifndef RW_COLLISION_BOX_AXES_H
#define RW_COLLISION_BOX_AXES_H

#include "algebra/frame.h"

/// Looks for an axis with a gap wider than `*separation`, and writes the best one and its gap. The
/// pose of b and the normal, from a to b, are in a's frame. It stops at a gap wider than `enough`.
bool rw_find_box_axis(rw_vector half_a, rw_vector half_b, const rw_pose *b, float enough,
                      rw_vector *normal, float *separation);

#endif
