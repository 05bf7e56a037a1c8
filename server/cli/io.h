/// The subcommands' input and output. The path "-" is the standard input.
#ifndef SERVER_CLI_INPUT_H
#define SERVER_CLI_INPUT_H

#include "cli/options.h"

/// Prints "SUBJECT: place: reason" on the standard error. Returns false.
bool report(const char *subject, const failure *why);

/// Prints a message as one line of JSON.
void print_message(const message_schema *schema, const void *message);

/// Appends the file's text to an empty buffer. UTF-16 with a byte-order mark becomes UTF-8.
bool read_any_text_file(const char *path, size_t limit, buffer *content, failure *why);

/// The same for JSON, which can be large but not empty.
bool read_text_file(const char *path, buffer *content, failure *why);

bool read_scene_file(const char *path, msg_Scene *scene, arena *memory, failure *why);

/// Loads the scene that the options name, or reports why not. The caller ends with world_free.
bool load_scene_file(const options *given, world *loaded);

#endif
