#include <glob.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"
#include "fuzz.h"
#include "proto/json.h"
#include "rotorwire/world.h"

enum {
    SMALL_SCENE_BODIES = 12,
};

void violated(const char *condition, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fprintf(stderr, "does not hold: %s\n", condition);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
    abort();
}

void require_explained(const failure *why)
{
    failure_text sentence = failure_describe(why);
    REQUIRE(why->reason[0], "a refusal gives no reason");
    REQUIRE(utf8_is_valid(span_of(sentence.text)), "%s", sentence.text);
    for (const char *each = sentence.text; *each; each++)
        REQUIRE((unsigned char)*each >= ' ', "a control character in: %s", sentence.text);
}

void require_same(span expected, span actual, const char *what)
{
    REQUIRE(expected.size == actual.size && memcmp(expected.data, actual.data, actual.size) == 0,
            "%s", what);
}

const char *as_file(span content)
{
    static int descriptor;
    static char path[32];
    if (!path[0]) {
        descriptor = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    REQUIRE(ftruncate(descriptor, 0) == 0 &&
                pwrite(descriptor, content.data, content.size, 0) == (ssize_t)content.size,
            "cannot write a file in memory");
    return path;
}

void read_whole(const char *path, buffer *content)
{
    FILE *file = fopen(path, "rb");
    REQUIRE(file, "cannot read %s", path);
    for (size_t got = 1; got > 0; content->size += got)
        got = fread(buffer_reserve(content, BUFSIZ), 1, BUFSIZ, file);
    fclose(file);
}

void each_file(const char *pattern, void (*visit)(span content))
{
    char full[PATH_MAX];
    snprintf(full, sizeof full, "%s/%s", SOURCE_ROOT, pattern);
    glob_t found;
    REQUIRE(glob(full, 0, NULL, &found) == 0, "no file matches %s", full);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        buffer content = {0};
        read_whole(found.gl_pathv[i], &content);
        visit(buffer_span(&content));
        buffer_free(&content);
    }
    globfree(&found);
}

static void decode_seed(const message_schema *schema, span text, void *message, arena *memory)
{
    failure why;
    REQUIRE(json_decode(schema, text, message, memory, DECODING_BUDGET, &why), "a seed: %s",
            failure_describe(&why).text);
}

static void (*scene_visitor)(const msg_Scene *scene);
static void (*script_visitor)(const msg_Batch *script);

static void visit_scene(span text)
{
    arena memory = {0};
    msg_Scene scene;
    decode_seed(&msg_Scene_schema, text, &scene, &memory);
    bool small = scene.bodies.count <= SMALL_SCENE_BODIES && scene.soft_bodies.count == 0;
    for (size_t i = 0; i < scene.bodies.count; i++)
        small &= scene.bodies.items[i].which_shape != msg_Body_polytope_tag;
    if (small)
        scene_visitor(&scene);
    arena_free(&memory);
}

static void visit_script(span text)
{
    arena memory = {0};
    msg_Batch script;
    decode_seed(&msg_Batch_schema, text, &script, &memory);
    if (script.commands.items[0].create_world.dimension <= rw_highest_dimension())
        script_visitor(&script);
    arena_free(&memory);
}

void each_small_scene(void (*visit)(const msg_Scene *scene))
{
    scene_visitor = visit;
    each_file("scenes/*.json", visit_scene);
}

void each_script(void (*visit)(const msg_Batch *script))
{
    script_visitor = visit;
    each_file("tests/fuzz/seeds/*.json", visit_script);
}
