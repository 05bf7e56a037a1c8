/// The benchmarks' scenes, in a form that every engine can load.
#pragma once

#include <array>
#include <string>
#include <vector>

using Point = std::array<float, 6>;

struct Body {
    enum Shape {
        BALL,
        BOX,
        HULL,
    } shape = BOX;
    Point position{};
    Point half{}; ///< of a box; the first is a ball's radius
    size_t hull = 0;
    float density = 1;
    float speed = 0; ///< along z
    bool fixed = false, asleep = false;
};

/// Two bodies share a point, given in the world.
struct Joint {
    size_t a, b;
    Point anchor;
};

struct Scene {
    static constexpr float tick_time = 1 / 60.0f, friction = 0.5f, gravity = 10;
    static constexpr int substeps = 4;

    int dimension = 3, ticks = 300;
    bool sleep = false;
    bool stacked = false;   ///< nothing in it should move
    float gravity_turn = 0; ///< rad/s in the xy plane, so that nothing settles
    std::vector<Body> bodies;
    std::vector<std::vector<Point>> hulls;
    std::vector<Joint> joints;
};

/// A name such as "pile-3d". Throws std::invalid_argument, with the names, for any other.
Scene make_scene(const std::string &name);
