/// The constants that shape the simulation. Those of the contacts follow Erin Catto's Box2D. A
/// comment begins with the constant's unit, if it has one.
#ifndef RW_CORE_TUNING_H
#define RW_CORE_TUNING_H

/// m. A distance too small to see, and large enough to hide rounding.
#define RW_SLOP 0.005f

/// m. A contact exists from this far apart, so that it is there before it is needed.
#define RW_CONTACT_MARGIN 0.02f

/// A small shape's half of that margin is at most this fraction of its outer radius.
#define RW_SKIN_FRACTION 0.1f

/// m. A contact is kept until its bodies have moved this far relative to each other, which is less
/// than the margin, so that no point that it lacks can have come to touch.
#define RW_CONTACT_REUSE 0.01f

/// The same as a fraction of the smaller shape's outer radius, for shapes that are small.
#define RW_CONTACT_REUSE_FRACTION 0.02f

/// Contacts are springs, twice as quick against a fixed body. One is stable only if a period
/// lasts several substeps.
#define RW_SUBSTEPS_PER_PERIOD 8.0f

/// The points of one contact are together at most this many times as stiff as one. From about 3 on,
/// a stack sways ever more.
#define RW_MAX_NORMAL_STIFFNESS 2.0f

/// The same against tipping, which is damped less. It is what a cube has in 3D.
#define RW_MAX_TILT_STIFFNESS 1.5f

/// Far above 1, so that overlapping bodies come apart without a bounce.
#define RW_CONTACT_DAMPING_RATIO 10.0f

/// m/s. Overlapping bodies come apart no faster.
#define RW_MAX_PUSH_SPEED 3.0f

/// Nor by more than this fraction of their overlap in a substep of level 0, which that level never
/// does.
#define RW_MAX_CONTACT_BAUMGARTE 0.08f

/// An approach does not bounce if it is slower than what presses the pair together gives in this
/// many subticks.
#define RW_BOUNCE_SUBTICKS 1.5f

/// Nor below this fraction of what gravity gives in one, which the solver's noise can reach.
#define RW_IMPACT_NOISE 0.1f

/// Substeps within which it must come. It is above 1, so that rounding lets none be braked instead.
#define RW_BOUNCE_LOOKAHEAD 1.01f

/// How many bodies further a substep hands a bounce on.
#define RW_BOUNCE_ROUNDS 64

/// It hands on as many bounces as it began with, and this many more.
#define RW_EXTRA_BOUNCES 512

/// Below this restitution, bounces in a heap that is 20 bodies wide leave nothing of an impact.
/// That is the inelastic collapse of McNamara and Young.
#define RW_COLLAPSE_RESTITUTION 0.85f

/// The most rounds over the points and the friction of one bouncing contact.
#define RW_BOUNCE_ITERATIONS 32

/// A step in a surface that is lower than this many contact tolerances is an internal edge, and is
/// not felt.
#define RW_INTERNAL_EDGE_TOLERANCES 2.0f

/// The fraction of its thinner part's inner radius by which a contact may be compressed, and the
/// most that the mean of that may be in an island that is too large to get all that it asks for.
#define RW_MAX_STRAIN 0.015f
#define RW_MAX_MEAN_STRAIN 0.1f

/// A contact is made ready for this many times the weight of the body on it.
#define RW_LOAD_HEADROOM 4.0f

/// A column of up to this many bodies does not buckle under that strain. The second is the most
/// that counts.
#define RW_SHORT_COLUMN 8.0f
#define RW_TALLEST_COLUMN 48.0f

/// rad. The most that a body which is near another may turn in a subtick, unless it is a ball.
#define RW_MAX_TURN 0.08f

/// The fraction of its outer radius that the speed of an impact may take a body in a subtick, and
/// the same for a body that a heavier one drives on, of its inner radius.
#define RW_MAX_IMPACT_TRAVEL 0.25f
#define RW_MAX_DRIVEN_TRAVEL 0.5f

/// The most that turns and impacts ask for.
#define RW_MAX_MOTION_DEMAND 64.0f

/// Ticks between two reviews of all islands' levels, and what each leaves of earlier demands.
#define RW_LEVEL_INTERVAL 16
#define RW_DEMAND_DECAY 0.25f

/// An island goes down a level only if that would meet this many times its demand.
#define RW_LEVEL_HYSTERESIS 1.3f

/// An island's work is the number of its bodies and contacts, and this for each joint.
#define RW_JOINT_WORK 4

/// Toward the bound on extra work, this many of its pairs count as one more.
#define RW_PAIRS_PER_WORK 2

/// Islands get all that they ask for while the work of those that ask is below this.
#define RW_EXACT_WORK 500

/// The bound on a world's extra work in a tick: that work, times the extra substeps, times 2^(n-1).
/// It is some milliseconds. What islands come to need within the tick gets half as much again.
#define RW_MAX_EXTRA_WORK 240000

/// Above level 0, relaxing is repeated until no contact is off by more than this fraction of its
/// first error, or than gravity gives in this many subticks.
#define RW_CONVERGED_FRACTION 0.003f
#define RW_CONVERGED_SUBTICKS 0.5f

/// The most of that at once, as work times passes times 2^(n-2), and the ticks in which it is made
/// good again.
#define RW_MAX_REPEATED_WORK 960000
#define RW_REPEATED_WORK_TICKS 48

/// The broad phase's proxies are larger than their shapes by this many half margins, so that small
/// motions do not touch its trees.
#define RW_PROXY_SKINS 5.0f

/// They also reach ahead by the motion of this many ticks, but past the first tick by no more than
/// this many outer radii, or a fast crowd would pair every body with hundreds.
#define RW_PROXY_LOOKAHEAD 3.0f
#define RW_PROXY_LOOKAHEAD_RADII 0.75f

/// The most ticks between two looks at whether a body's proxies fit.
#define RW_PROXY_INTERVAL 16

/// m/s. A body rests while no point of it is faster. This and the next go with the root of its
/// outer radius, below half a metre.
#define RW_SLEEP_SPEED 0.05f

/// m/s. An island that is held sleeps only if its bodies would not soon be faster than this times
/// the square of how many touch something, since the solver's noise grows with their number.
#define RW_STILL_SPEED 0.001f

/// s. How soon that is.
#define RW_STILL_LOOKAHEAD 0.25f

/// A body coasts while it keeps this fraction of its speed from one tick to the next.
#define RW_COASTING_FRACTION 0.999f

/// s. An island sleeps once all its bodies have rested this long.
#define RW_SLEEP_TIME 0.5f

/// Ticks between two searches for such islands.
#define RW_SLEEP_INTERVAL 8

/// rad. The largest turn in one step of a tumbling body's integration.
#define RW_TUMBLE_ANGLE 0.06f

/// And the most steps a tick.
#define RW_TUMBLE_STEPS 32

/// rad. A body that is pushed, and turns less than this in a tick, shows no tumbling.
#define RW_MIN_TUMBLE 0.002f

/// A body that moves by more than this fraction of its inner radius in a tick is swept afterwards,
/// as a ball of this fraction of that radius.
#define RW_SWEEP_FRACTION 0.5f

/// Ticks between two rebuilds of a rotor from its matrix, from 6D on.
#define RW_ROTOR_REBUILD_INTERVAL 64

#endif
