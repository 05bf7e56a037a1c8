/// A flag, and the kinds of value that flags take, from the command line, the environment or a
/// file.
#ifndef SERVER_CLI_FLAG_H
#define SERVER_CLI_FLAG_H

#include <stdint.h>

#include "base/buffer.h"
#include "base/failure.h"

struct flag;

typedef struct value_kind {
    /// Reads a flag's value into its member of the options.
    bool (*parse)(const struct flag *given, const char *value, void *member, failure *why);
    /// Writes the default for the help, if there is one. May be NULL.
    void (*show)(const void *member, buffer *out);
} value_kind;

typedef struct flag {
    const char *name;
    const char *value_name; ///< NULL for a switch
    unsigned taken_by;
    const value_kind *kind;
    size_t offset;    ///< of its member
    const char *help; ///< NULL hides it
    uint64_t least, most;
    const char *const *choices; ///< ending with NULL; those before `least` do not count
    unsigned needed_by;
    bool in_environment; ///< although it is not one of serve's
} flag;

static inline bool flag_parse(const flag *given, const char *value, void *target, failure *why)
{
    return given->kind->parse(given, value, (char *)target + given->offset, why);
}

/// A bool, from true, false and their like.
extern const value_kind a_switch;

/// A uint32_t within the flag's range. A duration is in seconds, and may be given as 15m or 2h.
extern const value_kind a_number, a_duration, a_dimension;

/// A uint64_t of bytes within the flag's range, and a uint32_t of MiB. Both may be given as 2G.
extern const value_kind a_size, a_size_in_mib;

/// Any uint64_t.
extern const value_kind a_count;

/// An enum, by the flag's choices.
extern const value_kind a_choice;

/// A pointer to the text itself, whose length the flag may limit. No message repeats a secret.
extern const value_kind a_text, an_output_file, a_secret;

/// An authority, and a url.
extern const value_kind a_listen_address, a_server_address;

/// These add to a name_list or an ip_range_list.
extern const value_kind some_hosts, some_origins, some_networks;

#endif
