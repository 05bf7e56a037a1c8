/// Usage: bench_ENGINE SCENE [THREADS]. Runs the scene once, and prints its figures as JSON.
#include "harness.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <malloc.h>
#include <stdexcept>

namespace
{

double milliseconds(clockid_t clock)
{
    timespec now{};
    clock_gettime(clock, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

size_t heap_in_use()
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

float distance(const Point &a, const Point &b)
{
    float sum = 0;
    for (size_t i = 0; i < a.size(); i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return std::sqrt(sum);
}

/// In metres, at the end of the run.
struct Quality {
    float sink = 0, drift = 0; ///< the most of any top box of a stack
    float overlap = 0;         ///< the most of any two balls
    float stretch = 0;         ///< the most that two joined bodies are farther apart than at first
};

Quality judge(const Scene &scene, const Engine &engine)
{
    Quality quality;
    std::vector<std::pair<Point, float>> balls;
    for (size_t i = 0; i < scene.bodies.size(); i++) {
        const Body &body = scene.bodies[i];
        Point now = engine.position(i);
        if (body.shape == Body::BALL)
            balls.emplace_back(now, body.half[0]);
        if (scene.stacked && body.position[1] == scene.bodies.back().position[1]) {
            quality.sink = std::max(quality.sink, body.position[1] - now[1]);
            now[1] = body.position[1];
            quality.drift = std::max(quality.drift, distance(now, body.position));
        }
    }
    for (size_t i = 0; i < balls.size() && scene.joints.empty(); i++)
        for (size_t j = 0; j < i; j++)
            quality.overlap =
                std::max(quality.overlap, balls[i].second + balls[j].second -
                                              distance(balls[i].first, balls[j].first));
    for (const Joint &joint : scene.joints)
        if (!scene.bodies[joint.a].fixed)
            quality.stretch = std::max(
                quality.stretch,
                distance(engine.position(joint.a), engine.position(joint.b)) -
                    distance(scene.bodies[joint.a].position, scene.bodies[joint.b].position));
    return quality;
}

void run(const Scene &scene, int threads)
{
    size_t heap = heap_in_use();
    double start = milliseconds(CLOCK_MONOTONIC);
    std::unique_ptr<Engine> engine = load(scene, threads);
    if (scene.sleep) // the first tick is where an engine takes in the sleepers
        engine->step();
    double loaded = milliseconds(CLOCK_MONOTONIC), cpu = milliseconds(CLOCK_PROCESS_CPUTIME_ID);
    double pairs = 0;
    for (int tick = 0; tick < scene.ticks; tick++) {
        float angle = scene.gravity_turn * Scene::tick_time * (float)tick;
        if (scene.gravity_turn != 0)
            engine->set_gravity(Scene::gravity * std::sin(angle),
                                -Scene::gravity * std::cos(angle));
        engine->step();
        pairs += engine->touching_pairs();
    }
    double wall = milliseconds(CLOCK_MONOTONIC) - loaded;
    cpu = milliseconds(CLOCK_PROCESS_CPUTIME_ID) - cpu;
    heap = heap_in_use() - heap;

    Quality quality = judge(scene, *engine);
    auto moving = std::count_if(scene.bodies.begin(), scene.bodies.end(),
                                [](const Body &body) { return !body.fixed; });
    std::printf(
        "{\"bodies\": %td, \"ms\": %.5f, \"cpu_ms\": %.5f, \"load_ms\": %.3f, \"bytes\": %zu, "
        "\"pairs\": %.1f, \"sink\": %.2f, \"drift\": %.2f, \"overlap\": %.2f, \"stretch\": %.2f}\n",
        moving, wall / scene.ticks, cpu / scene.ticks, loaded - start, heap, pairs / scene.ticks,
        1e3 * quality.sink, 1e3 * quality.drift, 1e3 * quality.overlap, 1e3 * quality.stretch);
}

} // namespace

int main(int argc, char **argv)
{
    try {
        run(make_scene(argc > 1 ? argv[1] : ""), argc > 2 ? std::stoi(argv[2]) : 1);
        return 0;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
        return 1;
    }
}
