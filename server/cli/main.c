#include <errno.h>

#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

#include "base/map.h"
#include "cli/args.h"
#include "cli/io.h"

enum {
    EXIT_USAGE = 2,
};

static bool flush_output(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    fprintf(stderr, "rotorwire: cannot write the output: %s\n", strerror(errno));
    return false;
}

int main(int count, char **arguments)
{
    uint64_t seed = 0;
    uv_random(NULL, NULL, &seed, sizeof seed, 0, NULL);
    map_set_hash_seed(seed);
    options given;
    failure why;
    if (!options_parse(&given, count, arguments, &why)) {
        report("rotorwire", &why);
        fputs("For usage, run: rotorwire --help\n", stderr);
        options_free(&given);
        return EXIT_USAGE;
    }
    bool ok = given.action(&given) && flush_output();
    options_free(&given);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
