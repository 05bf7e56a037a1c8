#include "support/worlds.h"

rw_world *make_world(rw_world_def def)
{
    rw_world *world = NULL;
    assert_ok(rw_world_create(&def, &world, NULL));
    return world;
}

static rw_world *grounded(uint32_t dimension, bool allow_sleep)
{
    rw_world_def def = rw_default_world_def(dimension);
    def.allow_sleep = allow_sleep;
    rw_world *world = make_world(def);
    rw_body_def ground = rw_default_body_def();
    ground.kind = RW_STATIC;
    ground.shape = (rw_shape_def){.kind = RW_HALF_SPACE, .half_space.normal = {0, 1}};
    add(world, ground);
    return world;
}

rw_world *world_with_ground(uint32_t dimension)
{
    return grounded(dimension, true);
}

rw_world *sleepless_world_with_ground(uint32_t dimension)
{
    return grounded(dimension, false);
}

rw_world *empty_space(uint32_t dimension)
{
    rw_world_def def = rw_default_world_def(dimension);
    def.gravity[1] = 0;
    def.allow_sleep = false;
    return make_world(def);
}

rw_body_def ball_at(float x, float y, float radius)
{
    rw_body_def def = rw_default_body_def();
    def.position[0] = x;
    def.position[1] = y;
    def.shape.ball.radius = radius;
    return def;
}

rw_body_def cube_at(float x, float y, float half_extent)
{
    rw_body_def def = ball_at(x, y, 0);
    def.shape.kind = RW_BOX;
    for (int i = 0; i < RW_MAX_DIMENSION; i++)
        def.shape.box.half_extents[i] = half_extent;
    return def;
}

rw_body_def slab_at(float y, float half_height, float half_width)
{
    rw_body_def def = cube_at(0, y, half_width);
    def.kind = RW_STATIC;
    def.shape.box.half_extents[1] = half_height;
    return def;
}

rw_body_def random_body(uint32_t dimension, float height, float spread)
{
    uint32_t kind = random_below(3);
    float size = random_between(0.25f, 0.5f), angles[RW_MAX_PLANES];
    rw_body_def def = kind == 0 ? ball_at(0, 0, size) : cube_at(0, 0, size);
    for (uint32_t i = 0; kind == 2 && i < dimension; i++)
        def.shape.box.half_extents[i] = random_between(0.2f, 0.6f);
    fill_random(def.position, dimension, spread);
    def.position[1] += height;
    fill_random(def.velocity, dimension, 1);
    fill_random(def.spin, rw_plane_count(dimension), 1);
    fill_random(angles, rw_plane_count(dimension), 2);
    assert_ok(rw_rotor_from_angles(dimension, angles, def.rotor, NULL));
    return def;
}

uint32_t add(rw_world *world, rw_body_def def)
{
    uint32_t id = 0;
    rw_error error;
    if (rw_world_add_body(world, &def, &id, &error) != RW_OK)
        fail_msg("%s %s", error.field, error.reason);
    return id;
}

rw_body_def body_of(const rw_world *world, uint32_t id)
{
    rw_body_def def;
    assert_ok(rw_world_read_body(world, id, &def, NULL));
    return def;
}

void rewrite(rw_world *world, rw_body_def def)
{
    assert_ok(rw_world_write_body(world, &def, NULL));
}

void set_material(rw_world *world, const char *name, float friction, float restitution)
{
    assert_ok(rw_world_set_material(world, &(rw_material){name, friction, restitution, 0}, NULL));
}

void step_ticks(rw_world *world, int ticks)
{
    for (int i = 0; i < ticks; i++)
        rw_world_step(world);
}

void step_seconds(rw_world *world, double seconds)
{
    step_ticks(world, (int)lround(seconds * rw_world_settings(world)->tick_rate));
}

int count_events(rw_world *world, int ticks, rw_event_kind kind)
{
    int count = 0;
    for (int tick = 0; tick < ticks; tick++) {
        rw_world_step(world);
        rw_events events = rw_world_events(world);
        for (size_t i = 0; i < events.count; i++)
            count += events.items[i].kind == kind;
    }
    return count;
}

double length_of(const float *values, uint32_t count)
{
    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += (double)values[i] * values[i];
    return sqrt(sum);
}

double off_axis(const float *position)
{
    return hypot(position[0], length_of(position + 2, RW_MAX_DIMENSION - 2));
}
