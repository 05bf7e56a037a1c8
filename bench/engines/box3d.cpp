#include "harness.hpp"

#if __has_include(<box3d/box3d.h>)
#include <box3d/box3d.h>

namespace
{

b3Vec3 solid(const Point &point)
{
    return {point[0], point[1], point[2]};
}

class Box3D : public Engine
{
    b3WorldId world{};
    std::vector<b3BodyId> bodies;
    std::vector<b3HullData *> hulls;

    void add(const Body &body)
    {
        b3BodyDef def = b3DefaultBodyDef();
        def.type = body.fixed ? b3_staticBody : b3_dynamicBody;
        def.position = solid(body.position);
        def.linearVelocity.z = body.speed;
        def.isAwake = !body.asleep;
        bodies.push_back(b3CreateBody(world, &def));
        b3ShapeDef shape = b3DefaultShapeDef();
        shape.density = body.density;
        shape.baseMaterial.friction = Scene::friction;
        if (body.shape == Body::BALL) {
            b3Sphere sphere = {{0, 0, 0}, body.half[0]};
            b3CreateSphereShape(bodies.back(), &shape, &sphere);
        } else {
            b3BoxHull box = b3MakeBoxHull(body.half[0], body.half[1], body.half[2]);
            b3CreateHullShape(bodies.back(), &shape,
                              body.shape == Body::BOX ? &box.base : hulls[body.hull]);
        }
    }

  public:
    Box3D(const Scene &scene, int threads)
    {
        b3WorldDef def = b3DefaultWorldDef();
        def.gravity = {0, -Scene::gravity, 0};
        def.enableSleep = scene.sleep;
        def.workerCount = threads;
        world = b3CreateWorld(&def);
        for (const auto &hull : scene.hulls) {
            std::vector<b3Vec3> corners(hull.size());
            for (size_t i = 0; i < hull.size(); i++)
                corners[i] = solid(hull[i]);
            hulls.push_back(b3CreateHull(corners.data(), (int)hull.size(), (int)hull.size()));
        }
        for (const Body &body : scene.bodies)
            add(body);
        for (const Joint &joint : scene.joints) {
            b3SphericalJointDef ball = b3DefaultSphericalJointDef();
            ball.base.bodyIdA = bodies[joint.a];
            ball.base.bodyIdB = bodies[joint.b];
            ball.base.localFrameA.p = b3Body_GetLocalPoint(bodies[joint.a], solid(joint.anchor));
            ball.base.localFrameB.p = b3Body_GetLocalPoint(bodies[joint.b], solid(joint.anchor));
            b3CreateSphericalJoint(world, &ball);
        }
    }

    ~Box3D() override
    {
        b3DestroyWorld(world);
        for (b3HullData *hull : hulls)
            b3DestroyHull(hull);
    }

    void set_gravity(float x, float y) override
    {
        b3World_SetGravity(world, {x, y, 0});
    }

    void step() override
    {
        b3World_Step(world, Scene::tick_time, Scene::substeps);
    }

    Point position(size_t body) const override
    {
        b3Pos point = b3Body_GetPosition(bodies[body]);
        return {point.x, point.y, point.z};
    }
};

} // namespace

std::unique_ptr<Engine> load(const Scene &scene, int threads)
{
    return std::make_unique<Box3D>(scene, threads);
}
#endif
