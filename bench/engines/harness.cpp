/// Usage: bench_ENGINE SCENE [THREADS]. Runs the scene once, and prints its figures as JSON.
#include "harness.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <malloc.h>
#include <stdexcept>

#include "quality.hpp"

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

void run(const Scene &scene, int threads)
{
    size_t heap = heap_in_use();
    double start = milliseconds(CLOCK_MONOTONIC);
    std::unique_ptr<Engine> engine = load(scene, threads);
    if (scene.sleep) // the first tick is where an engine takes in the sleepers
        engine->step();
    double loaded = milliseconds(CLOCK_MONOTONIC), cpu = milliseconds(CLOCK_PROCESS_CPUTIME_ID);
    double pairs = 0, worst = 0, before = loaded;
    for (int tick = 0; tick < scene.ticks; tick++) {
        float angle = scene.gravity_turn * Scene::tick_time * (float)tick;
        if (scene.gravity_turn != 0)
            engine->set_gravity(Scene::gravity * std::sin(angle),
                                -Scene::gravity * std::cos(angle));
        engine->step();
        pairs += engine->touching_pairs();
        double now = milliseconds(CLOCK_MONOTONIC);
        worst = std::max(worst, now - before);
        before = now;
    }
    double wall = milliseconds(CLOCK_MONOTONIC) - loaded;
    cpu = milliseconds(CLOCK_PROCESS_CPUTIME_ID) - cpu;
    heap = heap_in_use() - heap;

    Quality quality = judge(scene, *engine);
    auto moving = std::count_if(scene.bodies.begin(), scene.bodies.end(),
                                [](const Body &body) { return !body.fixed; });
    std::printf("{\"bodies\": %td, \"joints\": %zu, \"simplices\": %zu, \"pairs\": %.1f, ", moving,
                scene.joints.size(), scene.simplices.size() / scene.dimension, pairs / scene.ticks);
    std::printf("\"ms\": %.5f, \"cpu_ms\": %.5f, \"worst_ms\": %.5f, \"load_ms\": %.3f, ",
                wall / scene.ticks, cpu / scene.ticks, worst, loaded - start);
    std::printf("\"bytes\": %zu, \"sink\": %.2f, \"drift\": %.2f, \"overlap\": %.2f, ", heap,
                1e3 * quality.sink, 1e3 * quality.drift, 1e3 * quality.overlap);
    std::printf("\"stretch\": %.2f, \"gap\": %.2f, \"overshoot\": %.2f}\n", 1e3 * quality.stretch,
                1e3 * quality.gap, 1e3 * quality.overshoot);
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
