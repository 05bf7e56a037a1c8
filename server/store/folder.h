/// A data folder: the store of one daemon, in an SQLite database.
#ifndef SERVER_STORE_FOLDER_H
#define SERVER_STORE_FOLDER_H

#include "store/store.h"

/// Makes the folder if need be, and locks it against other daemons until store_close. NULL if it
/// fails; a database that is damaged, foreign or of a later format is left as it is.
store *folder_open(const char *path, failure *why);

/// So that a mistyped path does not pass for a folder without worlds.
bool folder_check_exists(const char *path, failure *why);

/// Copies the worlds, as they are at one moment, to a data folder that has none yet. A daemon may
/// be serving them meanwhile.
bool folder_back_up(const char *path, const char *destination, failure *why);

#endif
