/// What a program does with its own world in every frame, and so without a message.
#include "local/host.h"

#include "sim/convert/state.h"

static local_world *world_of(const local_host *host, uint32_t client)
{
    return host_client(host, client)->world;
}

void local_run(local_host *host, uint32_t client, uint32_t ticks)
{
    for (uint32_t i = 0; i < ticks; i++)
        host_tick(host, world_of(host, client));
}

#define APPEND_LIST(out, list) buffer_append(out, (list).items, (list).count * sizeof *(list).items)

const uint32_t *local_read_poses(local_host *host, uint32_t client)
{
    const world *shown = &world_of(host, client)->sim.world;
    arena memory = {0};
    converter c = world_converter(shown, &memory, NULL);
    msg_Snapshot poses = write_snapshot(&c, shown->physics);
    uint32_t head[] = {(uint32_t)poses.tick, (uint32_t)(poses.tick >> 32), shown->dimension,
                       (uint32_t)poses.ids.count, (uint32_t)poses.soft_bodies.count};
    buffer *out = &host->poses;
    out->size = 0;
    buffer_append(out, head, sizeof head);
    APPEND_LIST(out, poses.ids);
    APPEND_LIST(out, poses.positions);
    APPEND_LIST(out, poses.rotors);
    for (size_t i = 0; i < poses.soft_bodies.count; i++) {
        const msg_SoftBodyState *soft = &poses.soft_bodies.items[i];
        uint32_t soft_head[] = {soft->id, (uint32_t)soft->positions.count};
        buffer_append(out, soft_head, sizeof soft_head);
        APPEND_LIST(out, soft->positions);
    }
    arena_free(&memory);
    return (const uint32_t *)out->data;
}

uint32_t local_mark(local_host *host, uint32_t client)
{
    local_world *marked = world_of(host, client);
    uint32_t id = ++host->last_mark;
    world_mark **slot = map_ensure(&marked->marks, MAP_KEY(id), sizeof(world_mark *));
    *slot = world_take_mark(&marked->sim.world);
    return id;
}

bool local_rewind(local_host *host, uint32_t client, uint32_t mark)
{
    local_world *rewound = world_of(host, client);
    world_mark **found = map_find(&rewound->marks, MAP_KEY(mark));
    if (!found)
        return false;
    world_rewind(&rewound->sim.world, *found);
    EACH_CLIENT_OF (each, host, rewound)
        host_welcome(host, each);
    return true;
}

void local_free_mark(local_host *host, uint32_t client, uint32_t mark)
{
    local_world *marked = world_of(host, client);
    world_mark **found = map_find(&marked->marks, MAP_KEY(mark));
    if (found)
        world_free_mark(&marked->sim.world, *found);
    map_remove(&marked->marks, found);
}
