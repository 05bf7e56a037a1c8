#include "core/joint_settings.h"

#include <math.h>

#include "core/check.h"

enum {
    POINT = 1 << RW_POINT_JOINT,
    DRAG = 1 << RW_DRAG_JOINT,
    DISTANCE = 1 << RW_ROD_JOINT | 1 << RW_ROPE_JOINT | 1 << RW_SPRING_JOINT,
    AXIAL = 1 << RW_HINGE_JOINT | 1 << RW_SLIDER_JOINT,
    DRIVEN = AXIAL | 1 << RW_SPRING_JOINT,
    ANY = (1 << RW_JOINT_KIND_COUNT) - 1,
};

typedef struct setting {
    const char *name;
    size_t offset;
    unsigned kinds;
    float low, high; ///< its default is allowed too
} setting;

#define NAMED(member) #member, offsetof(rw_joint_settings, member)

static const setting all_settings[] = {
    {NAMED(length), DISTANCE, 0, RW_MAX_COORDINATE},
    {NAMED(rest), AXIAL, -RW_MAX_COORDINATE, RW_MAX_COORDINATE},
    {NAMED(stiffness), DRIVEN | DRAG, 0, RW_MAX_FORCE},
    {NAMED(damping), DRIVEN | DRAG, 0, RW_MAX_FORCE},
    {NAMED(lower), DRIVEN, -RW_MAX_COORDINATE, RW_MAX_COORDINATE},
    {NAMED(upper), DRIVEN | POINT, -RW_MAX_COORDINATE, RW_MAX_COORDINATE},
    {NAMED(motor_speed), DRIVEN, -RW_MAX_SPIN, RW_MAX_SPIN},
    {NAMED(max_force), DRIVEN | DRAG, 0, RW_MAX_FORCE},
    {NAMED(effort), DRIVEN, -RW_MAX_FORCE, RW_MAX_FORCE},
    {NAMED(break_force), ANY, 0, RW_MAX_FORCE},
    {NAMED(break_torque), AXIAL | POINT | 1 << RW_WELD_JOINT, 0, RW_MAX_FORCE},
};

static rw_joint_settings default_settings(rw_joint_kind kind)
{
    return (rw_joint_settings){
        .stiffness = kind == RW_SPRING_JOINT ? 100 : 0,
        .lower = -INFINITY,
        .upper = INFINITY,
        .break_force = INFINITY,
        .break_torque = INFINITY,
    };
}

rw_joint_def rw_default_joint_def(rw_joint_kind kind)
{
    return (rw_joint_def){
        .kind = kind,
        .on_body.rotor = {1},
        .on_base.rotor = {1},
        .settings = default_settings(kind),
    };
}

const char *rw_joint_kind_name(rw_joint_kind kind)
{
    static const char *const names[RW_JOINT_KIND_COUNT] = {"point", "hinge", "slider", "weld",
                                                           "rod",   "rope",  "spring", "drag"};
    return (unsigned)kind < RW_JOINT_KIND_COUNT ? names[kind] : "";
}

static float value_of(const rw_joint_settings *settings, const setting *which)
{
    return *(const float *)((const char *)settings + which->offset);
}

rw_status rw_check_joint_settings(rw_joint_kind kind, const rw_joint_settings *settings,
                                  rw_error *error)
{
    const rw_joint_settings defaults = default_settings(kind);
    for (size_t i = 0; i < sizeof all_settings / sizeof *all_settings; i++) {
        const setting *which = &all_settings[i];
        float value = value_of(settings, which);
        if (value == value_of(&defaults, which))
            continue;
        if (!(which->kinds >> kind & 1))
            return rw_fail(error, RW_INVALID, which->name, "is not for a %s joint",
                           rw_joint_kind_name(kind));
        RW_TRY(rw_check_number(error, which->name, value, which->low, which->high));
    }
    if (settings->lower > settings->upper)
        return rw_fail(error, RW_INVALID, "lower", "must be at most upper, %g, but is %g",
                       settings->upper, settings->lower);
    if ((kind == RW_POINT_JOINT || kind == RW_SPRING_JOINT) && isfinite(settings->upper))
        RW_TRY(rw_check_number(error, "upper", settings->upper, RW_MIN_SIZE, RW_MAX_COORDINATE));
    if (kind == RW_ROD_JOINT || kind == RW_ROPE_JOINT)
        RW_TRY(rw_check_number(error, "length", settings->length, RW_MIN_SIZE, RW_MAX_COORDINATE));
    return RW_OK;
}
