/// What libFuzzer calls. It leaves alone the flags that start with two dashes:
///
///     fuzz                             lists the targets
///     fuzz --target=NAME --sow=DIR     writes the target's seeds into a directory
///     fuzz --target=NAME [FLAGS] [CORPUS or FILE ...]
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "dice.h"
#include "fuzz.h"
#include "mutate.h"

static const fuzz_target *const targets[] = {
    &protobuf_target,  &json_target,    &scene_target,  &commands_target, &checkpoint_target,
    &recording_target, &compact_target, &config_target, &address_target,
};

static const fuzz_target *chosen;
static const char *seed_directory;

void sow(span seed)
{
    static int count;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/seed-%03d", seed_directory, count++);
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(seed.data, 1, seed.size, file) == seed.size && fclose(file) == 0,
            "cannot write %s", path);
}

static const char *find_flag(char **arguments, const char *prefix)
{
    for (; *arguments; arguments++) {
        if (strncmp(*arguments, prefix, strlen(prefix)) == 0)
            return *arguments + strlen(prefix);
    }
    return NULL;
}

int LLVMFuzzerInitialize(const int *count, char ***arguments)
{
    const char *name = find_flag(*arguments, "--target=");
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (*count == 1)
            puts(targets[i]->name);
        else if (name && strcmp(name, targets[i]->name) == 0)
            chosen = targets[i];
    }
    if (*count == 1)
        exit(EXIT_SUCCESS);
    if (!chosen) {
        fputs("fuzz: give --target=NAME; without arguments it lists the names\n", stderr);
        exit(2);
    }
    seed_directory = find_flag(*arguments, "--sow=");
    if (seed_directory) {
        chosen->seed();
        exit(EXIT_SUCCESS);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    chosen->run((span){(const char *)data, size});
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    dice_seed(seed);
    span input = {(const char *)data, size};
    buffer changed = {0};
    if (!chosen->mutate || !chosen->mutate(input, &changed)) {
        changed.size = 0;
        mutate_bytes(input, &changed);
    }
    if (chosen->repair && !one_in(20))
        chosen->repair(&changed);
    if (changed.size > 0 && changed.size <= max_size) {
        size = changed.size;
        memcpy(data, changed.data, size);
    }
    buffer_free(&changed);
    return size;
}
