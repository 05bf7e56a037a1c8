#include "cli/trace.h"

#include "proto/number.h"
#include "sim/convert/body.h"

static const char *const axis_names[RW_MAX_DIMENSION] = {"x",  "y",  "z",  "w",
                                                         "x5", "x6", "x7", "x8"};

static bool write_out(FILE *file, buffer *text)
{
    bool ok = fwrite(buffer_span(text).data, 1, text->size, file) == text->size;
    buffer_free(text);
    return ok;
}

/// Names the even blades in ascending order of their masks: all of them, or only the planes.
static void append_blade_names(buffer *out, const char *prefix, uint32_t dimension, bool planes)
{
    for (unsigned mask = 1; mask < 1U << dimension; mask++) {
        int grade = __builtin_popcount(mask);
        if (planes ? grade != 2 : grade % 2 != 0)
            continue;
        buffer_printf(out, ",%s_e", prefix);
        for (uint32_t axis = 0; axis < dimension; axis++) {
            if (mask >> axis & 1)
                print_unsigned(axis + 1, out);
        }
    }
}

bool trace_header(FILE *file, const world *traced)
{
    uint32_t dimension = rw_world_settings(traced->physics)->dimension;
    buffer line = {0};
    buffer_append_text(&line, "tick,time,id,name");
    for (uint32_t axis = 0; axis < dimension; axis++)
        buffer_printf(&line, ",%s", axis_names[axis]);
    for (uint32_t axis = 0; axis < dimension; axis++)
        buffer_printf(&line, ",v%s", axis_names[axis]);
    buffer_append_text(&line, ",rotor_1");
    append_blade_names(&line, "rotor", dimension, false);
    append_blade_names(&line, "spin", dimension, true);
    buffer_append_byte(&line, '\n');
    return write_out(file, &line);
}

/// Quotes the text, with an apostrophe before one that a spreadsheet would run as a formula.
static void append_text_cell(buffer *out, const char *text)
{
    buffer_append_byte(out, ',');
    if (!text || !text[0])
        return;
    char first = text[strspn(text, " ")];
    buffer_append_text(out, first && strchr("=+-@\t\r\n", first) ? "\"'" : "\"");
    for (; *text; text++) {
        if (*text == '"')
            buffer_append_byte(out, '"');
        buffer_append_byte(out, *text);
    }
    buffer_append_byte(out, '"');
}

static void append_cells(buffer *out, const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        buffer_append_byte(out, ',');
        print_float(values[i], out);
    }
}

static void append_body(buffer *out, const rw_body_def *body, uint32_t dimension)
{
    print_unsigned(body->id, out);
    append_text_cell(out, body->name);
    append_cells(out, body->position, dimension);
    append_cells(out, body->velocity, dimension);
    append_cells(out, body->rotor, rw_rotor_length(dimension));
    append_cells(out, body->spin, rw_plane_count(dimension));
    buffer_append_byte(out, '\n');
}

bool trace_rows(FILE *file, const world *traced)
{
    uint64_t tick = rw_world_tick(traced->physics);
    buffer when = {0};
    print_unsigned(tick, &when);
    buffer_append_byte(&when, ',');
    print_double((double)tick / rw_world_settings(traced->physics)->tick_rate, &when);
    buffer_append_byte(&when, ',');

    arena memory = {0};
    converter c = world_converter(traced, &memory, NULL);
    uint32_list ids = write_body_ids(&c, traced->physics);
    buffer rows = {0};
    for (size_t i = 0; i < ids.count; i++) {
        rw_body_def body;
        rw_world_read_body(traced->physics, ids.items[i], &body, NULL);
        if (body.kind == RW_STATIC)
            continue;
        buffer_append(&rows, when.data, when.size);
        append_body(&rows, &body, c.dimension);
    }
    arena_free(&memory);
    buffer_free(&when);
    return write_out(file, &rows);
}
