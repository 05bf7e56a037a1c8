#include "store/database.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <uv.h>
#include <xxhash.h>

#include "store/sql.h"

enum {
    CHUNK_SIZE = 4096,
    MAX_SPLITS = 16,            ///< of a group that does not fit
    MAX_LOG_RESERVE = 32 << 20, ///< twice the most that a world's records take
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
                               "PRAGMA journal_size_limit = 16777216;"
                               "SELECT count(*) FROM sqlite_schema"; // which opens the log

typedef enum query {
    LIST_WORLDS,
    READ,
    FIND_LAST,
    INSERT,
    ERASE,
    MEASURE,
    QUERY_COUNT
} query;

static const char *const queries[QUERY_COUNT] = {
    [LIST_WORLDS] = "SELECT DISTINCT world FROM entries ORDER BY world",
    [READ] = "SELECT * FROM entries WHERE world = ? ORDER BY sequence",
    [FIND_LAST] = "SELECT max(sequence) FROM entries WHERE world = ?",
    [INSERT] = "INSERT INTO entries VALUES (?, ?, ?, ?, ?)",
    [ERASE] = "DELETE FROM entries WHERE world = ?",
    [MEASURE] = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
};

typedef struct file {
    buffer path;
    struct stat opened, now;
} file;

typedef struct database {
    store base;
    int folder;
    file main, log;
    uv_mutex_t lock;
    sqlite3 *connection; ///< or NULL
    bool can_write;      ///< that
    bool lacks_space;    ///< for the last transaction
    sqlite3_stmt *prepared[QUERY_COUNT];
} database;

static void disconnect(database *self)
{
    for (int i = 0; i < QUERY_COUNT; i++)
        sqlite3_finalize(self->prepared[i]);
    memset(self->prepared, 0, sizeof self->prepared);
    sqlite3_close(self->connection);
    self->connection = NULL;
}

static bool prepare_queries(database *self, failure *why)
{
    for (int i = 0; i < QUERY_COUNT; i++) {
        if (sqlite3_prepare_v2(self->connection, queries[i], -1, &self->prepared[i], NULL) !=
            SQLITE_OK)
            return sql_fail(self->connection, why);
    }
    return true;
}

static bool connect_to_write(database *self, failure *why)
{
    int chunk = CHUNK_SIZE; // without one, SQLite takes no hint of a size
    return sql_connect(self->main.path.data, SQLITE_OPEN_READWRITE, &self->connection, why) &&
           sql_check_all(self->connection, why) && sql_execute(self->connection, settings, why) &&
           sqlite3_file_control(self->connection, "main", SQLITE_FCNTL_CHUNK_SIZE, &chunk) ==
               SQLITE_OK &&
           prepare_queries(self, why);
}

/// Connecting takes some space on the disk. Without that the worlds are still read, and each write
/// tries again.
static bool ensure_connected(database *self, bool writes, failure *why)
{
    if (self->connection && (self->can_write || !writes))
        return true;
    disconnect(self);
    self->can_write = connect_to_write(self, why);
    if (self->can_write) {
        stat(self->log.path.data, &self->log.opened);
        return true;
    }
    bool may_read = !writes && sql_was_write_refused(self->connection);
    disconnect(self);
    if (may_read && sql_connect_alone(self->main.path.data, &self->connection, why) &&
        sql_check_all(self->connection, why) && prepare_queries(self, why))
        return true;
    disconnect(self);
    return false;
}

static sqlite3_stmt *bind_world(database *self, query kind, const char *world)
{
    sqlite3_bind_text(self->prepared[kind], 1, world, -1, SQLITE_STATIC);
    return self->prepared[kind];
}

/// `status` is that of the statement's last step.
static bool finish(sqlite3_stmt *statement, int status, failure *why)
{
    bool ok = status == SQLITE_DONE || status == SQLITE_ROW ||
              sql_fail(sqlite3_db_handle(statement), why);
    sqlite3_reset(statement);
    return ok;
}

static bool run(sqlite3_stmt *statement, failure *why)
{
    errno = 0;
    return finish(statement, sqlite3_step(statement), why);
}

static bool list_names(database *self, string_list *worlds, arena *memory, failure *why)
{
    sqlite3_stmt *rows = self->prepared[LIST_WORLDS];
    int status = 0;
    while ((status = sqlite3_step(rows)) == SQLITE_ROW)
        *LIST_APPEND(*worlds, memory) =
            arena_copy_text(memory, (const char *)sqlite3_column_text(rows, 0));
    return finish(rows, status, why);
}

static bool list_worlds(store *base, string_list *worlds, arena *memory, failure *why)
{
    database *self = (database *)base;
    *worlds = (string_list){0};
    uv_mutex_lock(&self->lock);
    bool ok = ensure_connected(self, false, why) && list_names(self, worlds, memory, why);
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

static bool read_rows(database *self, const char *world, history *whole, arena *memory,
                      failure *why)
{
    LIST(span) entries = {0};
    bool is_intact = true;
    int status = 0;
    sqlite3_stmt *rows = bind_world(self, READ, world);
    while (is_intact && (status = sqlite3_step(rows)) == SQLITE_ROW) {
        span bytes;
        is_intact = read_row(rows, world, entries.count, &whole->first, &bytes, why);
        *LIST_APPEND(entries, memory) =
            (span){arena_copy(memory, bytes.data, bytes.size), bytes.size};
    }
    bool ok = finish(rows, status, why) && is_intact;
    if (!ok || entries.count == 0)
        return ok && fail(why, FAILURE_NOT_FOUND, "no world \"%s\"", world);
    *whole = (history){whole->first, entries.items[0], entries.items + 1, entries.count - 1};
    return true;
}

static bool read_world(store *base, const char *world, history *whole, arena *memory, failure *why)
{
    database *self = (database *)base;
    uv_mutex_lock(&self->lock);
    bool ok = ensure_connected(self, false, why) && read_rows(self, world, whole, memory, why);
    uv_mutex_unlock(&self->lock);
    return ok;
}

static bool insert(database *self, const char *world, uint64_t sequence, bool is_checkpoint,
                   span bytes, failure *why)
{
    sqlite3_stmt *row = bind_world(self, INSERT, world);
    sqlite3_bind_int64(row, 2, (int64_t)sequence);
    sqlite3_bind_int(row, 3, is_checkpoint);
    sqlite3_bind_int64(row, 4, checksum_of(world, sequence, bytes));
    return sqlite3_bind_blob64(row, 5, bytes.size ? bytes.data : "", bytes.size, SQLITE_STATIC) ==
                   SQLITE_OK
               ? run(row, why)
               : sql_fail(self->connection, why);
}

static bool add_history(database *self, const char *world, const history *added, failure *why)
{
    uint64_t sequence = added->first;
    bool ok = added->checkpoint.size == 0 ||
              (run(bind_world(self, ERASE, world), why) &&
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
        return run(bind_world(self, ERASE, wanted->world), why);
    sqlite3_stmt *row = bind_world(self, FIND_LAST, wanted->world);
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

/// A file that was removed can still be written and synced, but no restart will find it.
static bool check_in_place(file *checked, failure *why)
{
    return (stat(checked->path.data, &checked->now) == 0 &&
            checked->now.st_dev == checked->opened.st_dev &&
            checked->now.st_ino == checked->opened.st_ino) ||
           fail(why, FAILURE_UNAVAILABLE, "%s has been removed, moved or replaced",
                strrchr(checked->path.data, '/') + 1);
}

static bool check_files(database *self, failure *why)
{
    return check_in_place(&self->main, why) && check_in_place(&self->log, why);
}

/// Some file systems have no size.
static int64_t free_space(const database *self)
{
    struct statvfs disk;
    if (fstatvfs(self->folder, &disk) != 0 || disk.f_blocks == 0)
        return INT64_MAX / 2;
    return (int64_t)((geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize);
}

static void empty_log(database *self)
{
    sqlite3_wal_checkpoint_v2(self->connection, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
}

/// The log can be emptied only if the main file has space for its pages, and rows can be deleted
/// only through the log. So that file grows before the commit, and never into the log's space.
static bool make_space(database *self, failure *why)
{
    sqlite3_stmt *row = self->prepared[MEASURE];
    int status = sqlite3_step(row);
    sqlite3_int64 size = sqlite3_column_int64(row, 0);
    if (!finish(row, status, why))
        return false;
    int64_t growth = size - self->main.now.st_size;
    if (growth <= 0)
        return true;
    struct stat log = self->log.now;
    stat(self->log.path.data, &log); // a large transaction has begun to fill it
    int64_t reserve = size < MAX_LOG_RESERVE ? size + size / 16 : MAX_LOG_RESERVE;
    const char *full = sqlite3_errstr(SQLITE_FULL);
    errno = 0;
    self->lacks_space =
        growth + reserve > free_space(self) + log.st_size ||
        sqlite3_file_control(self->connection, "main", SQLITE_FCNTL_SIZE_HINT, &size) != SQLITE_OK;
    if (self->lacks_space && errno != 0) // a limit or a quota looks the same to SQLite
        return fail(why, FAILURE_UNAVAILABLE, "%s (%s)", full, strerror(errno));
    return !self->lacks_space || fail(why, FAILURE_UNAVAILABLE, "%s", full);
}

static bool transact(database *self, store_write *writes, size_t count, failure *why)
{
    self->lacks_space = false;
    if (!check_files(self, why))
        return false;
    if (self->log.now.st_size > free_space(self)) // other files need some space too
        empty_log(self);
    bool ok = sql_execute(self->connection, "BEGIN IMMEDIATE", why);
    for (size_t i = 0; ok && i < count; i++)
        ok = perform(self, &writes[i], why);
    if (ok && make_space(self, why) && sql_execute(self->connection, "COMMIT", why))
        return check_files(self, why);
    self->lacks_space |= sql_was_write_refused(self->connection);
    sqlite3_exec(self->connection, "ROLLBACK", NULL, NULL, NULL);
    if (self->lacks_space)
        empty_log(self);
    return false;
}

static void fail_writes(store_write *writes, size_t count, const failure *why)
{
    for (size_t i = 0; i < count; i++) {
        writes[i].outcome = WRITE_FAILED;
        writes[i].why = *why;
    }
}

/// The space that the log took may be all that was lacking, so it tries twice.
static bool attempt(database *self, store_write *writes, size_t count)
{
    failure why;
    if (transact(self, writes, count, &why) ||
        (self->lacks_space && transact(self, writes, count, &why)))
        return true;
    fail_writes(writes, count, &why);
    return false;
}

/// A world that does not fit must not fail the others, so the group is then tried in halves.
static void attempt_in_parts(database *self, store_write *writes, size_t count, int *splits_left)
{
    if (attempt(self, writes, count) || !self->lacks_space || count < 2 || --*splits_left < 0)
        return;
    attempt_in_parts(self, writes, count / 2, splits_left);
    attempt_in_parts(self, writes + count / 2, count - count / 2, splits_left);
}

static void write_group(database *self, store_write *writes, size_t count)
{
    int splits_left = MAX_SPLITS;
    attempt_in_parts(self, writes, count, &splits_left);
    for (size_t i = 0; splits_left < 0 && i < count; i++) {
        if (writes[i].erases && writes[i].outcome == WRITE_FAILED) // it is how space is made
            attempt(self, &writes[i], 1);
    }
}

static void write_worlds(store *base, store_write *writes, size_t count)
{
    database *self = (database *)base;
    failure why;
    uv_mutex_lock(&self->lock);
    if ((self->can_write || check_in_place(&self->main, &why)) &&
        ensure_connected(self, true, &why)) {
        sqlite3_db_config(self->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
        write_group(self, writes, count);
    } else {
        fail_writes(writes, count, &why);
    }
    uv_mutex_unlock(&self->lock);
}

static void free_database(database *self)
{
    disconnect(self);
    buffer_free(&self->main.path);
    buffer_free(&self->log.path);
    uv_mutex_destroy(&self->lock);
    free(self);
}

static void close_database(store *base)
{
    int folder = ((database *)base)->folder;
    free_database((database *)base);
    close(folder);
}

store *database_open(const char *path, int folder, failure *why)
{
    static const store_type type = {list_worlds, read_world, write_worlds, close_database};
    database *self = allocate(sizeof *self);
    *self = (database){.base = {&type}, .folder = folder};
    buffer_printf(&self->main.path, "%s", path);
    buffer_printf(&self->log.path, "%s-wal", path);
    uv_mutex_init(&self->lock);
    stat(path, &self->main.opened);
    if (ensure_connected(self, false, why))
        return &self->base;
    free_database(self);
    return NULL;
}

bool database_create(const char *path, failure *why)
{
    sqlite3 *connection = NULL;
    char *statements = sqlite3_mprintf(schema, STORE_APPLICATION_ID, STORE_FORMAT);
    bool ok = sql_connect(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, &connection, why) &&
              sql_execute(connection, statements, why);
    sqlite3_free(statements);
    sqlite3_close(connection);
    return ok;
}
