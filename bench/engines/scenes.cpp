#include "scenes.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <random>
#include <stdexcept>

namespace
{

Point uniform(float value)
{
    Point point;
    point.fill(value);
    return point;
}

/// A point from its height and its other coordinates.
Point at(float y, const Point &level)
{
    return {level[0], y, level[1], level[2], level[3], level[4]};
}

/// The indices of a grid, the first axis varying fastest.
std::vector<Point> grid(int side, int axes)
{
    std::vector<Point> cells((size_t)std::lround(std::pow(side, axes)));
    for (size_t i = 0; i < cells.size(); i++)
        for (size_t axis = 0, rest = i; (int)axis < axes; axis++, rest /= side)
            cells[i][axis] = (float)(rest % side);
    return cells;
}

Point spread(Point cell, int side, int axes, double pitch, const Point &centre = {})
{
    for (int axis = 0; axis < axes; axis++)
        cell[axis] = (float)(centre[axis] + pitch * (cell[axis] - (side - 1) / 2.0));
    return cell;
}

Body wall(const Point &position, const Point &half)
{
    Body body{Body::BOX, position, half};
    body.fixed = true;
    return body;
}

Scene ground(int dimension, float reach = 0)
{
    Scene scene;
    scene.dimension = dimension;
    scene.ticks = dimension == 2 ? 600 : 300;
    reach = std::max(reach, dimension == 2 ? 400.0f : 50.0f);
    scene.bodies = {wall({0, -1}, at(1, uniform(reach)))};
    return scene;
}

Scene pyramids(int dimension, int base, int side = 1, float pitch = 0)
{
    int axes = dimension - 1;
    Scene scene = ground(dimension, (float)side * pitch / 2);
    scene.stacked = true;
    for (const Point &site : grid(side, axes))
        for (int layer = 0; layer < base; layer++)
            for (const Point &cell : grid(base - layer, axes)) {
                Point spot =
                    spread(cell, base - layer, axes, 1.125, spread(site, side, axes, pitch));
                scene.bodies.push_back({Body::BOX, at((float)layer + 0.5f, spot), uniform(0.5f)});
            }
    return scene;
}

/// Balls and boxes in turn, dropped into a bin.
Scene pile(int dimension, int side, int layers, float width, float height = 60)
{
    int axes = dimension - 1, count = 0;
    Scene scene = ground(dimension, width);
    for (int axis = 0; axis < axes; axis++)
        for (float sign : {-1.0f, 1.0f}) {
            Point spot{}, half = uniform(width / 2 + 2);
            spot[axis] = sign * (width / 2 + 1);
            half[axis] = 1;
            scene.bodies.push_back(wall(at(height / 2, spot), at(height / 2, half)));
        }
    for (int layer = 0; layer < layers; layer++)
        for (const Point &cell : grid(side, axes)) {
            int s = count++, parity = layer;
            Point jitter = {0.02f * (float)(7 * s % 11 - 5), 0.015f * (float)(5 * s % 13 - 6),
                            0.02f * (float)(3 * s % 7 - 3), 0.01f * (float)(11 * s % 17 - 8)};
            for (float index : cell)
                parity += (int)index;
            scene.bodies.push_back(
                {parity % 2 ? Body::BALL : Body::BOX,
                 at(1 + 1.25f * (float)layer, spread(cell, side, axes, 1.25, jitter)),
                 uniform(0.5f)});
        }
    return scene;
}

/// The standard distributions differ between libraries, and this does not.
float between(std::mt19937 &random, float low, float high)
{
    return low + (high - low) * (float)(random() >> 8) * 0x1p-24f;
}

/// Every body gets a size of its own along each axis, and a density of 1 to 10.
Scene mixed(Scene scene)
{
    std::mt19937 random(1);
    for (Body &body : scene.bodies) {
        if (body.fixed)
            continue;
        for (float &half : body.half)
            half = between(random, 0.2f, 0.5f);
        body.density = between(random, 1, 10);
    }
    return scene;
}

/// A closed bin, in which gravity goes round once in four seconds.
Scene tumbler(int dimension, int side, int layers, float width)
{
    Scene scene = pile(dimension, side, layers, width, width);
    scene.bodies.push_back(wall({0, width + 1}, at(1, uniform(width))));
    scene.gravity_turn = (float)M_PI / 2;
    return scene;
}

/// Every body becomes one of 16 rocks of `corners` points on a sphere.
Scene rocks(Scene scene, int corners)
{
    std::mt19937 random(2);
    scene.hulls.assign(16, std::vector<Point>(corners));
    for (auto &hull : scene.hulls)
        for (int i = 0; i < corners; i++) {
            float y = 1 - 2 * ((float)i + 0.5f) / (float)corners,
                  jitter = between(random, -0.3f, 0.3f);
            float turn = scene.dimension == 2 ? 2 * (float)M_PI / (float)corners : 2.4f;
            float angle = turn * (float)i + jitter, ring = 0.5f * std::sqrt(1 - y * y);
            hull[i] = scene.dimension == 2
                          ? Point{0.5f * std::cos(angle), 0.5f * std::sin(angle)}
                          : Point{ring * std::cos(angle), 0.5f * y, ring * std::sin(angle)};
        }
    for (Body &body : scene.bodies)
        if (!body.fixed) {
            body.shape = Body::HULL;
            body.hull = random() % scene.hulls.size();
        }
    return scene;
}

/// Chains of balls, let go from the level, which swing clear of each other.
Scene chains(int dimension, int count, int links)
{
    Scene scene = ground(dimension);
    for (int chain = 0; chain < count; chain++) {
        auto length = (float)links;
        Point start = dimension == 2 ? Point{2.5f * length * (float)(chain % 10), length + 2}
                                     : Point{0, length + 2, 2.0f * (float)chain};
        start[1] += dimension == 2 ? 1.5f * length * std::floor((float)chain / 10) : 0;
        for (int link = 0; link < links; link++) {
            size_t index = scene.bodies.size();
            scene.joints.push_back({link == 0 ? 0 : index - 1, index, start});
            scene.bodies.push_back({Body::BALL, start, uniform(0.4f)});
            scene.bodies.back().position[0] += 0.5f;
            start[0] += 1;
        }
    }
    return scene;
}

/// A hundred balls that never rest, since they roll on and on, beside a field of sleepers.
Scene among_sleepers(int side)
{
    Scene scene = ground(3, 400);
    scene.sleep = true;
    for (const Point &cell : grid(side, 2)) {
        scene.bodies.push_back({Body::BOX, at(0.5f, spread(cell, side, 2, 2)), uniform(0.5f)});
        scene.bodies.back().asleep = true;
    }
    for (const Point &cell : grid(10, 2)) {
        Point spot = at(0.5f, spread(cell, 10, 2, 2, {350, -300}));
        scene.bodies.push_back({Body::BALL, spot, uniform(0.5f)});
        scene.bodies.back().velocity[2] = 5;
    }
    return scene;
}

/// Ten bodies on the ground.
Scene small()
{
    Scene scene = pyramids(3, 2, 1);
    scene.stacked = false;
    for (int i = 0; i < 5; i++)
        scene.bodies.push_back({i % 2 ? Body::BALL : Body::BOX,
                                {3 + 0.3f * (float)i, 1 + 1.25f * (float)i, 0.1f * (float)i},
                                uniform(0.5f)});
    return scene;
}

/// Balls joined to their neighbours, which hang from the middle of the top row.
Scene net(int dimension, int side)
{
    Scene scene;
    scene.dimension = dimension;
    scene.ticks = 200;
    scene.collide = false;
    for (const Point &cell : grid(side, 2)) {
        float x = cell[0], y = -cell[1];
        size_t index = scene.bodies.size();
        scene.bodies.push_back({Body::BALL, {x, y}, uniform(0.4f)});
        scene.bodies.back().fixed = y == 0 && std::abs((int)x - side / 2) <= 3;
        if (x > 0)
            scene.joints.push_back({index - 1, index, {x - 0.5f, y}});
        if (y < 0)
            scene.joints.push_back({index - side, index, {x, y + 0.5f}});
    }
    return scene;
}

/// Rolling hills, from 3D on.
Scene terrain(int dimension, int cells, double width)
{
    int axes = dimension - 1;
    Scene scene;
    scene.dimension = dimension;
    scene.ticks = 200;
    scene.bodies = {{Body::MESH}};
    scene.bodies[0].fixed = true;
    for (const Point &cell : grid(cells + 1, axes)) {
        Point spot = spread(cell, cells + 1, axes, width / cells);
        double height = 0.4 * std::sin(0.5 * spot[0]) * std::sin(0.3 * spot[1]);
        scene.points.push_back(
            at((float)(height * std::cos(0.4 * (spot[2] + spot[3] + spot[4]))), spot));
    }
    std::vector<uint32_t> strides = {1};
    while ((int)strides.size() < axes)
        strides.push_back(strides.back() * (cells + 1));
    std::vector<uint32_t> steps = {0, strides[1], 1, 1, strides[1], 1 + strides[1]};
    if (dimension > 3) { // Kuhn's simplices: one for each order of the axes
        steps.clear();
        do {
            steps.push_back(0);
            std::partial_sum(strides.begin(), strides.end(), std::back_inserter(steps));
        } while (std::next_permutation(strides.begin(), strides.end()));
    }
    for (const Point &cell : grid(cells, axes))
        for (uint32_t step : steps)
            scene.simplices.push_back(step + (uint32_t)std::inner_product(strides.begin(),
                                                                          strides.end(),
                                                                          cell.begin(), 0.0));
    return scene;
}

/// Unit boxes, dropped well apart.
Scene boxes_on(Scene scene, int side)
{
    int axes = scene.dimension - 1;
    scene.polyhedra = scene.dimension == 3;
    for (const Point &cell : grid(side, axes))
        scene.bodies.push_back({Body::BOX, at(1.5f, spread(cell, side, axes, 3.1)), uniform(0.5f)});
    return scene;
}

/// Compounds of a top, four legs and four rails, dropped askew.
Scene tables(int side)
{
    Scene scene = terrain(3, 160, 80);
    scene.polyhedra = true;
    scene.parts = {{Body::BOX, {0, 0.5f, 0}, {1, 0.06f, 0.6f}}};
    for (float x : {-0.9f, 0.9f})
        for (float z : {-0.5f, 0.5f})
            scene.parts.push_back({Body::BOX, {x, 0, z}, {0.06f, 0.44f, 0.06f}});
    for (float z : {-0.5f, 0.5f})
        scene.parts.push_back({Body::BOX, {0, -0.38f, z}, {0.84f, 0.06f, 0.06f}});
    for (float x : {-0.9f, 0.9f})
        scene.parts.push_back({Body::BOX, {x, -0.38f, 0}, {0.06f, 0.06f, 0.44f}});
    int count = 0;
    for (const Point &cell : grid(side, 2)) {
        scene.bodies.push_back({Body::COMPOUND, at(2, spread(cell, side + 1, 2, 4))});
        scene.bodies.back().turn = (float)(0.7 * count++);
    }
    return scene;
}

/// Long compounds of twelve six-sided hulls, which fall and roll.
Scene logs(int count)
{
    Scene scene = terrain(3, 80, 80);
    scene.polyhedra = true;
    for (int k = 0; k < 12; k++) {
        double radius = 0.7 * std::pow(0.95, k);
        std::vector<Point> &hull = scene.hulls.emplace_back();
        for (int side = 0; side < 6; side++)
            for (int end : {0, 1})
                hull.push_back({(float)(2 * (k + end) - 12),
                                (float)(radius * std::cos(M_PI * side / 3)),
                                (float)(radius * std::sin(M_PI * side / 3))});
        scene.parts.push_back({Body::HULL, {}, {}, (size_t)k});
    }
    for (int s = 0; s < count; s++) {
        scene.bodies.push_back(
            {Body::COMPOUND, {(float)(30 * (s % 2) - 15), 2, (float)(1.4 * (s - count / 2.0))}});
        scene.bodies.back().roll = 1;
    }
    return scene;
}

/// Upright figures of eleven capsules, each of which is toppled another way.
Scene ragdolls(int side)
{
    struct Bone {
        float x, y, radius, half_length;
        size_t parent;
        float pivot; ///< the y of its joint
        bool hinged;
    };
    std::vector<Bone> bones = {{0, 1, 0.13f, 0.04f, 0, 0, false},
                               {0, 1.36f, 0.14f, 0.04f, 0, 1.18f, false},
                               {0, 1.7f, 0.1f, 0.03f, 1, 1.56f, false}};
    for (float sign : {-1.0f, 1.0f})
        bones.insert(bones.end(), {{0.1f * sign, 0.64f, 0.07f, 0.12f, 0, 0.85f, false},
                                   {0.1f * sign, 0.22f, 0.06f, 0.14f, bones.size(), 0.44f, true},
                                   {0.24f * sign, 1.33f, 0.05f, 0.1f, 1, 1.48f, false},
                                   {0.24f * sign, 1, 0.04f, 0.11f, bones.size() + 2, 1.17f, true}});
    Scene scene = terrain(3, 80, 80);
    float heading = 0;
    for (const Point &cell : grid(side, 2)) {
        size_t first = scene.bodies.size();
        for (const Bone &bone : bones) {
            Point spot = spread(cell, side + 1, 2, 3, {bone.x});
            if (scene.bodies.size() > first)
                scene.joints.push_back(
                    {first + bone.parent, scene.bodies.size(), at(bone.pivot + 1, spot),
                     bone.hinged ? Joint::HINGE : Joint::CONE, bone.hinged ? 2 : 0.7f});
            scene.bodies.push_back(
                {Body::CAPSULE, at(bone.y + 1, spot), {bone.radius, bone.half_length}});
            scene.bodies.back().velocity = {bone.y * std::cos(heading), 0,
                                            bone.y * std::sin(heading)};
        }
        heading++;
    }
    return scene;
}

/// One layer of boxes on a dynamic platform, which lies on the ground.
Scene hub(size_t count)
{
    int side = (int)std::ceil(std::sqrt(count));
    Scene scene = ground(3, (float)side);
    scene.stacked = true;
    scene.bodies.push_back({Body::BOX, {0, 0.5f}, at(0.5f, uniform(0.75f * (float)side))});
    for (const Point &cell : grid(side, 2))
        scene.bodies.push_back({Body::BOX, at(1.5f, spread(cell, side, 2, 1.5)), uniform(0.5f)});
    scene.bodies.resize(2 + count);
    return scene;
}

/// A pile of boxes only, shrunk with its bin until they have this edge.
Scene dice(Scene scene, float edge)
{
    scene.polyhedra = true;
    for (Body &body : scene.bodies) {
        body.shape = Body::BOX;
        for (size_t axis = 0; axis < 3; axis++) {
            body.position[axis] *= edge;
            body.half[axis] *= edge;
        }
    }
    return scene;
}

Scene lasting(int ticks, Scene scene)
{
    scene.ticks = ticks;
    return scene;
}

} // namespace

std::vector<Body> Scene::parts_of(const Body &body) const
{
    Body whole = body;
    whole.position = {};
    return body.shape == Body::COMPOUND ? parts : std::vector{whole};
}

void Scene::require_basic() const
{
    if (!collide || std::any_of(bodies.begin(), bodies.end(),
                                [](const Body &body) { return body.shape > Body::HULL; }))
        throw std::invalid_argument("this engine is not set up for nets, meshes or compounds");
}

Scene make_scene(const std::string &name)
{
    const std::map<std::string, std::function<Scene()>> makers = {
        {"pyramid-2d", [] { return pyramids(2, 60); }},
        {"many-2d", [] { return pyramids(2, 10, 60, 13); }},
        {"pile-2d", [] { return pile(2, 80, 40, 102); }},
        {"pyramid-3d", [] { return pyramids(3, 16); }},
        {"many-3d", [] { return pyramids(3, 5, 6, 8); }},
        {"pile-3d", [] { return pile(3, 12, 14, 16); }},
        {"pyramid-4d", [] { return pyramids(4, 7); }},
        {"pile-4d", [] { return pile(4, 5, 8, 7); }},
        {"pyramid-5d", [] { return pyramids(5, 4); }},
        {"pile-5d", [] { return pile(5, 3, 6, 4.5f); }},
        {"mixed-2d", [] { return mixed(pile(2, 80, 40, 102)); }},
        {"mixed-3d", [] { return mixed(pile(3, 12, 14, 16)); }},
        {"tumbler-2d", [] { return tumbler(2, 45, 45, 60); }},
        {"tumbler-3d", [] { return tumbler(3, 12, 12, 17); }},
        {"hulls-2d", [] { return rocks(pile(2, 80, 40, 102), 7); }},
        {"hulls-3d", [] { return rocks(pile(3, 10, 10, 14), 16); }},
        {"chains-2d", [] { return chains(2, 100, 20); }},
        {"chains-3d", [] { return chains(3, 100, 20); }},
        {"net-2d", [] { return net(2, 60); }},
        {"net-3d", [] { return net(3, 60); }},
        {"net-4d", [] { return net(4, 60); }},
        {"net-5d", [] { return net(5, 60); }},
        {"net-6d", [] { return net(6, 60); }},
        {"ragdolls-3d", [] { return ragdolls(14); }},
        {"tables-3d", [] { return tables(14); }},
        {"logs-3d", [] { return logs(50); }},
        {"terrain-3d", [] { return boxes_on(terrain(3, 80, 80), 15); }},
        {"terrain-4d", [] { return boxes_on(terrain(4, 24, 24), 6); }},
        {"terrain-5d", [] { return boxes_on(terrain(5, 6, 6), 2); }},
        {"terrain-6d", [] { return boxes_on(terrain(6, 4, 4), 1); }},
        {"terrain-wide-3d", [] { return boxes_on(terrain(3, 254, 254), 15); }},
        {"terrain-fine-3d", [] { return boxes_on(terrain(3, 254, 80), 15); }},
        {"hub-1k-3d", [] { return lasting(60, hub(1000)); }},
        {"hub-10k-3d", [] { return lasting(60, hub(10000)); }},
        {"dice-3d", [] { return lasting(200, dice(pile(3, 10, 20, 14), 0.016f)); }},
        {"small-3d", [] { return lasting(3000, small()); }},
        {"1k-3d", [] { return lasting(60, pyramids(3, 4, 6, 6)); }},
        {"10k-3d", [] { return lasting(60, pyramids(3, 4, 19, 6)); }},
        {"100k-3d", [] { return lasting(60, pyramids(3, 4, 58, 6)); }},
        {"awake-3d", [] { return lasting(3000, among_sleepers(0)); }},
        {"asleep-3d", [] { return lasting(3000, among_sleepers(317)); }},
    };
    if (auto found = makers.find(name); found != makers.end())
        return found->second();
    std::string names;
    for (const auto &maker : makers)
        names += " " + maker.first;
    throw std::invalid_argument("no scene \"" + name + "\"; the scenes are" + names);
}
