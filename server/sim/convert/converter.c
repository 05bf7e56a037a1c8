#include "sim/convert/converter.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

bool engine_ok(converter *c, rw_status status)
{
    static const failure_kind kinds[] = {
        [RW_INVALID] = FAILURE_INVALID,
        [RW_NOT_FOUND] = FAILURE_NOT_FOUND,
        [RW_LIMIT] = FAILURE_LIMIT,
    };
    if (status == RW_OK)
        return true;
    char field[sizeof c->error.field] = {0};
    char *next = field;
    for (const char *letter = c->error.field; *letter; letter++) {
        bool starts_word = letter[0] == '_' && letter[1];
        letter += starts_word;
        *next++ = (char)(starts_word ? toupper((unsigned char)*letter) : *letter);
    }
    fail(c->why, kinds[status], "%s", c->error.reason);
    return failure_within(c->why, field);
}

static bool read_padded(float_list list, size_t length, float *out)
{
    if (list.count > length)
        return false;
    for (size_t i = 0; list.count > 0 && i < length; i++)
        out[i] = i < list.count ? list.items[i] : 0;
    return true;
}

bool read_vector(converter *c, const char *field, float_list list, float *out)
{
    return read_padded(list, c->dimension, out) ||
           fail_field(c->why, field, "has %zu numbers, but the scene's dimension is %u", list.count,
                      c->dimension);
}

bool read_bivector(converter *c, const char *field, float_list list, float *out)
{
    uint32_t planes = rw_plane_count(c->dimension);
    return read_padded(list, planes, out) ||
           fail_field(c->why, field, "has %zu numbers, but a bivector in dimension %u has %u",
                      list.count, c->dimension, planes);
}

bool read_rotor(converter *c, const char *field, float_list list, float *out)
{
    uint32_t length = rw_rotor_length(c->dimension);
    return read_padded(list, length, out) ||
           fail_field(c->why, field, "has %zu numbers, but a rotor in dimension %u has %u",
                      list.count, c->dimension, length);
}

bool read_orientation(converter *c, float_list rotation, float_list rotor, float *out)
{
    if (rotation.count == 0)
        return read_rotor(c, "rotor", rotor, out);
    if (rotor.count > 0)
        return fail(c->why, FAILURE_INVALID, "give either \"rotation\" or \"rotor\", not both");
    float angles[RW_MAX_PLANES] = {0};
    return read_bivector(c, "rotation", rotation, angles) &&
           engine_ok(c, rw_rotor_from_angles(c->dimension, angles, out, &c->error));
}

bool read_corner(converter *c, const char *field, float_list list, float *corner)
{
    float given[RW_MAX_DIMENSION] = {0};
    if (!read_vector(c, field, list, given))
        return false;
    memcpy(corner, given, list.count * sizeof *given);
    return true;
}

float_list write_floats(converter *c, const float *values, size_t count)
{
    return (float_list){arena_copy(c->memory, values, count * sizeof *values), count};
}

float_list write_unless_zero(converter *c, const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (values[i] != 0)
            return write_floats(c, values, count);
    return (float_list){0};
}

uint32_list write_integers(converter *c, const uint32_t *values, size_t count)
{
    return (uint32_list){arena_copy(c->memory, values, count * sizeof *values), count};
}

float_list write_vector(converter *c, const float *values)
{
    return write_floats(c, values, c->dimension);
}

float_list write_bivector(converter *c, const float *values)
{
    return write_floats(c, values, rw_plane_count(c->dimension));
}

float_list write_rotor(converter *c, const float *values)
{
    return write_floats(c, values, rw_rotor_length(c->dimension));
}

bool read_color(converter *c, const char *text, uint32_t *color)
{
    if (!text || !text[0])
        return true;
    if (text[0] != '#' || strspn(text + 1, "0123456789abcdefABCDEF") != 6 || text[7])
        return fail_field(c->why, "color", "must be \"#rrggbb\", but is \"%s\"",
                          excerpt_of(span_of(text)).text);
    *color = (uint32_t)strtoul(text + 1, NULL, 16);
    return true;
}

const char *write_color(converter *c, uint32_t color)
{
    if (color == RW_NO_COLOR)
        return NULL;
    char *text = arena_allocate(c->memory, sizeof "#rrggbb");
    snprintf(text, sizeof "#rrggbb", "#%06x", color & 0xffffff);
    return text;
}

const char *name_or_default(const char *name)
{
    return name && name[0] ? name : "default";
}
