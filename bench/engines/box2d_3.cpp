#include "harness.hpp"

#if __has_include(<box2d/types.h>) // which only an installed copy of Box2D 3 has
#include <box2d/box2d.h>

namespace
{

class Box2D : public Engine
{
    b2WorldId world{};
    std::vector<b2BodyId> bodies;

    static b2Polygon polygon_of(const Scene &scene, const Body &body)
    {
        if (body.shape == Body::BOX)
            return b2MakeBox(body.half[0], body.half[1]);
        std::vector<b2Vec2> corners;
        for (const Point &corner : scene.hulls[body.hull])
            corners.push_back({corner[0], corner[1]});
        b2Hull hull = b2ComputeHull(corners.data(), (int)corners.size());
        return b2MakePolygon(&hull, 0);
    }

    void add(const Scene &scene, const Body &body)
    {
        b2BodyDef def = b2DefaultBodyDef();
        def.type = body.fixed ? b2_staticBody : b2_dynamicBody;
        def.position = {body.position[0], body.position[1]};
        bodies.push_back(b2CreateBody(world, &def));
        b2ShapeDef shape = b2DefaultShapeDef();
        shape.density = body.density;
        shape.material.friction = Scene::friction;
        shape.filter.groupIndex = scene.collide ? 0 : -1;
        if (body.shape == Body::BALL) {
            b2Circle circle = {{0, 0}, body.half[0]};
            b2CreateCircleShape(bodies.back(), &shape, &circle);
        } else {
            b2Polygon polygon = polygon_of(scene, body);
            b2CreatePolygonShape(bodies.back(), &shape, &polygon);
        }
    }

  public:
    Box2D(const Scene &scene, int threads)
    {
        b2WorldDef def = b2DefaultWorldDef();
        def.gravity = {0, -Scene::gravity};
        def.enableSleep = scene.sleep;
        def.workerCount = threads;
        world = b2CreateWorld(&def);
        for (const Body &body : scene.bodies)
            add(scene, body);
        for (const Joint &joint : scene.joints) {
            b2RevoluteJointDef pin = b2DefaultRevoluteJointDef();
            pin.base.bodyIdA = bodies[joint.a];
            pin.base.bodyIdB = bodies[joint.b];
            pin.base.localFrameA.p =
                b2Body_GetLocalPoint(bodies[joint.a], {joint.anchor[0], joint.anchor[1]});
            pin.base.localFrameB.p =
                b2Body_GetLocalPoint(bodies[joint.b], {joint.anchor[0], joint.anchor[1]});
            b2CreateRevoluteJoint(world, &pin);
        }
    }

    ~Box2D() override
    {
        b2DestroyWorld(world);
    }

    void set_gravity(float x, float y) override
    {
        b2World_SetGravity(world, {x, y});
    }

    void step() override
    {
        b2World_Step(world, Scene::tick_time, Scene::substeps);
    }

    Point place(size_t body, const Point &local) const override
    {
        b2Pos point = b2Body_GetWorldPoint(bodies[body], {local[0], local[1]});
        return {point.x, point.y};
    }
};

} // namespace

std::unique_ptr<Engine> load(const Scene &scene, int threads)
{
    return std::make_unique<Box2D>(scene, threads);
}
#endif
