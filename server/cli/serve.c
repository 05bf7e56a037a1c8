#include "cli/commands.h"

#include <stdio.h>

#include "cli/input.h"
#include "cli/share_links.h"
#include "cluster/cluster.h"
#include "net/daemon.h"
#include "store/folder.h"
#include "store/recording.h"
#include "store/token_file.h"

typedef struct announcement {
    const options *given;
    share_links links;
    cluster *node; ///< NULL unless it is one
} announcement;

static void announce(void *context, const net_settings *net)
{
    const authority *address = &net->address;
    const announcement *told = context;
    const options *given = told->given;
    const char *scheme = given->net.certificate ? "https" : "http";
    if (given->anonymous == msg_Role_ADMIN && net_settings_are_open(&given->net))
        log_warning(NULL, "anyone who can reach this server is an admin of every world");
    if (told->node)
        membership_set_address(&told->node->membership,
                               subject_of("%s://%s", scheme, authority_format(address).text).text);
    printf("listening on %s://%s\n", scheme, authority_format(address).text);
    if (given->share)
        share_links_print(&told->links, scheme, net);
    fflush(stdout);
}

/// A daemon that others can reach must have been told whom to let in.
static bool make_keyring(const options *given, cluster *node, keyring *keys, share_links *links)
{
    failure why;
    bool is_open = net_settings_are_open(&given->net);
    bool has_rule = given->names_anonymous || given->share;
    *keys = (keyring){.store = node          ? &node->tokens.base
                               : given->data ? token_file_open(given->data)
                                             : NULL,
                      .anonymous = given->anonymous,
                      .trusts_local = !is_open && !has_rule};
    if (!keyring_load(keys, &why))
        return report(given->data, &why);
    if (is_open && !has_rule && keys->stored.count == 0) {
        fail(&why, FAILURE_INVALID,
             "others could reach this server, so say who may come in: use --share for invitation "
             "links, --data or --cluster with tokens (see rotorwire token create), or "
             "--anonymous viewer, player or admin");
        return report("rotorwire", &why);
    }
    return !given->share || share_links_make(links, keys, &why) || report("rotorwire", &why);
}

static bool open_store(const options *given, store **opened)
{
    failure why;
    *opened = given->data ? folder_open(given->data, &why) : NULL;
    return !given->data || *opened || report(given->data, &why);
}

static bool join_cluster(const options *given, room_settings *worlds, cluster **joined)
{
    failure why;
    *joined = given->cluster.servers ? cluster_join(&given->cluster, worlds, &why) : NULL;
    return !given->cluster.servers || *joined || report("rotorwire", &why);
}

bool serve_world(const options *given, struct sim served)
{
    keyring keys = {0};
    announcement told = {.given = given};
    daemon_plan plan = {given->net, given->worlds, given->data,  &keys,
                        announce,   &told,         given->parent};
    if (given->share)
        share_links_add_loopback(&plan.net);
    store *folder = NULL;
    failure why;
    bool ok = join_cluster(given, &plan.worlds, &told.node) &&
              make_keyring(given, told.node, &keys, &told.links) && open_store(given, &folder);
    if (folder)
        plan.worlds.store = folder;
    if (ok)
        ok = daemon_serve(&plan, served, &why) || report("rotorwire", &why);
    else
        sim_free(&served);
    store_close(folder);
    keyring_free(&keys);
    cluster_close(told.node);
    return ok;
}

static bool load(const options *given, struct sim *loaded)
{
    arena memory = {0};
    msg_Scene scene;
    failure why;
    bool ok = read_scene_file(given->operands[0], &scene, &memory, &why) &&
              sim_load(loaded, &scene, given->load, &why);
    arena_free(&memory);
    return ok || report(given->operands[0], &why);
}

bool serve_scene(const options *given)
{
    struct sim served = {0};
    failure why;
    log_configure(given->log_level, given->log_format);
    if (!load(given, &served))
        return false;
    served.world.paused = given->paused;
    if (!given->record || recording_claim(given->record, &served.recording, &why))
        return serve_world(given, served);
    sim_free(&served);
    return report(given->record, &why);
}
