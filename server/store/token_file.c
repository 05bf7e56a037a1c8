#include "store/token_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_NAME "tokens.db"

enum {
    APPLICATION_ID = 0x5257544b, ///< "RWTK"
    FORMAT_VERSION = 2,
    BUSY_TIMEOUT_MS = 10000, ///< with another process's write
};

typedef struct token_file {
    token_store base;
    buffer folder;
    buffer path;
    sqlite3 *database; ///< NULL while there is no file
    ino_t inode;       ///< of the open file
    int64_t revision;  ///< SQLite's data_version at the last read, or 0
    bool was_absent;   ///< at the last read
    bool is_probed;    ///< has_changed has just found the file unlocked
} token_file;

static bool fail_in_database(const token_file *self, failure *why)
{
    return fail(why, FAILURE_UNAVAILABLE, FILE_NAME ": %s", sqlite3_errmsg(self->database));
}

static bool fail_in_system(failure *why)
{
    return fail(why, FAILURE_UNAVAILABLE, FILE_NAME ": %s", strerror(errno));
}

static bool execute(token_file *self, const char *statements, failure *why)
{
    return sqlite3_exec(self->database, statements, NULL, NULL, NULL) == SQLITE_OK ||
           fail_in_database(self, why);
}

static bool query_number(token_file *self, const char *question, int64_t *answer, failure *why)
{
    sqlite3_stmt *query = NULL;
    bool ok = (sqlite3_prepare_v2(self->database, question, -1, &query, NULL) == SQLITE_OK &&
               sqlite3_step(query) == SQLITE_ROW) ||
              fail_in_database(self, why);
    *answer = ok ? sqlite3_column_int64(query, 0) : 0;
    sqlite3_finalize(query);
    return ok;
}

static void detach(token_file *self)
{
    sqlite3_close(self->database);
    self->database = NULL;
    self->revision = 0;
}

/// Opens the file that is at the path now, if there is one: a backup may have taken its place.
static bool attach(token_file *self, failure *why)
{
    struct stat status;
    if (stat(self->path.data, &status) != 0) {
        bool is_absent = errno == ENOENT || fail_in_system(why);
        detach(self);
        return is_absent;
    }
    if (self->database && status.st_ino == self->inode)
        return true;
    detach(self);
    self->inode = status.st_ino;
    if (sqlite3_open_v2(self->path.data, &self->database, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK)
        return true;
    errno = sqlite3_system_errno(self->database);
    fail_in_system(why);
    detach(self);
    return false;
}

/// For the owner's eyes only. Root gives it to the folder's owner, as whom the daemon runs.
static bool create(const token_file *self, failure *why)
{
    struct stat folder;
    if ((mkdir(self->folder.data, 0700) != 0 && errno != EEXIST) ||
        stat(self->folder.data, &folder) != 0)
        return fail_in_system(why);
    int made = open(self->path.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (made < 0)
        return errno == EEXIST || fail_in_system(why);
    bool ok =
        geteuid() != 0 || fchown(made, folder.st_uid, folder.st_gid) == 0 || fail_in_system(why);
    close(made);
    return ok;
}

/// Gives the version 0 for a blank file.
static bool read_format(token_file *self, int64_t *version, failure *why)
{
    int64_t tables = 0;
    int64_t application = 0;
    if (!query_number(self, "SELECT count(*) FROM sqlite_schema", &tables, why) ||
        !query_number(self, "PRAGMA application_id", &application, why) ||
        !query_number(self, "PRAGMA user_version", version, why))
        return false;
    if (tables == 0 && application == 0) {
        *version = 0;
        return true;
    }
    if (application != APPLICATION_ID)
        return fail(why, FAILURE_INVALID, FILE_NAME " is another program's database");
    return (*version >= 1 && *version <= FORMAT_VERSION) ||
           fail(why, FAILURE_INVALID,
                FILE_NAME " has format %lld, but this rotorwire reads up to %d",
                (long long)*version, FORMAT_VERSION);
}

static bool upgrade_schema(token_file *self, int64_t version, failure *why)
{
    static const char *const steps[FORMAT_VERSION] = {
        "CREATE TABLE tokens (digest BLOB PRIMARY KEY, role TEXT NOT NULL, world TEXT NOT NULL,"
        " label TEXT NOT NULL, created INTEGER NOT NULL, revoked INTEGER NOT NULL) STRICT;",
        "ALTER TABLE tokens ADD expires INTEGER NOT NULL DEFAULT 0;"
        "ALTER TABLE tokens ADD seat TEXT NOT NULL DEFAULT '';"
        "ALTER TABLE tokens ADD shared INTEGER NOT NULL DEFAULT 0;",
    };
    buffer statements = {0};
    buffer_printf(&statements, "PRAGMA application_id = %d; PRAGMA user_version = %d;",
                  APPLICATION_ID, FORMAT_VERSION);
    for (; version < FORMAT_VERSION; version++)
        buffer_printf(&statements, "%s", steps[version]);
    bool ok = execute(self, statements.data, why);
    buffer_free(&statements);
    return ok;
}

static bool insert(token_file *self, const token *entry, failure *why)
{
    sqlite3_stmt *row = NULL;
    if (sqlite3_prepare_v2(self->database, "REPLACE INTO tokens VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                           -1, &row, NULL) != SQLITE_OK)
        return fail_in_database(self, why);
    sqlite3_bind_blob(row, 1, entry->digest.bytes, sizeof entry->digest.bytes, SQLITE_STATIC);
    sqlite3_bind_text(row, 2, role_names[entry->role], -1, SQLITE_STATIC);
    sqlite3_bind_text(row, 3, entry->world, -1, SQLITE_STATIC);
    sqlite3_bind_text(row, 4, entry->label, -1, SQLITE_STATIC);
    sqlite3_bind_int64(row, 5, entry->created);
    sqlite3_bind_int64(row, 6, entry->revoked);
    sqlite3_bind_int64(row, 7, entry->expires);
    sqlite3_bind_text(row, 8, entry->seat, -1, SQLITE_STATIC);
    sqlite3_bind_int(row, 9, entry->is_shared);
    bool ok = sqlite3_step(row) == SQLITE_DONE || fail_in_database(self, why);
    sqlite3_finalize(row);
    return ok;
}

/// Commits, or else lets go of the file, which undoes the transaction.
static bool commit(token_file *self, bool ok, failure *why)
{
    if (ok && execute(self, "COMMIT", why))
        return true;
    detach(self);
    return false;
}

static bool put(token_store *store, token_list entries, failure *why)
{
    token_file *self = (token_file *)store;
    if (!create(self, why) || !attach(self, why))
        return false;
    sqlite3_busy_timeout(self->database, BUSY_TIMEOUT_MS);
    int64_t version = 0;
    // Short of EXTRA, a power cut could bring the journal back, and so undo a revocation.
    bool ok = execute(self, "PRAGMA synchronous = EXTRA; BEGIN IMMEDIATE", why) &&
              read_format(self, &version, why) && upgrade_schema(self, version, why) &&
              execute(self, "DELETE FROM tokens WHERE expires BETWEEN 1 AND unixepoch()", why);
    for (size_t i = 0; ok && i < entries.count; i++)
        ok = insert(self, &entries.items[i], why);
    return commit(self, ok, why);
}

static bool copy_column(sqlite3_stmt *row, int column, char *out, size_t capacity)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text && (size_t)snprintf(out, capacity, "%s", text) < capacity;
}

static bool read_row(sqlite3_stmt *row, token *entry)
{
    *entry = (token){.role = role_named(span_of((const char *)sqlite3_column_text(row, 1))),
                     .created = sqlite3_column_int64(row, 4),
                     .revoked = sqlite3_column_int64(row, 5),
                     .expires = sqlite3_column_int64(row, 6),
                     .is_shared = sqlite3_column_int(row, 8) != 0};
    const void *digest = sqlite3_column_blob(row, 0);
    if (sqlite3_column_bytes(row, 0) != sizeof entry->digest)
        return false;
    memcpy(&entry->digest, digest, sizeof entry->digest);
    return entry->role && copy_column(row, 2, entry->world, sizeof entry->world) &&
           copy_column(row, 3, entry->label, sizeof entry->label) &&
           copy_column(row, 7, entry->seat, sizeof entry->seat);
}

static bool read_rows(token_file *self, int64_t version, buffer *entries, failure *why)
{
    const char *query = version == 1 ? "SELECT *, 0, '', 0 FROM tokens" : "SELECT * FROM tokens";
    sqlite3_stmt *row = NULL;
    int status = sqlite3_prepare_v2(self->database, query, -1, &row, NULL);
    token entry;
    while (row && (status = sqlite3_step(row)) == SQLITE_ROW && read_row(row, &entry))
        buffer_append(entries, &entry, sizeof entry);
    if (status == SQLITE_ROW)
        fail(why, FAILURE_INVALID, FILE_NAME " has a damaged entry");
    else if (status != SQLITE_DONE)
        fail_in_database(self, why);
    sqlite3_finalize(row);
    return status == SQLITE_DONE;
}

static bool read_all(token_store *store, token_list *all, failure *why)
{
    token_file *self = (token_file *)store;
    *all = (token_list){0};
    self->was_absent = false;
    if (!attach(self, why))
        return false;
    self->was_absent = !self->database;
    if (self->was_absent)
        return true;
    sqlite3_busy_timeout(self->database, self->is_probed ? 0 : BUSY_TIMEOUT_MS);
    self->is_probed = false;
    buffer entries = {0};
    int64_t version = 0;
    bool ok = execute(self, "BEGIN", why) && read_format(self, &version, why) &&
              (version == 0 || read_rows(self, version, &entries, why)) &&
              query_number(self, "PRAGMA data_version", &self->revision, why);
    ok = commit(self, ok, why);
    if (!ok)
        buffer_free(&entries);
    *all = (token_list){(token *)entries.data, entries.size / sizeof(token)};
    return ok;
}

static bool has_changed(token_store *store)
{
    token_file *self = (token_file *)store;
    failure why;
    int64_t revision = 0;
    if (!attach(self, &why))
        return true;
    if (!self->database)
        return !self->was_absent;
    sqlite3_busy_timeout(self->database, 0);
    // A write that is in progress has not been reported as done either.
    self->is_probed = query_number(self, "PRAGMA data_version", &revision, &why)
                          ? revision != self->revision
                          : sqlite3_errcode(self->database) != SQLITE_BUSY;
    return self->is_probed;
}

static void close_file(token_store *store)
{
    token_file *self = (token_file *)store;
    detach(self);
    buffer_free(&self->folder);
    buffer_free(&self->path);
    free(self);
}

token_store *token_file_open(const char *folder)
{
    static const token_store_type type = {put, has_changed, read_all, close_file};
    token_file *self = allocate(sizeof *self);
    self->base.type = &type;
    buffer_printf(&self->folder, "%s", folder);
    // SQLite would take a relative path that starts with "file:" for a URI.
    buffer_printf(&self->path, "%s%s/" FILE_NAME, folder[0] == '/' ? "" : "./", folder);
    return &self->base;
}
