/// What the engine accepts. Inside these limits no product in a step overflows a float.
#ifndef ROTORWIRE_LIMITS_H
#define ROTORWIRE_LIMITS_H

/// The lengths of the API's arrays. A build may stop lower: see rw_highest_dimension.
enum {
    RW_MIN_DIMENSION = 2,
    RW_MAX_DIMENSION = 8,
    RW_MAX_PLANES = 28,
    RW_MAX_ROTOR = 128,
};

enum {
    RW_MAX_BODIES = 1000000,
    RW_MAX_JOINTS = 1000000,
    RW_MAX_LAYERS = 4096,
    RW_MAX_MATERIALS = 4096,
    RW_MAX_NAME_BYTES = 128,
    RW_MAX_TICK_RATE = 1000,
    RW_MAX_SUBSTEPS = 64,
    RW_MAX_SUBSTEPS_PER_TICK = 1024, ///< for an island that needs more than those
    RW_MAX_THREADS = 64,
};

enum {
    RW_MAX_HULL_POINTS = 100000, ///< that are given, inner ones too
    RW_MAX_HULL_VERTICES = 1024,
    RW_MAX_HULL_FACETS = 4096,
    RW_MAX_PARTS = 1024,        ///< of a compound
    RW_MAX_SIMPLICES = 1 << 20, ///< of a mesh or a height field
    RW_MAX_MESH_POINTS = 1 << 22,
};

#define RW_MAX_COORDINATE 1e6f ///< m
#define RW_DEFAULT_BOUND 1e5f  ///< m from the origin along each axis
#define RW_MIN_SIZE 1e-3f      ///< m, a radius or a half extent
#define RW_MAX_SIZE 1e5f       ///< m
#define RW_MIN_MASS 1e-18f     ///< kg; a 6D ball of radius 1 mm and density 1 weighs 5e-18
#define RW_MAX_MASS 1e18f      ///< kg
#define RW_MAX_SPEED 1e4f      ///< m/s; the step holds bodies to it as well
#define RW_MAX_SPIN 1e3f       ///< rad/s; the step holds bodies to it as well
#define RW_MAX_ANGLE 1e3f      ///< rad
#define RW_MAX_GRAVITY 1e4f    ///< m/s^2
#define RW_MAX_FRICTION 1e3f   ///< and rolling resistance
#define RW_MAX_DAMPING 1e4f    ///< 1/s
#define RW_MAX_FORCE 1e24f     ///< N or N m, in a joint's settings
#define RW_MAX_GRAVITY_SCALE 1e2f
#define RW_MAX_ACCELERATION 1e6f ///< m/s^2 or rad/s^2, from a lasting force or torque

#endif
