#include "base/cgroup.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

typedef struct limit_file {
    const char *name;
    const char *key; ///< what comes before the number on its line
} limit_file;

typedef struct hierarchy {
    const char *file_system;
    const char *controller; ///< "" in version 2, which has one hierarchy for all
    limit_file limits[2];
} hierarchy;

/// Past memory.high, the kernel all but stops the process.
static const hierarchy version_2 = {"cgroup2", "", {{"memory.max", ""}, {"memory.high", ""}}};

/// memory.stat also counts the groups above, which a container cannot see.
static const hierarchy version_1 = {
    "cgroup",
    "memory",
    {{"memory.limit_in_bytes", ""}, {"memory.stat", "hierarchical_memory_limit "}}};

/// A file that cannot be read has no lines.
typedef struct lines {
    FILE *file;
    char *line;
    size_t capacity;
} lines;

static lines open_lines(const char *folder, const char *name)
{
    char path[PATH_MAX];
    bool fits = (size_t)snprintf(path, sizeof path, "%s/%s", folder, name) < sizeof path;
    return (lines){.file = fits ? fopen(path, "re") : NULL};
}

static bool next_line(lines *source)
{
    if (!source->file || getline(&source->line, &source->capacity, source->file) < 0)
        return false;
    source->line[strcspn(source->line, "\n")] = '\0';
    return true;
}

static void close_lines(lines *source)
{
    if (source->file)
        fclose(source->file);
    free(source->line);
}

static uint64_t lower(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static bool list_has(const char *list, const char *wanted)
{
    for (span rest = span_of(list); rest.size > 0;) {
        if (span_is(take_first_item(&rest), wanted))
            return true;
    }
    return false;
}

/// Where there is no limit, the file says "max".
static uint64_t read_limit(const char *folder, limit_file file)
{
    uint64_t limit = UINT64_MAX;
    size_t skipped = strlen(file.key);
    lines source = open_lines(folder, file.name);
    while (next_line(&source)) {
        if (strncmp(source.line, file.key, skipped) == 0 &&
            strspn(source.line + skipped, "0123456789") > 0)
            limit = strtoull(source.line + skipped, NULL, 10);
    }
    close_lines(&source);
    return limit;
}

/// mountinfo writes a space or a backslash in a path as \040 or \134.
static void unescape(char *path)
{
    char *out = path;
    for (const char *in = path; *in; out++) {
        bool is_escape = in[0] == '\\' && strspn(in + 1, "01234567") >= 3;
        *out = (char)(is_escape ? (in[1] - '0') * 64 + (in[2] - '0') * 8 + (in[3] - '0') : *in);
        in += is_escape ? 4 : 1;
    }
    *out = '\0';
}

/// The mount shows the group `root`, and those below it, at `point`.
static uint64_t limit_in_mount(const hierarchy *kind, const char *root, const char *point,
                               const char *group)
{
    uint64_t limit = UINT64_MAX;
    size_t hidden = strcmp(root, "/") == 0 ? 0 : strlen(root), top = strlen(point);
    if (strncmp(group, root, hidden) != 0 || (group[hidden] && group[hidden] != '/'))
        return limit;
    char folder[2 * PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s/", point, group + hidden);
    for (char *slash; (slash = strrchr(folder + top, '/'));) {
        *slash = '\0';
        for (size_t i = 0; i < sizeof kind->limits / sizeof *kind->limits; i++)
            limit = lower(limit, read_limit(folder, kind->limits[i]));
    }
    return limit;
}

/// A line is "ID PARENT DEVICE ROOT POINT OPTIONS [TAGS] - FILE_SYSTEM SOURCE CONTROLLERS".
static uint64_t limit_of_group(const char *process, const hierarchy *kind, const char *group)
{
    uint64_t limit = UINT64_MAX;
    lines mounts = open_lines(process, "mountinfo");
    while (next_line(&mounts)) {
        char root[4096], point[4096], file_system[16], controllers[256];
        const char *rest = strstr(mounts.line, " - ");
        if (!rest || sscanf(mounts.line, "%*s %*s %*s %4095s %4095s", root, point) != 2 ||
            sscanf(rest, " - %15s %*s %255s", file_system, controllers) != 2 ||
            strcmp(file_system, kind->file_system) != 0 ||
            (kind->controller[0] && !list_has(controllers, kind->controller)))
            continue;
        unescape(root);
        unescape(point);
        limit = lower(limit, limit_in_mount(kind, root, point, group));
    }
    close_lines(&mounts);
    return limit;
}

/// A line is "ID:CONTROLLERS:GROUP".
uint64_t cgroup_memory_limit(const char *process)
{
    uint64_t limit = UINT64_MAX;
    lines groups = open_lines(process, "cgroup");
    while (next_line(&groups)) {
        char *group = groups.line;
        strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        if (group && !controllers[0])
            limit = lower(limit, limit_of_group(process, &version_2, group));
        else if (group && list_has(controllers, version_1.controller))
            limit = lower(limit, limit_of_group(process, &version_1, group));
    }
    close_lines(&groups);
    return limit;
}
