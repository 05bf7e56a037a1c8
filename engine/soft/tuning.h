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

/// XPBD's links and all cells take implicit steps, which lose energy. Within this of no damping the
/// steps turn explicit by degrees, and for that a tick gets up to this many.
#define RW_IMPLICIT_DAMPING 0.05f
#define RW_EXPLICIT_STEPS 64

/// rad. The most that explicit links may turn a vibration in a step. They are softened to that.
#define RW_EXPLICIT_PHASE 1.0f

/// 1/s. The share of an overlap, or of an attachment's gap, that is closed in a second.
#define RW_SOFT_PUSH_RATE 40.0f

/// Rounds over the contacts in a step, and in the first of a tick, when they have no impulses yet.
#define RW_SOFT_CONTACT_ROUNDS 2
#define RW_COLD_CONTACT_ROUNDS 10

/// m/s. A soft body rests while no node is faster. It is below the speed for rigid bodies, since
/// one that still swings would be frozen away from where it belongs.
#define RW_SOFT_SLEEP_SPEED 0.01f

/// m. Its rest begins anew when a node has come this far, or the second way if the body has not
/// slowed down. Both go with the root of its size, below a metre.
#define RW_RESTING_TRAVEL 0.003f
#define RW_COASTING_TRAVEL 5e-6f

/// It has not slowed down if its fastest node keeps this share of its speed. Nor has it if its
/// centre's motion is that of a steady force, but for the second share.
#define RW_SOFT_COASTING_SHARE 0.995f
#define RW_GLIDE_TOLERANCE 0.05f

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

/// Parts of one body keep apart by no more than this share of their distance at rest.
#define RW_NEIGHBOUR_SHARE 0.5f

/// The edges of two soft bodies may sink into their skins by this share, so that the nodes bear the
/// load where they can.
#define RW_EDGE_TOLERANCE 0.1f

/// A contact between surfaces is made anew when they may have moved by this share of its thickness.
#define RW_REMEASURE_SHARE 0.1f

/// Two clusters get contacts that are up to this many times that distance farther apart than their
/// nearest.
#define RW_CLUSTER_BIAS 4.0f

/// A list of what may come to touch lasts for at least this share of a tick.
#define RW_LIST_TICKS 0.3f

/// Such a list ends at about this length, which bounds the memory of a body that is crushed to a
/// point.
#define RW_MAX_CANDIDATES 1000000

/// While a step would take more than this share of what is left between two surfaces, their
/// contacts are solved again, up to this many times.
#define RW_MAX_BREACH 0.1f
#define RW_BREACH_PASSES 32

/// A point inside a solid is pushed out from as deep as this share of its thickness.
#define RW_RESCUE_DEPTH 0.3f

/// An impulse at a point reaches this share of the body's diagonal past the nearest node.
#define RW_IMPULSE_REACH 0.25f

#endif
