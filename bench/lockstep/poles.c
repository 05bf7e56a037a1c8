/// The pole-balancing worlds of the Python client, stepped in-process. See compare.py.
///
/// Usage: bench_poles DIMENSION WORLDS STEPS THREADS balance|random
/// Prints the seconds, the processor's seconds, the resets, and the hash of a world that has been
/// pushed for 50 ticks, by which to tell that these are the same worlds.
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <rotorwire/rotorwire.h>

enum {
    CART = 1,
    POLE = 2,
    UP = 1,
    MAX_STEPS = 500,
};

#define HALF_LENGTH 0.5f
#define FORCE 10.0f
#define TRACK 2.4f
#define FALLEN 0.2079f

typedef struct episode {
    rw_world *world;
    float force[RW_MAX_DIMENSION];
    int steps;
    bool ended;
} episode;

typedef struct batch {
    pthread_t thread;
    uint32_t dimension;
    long worlds, steps, resets;
    bool balances;
    unsigned seed;
    episode *episodes;
} batch;

static void must(rw_status status)
{
    if (status != RW_OK)
        abort();
}

static float noise(batch *run)
{
    return 2 * (float)rand_r(&run->seed) / (float)RAND_MAX - 1;
}

static rw_body_def box(uint32_t dimension, float mass, float half_width, float half_height)
{
    rw_body_def body = rw_default_body_def();
    body.mass = mass;
    body.shape = (rw_shape_def){.kind = RW_BOX};
    for (uint32_t axis = 0; axis < dimension; axis++)
        body.shape.box.half_extents[axis] = axis == UP ? half_height : half_width;
    return body;
}

static rw_world *make_world(uint32_t dimension)
{
    rw_world_def def = rw_default_world_def(dimension);
    def.tick_rate = 50;
    def.allow_sleep = false;
    rw_body_def cart = box(dimension, 1, 0.2f, 0.08f);
    cart.locked_axes = 1U << UP;
    cart.locked_planes = (1U << rw_plane_count(dimension)) - 1;
    rw_body_def pole = box(dimension, 0.1f, 0.03f, HALF_LENGTH);
    pole.position[UP] = HALF_LENGTH;
    rw_joint_def joint = rw_default_joint_def(RW_POINT_JOINT);
    joint.body = POLE;
    joint.base = CART;
    const float origin[RW_MAX_DIMENSION] = {0};
    rw_world *world = NULL;
    must(rw_world_create(&def, &world, NULL));
    must(rw_world_add_body(world, &cart, NULL, NULL));
    must(rw_world_add_body(world, &pole, NULL, NULL));
    must(rw_world_place_joint(world, &(rw_joint_placement){.anchor = origin}, &joint, NULL));
    must(rw_world_add_joint(world, &joint, NULL, NULL));
    return world;
}

static void reset(batch *run, episode *each)
{
    rw_world_destroy(each->world);
    *each = (episode){.world = make_world(run->dimension)};
    rw_body_def cart, pole;
    must(rw_world_read_body(each->world, CART, &cart, NULL));
    must(rw_world_read_body(each->world, POLE, &pole, NULL));
    float angles[RW_MAX_PLANES] = {0};
    for (uint32_t axis = 0; axis < run->dimension; axis++) {
        if (axis == UP)
            continue;
        float lean = 0.05f * noise(run);
        cart.position[axis] = 0.05f * noise(run);
        pole.position[axis] = cart.position[axis] + HALF_LENGTH * lean;
        cart.velocity[axis] = pole.velocity[axis] = 0.05f * noise(run);
        angles[axis == 0 ? 0 : rw_plane_count(axis) + UP] = axis == 0 ? -lean : lean;
    }
    must(rw_rotor_from_angles(run->dimension, angles, pole.rotor, NULL));
    must(rw_world_write_body(each->world, &cart, NULL));
    must(rw_world_write_body(each->world, &pole, NULL));
}

static void push_and_step(const episode *each)
{
    rw_body_def cart;
    must(rw_world_read_body(each->world, CART, &cart, NULL));
    memcpy(cart.force, each->force, sizeof cart.force);
    must(rw_world_write_body(each->world, &cart, NULL));
    rw_world_step(each->world);
}

static void decide(batch *run, episode *each)
{
    rw_body_def cart, pole;
    must(rw_world_read_body(each->world, CART, &cart, NULL));
    must(rw_world_read_body(each->world, POLE, &pole, NULL));
    float leant = 0, strayed = 0;
    for (uint32_t axis = 0; axis < run->dimension; axis++) {
        if (axis == UP)
            continue;
        float lean = (pole.position[axis] - cart.position[axis]) / HALF_LENGTH;
        float rate = (pole.velocity[axis] - cart.velocity[axis]) / HALF_LENGTH;
        float action = run->balances ? 0.1f * cart.position[axis] + 0.25f * cart.velocity[axis] +
                                           4 * lean + rate
                                     : noise(run);
        each->force[axis] = FORCE * fmaxf(-1, fminf(1, action));
        leant += lean * lean;
        strayed += cart.position[axis] * cart.position[axis];
    }
    each->ended = leant >= FALLEN * FALLEN || strayed >= TRACK * TRACK || each->steps >= MAX_STEPS;
}

static void *play(void *context)
{
    batch *run = context;
    for (long step = 0; step < run->steps; step++) {
        for (episode *each = run->episodes; each < run->episodes + run->worlds; each++) {
            if (each->ended) {
                reset(run, each);
                run->resets++;
            } else {
                push_and_step(each);
                each->steps++;
            }
            decide(run, each);
        }
    }
    return NULL;
}

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static uint64_t sample_hash(uint32_t dimension)
{
    episode sample = {.world = make_world(dimension), .force = {1}};
    for (int tick = 0; tick < 50; tick++)
        push_and_step(&sample);
    uint64_t hash = rw_world_hash(sample.world);
    rw_world_destroy(sample.world);
    return hash;
}

int main(int count, char **arguments)
{
    long numbers[4] = {0};
    for (int i = 0; count == 6 && i < 4; i++)
        numbers[i] = strtol(arguments[i + 1], NULL, 10);
    uint32_t dimension = (uint32_t)numbers[0];
    long worlds = numbers[1], threads = numbers[3];
    if (worlds < 1 || threads < 1 || threads > RW_MAX_THREADS) {
        fputs("Usage: bench_poles DIMENSION WORLDS STEPS THREADS balance|random\n", stderr);
        return 2;
    }
    episode *episodes = calloc((size_t)worlds, sizeof *episodes);
    batch runs[RW_MAX_THREADS];
    for (long i = 0; i < threads; i++) {
        long begin = worlds * i / threads, end = worlds * (i + 1) / threads;
        runs[i] = (batch){.dimension = dimension,
                          .worlds = end - begin,
                          .steps = numbers[2],
                          .balances = strcmp(arguments[5], "balance") == 0,
                          .seed = (unsigned)i,
                          .episodes = episodes + begin};
        for (long world = begin; world < end; world++)
            reset(&runs[i], &episodes[world]);
    }

    double started = seconds(CLOCK_MONOTONIC), used = seconds(CLOCK_PROCESS_CPUTIME_ID);
    long resets = 0;
    for (long i = 0; i < threads; i++) {
        if (pthread_create(&runs[i].thread, NULL, play, &runs[i]) != 0)
            abort();
    }
    for (long i = 0; i < threads; i++) {
        pthread_join(runs[i].thread, NULL);
        resets += runs[i].resets;
    }
    started = seconds(CLOCK_MONOTONIC) - started;
    used = seconds(CLOCK_PROCESS_CPUTIME_ID) - used;
    printf("%f %f %ld %016" PRIx64 "\n", started, used, resets, sample_hash(dimension));
    for (long world = 0; world < worlds; world++)
        rw_world_destroy(episodes[world].world);
    free(episodes);
    return 0;
}
