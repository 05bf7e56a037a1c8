/// The constants that shape the simulation. Those of the contacts follow Erin Catto's Box2D.
#ifndef RW_CORE_TUNING_H
#define RW_CORE_TUNING_H

/// m. A distance too small to see, and large enough to hide rounding.
#define RW_SLOP 0.005f

/// m. A contact exists from this far apart, so that it is there before it is needed.
#define RW_CONTACT_MARGIN 0.02f

/// A small shape's half of that margin is at most this fraction of its reach.
#define RW_SKIN_FRACTION 0.25f

/// m. A contact is kept until its bodies have moved this far relative to each other, which is less
/// than the margin, so that no point that it lacks can have come to touch.
#define RW_CONTACT_REUSE 0.01f

/// The same as a fraction of the smaller shape's reach, for shapes that are small.
#define RW_CONTACT_REUSE_FRACTION 0.02f

/// Hz. Contacts are springs, twice as stiff against what cannot yield.
#define RW_CONTACT_HERTZ 30.0f

/// A spring is stable only if a period lasts several substeps.
#define RW_SUBSTEPS_A_PERIOD 8.0f

/// The points of one contact are together at most this many times as stiff as one. From about 3 on,
/// a stack sways ever more.
#define RW_MAX_PRESSING_OVERLAP 2.0f

/// The same against tipping, which is damped less. It is what a cube has in 3D.
#define RW_MAX_TIPPING_OVERLAP 1.5f

/// Far above 1, so that overlapping bodies come apart without a bounce.
#define RW_CONTACT_DAMPING_RATIO 10.0f

/// m/s. Overlapping bodies come apart no faster.
#define RW_MAX_PUSH_SPEED 3.0f

/// m/s. A slower approach does not bounce, so that bouncing ends.
#define RW_BOUNCE_SPEED 0.5f

/// m/s. A slower approach is not reported as a hit.
#define RW_HIT_SPEED 1.0f

/// How often a substep looks for bounces. Each look carries an impact one or two bodies further.
#define RW_BOUNCE_PASSES 8

/// Rounds over the points of one bouncing contact, which must leave together.
#define RW_BOUNCE_ITERATIONS 12

/// The broad phase's boxes are larger than their shapes by this many half margins, so that small
/// motions do not touch its trees.
#define RW_BOX_SKINS 5.0f

/// They also reach ahead by the motion of this many ticks.
#define RW_BOX_LOOKAHEAD 3.0f

/// m/s. A body rests while no point of it is faster.
#define RW_SLEEP_SPEED 0.05f

/// s. An island sleeps once all its bodies have rested this long.
#define RW_SLEEP_TIME 0.5f

/// Ticks between two searches for such islands.
#define RW_SLEEP_INTERVAL 8

/// rad. The largest turn in one step of a tumbling body's integration.
#define RW_TUMBLE_ANGLE 0.06f

/// And the most steps a tick.
#define RW_TUMBLE_STEPS 32

/// rad. A body that is pushed, and turns less than this in a tick, shows no tumbling.
#define RW_LEAST_TUMBLE 0.002f

/// A body that moves by more than this fraction of its inner radius in a tick is swept afterwards,
/// as a ball of this fraction of that radius.
#define RW_SWEEP_FRACTION 0.5f

/// Ticks between two rebuilds of a rotor from its matrix, from 6D on.
#define RW_ROTOR_REBUILD_INTERVAL 64

#endif
