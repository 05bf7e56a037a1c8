#include "cli/commands.h"

#include <stdio.h>

#include "cli/option_table.h"

static void print_flag(const flag *described)
{
    options defaults = default_options();
    buffer usage = {0};
    buffer fallback = {0};
    buffer_printf(&usage, "%s %s", described->name, span_of(described->value_name).data);
    if (described->kind->show)
        described->kind->show((const char *)&defaults + described->offset, &fallback);
    printf("    %-31s  %s%s%.*s\n", usage.data, described->help, fallback.size ? "; default " : "",
           (int)fallback.size, buffer_span(&fallback).data);
    buffer_free(&usage);
    buffer_free(&fallback);
}

static void print_usage(const subcommand *described)
{
    printf("rotorwire %s%s", described->name, described->operands);
    for (const flag *each = flags; each->name; each++) {
        if (each->needed_by & described->bit)
            printf(" %s %s", each->name, each->value_name);
    }
    printf(" [OPTIONS]\n  %s\n", described->help);
    for (const flag *each = flags; each->name; each++) {
        if (each->help && (each->taken_by & described->bit))
            print_flag(each);
    }
    putchar('\n');
}

bool print_help(const options *given)
{
    puts("rotorwire is a physics server for any number of dimensions.\n\nUsage:\n");
    for (const subcommand *each = subcommands; each->name; each++) {
        if (each->help && (!given->subcommand || given->subcommand == each))
            print_usage(each);
    }
    puts("rotorwire --help | --version\n\n"
         "SCENE is a JSON file, or - for the standard input.\n"
         "Each option of serve is also a variable, as ROTORWIRE_MAX_WORLDS=8, and a line of the\n"
         "config file, as max-worlds = 8. Options win over variables, and those over the file.\n"
         "Exit status: 0 done, 1 bad input or failure, 2 bad usage.");
    return true;
}

bool print_version(const options *given)
{
    (void)given;
    puts("rotorwire " ROTORWIRE_VERSION);
    return true;
}
