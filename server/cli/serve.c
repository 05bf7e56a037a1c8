#include "cli/commands.h"

#include <stdio.h>

#include "cli/cluster.h"
#include "cli/io.h"
#include "cli/share_links.h"
#include "net/daemon.h"
#include "store/folder.h"
#include "store/recording.h"
#include "store/token_file.h"

typedef struct announcement {
    const options *given;
    share_links links;
} announcement;

static void announce(void *context, const net_settings *net)
{
    const announcement *announced = context;
    const options *given = announced->given;
    if (given->anonymous == msg_Role_ADMIN && net_settings_are_open(&given->net))
        log_warning(NULL, "anyone who can reach this server is an admin of every world");
    printf("listening on %s\n", net_settings_url(net, &net->address).text);
    if (given->share)
        share_links_publish(&announced->links, net);
    fflush(stdout);
}

/// A daemon that others can reach must have been told whom to let in.
static bool make_keyring(const options *given, token_store *shared, keyring *keys,
                         share_links *links)
{
    failure why;
    bool is_open = net_settings_are_open(&given->net);
    bool has_rule = given->names_anonymous || given->share;
    *keys = (keyring){.store = given->data ? token_file_open(given->data) : shared,
                      .issuer = issuer_create(given->data ? token_file_open(given->data) : shared),
                      .anonymous = given->anonymous,
                      .trusts_local = !is_open && !has_rule};
    if (!keyring_load(keys, &why))
        return report(given->data, &why);
    if (is_open && !has_rule && keys->stored.count == 0) {
        fail(&why, FAILURE_INVALID,
             "others could reach this server, so say who may come in: use --share for invitation "
             "links, --data or --cluster with tokens (see rotorwire token create), or "
             "--anonymous viewer, driver, player or admin");
        return report("rotorwire", &why);
    }
    return !given->share || share_links_make(links, keys->issuer, &why) ||
           report("rotorwire", &why);
}

static bool open_store(const options *given, store **opened)
{
    failure why;
    *opened = given->data ? folder_open(given->data, &why) : NULL;
    return !given->data || *opened || report(given->data, &why);
}

static bool join_cluster(const options *given, room_settings *worlds, cluster_handle *joined)
{
    failure why;
    return !given->cluster.servers || open_cluster(given, worlds, joined, &why) ||
           report("rotorwire", &why);
}

bool serve_world(const options *given, room_def served)
{
    keyring keys = {0};
    announcement announced = {given, .links.has_seats = served.sim.world.seats.count > 0};
    cluster_handle joined = {0};
    daemon_plan plan = {.net = given->net,
                        .worlds = given->worlds,
                        .store_name = given->data,
                        .keys = &keys,
                        .on_ready = announce,
                        .context = &announced,
                        .parent = given->parent};
    if (given->share)
        share_links_add_loopback(&plan.net);
    store *folder = NULL;
    failure why;
    bool ok = join_cluster(given, &plan.worlds, &joined) &&
              make_keyring(given, joined.tokens, &keys, &announced.links) &&
              open_store(given, &folder);
    plan.router = joined.router;
    plan.worlds.issuer = keys.issuer;
    if (folder)
        plan.worlds.store = folder;
    if (ok)
        ok = daemon_serve(&plan, served, &why) || report("rotorwire", &why);
    else
        room_def_free(&served);
    store_close(folder);
    keyring_free(&keys);
    close_cluster(&joined);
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
    room_def served = {0};
    failure why;
    log_configure(given->log_level, given->log_format);
    if (!load(given, &served.sim))
        return false;
    served.sim.world.paused = given->paused;
    if (!given->record || recording_claim(given->record, &served.recording, &why))
        return serve_world(given, served);
    room_def_free(&served);
    return report(given->record, &why);
}
