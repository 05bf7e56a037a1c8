#include "harness.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "rotorwire/rotorwire.h"

namespace
{

void check(rw_status status, const rw_error &error)
{
    if (status != RW_OK)
        throw std::runtime_error(std::string(error.field) + " " + error.reason);
}

class Rotorwire : public Engine
{
    rw_world *world = nullptr;
    rw_error error{};

    void add(const Scene &scene, const Body &body)
    {
        std::vector<float> corners;
        rw_body_def def = rw_default_body_def();
        def.kind = body.fixed ? RW_STATIC : RW_DYNAMIC;
        def.density = body.density;
        def.asleep = body.asleep;
        def.velocity[2] = body.speed;
        std::copy(body.position.begin(), body.position.end(), def.position);
        if (body.shape == Body::BALL) {
            def.shape.ball.radius = body.half[0];
        } else if (body.shape == Body::HULL) {
            for (const Point &corner : scene.hulls[body.hull])
                corners.insert(corners.end(), corner.begin(), corner.begin() + scene.dimension);
            def.shape.kind = RW_HULL;
            def.shape.hull = {corners.data(), (uint32_t)scene.hulls[body.hull].size()};
        } else {
            def.shape.kind = RW_BOX;
            std::copy(body.half.begin(), body.half.end(), def.shape.box.half_extents);
        }
        check(rw_world_add_body(world, &def, nullptr, &error), error);
    }

    void add(const Joint &joint)
    {
        rw_joint_def def = rw_default_joint_def(RW_POINT_JOINT);
        def.base = (uint32_t)joint.a + 1;
        def.body = (uint32_t)joint.b + 1;
        const rw_joint_placement placement = {joint.anchor.data(), nullptr, nullptr, nullptr};
        check(rw_world_place_joint(world, &placement, &def, &error), error);
        check(rw_world_add_joint(world, &def, nullptr, &error), error);
    }

  public:
    Rotorwire(const Scene &scene, int threads)
    {
        rw_world_def def = rw_default_world_def(scene.dimension);
        def.gravity[1] = -Scene::gravity;
        def.substeps = Scene::substeps;
        def.allow_sleep = scene.sleep;
        def.threads = threads;
        def.profile = std::getenv("ROTORWIRE_PROFILE") != nullptr;
        check(rw_world_create(&def, &world, &error), error);
        for (const Body &body : scene.bodies)
            add(scene, body);
        for (const Joint &joint : scene.joints)
            add(joint);
    }

    ~Rotorwire() override
    {
        for (int stage = 0; rw_world_settings(world)->profile && stage < RW_STAGE_COUNT; stage++)
            std::fprintf(stderr, "%s %.3f%s", rw_stage_name((rw_stage)stage),
                         1e3 * rw_world_profile(world).seconds[stage] /
                             (double)rw_world_tick(world),
                         stage + 1 < RW_STAGE_COUNT ? ", " : " ms a tick\n");
        rw_world_destroy(world);
    }

    void set_gravity(float x, float y) override
    {
        const Point gravity = {x, y};
        check(rw_world_set_gravity(world, gravity.data(), &error), error);
    }

    void step() override
    {
        rw_world_step(world);
    }

    Point position(size_t body) const override
    {
        rw_body_def def;
        rw_error missing;
        check(rw_world_read_body(world, body + 1, &def, &missing), missing);
        Point point;
        std::copy_n(def.position, point.size(), point.begin());
        return point;
    }

    unsigned touching_pairs() const override
    {
        return rw_world_counts(world).contacts;
    }
};

} // namespace

std::unique_ptr<Engine> load(const Scene &scene, int threads)
{
    return std::make_unique<Rotorwire>(scene, threads);
}
