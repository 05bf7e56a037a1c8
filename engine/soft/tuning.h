/// The constants that shape the simulation of soft bodies.
#ifndef RW_SOFT_TUNING_H
#define RW_SOFT_TUNING_H

#include "core/tuning.h"

/// rad. How far the fastest vibration of a MATRIX body may turn in a step. It would be stable up to
/// 1.4; at this its period is right to 1%.
#define RW_MATRIX_PHASE 0.5f

/// s. The furthest that a MATRIX body looks ahead, so that no smoothing makes a length overflow.
#define RW_MATRIX_LEAD 1e3f

/// rad. The same for XPBD, whose networks grow softer than their links as this passes 1.
#define RW_XPBD_PHASE 0.5f

/// The most steps a tick that the engine gives XPBD unasked.
#define RW_XPBD_STEPS 16

/// XPBD's steps are implicit, and so lose energy. Below this damping they turn explicit by degrees,
/// and for that they get up to this many.
#define RW_IMPLICIT_DAMPING 0.05f
#define RW_EXPLICIT_STEPS 64

/// rad. The most that explicit links may turn a vibration in a step. They are softened to that.
#define RW_EXPLICIT_PHASE 1.0f

/// 1/s. The share of an overlap, or of an attachment's gap, that is closed in a second.
#define RW_SOFT_PUSH_RATE 40.0f

/// Rounds over the contacts in a step, and in the first of a tick, when they have no impulses yet.
#define RW_GRIP_ROUNDS 2
#define RW_COLD_GRIP_ROUNDS 10

/// m/s. A soft body rests while no node is faster. It is below the speed for rigid bodies, since
/// one that still swings would be frozen away from where it belongs.
#define RW_SOFT_SLEEP_SPEED 0.01f

/// Nor does it rest if a node gets as far as RW_STILL_SPEED would take it. One that keeps this share
/// of its speed throughout may get only the second share of that way.
#define RW_SOFT_COASTING_SHARE 0.98f
#define RW_COASTING_WAY 0.01f

/// A tick's impulse between two bodies is a hit if what struck brought this share of it.
#define RW_HIT_SHARE 0.02f

/// A cell is crushed below this share of its volume.
#define RW_CRUSHED_VOLUME 0.1f

/// A body with more than this share of its cells crushed is led back to its shape.
#define RW_CRUSHED_SHARE 0.1f

/// s. For how long it is led. The way that is left shrinks as this power of the time that is left,
/// but by no more than this rate, in 1/s.
#define RW_RECOVERY_TIME 0.6f
#define RW_RECOVERY_POWER 3.0f
#define RW_RECOVERY_RATE 40.0f

/// How often a contact is moved along the way, toward where it will be made.
#define RW_APPROACH_ROUNDS 4

/// Parts of one body that are within this many skins at rest do not collide.
#define RW_NEIGHBOUR_SKINS 3.0f

/// A point inside a solid is pushed out from as deep as this share of its thickness.
#define RW_RESCUE_DEPTH 0.3f

/// An impulse at a point reaches this share of the body's diagonal past the nearest node.
#define RW_IMPULSE_REACH 0.25f

#endif
