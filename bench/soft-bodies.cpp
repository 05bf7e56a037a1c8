/// Usage: bench_soft_bodies [RUNS]. Times a cloth and a jelly beside Bullet's, which get the same
/// nodes and links, and then with ten times the nodes. Prints Markdown tables of median CPU times.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <vector>

#include <BulletSoftBody/btSoftBodyHelpers.h>
#include <BulletSoftBody/btSoftBodyRigidBodyCollisionConfiguration.h>
#include <BulletSoftBody/btSoftRigidDynamicsWorld.h>
#include <btBulletDynamicsCommon.h>
#include <rotorwire/rotorwire.h>

namespace
{

constexpr int TICKS = 300;
constexpr float GRAVITY = 10, GROUND = 50;

struct Scene {
    const char *name;
    rw_generator_kind kind;
    uint32_t count;  ///< of nodes along each axis
    uint32_t length; ///< along x, as a multiple of that
    bool cells;      ///< ours keep their volume, which Bullet's solver does not offer
};

struct Result {
    double ms = 0; ///< a tick
    /// The strain of the average link and of the worst, in either direction, as means over the run.
    double mean = 0, worst = 0;
};

void expect(rw_status status, const rw_error &error)
{
    if (status != RW_OK) {
        std::fprintf(stderr, "%s: %s\n", error.field, error.reason);
        std::exit(1);
    }
}

/// A level cloth, 2 m wide, swings down from one edge. A jelly of 1 m falls 1 m onto a box. Both
/// are as stiff as the solver can make them.
class Ours
{
  public:
    Ours(const Scene &scene, uint32_t substeps, bool portable = false)
    {
        rw_error error;
        rw_world_def settings = rw_default_world_def(3);
        settings.gravity[1] = -GRAVITY;
        settings.allow_sleep = false;
        settings.portable = portable;
        settings.substeps = substeps;
        expect(rw_world_create(&settings, &world, &error), error);
        rw_body_def ground = rw_default_body_def();
        ground.kind = RW_STATIC;
        ground.shape.kind = RW_BOX;
        std::fill_n(ground.shape.box.half_extents, 3, GROUND);
        ground.position[1] = -GROUND;
        expect(rw_world_add_body(world, &ground, nullptr, &error), error);

        bool cloth = scene.kind == RW_CLOTH;
        rw_soft_def body = rw_default_soft_def();
        body.generator.kind = scene.kind;
        std::fill_n(body.generator.counts, 3, scene.count);
        std::fill_n(body.generator.half_extents, 3, cloth ? 1.0f : 0.5f);
        body.generator.counts[0] *= scene.length;
        body.generator.half_extents[0] *= (float)scene.length;
        body.position[1] = cloth ? 4 : 1.5f;
        body.mass = (float)scene.length;
        body.settings.stiffness = 1e9f;
        body.settings.substeps = substeps;
        body.settings.volume_stiffness *= scene.cells;
        rw_pinned_box edge = {{-GROUND, 0, -1}, {GROUND, GROUND, -1}};
        body.pinned_within = &edge;
        body.pinned_within_count = cloth;
        expect(rw_world_add_soft_body(world, &body, &id, &error), error);
        expect(rw_world_read_soft_body(world, id, &def, &error), error);
    }

    Ours(const Ours &) = delete;
    Ours &operator=(const Ours &) = delete;

    ~Ours()
    {
        rw_world_destroy(world);
    }

    rw_world *world = nullptr;
    uint32_t id = 0;
    rw_soft_def def{};
};

double cpu_ms()
{
    return 1e3 * (double)std::clock() / CLOCKS_PER_SEC;
}

Result measure(const rw_soft_def &def, const std::function<void()> &step,
               const std::function<void(float *)> &read_positions)
{
    Result result;
    std::vector<float> positions(3 * def.node_count);
    for (int tick = 0; tick < TICKS; tick++) {
        double start = cpu_ms();
        step();
        result.ms += (cpu_ms() - start) / TICKS;
        read_positions(positions.data());
        double worst = 0;
        for (const rw_soft_link *link = def.links; link < def.links + def.link_count; link++) {
            const float *a = &positions[3 * link->a], *b = &positions[3 * link->b];
            float length = btVector3(a[0] - b[0], a[1] - b[1], a[2] - b[2]).length();
            double strain = std::abs(length / link->rest_length - 1);
            result.mean += strain / (double)(def.link_count * TICKS);
            worst = std::max(worst, strain);
        }
        result.worst += worst / TICKS;
    }
    return result;
}

Result run_ours(const Scene &scene, uint32_t substeps, bool portable = false)
{
    Ours ours(scene, substeps, portable);
    return measure(
        ours.def, [&] { rw_world_step(ours.world); },
        [&](float *out) {
            rw_world_read_soft_motion(ours.world, ours.id, ours.def.node_count, out, nullptr);
        });
}

/// Bullet's bodies get no faces, which would only cost it time.
Result run_bullet(const Scene &scene, int iterations)
{
    Ours model(scene, 1);
    std::vector<rw_soft_node> nodes(model.def.node_count);
    rw_world_read_soft_nodes(model.world, model.id, model.def.node_count, nodes.data());

    btSoftBodyRigidBodyCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher(&configuration);
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btBoxShape box({GROUND, GROUND, GROUND});
    btRigidBody ground(0, nullptr, &box);
    ground.getWorldTransform().setOrigin({0, -GROUND, 0});
    btSoftRigidDynamicsWorld world(&dispatcher, &broadphase, &solver, &configuration);
    world.getWorldInfo().m_gravity = {0, -GRAVITY, 0};
    world.getWorldInfo().air_density = 0;
    world.addRigidBody(&ground);

    std::vector<btVector3> places;
    std::vector<btScalar> masses;
    for (const rw_soft_node &node : nodes) {
        places.emplace_back(node.position[0], node.position[1], node.position[2]);
        masses.push_back(node.pinned ? 0 : node.mass);
    }
    btSoftBody body(&world.getWorldInfo(), (int)nodes.size(), places.data(), masses.data());
    for (size_t i = 0; i < model.def.link_count; i++)
        body.appendLink((int)model.def.links[i].a, (int)model.def.links[i].b);
    body.getCollisionShape()->setMargin(model.def.settings.node_radius);
    body.m_cfg.piterations = iterations;
    body.m_cfg.kDF = RW_DEFAULT_FRICTION;
    // The same results as in the order of the lattice, in less time.
    btSoftBodyHelpers::ReoptimizeLinkOrder(&body);
    world.addSoftBody(&body);
    Result result = measure(
        model.def, [&] { world.stepSimulation(1.0f / 60, 0); },
        [&](float *out) {
            for (int i = 0; i < body.m_nodes.size(); i++)
                out = std::copy_n(&body.m_nodes[i].m_x[0], 3, out);
        });
    world.removeSoftBody(&body);
    world.removeRigidBody(&ground);
    return result;
}

/// The two take turns, so that both meet the same noise.
std::pair<Result, Result> medians(int runs, const std::function<Result()> &first,
                                  const std::function<Result()> &second)
{
    std::vector<Result> results[2];
    for (int run = 0; run < runs; run++) {
        results[0].push_back(first());
        results[1].push_back(second());
    }
    for (std::vector<Result> &each : results)
        std::sort(each.begin(), each.end(), [](Result a, Result b) { return a.ms < b.ms; });
    return {results[0][runs / 2], results[1][runs / 2]};
}

void compare(const Scene &scene, int iterations, int runs)
{
    Result limit = run_bullet(scene, iterations);
    uint32_t substeps = 2;
    for (; substeps < RW_MAX_SUBSTEPS; substeps += 1 + substeps / 8) {
        Result ours = run_ours(scene, substeps);
        if (ours.mean <= limit.mean && ours.worst <= limit.worst)
            break;
    }
    auto [bullet, ours] = medians(
        runs, [&] { return run_bullet(scene, iterations); },
        [&] { return run_ours(scene, substeps); });
    std::printf("| %s | %d | %.2f%%, %.2f%% | %.3f | %u | %.2f%%, %.2f%% | %.3f | %.1f |\n",
                scene.name, iterations, 100 * bullet.mean, 100 * bullet.worst, bullet.ms, substeps,
                100 * ours.mean, 100 * ours.worst, ours.ms, bullet.ms / ours.ms);
}

void scale(const Scene &scene, int runs)
{
    const uint32_t substeps = 8;
    Scene longer = scene;
    longer.length = 10;
    auto [small, large] = medians(
        runs, [&] { return run_ours(scene, substeps); },
        [&] { return run_ours(longer, substeps); });
    std::printf("| %s | %.3f | %.3f | %.1f | %.3f |\n", scene.name, small.ms, large.ms,
                large.ms / small.ms, run_ours(scene, substeps, true).ms);
}

} // namespace

int main(int argc, char **argv)
{
    int runs = std::max(argc > 1 ? (int)std::strtol(argv[1], nullptr, 10) : 5, 1);
    const Scene scenes[] = {{"64 x 64 cloth", RW_CLOTH, 64, 1, false},
                            {"10 x 10 x 10 jelly, links only", RW_BLOCK, 10, 1, false},
                            {"10 x 10 x 10 jelly, with cells", RW_BLOCK, 10, 1, true}};
    std::puts("| Scene | Bullet: iterations | stretch (mean, worst) | ms | rotorwire: substeps | "
              "stretch | ms | Ratio |\n|---|---|---|---|---|---|---|---|");
    for (const Scene &scene : scenes)
        for (int iterations : {10, 40})
            compare(scene, iterations, runs);
    std::puts("\n| Scene, at 8 substeps | ms | with 10 times the nodes | Ratio | ms at 4 lanes |\n"
              "|---|---|---|---|---|");
    for (const Scene &scene : scenes)
        scale(scene, runs);
}
