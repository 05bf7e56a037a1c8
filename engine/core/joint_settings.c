#include "core/joint_settings.h"

#include <math.h>

#include "core/check.h"

enum {
    POINT = 1 << RW_POINT_JOINT,
    DRAG = 1 << RW_DRAG_JOINT,
    DISTANCE = 1 << RW_ROD_JOINT | 1 << RW_ROPE_JOINT | 1 << RW_SPRING_JOINT,
    AXIAL = 1 << RW_HINGE_JOINT | 1 << RW_SLIDER_JOINT,
    DRIVEN = AXIAL | 1 << RW_SPRING_JOINT,
    GEAR = 1 << RW_GEAR_JOINT,
    TENDON = 1 << RW_TENDON_JOINT,
};

typedef struct setting {
    const char *name;
    size_t offset;
    unsigned kinds;
    float low, high; ///< its default is allowed too
    bool is_bivector;
} setting;

#define NAMED(part, member) #member, offsetof(rw_joint_def, part.member)

static const float MAX_TWIST = 3.1415927f, MAX_RATIO = 1e6f;

enum {
    EFFORT,
    MOTOR_SPEED
};

static const setting all_settings[] = {
    [EFFORT] = {NAMED(settings, effort), DRIVEN | TENDON, -RW_MAX_FORCE, RW_MAX_FORCE, false},
    [MOTOR_SPEED] = {NAMED(settings, motor_speed), DRIVEN, -RW_MAX_SPIN, RW_MAX_SPIN, false},
    {NAMED(settings, length), DISTANCE, 0, RW_MAX_COORDINATE, false},
    {NAMED(settings, rest), AXIAL | GEAR | TENDON, -RW_MAX_COORDINATE, RW_MAX_COORDINATE, false},
    {NAMED(settings, stiffness), DRIVEN | DRAG | POINT | TENDON, 0, RW_MAX_FORCE, false},
    {NAMED(settings, damping), DRIVEN | DRAG | POINT | TENDON, 0, RW_MAX_FORCE, false},
    {NAMED(settings, lower), DRIVEN | TENDON, -RW_MAX_COORDINATE, RW_MAX_COORDINATE, false},
    {NAMED(settings, upper), DRIVEN | POINT | TENDON, -RW_MAX_COORDINATE, RW_MAX_COORDINATE, false},
    {NAMED(settings, max_force), DRIVEN | DRAG | POINT, 0, RW_MAX_FORCE, false},
    {NAMED(settings, break_force), ~(unsigned)(GEAR | TENDON), 0, RW_MAX_FORCE, false},
    {NAMED(settings, break_torque), AXIAL | POINT | 1 << RW_WELD_JOINT, 0, RW_MAX_FORCE, false},
    {NAMED(settings, armature), AXIAL | POINT, 0, RW_MAX_MASS, false},
    {NAMED(ball, lower_twist), POINT, -MAX_TWIST, MAX_TWIST, false},
    {NAMED(ball, upper_twist), POINT, -MAX_TWIST, MAX_TWIST, false},
    {NAMED(ball, rest_rotation), POINT, -2 * MAX_TWIST, 2 * MAX_TWIST, true},
    {NAMED(ball, motor_spin), POINT, -RW_MAX_SPIN, RW_MAX_SPIN, true},
    {NAMED(ball, torque), POINT, -RW_MAX_FORCE, RW_MAX_FORCE, true},
    {NAMED(coupling, ratio), GEAR | TENDON, -MAX_RATIO, MAX_RATIO, false},
};

rw_joint_def rw_default_joint_def(rw_joint_kind kind)
{
    return (rw_joint_def){
        .kind = kind,
        .collide = rw_is_coupling(kind),
        .on_body.rotor = {1},
        .on_base.rotor = {1},
        .settings = {.stiffness = kind == RW_SPRING_JOINT ? 100 : 0,
                     .lower = -INFINITY,
                     .upper = INFINITY,
                     .break_force = INFINITY,
                     .break_torque = INFINITY},
        .ball = {.lower_twist = -INFINITY, .upper_twist = INFINITY},
        .coupling.ratio = 1,
    };
}

const char *rw_joint_kind_name(rw_joint_kind kind)
{
    static const char *const names[RW_JOINT_KIND_COUNT] = {
        "point", "hinge", "slider", "weld", "rod", "rope", "spring", "drag", "gear", "tendon"};
    return (unsigned)kind < RW_JOINT_KIND_COUNT ? names[kind] : "";
}

static const float *values_of(const rw_joint_def *def, const setting *which)
{
    return (const float *)((const char *)def + which->offset);
}

static rw_status check_setting(rw_joint_kind kind, const setting *which, float value, float usual,
                               rw_error *error)
{
    if (value == usual)
        return RW_OK;
    if (!(which->kinds >> kind & 1))
        return rw_fail(error, RW_INVALID, which->name, "is not for a %s joint",
                       rw_joint_kind_name(kind));
    return rw_check_number(error, which->name, value, which->low, which->high);
}

rw_status rw_check_joint_drive(rw_joint_kind kind, const float *effort, const float *motor_speed,
                               rw_error *error)
{
    RW_TRY(check_setting(kind, &all_settings[EFFORT], effort ? *effort : 0, 0, error));
    return check_setting(kind, &all_settings[MOTOR_SPEED], motor_speed ? *motor_speed : 0, 0,
                         error);
}

rw_status rw_check_joint_settings(const rw_joint_def *def, uint32_t planes, rw_error *error)
{
    const rw_joint_kind kind = def->kind;
    const rw_joint_settings *settings = &def->settings;
    const rw_joint_def defaults = rw_default_joint_def(kind);
    for (size_t at = 0; at < sizeof all_settings / sizeof *all_settings; at++) {
        const setting *which = &all_settings[at];
        for (uint32_t i = 0; i < (which->is_bivector ? planes : 1); i++)
            RW_TRY(check_setting(kind, which, values_of(def, which)[i],
                                 values_of(&defaults, which)[i], error));
    }
    if (settings->lower > settings->upper)
        return rw_fail(error, RW_INVALID, "lower", "must be at most upper, %g, but is %g",
                       settings->upper, settings->lower);
    if (def->ball.lower_twist > def->ball.upper_twist)
        return rw_fail(error, RW_INVALID, "lower_twist",
                       "must be at most the upper twist, %g, but is %g", def->ball.upper_twist,
                       def->ball.lower_twist);
    if ((kind == RW_POINT_JOINT || kind == RW_SPRING_JOINT) && isfinite(settings->upper))
        RW_TRY(rw_check_number(error, "upper", settings->upper, RW_MIN_SIZE, RW_MAX_COORDINATE));
    if (kind == RW_ROD_JOINT || kind == RW_ROPE_JOINT)
        RW_TRY(rw_check_number(error, "length", settings->length, RW_MIN_SIZE, RW_MAX_COORDINATE));
    return RW_OK;
}
