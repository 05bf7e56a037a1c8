#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "cli/commands.h"
#include "proto/json.h"

enum {
    EXIT_USAGE = 2,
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

static bool flush_output(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    fprintf(stderr, "rotorwire: cannot write the output: %s\n", strerror(errno));
    return false;
}

int main(int count, char **arguments)
{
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
