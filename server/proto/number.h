/// Numbers as decimal text. The program never leaves the "C" locale.
#ifndef SERVER_PROTO_NUMBER_H
#define SERVER_PROTO_NUMBER_H

#include <stdint.h>

#include "base/buffer.h"

/// Takes decimals of up to 127 characters, such as 1, -2.5, +.5 and 1e-3. One that is too large
/// gives an infinity.
bool parse_float(span text, float *value);
bool parse_double(span text, double *value);

/// These take exactly the whole numbers that fit, also written as 3.0 or 1e18.
bool parse_unsigned(span text, uint64_t *value);
bool parse_int32(span text, int32_t *value);

/// These write a finite number with the fewest digits that read back as the same bits.
void print_float(float value, buffer *out);
void print_double(double value, buffer *out);

void print_unsigned(uint64_t value, buffer *out);

#endif
