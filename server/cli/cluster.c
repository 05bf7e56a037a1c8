#include "cli/cluster.h"

#include <stdio.h>
#include <stdlib.h>

#include "cli/io.h"
#include "cluster/admin.h"
#include "gateway/gateway.h"
#include "store/folder.h"
#include "store/token_file.h"

bool check_cluster_support(const char *wanted, failure *why)
{
    (void)wanted, (void)why;
    return true;
}

bool open_cluster(const options *given, room_settings *worlds, cluster_handle *opened, failure *why)
{
    bool may_create = given->subcommand->bit & (TOKEN_CREATE | CLUSTER_IMPORT);
    cluster *node = worlds ? cluster_join(&given->cluster, worlds, why)
                           : cluster_open_admin(&given->cluster, may_create, why);
    if (node)
        *opened = (cluster_handle){node, &node->tokens.base, worlds ? gateway_create(node) : NULL};
    return node != NULL;
}

void close_cluster(cluster_handle *closed)
{
    free(closed->router);
    cluster_close(closed->node);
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

static void show_status(const options *given, cluster *admin)
{
    arena memory = {0};
    msg_ClusterStatus status = cluster_status(admin, &memory);
    if (given->json) {
        print_message(&msg_ClusterStatus_schema, &status);
    } else {
        print_nodes(&status);
        print_worlds(&status);
    }
    arena_free(&memory);
}

static void print_copied(const char *name)
{
    printf("copied %s\n", name);
}

static bool copy_tokens(cluster *admin, const char *path, bool is_import, failure *why)
{
    token_store *own = token_file_open(path), *server = &admin->tokens.base;
    size_t count = 0;
    bool ok = token_store_merge(is_import ? own : server, is_import ? server : own, &count, why);
    if (ok && count > 0)
        printf("copied %zu token%s\n", count, count == 1 ? "" : "s");
    token_store_close(own);
    token_store_close(server);
    return ok;
}

static bool open_folder(const char *path, store **opened)
{
    failure why;
    *opened = folder_open(path, &why);
    return *opened || report(path, &why);
}

static bool run_connected(const options *given, cluster *admin, store *folder, failure *why)
{
    unsigned bit = given->subcommand->bit;
    if (bit == CLUSTER_STATUS) {
        show_status(given, admin);
        return true;
    }
    if (bit == CLUSTER_DRAIN)
        return cluster_drain_node(admin, given->operands[0], why);
    if (bit == CLUSTER_MOVE)
        return cluster_move_world(admin, given->operands[0], given->operands[1], why);
    bool is_import = bit == CLUSTER_IMPORT;
    transfer plan = {folder, given->world, given->replace, print_copied};
    return (is_import ? cluster_import : cluster_export)(admin, &plan, why) &&
           (given->world || copy_tokens(admin, given->operands[0], is_import, why));
}

/// The cluster of an import is made only once the folder has opened, and the folder of an export
/// only once the cluster has answered.
bool run_cluster_command(const options *given)
{
    unsigned bit = given->subcommand->bit;
    const char *path = given->operands[0];
    cluster_handle opened = {0};
    store *folder = NULL;
    failure why;
    bool ok = bit != CLUSTER_IMPORT || ((folder_check_exists(path, &why) || report(path, &why)) &&
                                        open_folder(path, &folder));
    ok = ok && (open_cluster(given, NULL, &opened, &why) || report("rotorwire", &why));
    ok = ok && (bit != CLUSTER_EXPORT || open_folder(path, &folder));
    ok = ok && (run_connected(given, opened.node, folder, &why) || report("rotorwire", &why));
    close_cluster(&opened);
    store_close(folder);
    return ok;
}
