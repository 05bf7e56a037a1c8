/// How far an engine's result is from what the scene asks for. Every engine is judged by its poses.
#pragma once

#include "harness.hpp"

/// In metres or radians, at the end of the run.
struct Quality {
    float sink = 0, drift = 0; ///< the most of any top box of a stack
    float overlap = 0;         ///< the most of any two balls, or polyhedra if the scene says so
    float stretch = 0;         ///< the most that two joined balls are farther apart than at first
    float gap = 0;             ///< the widest between the two anchors of a joint
    float overshoot = 0;       ///< the most that a joint is past a limit
};

Quality judge(const Scene &scene, const Engine &engine);
