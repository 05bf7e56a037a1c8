#include "store/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "store/database.h"
#include "store/salvage.h"
#include "store/sql.h"

#define DATABASE "worlds.db"
/// A database is made under this name, so that one under its own name is never half made.
#define DRAFT "worlds.db.new"
/// The same for a copy. A folder that has only this does not pass for an empty store.
#define UNFINISHED "worlds.db.unfinished"
#define DAMAGED "worlds.db.damaged"

typedef struct file_path {
    char text[PATH_MAX];
} file_path;

static file_path path_in(const char *folder, const char *name)
{
    file_path joined;
    snprintf(joined.text, sizeof joined.text, "%s/%s", folder, name);
    return joined;
}

static bool has_file(int folder, const char *name)
{
    return faccessat(folder, name, F_OK, 0) == 0;
}

static bool fail_to(const char *action, failure *why)
{
    return fail(why, FAILURE_UNAVAILABLE, "cannot %s: %s", action, strerror(errno));
}

static bool make_folder(const char *path)
{
    file_path parent = path_in(path, "");
    for (char *slash = parent.text; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(parent.text, 0700) != 0 && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return true;
}

/// The lock lasts until `*folder` is closed.
static bool claim(const char *path, int *folder, failure *why)
{
    if (!path[0] || strlen(path) + sizeof "/" DAMAGED "-wal" > PATH_MAX)
        return fail(why, FAILURE_INVALID, "is not the path of a folder");
    if (!make_folder(path))
        return fail_to("make the folder", why);
    *folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*folder < 0)
        return fail_to("open the folder", why);
    if (flock(*folder, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno == EWOULDBLOCK)
        fail(why, FAILURE_UNAVAILABLE, "another daemon is using this data folder");
    else
        fail_to("lock the folder", why);
    close(*folder);
    return false;
}

/// SQLite would fall back to reading, and then blame a file that is missing.
static bool check_writable(int folder, failure *why)
{
    static const char *const names[] = {DATABASE, DATABASE "-wal", DATABASE "-shm"};
    if (faccessat(folder, ".", W_OK, AT_EACCESS) != 0)
        return fail_to("write to the folder", why);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (faccessat(folder, names[i], W_OK, AT_EACCESS) != 0 && errno != ENOENT)
            return fail(why, FAILURE_UNAVAILABLE, "cannot write to %s: %s", names[i],
                        strerror(errno));
    }
    return true;
}

static bool check_has_no_log(int folder, failure *why)
{
    return !has_file(folder, DATABASE "-wal") ||
           fail(why, FAILURE_INVALID, "is damaged: it has " DATABASE "-wal, but no " DATABASE);
}

static bool publish(int folder, const char *name, failure *why)
{
    int made = openat(folder, name, O_RDONLY | O_CLOEXEC);
    bool ok = (made >= 0 && fsync(made) == 0 && renameat(folder, name, folder, DATABASE) == 0 &&
               fsync(folder) == 0) ||
              fail_to("write " DATABASE, why);
    if (made >= 0)
        close(made);
    return ok;
}

static bool make_empty_store(int folder, const char *path, failure *why)
{
    if (has_file(folder, UNFINISHED))
        return fail(why, FAILURE_INVALID,
                    "holds a copy that was not finished, as " UNFINISHED " shows, and no worlds");
    unlinkat(folder, DRAFT, 0);
    bool ok = check_has_no_log(folder, why) && database_create(path_in(path, DRAFT).text, why) &&
              publish(folder, DRAFT, why);
    unlinkat(folder, DRAFT, 0);
    return ok;
}

/// Nothing is written to a file with damaged pages. It gets another name, and what can be read of
/// it takes its place. `why` is that damage, and stays so if nothing can be done.
static bool replace_damaged(int folder, const char *path, failure *why)
{
    file_path copy = path_in(path, UNFINISHED);
    failure unused;
    unlinkat(folder, UNFINISHED, 0);
    if (has_file(folder, DAMAGED) || !database_create(copy.text, &unused) ||
        !salvage_rows(path_in(path, DATABASE).text, copy.text, &unused)) {
        unlinkat(folder, UNFINISHED, 0);
        return false;
    }
    log_error(NULL, "%s; its file is kept as " DAMAGED ", and what can be read of it is served",
              failure_describe(why).text);
    bool is_moved =
        fsync(folder) == 0 && renameat(folder, DATABASE, folder, DAMAGED) == 0 &&
        (renameat(folder, DATABASE "-wal", folder, DAMAGED "-wal") == 0 || errno == ENOENT) &&
        (unlinkat(folder, DATABASE "-shm", 0) == 0 || errno == ENOENT) && fsync(folder) == 0;
    return is_moved ? publish(folder, UNFINISHED, why) : fail_to("rename " DATABASE, why);
}

static store *open_claimed(int folder, const char *path, failure *why)
{
    file_path file = path_in(path, DATABASE);
    if (!check_writable(folder, why) ||
        (!has_file(folder, DATABASE) && !make_empty_store(folder, path, why)))
        return NULL;
    store *opened = database_open(file.text, folder, why);
    if (!opened && why->kind == FAILURE_INVALID && replace_damaged(folder, path, why))
        opened = database_open(file.text, folder, why);
    return opened;
}

/// So that a write past a limit on file sizes fails like any other.
static void ignore_size_signal(void)
{
    signal(SIGXFSZ, SIG_IGN);
}

store *folder_open(const char *path, failure *why)
{
    ignore_size_signal();
    int folder = -1;
    if (!claim(path, &folder, why))
        return NULL;
    store *opened = open_claimed(folder, path, why);
    if (!opened)
        close(folder);
    return opened;
}

bool folder_check_exists(const char *path, failure *why)
{
    return access(path_in(path, DATABASE).text, R_OK) == 0 || fail_to("read " DATABASE, why);
}

bool backup_open(backup *self, const char *source, failure *why)
{
    ignore_size_signal();
    *self = (backup){.source = -1, .destination = -1};
    file_path file = path_in(source, DATABASE);
    if (!folder_check_exists(source, why))
        return false;
    if (sql_connect(file.text, SQLITE_OPEN_READONLY, &self->connection, why) &&
        sql_check_all(self->connection, why))
        return true;
    // A disk that is full or read-only can still be read, while the lock keeps daemons away.
    self->source = open(source, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (!sql_was_write_refused(self->connection) || flock(self->source, LOCK_SH | LOCK_NB) != 0)
        return false;
    sqlite3_close(self->connection);
    return sql_connect_alone(file.text, &self->connection, why) &&
           sql_check_all(self->connection, why);
}

static bool empty_unfinished(int folder)
{
    int file = openat(folder, UNFINISHED, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    return file >= 0 && close(file) == 0;
}

bool backup_copy(backup *self, const char *destination, failure *why)
{
    bool is_new = access(destination, F_OK) != 0;
    int folder = -1;
    if (!claim(destination, &folder, why))
        return false;
    self->destination = folder;
    self->made = is_new ? destination : NULL;
    if (has_file(folder, DATABASE))
        return fail(why, FAILURE_INVALID, "has a " DATABASE " already");
    if (!check_has_no_log(folder, why) || !check_writable(folder, why))
        return false;
    self->is_unfinished = true;
    char *vacuum = sqlite3_mprintf("VACUUM INTO %Q", path_in(destination, UNFINISHED).text);
    bool ok = (empty_unfinished(folder) || fail_to("write the backup", why)) &&
              (sql_execute(self->connection, vacuum, why) ||
               failure_within(why, "cannot write the backup"));
    sqlite3_free(vacuum);
    return ok;
}

bool backup_finish(backup *self, failure *why)
{
    self->is_unfinished = !publish(self->destination, UNFINISHED, why);
    return !self->is_unfinished;
}

void backup_close(backup *self)
{
    if (self->is_unfinished && self->made)
        unlinkat(self->destination, UNFINISHED, 0);
    if (self->is_unfinished && (!self->made || rmdir(self->made) != 0))
        empty_unfinished(self->destination);
    sqlite3_close(self->connection);
    if (self->source >= 0)
        close(self->source);
    if (self->destination >= 0)
        close(self->destination);
}
