#include "quality.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace
{

using Corners = std::vector<Point>;

float dot(const Point &a, const Point &b)
{
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0f);
}

Point minus(Point a, const Point &b)
{
    std::transform(a.begin(), a.end(), b.begin(), a.begin(), std::minus<>());
    return a;
}

float distance(const Point &a, const Point &b)
{
    return std::sqrt(dot(minus(a, b), minus(a, b)));
}

/// A convex polyhedron of 3D, in the world.
struct Solid {
    size_t body;
    Corners corners;
    Point low, high;

    Solid(size_t of, const Corners &all) : body(of), corners(all), low(all[0]), high(all[0])
    {
        for (const Point &corner : corners)
            for (size_t i = 0; i < 3; i++) {
                low[i] = std::min(low[i], corner[i]);
                high[i] = std::max(high[i], corner[i]);
            }
    }

    bool is_near(const Solid &other) const
    {
        for (size_t i = 0; i < 3; i++)
            if (low[i] > other.high[i] || other.low[i] > high[i])
                return false;
        return true;
    }

    std::pair<float, float> span(const Point &axis) const
    {
        std::pair<float, float> ends = {INFINITY, -INFINITY};
        for (const Point &corner : corners)
            ends = {std::min(ends.first, dot(axis, corner)),
                    std::max(ends.second, dot(axis, corner))};
        return ends;
    }
};

/// The shortest move that parts two solids, or at most `known` if it is no longer than that. Its
/// direction is square to two edges, and every edge is among the lines from corner to corner.
float depth(const Solid &a, const Solid &b, float known)
{
    Corners lines;
    for (const Solid *solid : {&a, &b})
        for (size_t i = 0; i < solid->corners.size(); i++)
            for (size_t j = 0; j < i; j++)
                lines.push_back(minus(solid->corners[i], solid->corners[j]));
    float least = INFINITY;
    for (size_t i = 0; i < lines.size() && least > known; i++)
        for (size_t j = 0; j < i; j++) {
            const Point &u = lines[i], &v = lines[j];
            Point axis = {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2],
                          u[0] * v[1] - u[1] * v[0]};
            auto [a_low, a_high] = a.span(axis);
            auto [b_low, b_high] = b.span(axis);
            if (float length = std::sqrt(dot(axis, axis)); length > 0)
                least = std::min(least, std::min(a_high - b_low, b_high - a_low) / length);
        }
    return least;
}

Corners corners_of(const Scene &scene, const Body &part)
{
    if (part.shape == Body::HULL)
        return scene.hulls[part.hull];
    Corners corners(8, part.half);
    for (size_t i = 0; i < corners.size(); i++)
        for (size_t axis = 0; axis < 3; axis++)
            corners[i][axis] *= (i >> axis & 1) != 0 ? 1 : -1;
    return corners;
}

/// A triangle counts with the ground below it, so that what has fallen through is found.
std::vector<Solid> solids_of(const Scene &scene, const Engine &engine)
{
    std::vector<Solid> solids;
    for (size_t i = 0; i < scene.simplices.size(); i += 3) {
        Corners prism;
        for (size_t k = 0; k < 6; k++) {
            prism.push_back(scene.points[scene.simplices[i + k % 3]]);
            prism.back()[1] -= k < 3 ? 0 : 100;
        }
        solids.emplace_back(0, prism);
    }
    for (size_t i = scene.points.empty() ? 0 : 1; i < scene.bodies.size(); i++)
        for (const Body &part : scene.parts_of(scene.bodies[i])) {
            Corners corners = corners_of(scene, part);
            for (Point &corner : corners)
                corner = engine.place(i, minus(corner, minus({}, part.position)));
            solids.emplace_back(i, corners);
        }
    return solids;
}

float polyhedron_overlap(const Scene &scene, const Engine &engine)
{
    std::vector<Solid> solids = solids_of(scene, engine);
    float most = 0;
    for (size_t i = 0; i < solids.size(); i++)
        for (size_t j = 0; j < i && !scene.bodies[solids[i].body].fixed; j++)
            if (solids[i].body != solids[j].body && solids[i].is_near(solids[j]))
                most = std::max(most, depth(solids[i], solids[j], most));
    return most;
}

float ball_overlap(const Scene &scene, const Engine &engine)
{
    std::vector<std::pair<Point, float>> balls;
    for (size_t i = 0; i < scene.bodies.size() && scene.joints.empty(); i++)
        if (scene.bodies[i].shape == Body::BALL)
            balls.emplace_back(engine.place(i, {}), scene.bodies[i].half[0]);
    float most = 0;
    for (size_t i = 0; i < balls.size(); i++)
        for (size_t j = 0; j < i; j++)
            most = std::max(most, balls[i].second + balls[j].second -
                                      distance(balls[i].first, balls[j].first));
    return most;
}

float overshoot(const Joint &joint, const Engine &engine)
{
    auto axis = [&](size_t body, const Point &unit) {
        return minus(engine.place(body, unit), engine.place(body, {}));
    };
    Point x = axis(joint.a, {1}), y = axis(joint.a, {0, 1}), bent = axis(joint.b, {0, 1});
    if (joint.kind == Joint::CONE)
        return std::acos(std::clamp(dot(bent, y), -1.0f, 1.0f)) - joint.upper;
    float angle = std::atan2(-dot(bent, x), dot(bent, y));
    return std::max(-angle, angle - joint.upper);
}

void judge_joint(const Scene &scene, const Engine &engine, const Joint &joint, Quality &quality)
{
    const Body &a = scene.bodies[joint.a], &b = scene.bodies[joint.b];
    quality.gap =
        std::max(quality.gap, distance(engine.place(joint.a, minus(joint.anchor, a.position)),
                                       engine.place(joint.b, minus(joint.anchor, b.position))));
    if (joint.kind != Joint::POINT)
        quality.overshoot = std::max(quality.overshoot, overshoot(joint, engine));
    else if (!a.fixed)
        quality.stretch = std::max(quality.stretch,
                                   distance(engine.place(joint.a, {}), engine.place(joint.b, {})) -
                                       distance(a.position, b.position));
}

} // namespace

Quality judge(const Scene &scene, const Engine &engine)
{
    Quality quality;
    for (size_t i = 0; i < scene.bodies.size() && scene.stacked; i++) {
        const Point &start = scene.bodies[i].position;
        if (start[1] != scene.bodies.back().position[1])
            continue;
        Point now = engine.place(i, {});
        quality.sink = std::max(quality.sink, start[1] - now[1]);
        now[1] = start[1];
        quality.drift = std::max(quality.drift, distance(now, start));
    }
    quality.overlap =
        scene.polyhedra ? polyhedron_overlap(scene, engine) : ball_overlap(scene, engine);
    for (const Joint &joint : scene.joints)
        judge_joint(scene, engine, joint, quality);
    return quality;
}
