/// A data folder: the store of one daemon, in an SQLite database.
#ifndef SERVER_STORE_FOLDER_H
#define SERVER_STORE_FOLDER_H

#include "store/store.h"

/// Makes the folder if need be, and locks it against other daemons until store_close. NULL if it
/// fails; a database that is foreign, of a later format or past salvaging is left as it is.
store *folder_open(const char *path, failure *why);

/// So that a mistyped path does not pass for a folder without worlds.
bool folder_check_exists(const char *path, failure *why);

/// A copy of a folder's worlds, as they are at one moment. A daemon may be serving them meanwhile.
typedef struct backup {
    struct sqlite3 *connection;
    int source, destination; ///< folders, or -1
    const char *made;        ///< the destination, if it is new
    bool is_unfinished;
} backup;

/// Checks the source. The caller ends with backup_close, also if this fails.
bool backup_open(backup *self, const char *source, failure *why);

/// The failures of these two are the destination's, which must have no worlds yet. Until the second
/// has succeeded, no daemon starts from it.
bool backup_copy(backup *self, const char *destination, failure *why);
bool backup_finish(backup *self, failure *why);

/// Of a backup that is not finished, it removes the folder if that is new, and else the content.
void backup_close(backup *self);

#endif
