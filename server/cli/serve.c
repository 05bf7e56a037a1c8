#include "cli/actions.h"

#include <stdio.h>

#include "cli/input.h"
#include "net/daemon.h"
#include "store/recording.h"

static void announce(const authority *address)
{
    if (!authority_is_loopback(address))
        fputs("rotorwire: anyone who can reach this address can change the worlds\n", stderr);
    printf("listening on http://%s\n", authority_format(address).text);
    fflush(stdout);
}

static bool load(const options *given, production *loaded)
{
    arena memory = {0};
    msg_Scene scene;
    failure why;
    bool ok = read_scene_file(given->operands[0], &scene, &memory, &why) &&
              production_load(loaded, &scene, given->load, &why);
    arena_free(&memory);
    return ok || report(given->operands[0], &why);
}

bool serve_production(production served, authority address, uint32_t peer_timeout)
{
    failure why;
    return daemon_serve(served, address, peer_timeout, announce, &why) || report("rotorwire", &why);
}

bool serve_scene(const options *given)
{
    production served = {0};
    failure why;
    if (given->data)
        return fail_unsupported(&why, "--data") || report("rotorwire", &why);
    if (!load(given, &served))
        return false;
    served.world.paused = given->paused;
    if (!given->record || recording_claim(given->record, &served.recording, &why))
        return serve_production(served, given->address, given->peer_timeout);
    production_free(&served);
    return report(given->record, &why);
}
