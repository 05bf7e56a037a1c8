/// The fuzz targets, and what they share. Every input is in a real format, so that a finding can be
/// given to the program as it is.
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "base/failure.h"
#include "messages.h"

typedef struct fuzz_target {
    const char *name;
    /// Aborts if a property does not hold.
    void (*run)(span input);
    /// Passes each of its seeds to `sow`.
    void (*seed)(void);
    /// Appends a changed input that is still well formed, or fails to leave that to libFuzzer.
    /// May be NULL.
    bool (*mutate)(span input, buffer *out);
    /// Makes the checksums of a changed input right again. May be NULL.
    void (*repair)(buffer *input);
} fuzz_target;

extern const fuzz_target protobuf_target, json_target, scene_target, commands_target,
    checkpoint_target, recording_target, compact_target, config_target, address_target;

enum {
    DECODING_BUDGET = 16 << 20,
};

#define REQUIRE(condition, ...) ((condition) ? (void)0 : violated(#condition, __VA_ARGS__))

__attribute__((format(printf, 2, 3), noreturn)) void violated(const char *condition,
                                                              const char *format, ...);

/// A refusal must say why, in a sentence that can be sent and printed.
void require_explained(const failure *why);

void require_same(span expected, span actual, const char *what);

/// The path of a file in memory that holds these bytes, until the next call.
const char *as_file(span content);

void read_whole(const char *path, buffer *content);

void sow(span seed);

/// `pattern` is a glob from the root of the source tree.
void each_file(const char *pattern, void (*visit)(span content));

/// The shipped scenes that are small enough to be simulated hundreds of times a second.
void each_small_scene(void (*visit)(const msg_Scene *scene));

/// The scripts in seeds/.
void each_script(void (*visit)(const msg_Batch *script));

#endif
