/// The constants that shape how joints behave.
#ifndef RW_JOINTS_TUNING_H
#define RW_JOINTS_TUNING_H

/// The Baumgarte factor: the fraction of a joint's error that a substep takes back. The links of a
/// chain add up, and with much more a jerked one would fling its load.
#define RW_JOINT_BAUMGARTE 0.12f

/// m/s or rad/s. A joint that was torn apart closes no faster.
#define RW_MAX_JOINT_BIAS 10.0f

/// The compliance of a rigid joint, as a fraction of its bodies' inverse mass. It lies above
/// rounding, and keeps forces finite where joints repeat or contradict each other.
#define RW_JOINT_COMPLIANCE 2e-5f

/// A joint that closes a loop is solved by iteration, which needs it softer. These two make it a
/// damped spring with a period of about four substeps.
#define RW_LOOP_JOINT_BAUMGARTE 0.3f
#define RW_LOOP_JOINT_COMPLIANCE 0.1f

/// A group of more joints than this is a net if a quarter of them close a loop, and no body is more
/// than so many times as heavy as another. A tree gains a net little, so all its joints are solved
/// as loop-closing ones.
#define RW_LARGEST_EXACT_NET 100
#define RW_NET_MASS_RATIO 4.0f

/// rad a substep. A faster turn is too poorly foretold by the spin to allow for all of it.
#define RW_MAX_CENTRIPETAL_ANGLE 0.3f

/// rad a substep, from which a tree at level 0 is solved a second time.
#define RW_MIN_CORRECTED_TURN 0.1f

/// The most that tension may make of (angular frequency times substep)^2. Stability ends at 4,
/// but tension is known only from the last tick, and can rise tenfold in one.
#define RW_JOINT_STRAIN 0.3f

/// A group asks for a level at which that is no more than this, so that it is seldom reached.
#define RW_MAX_STEADY_STRAIN 0.02f

/// rad. The most that a body may turn in a subtick about a joint that is off its centre. A joint's
/// limits, and what a motor is about to do, ask for less.
#define RW_MAX_JOINT_TURN 0.05f
#define RW_MAX_DRIVEN_TURN 0.15f

/// The fraction of its group's smallest outer radius by which a joint that closes a loop may give.
#define RW_MAX_LOOP_GAP 0.003f

/// A bounce feels the bodies of a group of up to this many joints.
#define RW_MAX_BOUNCE_JOINTS 256

/// How often a pass may free limits and motors from their bounds, and solve the tree again.
#define RW_JOINT_ROUNDS 4

/// How often a substep may go through the gears and tendons, which pass on each other's errors.
#define RW_COUPLING_ROUNDS 16

/// m/s or rad/s. A smaller excess frees none of them.
#define RW_JOINT_TOLERANCE 1e-5f

/// Hz. A drag joint is a critically damped spring by default.
#define RW_DRAG_HERTZ 5.0f

/// m/s^2. Its default force lifts a hundred times the body's weight.
#define RW_DRAG_ACCELERATION 1000.0f

/// 1/s. What is held off its centre would otherwise swing for ever.
#define RW_DRAG_SPIN_DAMPING 10.0f

#endif
