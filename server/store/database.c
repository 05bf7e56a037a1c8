#include "store/database.h"

#include <errno.h>
#include <inttypes.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>
#include <xxhash.h>

enum {
    APPLICATION_ID = 0x52574952, ///< "RWIR"
    FORMAT = 1,
    BUSY_TIMEOUT_MS = 2000,
};

static const char schema[] = "PRAGMA journal_mode = OFF;"
                             "PRAGMA auto_vacuum = FULL;"
                             "PRAGMA application_id = %d;"
                             "PRAGMA user_version = %d;"
                             "CREATE TABLE entries ("
                             "world TEXT NOT NULL, sequence INTEGER NOT NULL, "
                             "is_checkpoint INTEGER NOT NULL, checksum INTEGER NOT NULL, "
                             "bytes BLOB NOT NULL, PRIMARY KEY (world, sequence))";

static const char settings[] = "PRAGMA journal_mode = WAL;"
                               "PRAGMA synchronous = FULL;"
                               "PRAGMA secure_delete = OFF;"
                               "PRAGMA journal_size_limit = 16777216";

typedef enum query {
    LIST_WORLDS,
    READ,
    FIND_LAST,
    INSERT,
    ERASE,
    QUERY_COUNT
} query;

static const char *const queries[QUERY_COUNT] = {
    [LIST_WORLDS] = "SELECT DISTINCT world FROM entries ORDER BY world",
    [READ] = "SELECT * FROM entries WHERE world = ? ORDER BY sequence",
    [FIND_LAST] = "SELECT max(sequence) FROM entries WHERE world = ?",
    [INSERT] = "INSERT INTO entries VALUES (?, ?, ?, ?, ?)",
    [ERASE] = "DELETE FROM entries WHERE world = ?",
};

typedef struct database {
    store base;
    int folder_lock;
    uv_mutex_t lock;
    sqlite3 *connection;
    sqlite3_stmt *prepared[QUERY_COUNT];
} database;

static bool fail_in(sqlite3 *connection, failure *why)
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

static bool execute(sqlite3 *connection, const char *statements, failure *why)
{
    errno = 0;
    return sqlite3_exec(connection, statements, NULL, NULL, NULL) == SQLITE_OK ||
           fail_in(connection, why);
}

/// The caller closes the connection, also if this fails.
static bool connect_to(const char *path, int mode, sqlite3 **connection, failure *why)
{
    if (sqlite3_open_v2(path, connection, mode, NULL) != SQLITE_OK)
        return fail_in(*connection, why);
    sqlite3_busy_timeout(*connection, BUSY_TIMEOUT_MS);
    return true;
}

static bool check_format(sqlite3_stmt *row, failure *why)
{
    int format = sqlite3_column_int(row, 1);
    const char *verdict = (const char *)sqlite3_column_text(row, 2);
    if (sqlite3_column_int(row, 0) != APPLICATION_ID)
        return fail(why, FAILURE_INVALID, "the store is damaged, or is another program's");
    if (format != FORMAT)
        return fail(why, FAILURE_INVALID,
                    "the store has the format %d, but this version reads only up to %d", format,
                    FORMAT);
    return strcmp(verdict, "ok") == 0 ||
           fail(why, FAILURE_INVALID, "the store is damaged: %s", verdict);
}

static bool examine(sqlite3 *connection, failure *why)
{
    sqlite3_stmt *row = NULL;
    sqlite3_prepare_v2(
        connection,
        "SELECT * FROM pragma_application_id, pragma_user_version, pragma_integrity_check(1)", -1,
        &row, NULL);
    bool ok =
        row && sqlite3_step(row) == SQLITE_ROW ? check_format(row, why) : fail_in(connection, why);
    sqlite3_finalize(row);
    return ok;
}

static sqlite3_stmt *ask_about(database *self, query kind, const char *world)
{
    sqlite3_bind_text(self->prepared[kind], 1, world, -1, SQLITE_STATIC);
    return self->prepared[kind];
}

/// `status` is that of the statement's last step.
static bool finish(sqlite3_stmt *statement, int status, failure *why)
{
    bool ok =
        status == SQLITE_DONE || status == SQLITE_ROW || fail_in(sqlite3_db_handle(statement), why);
    sqlite3_reset(statement);
    return ok;
}

static bool run(sqlite3_stmt *statement, failure *why)
{
    errno = 0;
    return finish(statement, sqlite3_step(statement), why);
}

static bool list_worlds(store *base, string_list *worlds, arena *memory, failure *why)
{
    database *self = (database *)base;
    sqlite3_stmt *rows = self->prepared[LIST_WORLDS];
    *worlds = (string_list){0};
    int status = 0;
    uv_mutex_lock(&self->lock);
    while ((status = sqlite3_step(rows)) == SQLITE_ROW)
        *LIST_APPEND(*worlds, memory) =
            arena_copy_text(memory, (const char *)sqlite3_column_text(rows, 0));
    bool ok = finish(rows, status, why);
    uv_mutex_unlock(&self->lock);
    return ok;
}

/// It covers the row's place too, so a row cannot pass for another.
static int64_t checksum_of(const char *world, uint64_t sequence, span bytes)
{
    uint64_t seed = XXH3_64bits_withSeed(world, strlen(world), sequence);
    return (int64_t)XXH3_64bits_withSeed(bytes.data, bytes.size, seed);
}

/// `place` is among the world's rows, from 0.
static bool read_row(sqlite3_stmt *row, const char *world, size_t place, uint64_t *first,
                     span *bytes, failure *why)
{
    uint64_t sequence = (uint64_t)sqlite3_column_int64(row, 1);
    bytes->data = sqlite3_column_blob(row, 4);
    bytes->size = (size_t)sqlite3_column_bytes(row, 4);
    if (place == 0)
        *first = sequence;
    if (sequence != *first + place || sqlite3_column_int(row, 2) != (place == 0))
        return fail(why, FAILURE_INVALID,
                    "the store is damaged: something is missing before entry %" PRIu64, sequence);
    return sqlite3_column_int64(row, 3) == checksum_of(world, sequence, *bytes) ||
           fail(why, FAILURE_INVALID,
                "the store is damaged: entry %" PRIu64 " has a wrong checksum", sequence);
}

static bool read_world(store *base, const char *world, history *whole, arena *memory, failure *why)
{
    database *self = (database *)base;
    LIST(span) entries = {0};
    bool sound = true;
    int status = 0;
    uv_mutex_lock(&self->lock);
    sqlite3_stmt *rows = ask_about(self, READ, world);
    while (sound && (status = sqlite3_step(rows)) == SQLITE_ROW) {
        span bytes;
        sound = read_row(rows, world, entries.count, &whole->first, &bytes, why);
        *LIST_APPEND(entries, memory) =
            (span){arena_copy(memory, bytes.data, bytes.size), bytes.size};
    }
    bool ok = finish(rows, status, why) && sound;
    uv_mutex_unlock(&self->lock);
    if (!ok || entries.count == 0)
        return ok && fail(why, FAILURE_NOT_FOUND, "no world \"%s\"", world);
    *whole = (history){whole->first, entries.items[0], entries.items + 1, entries.count - 1};
    return true;
}

static bool insert(database *self, const char *world, uint64_t sequence, bool is_checkpoint,
                   span bytes, failure *why)
{
    sqlite3_stmt *row = ask_about(self, INSERT, world);
    sqlite3_bind_int64(row, 2, (int64_t)sequence);
    sqlite3_bind_int(row, 3, is_checkpoint);
    sqlite3_bind_int64(row, 4, checksum_of(world, sequence, bytes));
    return sqlite3_bind_blob64(row, 5, bytes.size ? bytes.data : "", bytes.size, SQLITE_STATIC) ==
                   SQLITE_OK
               ? run(row, why)
               : fail_in(self->connection, why);
}

static bool add_history(database *self, const char *world, const history *added, failure *why)
{
    uint64_t sequence = added->first;
    bool ok = added->checkpoint.size == 0 ||
              (run(ask_about(self, ERASE, world), why) &&
               insert(self, world, sequence++, true, added->checkpoint, why));
    for (size_t i = 0; ok && i < added->record_count; i++)
        ok = insert(self, world, sequence++, false, added->records[i], why);
    return ok;
}

/// Fails only if the whole transaction does.
static bool perform(database *self, store_write *wanted, failure *why)
{
    wanted->outcome = WRITE_DURABLE;
    if (wanted->erases)
        return run(ask_about(self, ERASE, wanted->world), why);
    sqlite3_stmt *row = ask_about(self, FIND_LAST, wanted->world);
    int status = sqlite3_step(row);
    uint64_t last = (uint64_t)sqlite3_column_int64(row, 0);
    if (!finish(row, status, why))
        return false;
    const history *added = &wanted->added;
    if (added->checkpoint.size > 0 ? added->first > last : last > 0 && added->first == last + 1)
        return add_history(self, wanted->world, added, why);
    wanted->outcome = WRITE_FENCED;
    fail(&wanted->why, FAILURE_UNAVAILABLE, "something else has written to this world's store");
    return true;
}

static bool transact(database *self, store_write *writes, size_t count, failure *why)
{
    bool ok = execute(self->connection, "BEGIN IMMEDIATE", why);
    for (size_t i = 0; ok && i < count; i++)
        ok = perform(self, &writes[i], why);
    if (ok && execute(self->connection, "COMMIT", why))
        return true;
    sqlite3_exec(self->connection, "ROLLBACK", NULL, NULL, NULL);
    return false;
}

static void write_worlds(store *base, store_write *writes, size_t count)
{
    database *self = (database *)base;
    failure why;
    uv_mutex_lock(&self->lock);
    sqlite3_db_config(self->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    if (!transact(self, writes, count, &why)) {
        for (size_t i = 0; i < count; i++) {
            writes[i].outcome = WRITE_FAILED;
            writes[i].why = why;
        }
        // On a full disk, the room that the log takes may be all that the next write needs.
        sqlite3_wal_checkpoint_v2(self->connection, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    }
    uv_mutex_unlock(&self->lock);
}

static void disconnect(database *self)
{
    for (int i = 0; i < QUERY_COUNT; i++)
        sqlite3_finalize(self->prepared[i]);
    sqlite3_close(self->connection);
    uv_mutex_destroy(&self->lock);
    free(self);
}

static void close_database(store *base)
{
    int folder_lock = ((database *)base)->folder_lock;
    disconnect((database *)base);
    close(folder_lock);
}

static bool prepare(database *self, const char *path, failure *why)
{
    if (!connect_to(path, SQLITE_OPEN_READWRITE, &self->connection, why))
        return false;
    // Until the first write, closing leaves the file as it was found, which may be damaged.
    sqlite3_db_config(self->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    bool ok = examine(self->connection, why) && execute(self->connection, settings, why);
    for (int i = 0; ok && i < QUERY_COUNT; i++)
        ok = sqlite3_prepare_v2(self->connection, queries[i], -1, &self->prepared[i], NULL) ==
                 SQLITE_OK ||
             fail_in(self->connection, why);
    return ok;
}

store *database_open(const char *path, int lock, failure *why)
{
    static const store_type type = {list_worlds, read_world, write_worlds, close_database};
    // SQLite would take an empty file for a new database, and delete the log beside it.
    struct stat file;
    if (stat(path, &file) == 0 && file.st_size == 0) {
        fail(why, FAILURE_INVALID, "the store is damaged: its file is empty");
        return NULL;
    }
    database *self = allocate(sizeof *self);
    *self = (database){.base = {&type}, .folder_lock = lock};
    uv_mutex_init(&self->lock);
    if (prepare(self, path, why))
        return &self->base;
    disconnect(self);
    return NULL;
}

bool database_create(const char *path, failure *why)
{
    sqlite3 *connection = NULL;
    char *statements = sqlite3_mprintf(schema, APPLICATION_ID, FORMAT);
    bool ok = connect_to(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, &connection, why) &&
              execute(connection, statements, why);
    sqlite3_free(statements);
    sqlite3_close(connection);
    return ok;
}

bool database_copy(const char *original, const char *path, failure *why)
{
    sqlite3 *connection = NULL;
    char *vacuum = sqlite3_mprintf("VACUUM INTO %Q", path);
    bool ok = connect_to(original, SQLITE_OPEN_READONLY, &connection, why) &&
              examine(connection, why) && execute(connection, vacuum, why);
    sqlite3_free(vacuum);
    sqlite3_close(connection);
    return ok;
}
