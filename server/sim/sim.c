#include "sim/sim.h"

#include "proto/protobuf.h"

enum {
    MAX_KEPT_DECODED = 64 << 10,
};

bool sim_load(struct sim *loaded, const msg_Scene *scene, world_options options, failure *why)
{
    *loaded = (struct sim){.options = options};
    loaded->options.limits = NULL; // what was accepted once is accepted at every reset
    if (!world_load(&loaded->world, scene, options, why))
        return false;
    protobuf_encode(&msg_Scene_schema, scene, &loaded->origin);
    return true;
}

bool sim_load_origin(struct sim *sim, world *loaded, failure *why)
{
    bool ok = true;
    if (!sim->decoded) {
        sim->decoded = arena_allocate(&sim->memory, sizeof *sim->decoded);
        ok = protobuf_decode(&msg_Scene_schema, buffer_span(&sim->origin), sim->decoded,
                             &sim->memory, SIZE_MAX, why);
    }
    ok = ok && world_load(loaded, sim->decoded, sim->options, why);
    if (!ok || sim->memory.size > MAX_KEPT_DECODED) {
        arena_free(&sim->memory);
        sim->decoded = NULL;
    }
    return ok;
}

void sim_free(struct sim *sim)
{
    world_free(&sim->world);
    buffer_free(&sim->origin);
    arena_free(&sim->memory);
    sessions_free(sim->sessions);
    *sim = (struct sim){0};
}
