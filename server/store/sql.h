/// Connections to a store's SQLite file, and their failures.
#ifndef SERVER_STORE_SQL_H
#define SERVER_STORE_SQL_H

#include <sqlite3.h>

#include "base/failure.h"

enum {
    STORE_APPLICATION_ID = 0x52574952, ///< "RWIR"
    STORE_FORMAT = 1,
};

/// Describes the connection's last error: FAILURE_INVALID if that is damage.
bool sql_fail(sqlite3 *connection, failure *why);

/// Whether the last error came from a write that the disk did not take.
bool sql_was_write_refused(sqlite3 *connection);

bool sql_execute(sqlite3 *connection, const char *statements, failure *why);

/// The caller closes the connection, also if these two fail. Closing it leaves the file as it was
/// found, which may be damaged.
bool sql_connect(const char *path, int mode, sqlite3 **connection, failure *why);

/// Reads without the files that SQLite makes to share a database, and so on a disk that is full or
/// read-only. Nothing may write to the database meanwhile.
bool sql_connect_alone(const char *path, sqlite3 **connection, failure *why);

bool sql_check_format(sqlite3 *connection, failure *why);

/// The format, and every page.
bool sql_check_all(sqlite3 *connection, failure *why);

#endif
