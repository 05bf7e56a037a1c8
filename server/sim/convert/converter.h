/// What all conversions between messages and the engine's structs share. A `read_` function takes a
/// message and checks what the engine cannot see; a `write_` function makes one.
#ifndef SERVER_SIM_CONVERT_CONVERTER_H
#define SERVER_SIM_CONVERT_CONVERTER_H

#include <rotorwire/rotorwire.h>

#include "base/failure.h"
#include "messages.h"

typedef struct converter {
    uint32_t dimension;
    arena *memory; ///< holds the lists that are written; names stay the engine's
    failure *why;
    bool omits_shapes; ///< of the rigid bodies that it writes
    rw_error error;    ///< for engine calls, as in engine_ok(c, rw_...(..., &c->error))
} converter;

/// Turns the engine's refusal into `c->why`, with the field's name as JSON spells it.
bool engine_ok(converter *c, rw_status status);

/// These pad a short list with zeros, and leave `out` at its default if the list is empty.
bool read_vector(converter *c, const char *field, float_list list, float *out);
bool read_bivector(converter *c, const char *field, float_list list, float *out);
bool read_rotor(converter *c, const char *field, float_list list, float *out);

/// Reads a rotor from whichever of the two fields is given.
bool read_orientation(converter *c, float_list rotation, float_list rotor, float *out);

float_list write_floats(converter *c, const float *values, size_t count);
/// Empty if all are zero.
float_list write_unless_zero(converter *c, const float *values, size_t count);
uint32_list write_integers(converter *c, const uint32_t *values, size_t count);
/// Unlike other vectors, a corner keeps its default along the axes that are left out.
bool read_corner(converter *c, const char *field, float_list list, float *corner);

float_list write_vector(converter *c, const float *values);
float_list write_bivector(converter *c, const float *values);
float_list write_rotor(converter *c, const float *values);

/// Reads "#rrggbb", and leaves `color` as it is if there is no text.
bool read_color(converter *c, const char *text, uint32_t *color);
const char *write_color(converter *c, uint32_t color);

/// The name of a layer or a material, for which nothing stands for "default".
const char *name_or_default(const char *name);

#endif
