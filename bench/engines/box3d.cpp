#include "harness.hpp"

#if __has_include(<box3d/box3d.h>)
#include <box3d/box3d.h>
#include <cmath>

namespace
{

b3Vec3 solid(const Point &point)
{
    return {point[0], point[1], point[2]};
}

std::vector<b3Vec3> solid(const std::vector<Point> &points)
{
    std::vector<b3Vec3> all(points.size());
    for (size_t i = 0; i < points.size(); i++)
        all[i] = solid(points[i]);
    return all;
}

b3MeshData *mesh_of(const Scene &scene)
{
    std::vector<b3Vec3> points = solid(scene.points);
    std::vector<int32_t> indices(scene.simplices.begin(), scene.simplices.end());
    b3MeshDef def{};
    def.vertices = points.data();
    def.vertexCount = (int)points.size();
    def.indices = indices.data();
    def.triangleCount = (int)indices.size() / 3;
    def.identifyEdges = true;
    return b3CreateMesh(&def, nullptr, 0);
}

class Box3D : public Engine
{
    b3WorldId world{};
    std::vector<b3BodyId> bodies;
    std::vector<b3HullData *> hulls;
    b3MeshData *mesh = nullptr;

    void attach(const b3ShapeDef &shape, const Body &part)
    {
        if (part.shape == Body::BALL) {
            b3Sphere sphere = {{0, 0, 0}, part.half[0]};
            b3CreateSphereShape(bodies.back(), &shape, &sphere);
        } else if (part.shape == Body::CAPSULE) {
            b3Capsule capsule = {{0, -part.half[1], 0}, {0, part.half[1], 0}, part.half[0]};
            b3CreateCapsuleShape(bodies.back(), &shape, &capsule);
        } else if (part.shape == Body::MESH) {
            b3CreateMeshShape(bodies.back(), &shape, mesh, {1, 1, 1});
        } else if (part.shape == Body::HULL) {
            b3CreateHullShape(bodies.back(), &shape, hulls[part.hull]);
        } else {
            b3BoxHull box =
                b3MakeOffsetBoxHull(part.half[0], part.half[1], part.half[2], solid(part.position));
            b3CreateHullShape(bodies.back(), &shape, &box.base);
        }
    }

    void add(const Scene &scene, const Body &body)
    {
        b3BodyDef def = b3DefaultBodyDef();
        def.type = body.fixed ? b3_staticBody : b3_dynamicBody;
        def.position = solid(body.position);
        def.rotation = {{0, 0, std::sin(body.turn / 2)}, std::cos(body.turn / 2)};
        def.linearVelocity = solid(body.velocity);
        def.angularVelocity.x = body.roll;
        def.isAwake = !body.asleep;
        bodies.push_back(b3CreateBody(world, &def));
        b3ShapeDef shape = b3DefaultShapeDef();
        shape.density = body.density;
        shape.baseMaterial.friction = Scene::friction;
        shape.filter.groupIndex = scene.collide ? 0 : -1;
        for (const Body &part : scene.parts_of(body))
            attach(shape, part);
    }

    /// The z axis of a joint's frames is that of its hinge or its cone.
    void mount(const Joint &joint, b3JointDef &def) const
    {
        def.bodyIdA = bodies[joint.a];
        def.bodyIdB = bodies[joint.b];
        def.localFrameA.p = b3Body_GetLocalPoint(def.bodyIdA, solid(joint.anchor));
        def.localFrameB.p = b3Body_GetLocalPoint(def.bodyIdB, solid(joint.anchor));
        if (joint.kind == Joint::CONE)
            def.localFrameA.q = def.localFrameB.q = {{-std::sqrt(0.5f), 0, 0}, std::sqrt(0.5f)};
    }

    void add(const Joint &joint)
    {
        if (joint.kind == Joint::HINGE) {
            b3RevoluteJointDef hinge = b3DefaultRevoluteJointDef();
            mount(joint, hinge.base);
            hinge.enableLimit = true;
            hinge.lowerAngle = 0;
            hinge.upperAngle = joint.upper;
            b3CreateRevoluteJoint(world, &hinge);
        } else {
            b3SphericalJointDef ball = b3DefaultSphericalJointDef();
            mount(joint, ball.base);
            ball.enableConeLimit = joint.kind == Joint::CONE;
            ball.coneAngle = joint.upper;
            b3CreateSphericalJoint(world, &ball);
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
        for (const auto &hull : scene.hulls)
            hulls.push_back(b3CreateHull(solid(hull).data(), (int)hull.size(), (int)hull.size()));
        if (!scene.points.empty())
            mesh = mesh_of(scene);
        for (const Body &body : scene.bodies)
            add(scene, body);
        for (const Joint &joint : scene.joints)
            add(joint);
    }

    ~Box3D() override
    {
        b3DestroyWorld(world);
        for (b3HullData *hull : hulls)
            b3DestroyHull(hull);
        if (mesh)
            b3DestroyMesh(mesh);
    }

    void set_gravity(float x, float y) override
    {
        b3World_SetGravity(world, {x, y, 0});
    }

    void step() override
    {
        b3World_Step(world, Scene::tick_time, Scene::substeps);
    }

    Point place(size_t body, const Point &local) const override
    {
        b3Pos point = b3Body_GetWorldPoint(bodies[body], solid(local));
        return {point.x, point.y, point.z};
    }
};

} // namespace

std::unique_ptr<Engine> load(const Scene &scene, int threads)
{
    return std::make_unique<Box3D>(scene, threads);
}
#endif
