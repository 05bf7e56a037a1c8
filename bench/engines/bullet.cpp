/// Bullet, at its defaults: one step a tick, of 10 iterations.
#include "harness.hpp"

#include <cmath>

#include <btBulletDynamicsCommon.h>

namespace
{

btVector3 solid(const Point &point)
{
    return {point[0], point[1], point[2]};
}

class Bullet : public Engine
{
    std::vector<std::unique_ptr<btCollisionShape>> shapes;
    std::vector<std::unique_ptr<btRigidBody>> bodies;
    std::vector<std::unique_ptr<btTypedConstraint>> joints;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broad_phase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world{&dispatcher, &broad_phase, &solver, &configuration};

    static btCollisionShape *shape_of(const Scene &scene, const Body &body)
    {
        if (body.shape == Body::BALL)
            return new btSphereShape(body.half[0]);
        if (body.shape == Body::BOX)
            return new btBoxShape(solid(body.half));
        const auto &corners = scene.hulls[body.hull];
        return new btConvexHullShape(corners[0].data(), (int)corners.size(), sizeof(Point));
    }

    void add(const Scene &scene, const Body &body)
    {
        shapes.emplace_back(shape_of(scene, body));
        float volume = body.shape == Body::BOX ? 8 * body.half[0] * body.half[1] * body.half[2]
                                               : 4.18879f * std::pow(body.half[0], 3.0f);
        btRigidBody::btRigidBodyConstructionInfo def(body.fixed ? 0 : body.density * volume,
                                                     nullptr, shapes.back().get());
        shapes.back()->calculateLocalInertia(def.m_mass, def.m_localInertia);
        def.m_startWorldTransform.setOrigin(solid(body.position));
        def.m_friction = std::sqrt(Scene::friction); // Bullet multiplies the two
        bodies.push_back(std::make_unique<btRigidBody>(def));
        if (!body.fixed && !scene.sleep)
            bodies.back()->setActivationState(DISABLE_DEACTIVATION);
        world.addRigidBody(bodies.back().get());
    }

  public:
    explicit Bullet(const Scene &scene)
    {
        scene.require_basic();
        world.setGravity({0, -Scene::gravity, 0});
        for (const Body &body : scene.bodies)
            add(scene, body);
        for (const Joint &joint : scene.joints) {
            btRigidBody &a = *bodies[joint.a], &b = *bodies[joint.b];
            joints.push_back(std::make_unique<btPoint2PointConstraint>(
                a, b, solid(joint.anchor) - a.getCenterOfMassPosition(),
                solid(joint.anchor) - b.getCenterOfMassPosition()));
            world.addConstraint(joints.back().get(), true);
        }
    }

    void set_gravity(float x, float y) override
    {
        world.setGravity({x, y, 0});
    }

    void step() override
    {
        world.stepSimulation(Scene::tick_time, 0);
    }

    Point place(size_t body, const Point &local) const override
    {
        btVector3 point = bodies[body]->getCenterOfMassTransform() * solid(local);
        return {point.x(), point.y(), point.z()};
    }
};

} // namespace

std::unique_ptr<Engine> load(const Scene &scene, int)
{
    return std::make_unique<Bullet>(scene);
}
