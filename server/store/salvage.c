#include "store/salvage.h"

#include "base/memory.h"
#include "store/sql.h"

/// The table and its index each list every row, and the damage may be in either.
static const char *const listings[] = {
    "SELECT world, sequence, rowid FROM entries NOT INDEXED",
    "SELECT world, sequence, rowid FROM entries INDEXED BY sqlite_autoindex_entries_1",
};

typedef struct salvage {
    sqlite3 *source, *target;
    sqlite3_stmt *read, *insert;
    size_t checkpoints; ///< that were read
} salvage;

static bool copy_row(salvage *self, sqlite3_stmt *listed, failure *why)
{
    sqlite3_bind_value(self->read, 1, sqlite3_column_value(listed, 2));
    bool is_read = sqlite3_step(self->read) == SQLITE_ROW;
    sqlite3_clear_bindings(self->insert);
    for (int i = 0; i < 2; i++)
        sqlite3_bind_value(self->insert, 1 + i, sqlite3_column_value(listed, i));
    for (int i = 0; is_read && i < 3; i++)
        sqlite3_bind_value(self->insert, 3 + i, sqlite3_column_value(self->read, i));
    self->checkpoints += is_read && sqlite3_column_int(self->read, 0) == 1;
    bool ok = sqlite3_step(self->insert) == SQLITE_DONE || sql_fail(self->target, why);
    sqlite3_reset(self->insert);
    sqlite3_reset(self->read);
    return ok;
}

static bool copy_rows(salvage *self, failure *why)
{
    bool ok = true;
    bool has_listed_all = false;
    for (size_t i = 0; ok && i < COUNT_OF(listings); i++) {
        sqlite3_stmt *listed = NULL;
        int status = sqlite3_prepare_v2(self->source, listings[i], -1, &listed, NULL);
        while (ok && listed && (status = sqlite3_step(listed)) == SQLITE_ROW)
            ok = copy_row(self, listed, why);
        has_listed_all |= status == SQLITE_DONE;
        sqlite3_finalize(listed);
    }
    return ok && ((has_listed_all && self->checkpoints > 0) ||
                  fail(why, FAILURE_INVALID, "too little of the store can be read"));
}

static bool prepare(sqlite3 *connection, const char *text, sqlite3_stmt **statement, failure *why)
{
    return sqlite3_prepare_v2(connection, text, -1, statement, NULL) == SQLITE_OK ||
           sql_fail(connection, why);
}

bool salvage_rows(const char *original, const char *path, failure *why)
{
    salvage self = {0};
    bool ok =
        sql_connect(original, SQLITE_OPEN_READONLY, &self.source, why) &&
        sql_check_format(self.source, why) &&
        sql_connect(path, SQLITE_OPEN_READWRITE, &self.target, why) &&
        prepare(self.source, "SELECT is_checkpoint, checksum, bytes FROM entries WHERE rowid = ?",
                &self.read, why) &&
        prepare(self.target,
                "INSERT OR IGNORE INTO entries VALUES "
                "(?, ?, ifnull(?, 0), ifnull(?, 0), ifnull(?, x''))",
                &self.insert, why) &&
        sql_execute(self.target, "PRAGMA journal_mode = OFF; BEGIN", why) &&
        copy_rows(&self, why) && sql_execute(self.target, "COMMIT", why);
    sqlite3_finalize(self.read);
    sqlite3_finalize(self.insert);
    sqlite3_close(self.source);
    sqlite3_close(self.target);
    return ok;
}
