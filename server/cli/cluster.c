/// The subcommands that start with "cluster".
#include "cli/commands.h"

#include <stdio.h>
#include <stdlib.h>

#include "cluster/admin.h"
#include "store/folder.h"
#include "store/token_file.h"

static cluster *visit(const options *given, bool may_create)
{
    failure why;
    cluster *visited = cluster_open_admin(&given->cluster, may_create, &why);
    if (!visited)
        report("rotorwire", &why);
    return visited;
}

static const char *name_of(const msg_ClusterStatus *status, const char *id)
{
    for (size_t i = 0; i < status->nodes.count; i++) {
        if (strcmp(status->nodes.items[i].id, id) == 0)
            return status->nodes.items[i].name;
    }
    return "(none)";
}

static int widened(int width, const char *text)
{
    return (int)strlen(text) > width ? (int)strlen(text) : width;
}

static void print_nodes(const msg_ClusterStatus *status)
{
    static const char *const states[] = {"serving", "draining", "importing", "silent"};
    int width = widened(0, "NODE");
    for (size_t i = 0; i < status->nodes.count; i++)
        width = widened(width, status->nodes.items[i].name);
    printf("%-*s  %-16s  %-9s  WORLDS  CLIENTS  LOAD  %-8s  ADDRESS\n", width, "NODE", "ID",
           "STATE", "VERSION");
    for (size_t i = 0; i < status->nodes.count; i++) {
        const msg_ClusterStatus_Node *each = &status->nodes.items[i];
        printf("%-*s  %-16s  %-9s  %6u  %7u  %3u%%  %-8s  %s\n", width, each->name, each->id,
               states[each->state], each->worlds, each->clients, each->load_percent, each->version,
               each->address);
    }
}

static void print_worlds(const msg_ClusterStatus *status)
{
    int width = widened(0, "WORLD");
    for (size_t i = 0; i < status->worlds.count; i++)
        width = widened(width, status->worlds.items[i].name);
    printf("\n%-*s  NODE\n", width, "WORLD");
    for (size_t i = 0; i < status->worlds.count; i++)
        printf("%-*s  %s\n", width, status->worlds.items[i].name,
               name_of(status, status->worlds.items[i].node));
    printf("\nEach world is stored on %u NATS server%s.\n", status->replicas,
           status->replicas == 1 ? "" : "s");
}

bool show_cluster(const options *given)
{
    cluster *visited = visit(given, false);
    if (!visited)
        return false;
    arena memory = {0};
    msg_ClusterStatus status = cluster_status(visited, &memory);
    if (given->json) {
        print_message(&msg_ClusterStatus_schema, &status);
    } else {
        print_nodes(&status);
        print_worlds(&status);
    }
    arena_free(&memory);
    cluster_close(visited);
    return true;
}

bool drain_node(const options *given)
{
    failure why;
    cluster *visited = visit(given, false);
    bool ok = visited &&
              (cluster_drain_node(visited, given->operands[0], &why) || report("rotorwire", &why));
    cluster_close(visited);
    return ok;
}

bool move_world(const options *given)
{
    failure why;
    cluster *visited = visit(given, false);
    bool ok =
        visited && (cluster_move_world(visited, given->operands[0], given->operands[1], &why) ||
                    report("rotorwire", &why));
    cluster_close(visited);
    return ok;
}

static void print_copied(const char *name)
{
    printf("copied %s\n", name);
}

static bool copy_tokens(cluster *visited, const char *path, bool is_import, failure *why)
{
    token_store *own = token_file_open(path), *server = &visited->tokens.base;
    size_t count = 0;
    bool ok = token_store_merge(is_import ? own : server, is_import ? server : own, &count, why);
    if (ok && count > 0)
        printf("copied %zu token%s\n", count, count == 1 ? "" : "s");
    token_store_close(own);
    token_store_close(server);
    return ok;
}

/// The folder of an export is made only once the cluster has answered, and the cluster of an import
/// only once the folder has.
static bool carry(const options *given, bool is_import)
{
    const char *path = given->operands[0];
    failure why;
    transfer plan = {NULL, given->world, given->replace, print_copied};
    cluster *visited = is_import ? NULL : visit(given, false);
    bool ok = is_import ? folder_check_exists(path, &why) || report(path, &why) : visited != NULL;
    ok = ok && ((plan.folder = folder_open(path, &why)) || report(path, &why));
    ok = ok && (visited || (visited = visit(given, true)));
    ok = ok && (((is_import ? cluster_import : cluster_export)(visited, &plan, &why) &&
                 (given->world || copy_tokens(visited, path, is_import, &why))) ||
                report("rotorwire", &why));
    cluster_close(visited);
    store_close(plan.folder);
    return ok;
}

bool import_folder(const options *given)
{
    return carry(given, true);
}

bool export_folder(const options *given)
{
    return carry(given, false);
}
