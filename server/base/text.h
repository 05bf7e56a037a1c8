/// UTF-8, and users' text inside our own messages.
#ifndef SERVER_BASE_TEXT_H
#define SERVER_BASE_TEXT_H

#include <stdint.h>

#include "base/buffer.h"

/// The length of the UTF-8 character that `text` starts with, or 0 if that is not one.
size_t utf8_character_size(span text);

bool utf8_is_valid(span text);

/// The text after its byte-order mark, if it has one.
span utf8_without_mark(span text);

void utf8_append(buffer *out, uint32_t code_point);

/// Copies whole characters while they fit, with control characters and stray bytes as \xNN, so that
/// the result is safe on a terminal and in a log. Returns whether all of the text fitted.
bool copy_printable(char *out, size_t capacity, span text);

/// Writes two lower-case digits a byte, and then a 0.
void write_hex(char *out, const unsigned char *bytes, size_t count);

/// These take an item off a list with commas, without the spaces around it.
span take_first_item(span *list);
span take_last_item(span *list);

typedef struct excerpt {
    char text[72];
} excerpt;

/// The printable start of a text, for a message: `fail(..., "no key %s", excerpt_of(key).text)`.
excerpt excerpt_of(span text);

/// As "16 MiB", in the largest unit that leaves no remainder.
excerpt size_in_words(uint64_t bytes);

/// How many slips of the keyboard lie between two words, ignoring case, '_' and '-'. Two letters
/// swapped are one slip. SIZE_MAX if they are too unlike to be worth suggesting.
size_t typo_distance(span typed, const char *known);

#endif
