#include "cli/actions.h"

#include <stdio.h>

#include "cli/grammar.h"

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
            printf("    %-12s %-10s %s\n", each->name, span_of(each->value_name).data, each->help);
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
         "Exit status: 0 done, 1 bad input or failure, 2 bad usage.");
    return true;
}

bool print_version(const options *given)
{
    (void)given;
    puts("rotorwire " ROTORWIRE_VERSION);
    return true;
}
