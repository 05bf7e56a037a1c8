#include "harness.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <numeric>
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

    /// Holds what the definition of a shape points to.
    struct Shapes {
        const Scene &scene;
        std::list<std::vector<float>> coordinates{};
        std::vector<rw_part_def> parts{};

        const float *flatten(const std::vector<Point> &points)
        {
            std::vector<float> &all = coordinates.emplace_back();
            for (const Point &point : points)
                all.insert(all.end(), point.begin(), point.begin() + scene.dimension);
            return all.data();
        }

        rw_shape_def simple(const Body &body)
        {
            rw_shape_def def{};
            if (body.shape == Body::BALL) {
                def.ball.radius = body.half[0];
            } else if (body.shape == Body::CAPSULE) {
                def.kind = RW_CAPSULE;
                def.capsule = {body.half[0], body.half[1]};
            } else if (body.shape == Body::HULL) {
                def.kind = RW_HULL;
                def.hull = {flatten(scene.hulls[body.hull]),
                            (uint32_t)scene.hulls[body.hull].size()};
            } else if (body.shape == Body::MESH) {
                def.kind = RW_MESH;
                def.mesh = {flatten(scene.points), scene.simplices.data(),
                            (uint32_t)scene.points.size(),
                            (uint32_t)scene.simplices.size() / scene.dimension};
            } else {
                def.kind = RW_BOX;
                std::copy(body.half.begin(), body.half.end(), def.box.half_extents);
            }
            return def;
        }

        rw_shape_def compound()
        {
            for (const Body &part : scene.parts) {
                parts.emplace_back().shape = simple(part);
                std::copy(part.position.begin(), part.position.end(), parts.back().position);
            }
            rw_shape_def def{};
            def.kind = RW_COMPOUND;
            def.compound = {parts.data(), (uint32_t)parts.size()};
            return def;
        }
    };

    void add(const Scene &scene, const Body &body)
    {
        Shapes shapes{scene};
        rw_body_def def = rw_default_body_def();
        def.kind = body.fixed ? RW_STATIC : RW_DYNAMIC;
        def.shape = body.shape == Body::COMPOUND ? shapes.compound() : shapes.simple(body);
        def.density = body.density;
        def.asleep = body.asleep;
        def.spin[2] = body.roll;
        std::copy(body.position.begin(), body.position.end(), def.position);
        std::copy(body.velocity.begin(), body.velocity.end(), def.velocity);
        const float angles[RW_MAX_PLANES] = {body.turn};
        check(rw_rotor_from_angles(scene.dimension, angles, def.rotor, &error), error);
        check(rw_world_add_body(world, &def, nullptr, &error), error);
    }

    void add(const Joint &joint)
    {
        rw_joint_def def =
            rw_default_joint_def(joint.kind == Joint::HINGE ? RW_HINGE_JOINT : RW_POINT_JOINT);
        def.base = (uint32_t)joint.a + 1;
        def.body = (uint32_t)joint.b + 1;
        if (joint.kind == Joint::HINGE)
            def.settings.lower = 0;
        if (joint.kind != Joint::POINT)
            def.settings.upper = joint.upper;
        const Point up = {0, 1};
        const rw_joint_placement placement = {
            joint.anchor.data(), nullptr, joint.kind == Joint::CONE ? up.data() : nullptr, nullptr};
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
        if (std::getenv("ROTORWIRE_FIXED_STEP"))
            def.max_substeps = Scene::substeps;
        def.threads = threads;
        def.profile = std::getenv("ROTORWIRE_PROFILE") != nullptr;
        check(rw_world_create(&def, &world, &error), error);
        if (!scene.collide)
            check(rw_world_set_layer_rule(world, "default", "default", false, &error), error);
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

    /// Placing a joint, which is never added, gives each axis of the world in the body's frame.
    Point place(size_t body, const Point &local) const override
    {
        rw_body_def def;
        rw_error failure;
        check(rw_world_read_body(world, body + 1, &def, &failure), failure);
        Point point;
        std::copy_n(def.position, point.size(), point.begin());
        for (size_t axis = 0; axis < rw_world_settings(world)->dimension; axis++) {
            Point ahead;
            std::copy_n(def.position, ahead.size(), ahead.begin());
            ahead[axis] += 1;
            rw_joint_def joint = rw_default_joint_def(RW_POINT_JOINT);
            joint.body = def.id;
            const rw_joint_placement placement = {ahead.data(), nullptr, nullptr, nullptr};
            check(rw_world_place_joint(world, &placement, &joint, &failure), failure);
            point[axis] +=
                std::inner_product(local.begin(), local.end(), joint.on_body.position, 0.0f);
        }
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
