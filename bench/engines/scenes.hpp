/// The benchmarks' scenes, in a form that every engine can load.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

using Point = std::array<float, 6>;

struct Body {
    enum Shape {
        BALL,
        BOX,
        HULL,
        CAPSULE,  ///< along y
        COMPOUND, ///< of the scene's parts
        MESH,     ///< the scene's, which is its first body
    } shape = BOX;
    Point position{};
    Point half{}; ///< of a box; otherwise a radius, and a capsule's half length
    size_t hull = 0;
    float density = 1;
    Point velocity{};
    float turn = 0; ///< rad from x toward y
    float roll = 0; ///< rad/s from y toward z
    bool fixed = false, asleep = false;
};

/// Two bodies share a point, given in the world. Neither starts turned.
struct Joint {
    size_t a, b;
    Point anchor;
    enum Kind {
        POINT,
        CONE,  ///< their y axes stay within `upper` of each other
        HINGE, ///< b turns from x toward y, by 0 to `upper`
    } kind = POINT;
    float upper = 0;
};

struct Scene {
    static constexpr float tick_time = 1 / 60.0f, friction = 0.5f, gravity = 10;
    static constexpr int substeps = 4;

    int dimension = 3, ticks = 300;
    bool sleep = false, collide = true;
    bool polyhedra = false; ///< it is 3D and has no round shape, and is judged by their overlap
    bool stacked = false;   ///< nothing in it should move
    float gravity_turn = 0; ///< rad/s in the xy plane, so that nothing settles
    std::vector<Body> bodies;
    std::vector<std::vector<Point>> hulls;
    std::vector<Joint> joints;
    std::vector<Body> parts;
    std::vector<Point> points;
    std::vector<uint32_t> simplices; ///< triangles are counterclockwise from above

    /// In the body's frame. One that is no compound is its own only part.
    std::vector<Body> parts_of(const Body &body) const;

    /// Throws std::invalid_argument unless it has only balls, boxes and hulls, which all collide.
    void require_basic() const;
};

/// A name such as "pile-3d". Throws std::invalid_argument, with the names, for any other.
Scene make_scene(const std::string &name);
