/// The kinds of value that flags take, from the command line, the environment or a file.
#ifndef SERVER_CLI_FLAG_H
#define SERVER_CLI_FLAG_H

#include "cli/option_table.h"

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

/// These add to a name_list or a ip_range_list.
extern const value_kind some_hosts, some_origins, some_networks;

#endif
