/// What the harness needs of an engine. Each program links one.
#pragma once

#include <memory>

#include "scenes.hpp"

struct Engine {
    Engine() = default;
    Engine(const Engine &) = delete;
    Engine &operator=(const Engine &) = delete;
    virtual ~Engine() = default;

    virtual void set_gravity(float x, float y) = 0;
    virtual void step() = 0;

    /// Where in the world a point of a body is.
    virtual Point place(size_t body, const Point &local) const = 0;

    /// 0 if the engine does not say.
    virtual unsigned touching_pairs() const
    {
        return 0;
    }
};

std::unique_ptr<Engine> load(const Scene &scene, int threads);
