#include "store/sql.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/buffer.h"

enum {
    BUSY_TIMEOUT_MS = 2000,
};

bool sql_fail(sqlite3 *connection, failure *why)
{
    int cause = errno; // sqlite3_system_errno knows nothing of a commit that failed
    int code = sqlite3_errcode(connection);
    const char *message = sqlite3_errmsg(connection);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        return fail(why, FAILURE_INVALID, "the store is damaged: %s", message);
    if (cause != 0 && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN))
        return fail(why, FAILURE_UNAVAILABLE, "%s (%s)", message, strerror(cause));
    return fail(why, FAILURE_UNAVAILABLE, "%s", message);
}

bool sql_was_write_refused(sqlite3 *connection)
{
    int code = sqlite3_errcode(connection);
    return code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_CANTOPEN ||
           code == SQLITE_READONLY;
}

bool sql_execute(sqlite3 *connection, const char *statements, failure *why)
{
    errno = 0;
    return sqlite3_exec(connection, statements, NULL, NULL, NULL) == SQLITE_OK ||
           sql_fail(connection, why);
}

bool sql_connect(const char *path, int mode, sqlite3 **connection, failure *why)
{
    if (sqlite3_open_v2(path, connection, mode, NULL) != SQLITE_OK)
        return sql_fail(*connection, why);
    sqlite3_busy_timeout(*connection, BUSY_TIMEOUT_MS);
    sqlite3_db_config(*connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    // At the first read SQLite would take an empty file for a new database, and delete its log.
    struct stat file;
    return mode & SQLITE_OPEN_CREATE || stat(path, &file) != 0 || file.st_size > 0 ||
           fail(why, FAILURE_INVALID, "the store is damaged: its file is empty");
}

/// "immutable" would pass over the log. The other way needs the log's file, which cannot be made
/// in a read-only folder.
bool sql_connect_alone(const char *path, sqlite3 **connection, failure *why)
{
    buffer log = {0};
    buffer uri = {0};
    struct stat unused;
    buffer_printf(&log, "%s-wal", path);
    buffer_append_text(&uri, "file:");
    for (const char *next = path; *next; next++)
        buffer_printf(&uri, "%%%02x", (unsigned char)*next);
    buffer_printf(&uri, "?%s", stat(log.data, &unused) == 0 ? "vfs=unix-none" : "immutable=1");
    bool ok = sql_connect(uri.data, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, connection, why) &&
              sql_execute(*connection, "PRAGMA locking_mode = EXCLUSIVE", why);
    buffer_free(&log);
    buffer_free(&uri);
    return ok;
}

static bool check_query(sqlite3 *connection, const char *question,
                        bool (*check)(sqlite3_stmt *row, failure *why), failure *why)
{
    sqlite3_stmt *row = NULL;
    errno = 0;
    sqlite3_prepare_v2(connection, question, -1, &row, NULL);
    bool ok = row && sqlite3_step(row) == SQLITE_ROW ? check(row, why) : sql_fail(connection, why);
    sqlite3_finalize(row);
    return ok;
}

static bool check_format(sqlite3_stmt *row, failure *why)
{
    int format = sqlite3_column_int(row, 1);
    if (sqlite3_column_int(row, 0) != STORE_APPLICATION_ID)
        return fail(why, FAILURE_INVALID, "the store is damaged, or is another program's");
    return format == STORE_FORMAT ||
           fail(why, FAILURE_INVALID,
                "the store has the format %d, but this version reads only up to %d", format,
                STORE_FORMAT);
}

static bool check_integrity(sqlite3_stmt *row, failure *why)
{
    span result = span_of((const char *)sqlite3_column_text(row, 0));
    return span_is(result, "ok") ||
           fail(why, FAILURE_INVALID, "the store is damaged: %s", result.data);
}

bool sql_check_format(sqlite3 *connection, failure *why)
{
    return check_query(connection, "SELECT * FROM pragma_application_id, pragma_user_version",
                       check_format, why);
}

bool sql_check_all(sqlite3 *connection, failure *why)
{
    return sql_check_format(connection, why) &&
           check_query(connection, "PRAGMA integrity_check(1)", check_integrity, why);
}
