#include "support/random_scene.h"

#include <stdlib.h>

static rw_body_def odd_body(uint32_t n, float height, float spread)
{
    rw_body_def def = random_body(n, height, spread);
    uint32_t trait = random_below(20);
    def.material = trait % 5 == 0 ? "rubber" : NULL;
    def.layer = trait % 7 == 0 ? "odd" : NULL;
    def.kind = trait == 1 || trait == 2 ? RW_KINEMATIC : RW_DYNAMIC;
    def.sensor = trait == 2;
    def.bullet = trait == 3;
    def.velocity[1] -= trait == 3 ? 50 : 0;
    def.locked_axes = trait == 4;
    def.locked_planes = trait == 6;
    def.angular_damping = trait == 8;
    return def;
}

rw_world *make_random_scene(rw_world_def def, uint64_t seed, int bodies)
{
    seed_random(seed);
    rw_world *world = make_world(def);
    add(world, slab_at(-1, 1, 30));
    assert_ok(rw_world_add_layer(world, "odd", NULL));
    assert_ok(rw_world_set_material(world, &(rw_material){"rubber", 0.9f, 0.6f, 0.1f}, NULL));
    float spread = 0.5f * (float)pow(bodies, 1.0 / def.dimension);
    spread = roundf(spread * 4) / 4; // so that no last bit of pow matters
    for (int i = 0; i < bodies; i++)
        add(world, odd_body(def.dimension, spread + 0.7f, spread));
    return world;
}

static uint32_t random_id(const rw_world *world)
{
    uint32_t count = rw_world_counts(world).bodies, *ids = calloc(count, sizeof *ids);
    rw_world_read_ids(world, count, ids);
    uint32_t id = ids[1 + random_below(count - 1)];
    free(ids);
    return id;
}

void step_random_scene(rw_world *world)
{
    uint32_t n = rw_world_settings(world)->dimension;
    seed_random(rw_world_tick(world) + 1);
    rw_body_def body = body_of(world, random_id(world));
    switch (random_below(16)) {
    case 0:
        assert_ok(rw_world_remove_body(world, body.id, NULL));
        add(world, odd_body(n, 2, 1));
        break;
    case 1:
        assert_ok(rw_world_set_body_layer(world, body.id, random_below(2) ? "odd" : "", NULL));
        break;
    case 2:
        assert_ok(rw_world_set_layer_rule(world, "odd", "odd", random_below(2), NULL));
        break;
    case 3:
        if (body.kind == RW_DYNAMIC)
            assert_ok(rw_world_apply_impulse(world, body.id,
                                             &(rw_impulse){.linear = {0, 3 * body.mass}}, NULL));
        break;
    case 4: {
        rw_body_def other = odd_body(n, 2, 1);
        other.id = body.id;
        rewrite(world, other);
        break;
    }
    default:
        break;
    }
    rw_world_step(world);
}
