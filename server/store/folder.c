#include "store/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/database.h"

#define DATABASE "worlds.db"
/// A database is made under this name, so that one under its own name is never half made.
#define DRAFT "worlds.db.new"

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
    if (!path[0] || strlen(path) + sizeof "/" DRAFT > PATH_MAX)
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

static bool publish_draft(int folder, failure *why)
{
    int draft = openat(folder, DRAFT, O_RDONLY | O_CLOEXEC);
    bool ok = (draft >= 0 && fsync(draft) == 0 && renameat(folder, DRAFT, folder, DATABASE) == 0 &&
               fsync(folder) == 0) ||
              fail_to("write " DATABASE, why);
    if (draft >= 0)
        close(draft);
    return ok;
}

/// Makes the folder's database as a copy of the one at `original`, or empty if that is NULL.
static bool furnish(int folder, const char *path, const char *original, failure *why)
{
    if (has_file(folder, DATABASE "-wal"))
        return fail(why, FAILURE_INVALID, "is damaged: it has " DATABASE "-wal, but no " DATABASE);
    file_path draft = path_in(path, DRAFT);
    unlinkat(folder, DRAFT, 0);
    bool ok =
        (original ? database_copy(original, draft.text, why) : database_create(draft.text, why)) &&
        publish_draft(folder, why);
    unlinkat(folder, DRAFT, 0);
    return ok;
}

store *folder_open(const char *path, failure *why)
{
    signal(SIGXFSZ, SIG_IGN); // so that a write past a limit on file sizes fails like any other
    int folder = -1;
    if (!claim(path, &folder, why))
        return NULL;
    store *opened = has_file(folder, DATABASE) || furnish(folder, path, NULL, why)
                        ? database_open(path_in(path, DATABASE).text, folder, why)
                        : NULL;
    if (!opened)
        close(folder);
    return opened;
}

bool folder_check_exists(const char *path, failure *why)
{
    return access(path_in(path, DATABASE).text, R_OK) == 0 || fail_to("read " DATABASE, why);
}

bool folder_back_up(const char *path, const char *destination, failure *why)
{
    file_path original = path_in(path, DATABASE);
    int folder = -1;
    if (!folder_check_exists(path, why))
        return false;
    if (!claim(destination, &folder, why))
        return failure_within(why, "destination");
    bool ok = has_file(folder, DATABASE)
                  ? fail_field(why, "destination", "has a " DATABASE " already")
                  : furnish(folder, destination, original.text, why);
    close(folder);
    return ok;
}
