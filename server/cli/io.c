#include "cli/io.h"

#include <errno.h>
#include <iconv.h>
#include <limits.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/text.h"

#include "proto/json.h"

enum {
    MAX_SCENE_SIZE = 1 << 30,
    DECODED_LISTS_BUDGET = 1 << 30,
    READ_SIZE = 1 << 16,
};

bool report(const char *subject, const failure *why)
{
    char printable[PATH_MAX];
    copy_printable(printable, sizeof printable, span_of(subject));
    if (log_current_format() == LOG_JSON)
        log_error(NULL, "%s: %s", printable, failure_describe(why).text);
    else
        fprintf(stderr, "%s: %s\n", printable, failure_describe(why).text);
    return false;
}

void print_message(const message_schema *schema, const void *message)
{
    buffer text = {0};
    json_encode(schema, message, &text);
    buffer_append_byte(&text, '\n');
    fwrite(text.data, 1, text.size, stdout);
    buffer_free(&text);
}

static bool refuse_size(size_t limit, failure *why)
{
    return fail(why, FAILURE_LIMIT, "the file is larger than the limit of %s",
                size_in_words(limit).text);
}

static bool cannot_read(failure *why)
{
    return fail(why, FAILURE_INVALID, "cannot read the file: %s", strerror(errno));
}

static bool read_stream(FILE *file, size_t limit, buffer *content, failure *why)
{
    struct stat status;
    if (fstat(fileno(file), &status) == 0 && status.st_size > (off_t)limit)
        return refuse_size(limit, why);
    while (!feof(file)) {
        char *room = buffer_reserve(content, READ_SIZE);
        content->size += fread(room, 1, READ_SIZE, file);
        if (ferror(file))
            return cannot_read(why);
        if (content->size > limit)
            return refuse_size(limit, why);
    }
    return true;
}

static bool read_file(const char *path, size_t limit, buffer *content, failure *why)
{
    if (strcmp(path, "-") == 0)
        return read_stream(stdin, limit, content, why);
    FILE *file = fopen(path, "rb");
    if (!file)
        return cannot_read(why);
    bool ok = read_stream(file, limit, content, why);
    fclose(file);
    return ok;
}

/// Notepad's "Unicode" and PowerShell's `>` write UTF-16, with a mark that gives the byte order.
static bool convert_to_utf8(buffer *content, failure *why)
{
    span start = {content->data, 2};
    if (content->size < 2 || (!span_is(start, "\xff\xfe") && !span_is(start, "\xfe\xff")))
        return true;
    buffer converted = {0};
    char *in = content->data;
    size_t room = content->size / 2 * 3;
    char *out = buffer_reserve(&converted, room);
    iconv_t conversion = iconv_open("UTF-8", "UTF-16");
    bool opened = (intptr_t)conversion != -1;
    bool ok = opened && iconv(conversion, &in, &content->size, &out, &room) != (size_t)-1;
    if (opened)
        iconv_close(conversion);
    converted.size = (size_t)(out - converted.data);
    buffer_free(content);
    *content = converted;
    return ok || fail(why, FAILURE_INVALID, "the file is not text in UTF-8 or UTF-16");
}

bool read_any_text_file(const char *path, size_t limit, buffer *content, failure *why)
{
    return read_file(path, limit, content, why) && convert_to_utf8(content, why);
}

bool read_text_file(const char *path, buffer *content, failure *why)
{
    return read_any_text_file(path, MAX_SCENE_SIZE, content, why) &&
           (content->size > 0 || fail(why, FAILURE_INVALID, "the file is empty"));
}

static bool is_no_model(const char *path, failure *why)
{
    static const char *const suffixes[] = {".xml", ".mjcf", ".urdf", ".gltf", ".glb",
                                           ".obj", ".stl",  ".ply",  ".dae"};
    const char *suffix = strrchr(path, '.');
    for (size_t i = 0; suffix && i < COUNT_OF(suffixes); i++)
        if (strcasecmp(suffix, suffixes[i]) == 0)
            return fail(why, FAILURE_INVALID,
                        "this is a model, not a scene; convert it with: "
                        "python -m rotorwire.convert MODEL -o SCENE.json");
    return true;
}

bool read_scene_file(const char *path, msg_Scene *scene, arena *memory, failure *why)
{
    buffer content = {0};
    bool ok = is_no_model(path, why) && read_text_file(path, &content, why) &&
              json_decode(&msg_Scene_schema, buffer_span(&content), scene, memory,
                          DECODED_LISTS_BUDGET, why);
    buffer_free(&content);
    return ok;
}

bool load_scene_file(const options *given, world *loaded)
{
    arena memory = {0};
    msg_Scene scene;
    failure why;
    bool ok = read_scene_file(given->operands[0], &scene, &memory, &why) &&
              world_load(loaded, &scene, given->load, &why);
    arena_free(&memory);
    return ok || report(given->operands[0], &why);
}
