/// The rotorwire physics engine: one API for every dimension.
///
/// Units are metres, kilograms, seconds and radians. The axes are x, y, z, w, ...; y is up.
///   vector    n floats
///   bivector  n(n-1)/2 floats: e12, e13, e23, e14, e24, e34, e15, ...
///   rotor     2^(n-1) floats, the even blades by ascending bit mask. It acts as x' = R x ~R.
/// A lower-dimensional value is a prefix of a higher-dimensional one, so the arrays in these
/// structs are long enough for any world, and a world ignores what lies past its own dimension.
///
/// A world belongs to its caller and is used by one thread at a time. The engine copies what it is
/// given. A pointer that it hands out stays the world's, and lasts until the world next changes.
/// A function that takes `room` writes at most so many rows, and returns how many there are.
#ifndef ROTORWIRE_H
#define ROTORWIRE_H

#include "rotorwire/allocator.h"
#include "rotorwire/body.h"
#include "rotorwire/error.h"
#include "rotorwire/events.h"
#include "rotorwire/joint.h"
#include "rotorwire/limits.h"
#include "rotorwire/mark.h"
#include "rotorwire/monitor.h"
#include "rotorwire/motion.h"
#include "rotorwire/outline.h"
#include "rotorwire/probe.h"
#include "rotorwire/progress.h"
#include "rotorwire/query.h"
#include "rotorwire/replay.h"
#include "rotorwire/shape.h"
#include "rotorwire/soft.h"
#include "rotorwire/tables.h"
#include "rotorwire/version.h"
#include "rotorwire/world.h"

#endif
