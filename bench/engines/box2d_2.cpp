/// Box2D 2.4, at the 8 velocity and 3 position iterations that its manual suggests.
#include "harness.hpp"

#include <box2d/box2d.h>

namespace
{

b2Vec2 flat(const Point &point)
{
    return {point[0], point[1]};
}

class Box2D : public Engine
{
    b2World world{{0, -Scene::gravity}};
    std::vector<b2Body *> bodies;

    void add(const Scene &scene, const Body &body)
    {
        b2BodyDef def;
        def.type = body.fixed ? b2_staticBody : b2_dynamicBody;
        def.position = flat(body.position);
        b2CircleShape circle;
        circle.m_radius = body.half[0];
        b2PolygonShape polygon;
        polygon.SetAsBox(body.half[0], body.half[1]);
        if (body.shape == Body::HULL) {
            std::vector<b2Vec2> corners;
            for (const Point &corner : scene.hulls[body.hull])
                corners.push_back(flat(corner));
            polygon.Set(corners.data(), (int)corners.size());
        }
        b2FixtureDef fixture;
        fixture.shape = body.shape == Body::BALL ? (b2Shape *)&circle : &polygon;
        fixture.density = body.density;
        fixture.friction = Scene::friction;
        bodies.push_back(world.CreateBody(&def));
        bodies.back()->CreateFixture(&fixture);
    }

  public:
    explicit Box2D(const Scene &scene)
    {
        scene.require_basic();
        world.SetAllowSleeping(scene.sleep);
        for (const Body &body : scene.bodies)
            add(scene, body);
        for (const Joint &joint : scene.joints) {
            b2RevoluteJointDef def;
            def.Initialize(bodies[joint.a], bodies[joint.b], flat(joint.anchor));
            world.CreateJoint(&def);
        }
    }

    void set_gravity(float x, float y) override
    {
        world.SetGravity({x, y});
    }

    void step() override
    {
        world.Step(Scene::tick_time, 8, 3);
    }

    Point place(size_t body, const Point &local) const override
    {
        b2Vec2 point = bodies[body]->GetWorldPoint(flat(local));
        return {point.x, point.y};
    }
};

} // namespace

std::unique_ptr<Engine> load(const Scene &scene, int)
{
    return std::make_unique<Box2D>(scene);
}
