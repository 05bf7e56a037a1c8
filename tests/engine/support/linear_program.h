/// A reference for collisions that shares nothing with the engine's methods.
#ifndef TESTS_LINEAR_PROGRAM_H
#define TESTS_LINEAR_PROGRAM_H

/// How many times `step` the hull of b can be moved and still meet that of a, which it meets
/// at first. Each has n floats a point.
double last_touch(int dimension, const float *a, int a_count, const float *b, int b_count,
                  const float *step);

#endif
