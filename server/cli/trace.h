/// A run as CSV: one row for each moving body at each tick. The functions fail if a write does.
#ifndef SERVER_CLI_TRACE_H
#define SERVER_CLI_TRACE_H

#include <stdio.h>

#include "sim/world.h"

bool trace_header(FILE *file, const world *traced);

bool trace_rows(FILE *file, const world *traced);

#endif
