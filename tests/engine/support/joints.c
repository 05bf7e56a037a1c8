#include "support/joints.h"

rw_joint_def placed(const rw_world *world, rw_joint_kind kind, uint32_t body, uint32_t base,
                    rw_joint_placement placement)
{
    rw_joint_def def = rw_default_joint_def(kind);
    def.body = body;
    def.base = base;
    rw_error error;
    if (rw_world_place_joint(world, &placement, &def, &error) != RW_OK)
        fail_msg("%s %s", error.field, error.reason);
    return def;
}

uint32_t join(rw_world *world, rw_joint_def def)
{
    uint32_t id = 0;
    assert_ok(rw_world_add_joint(world, &def, &id, NULL));
    return id;
}

rw_joint_def joint_of(const rw_world *world, uint32_t id)
{
    rw_joint_def def;
    assert_ok(rw_world_read_joint(world, id, &def, NULL));
    return def;
}

void rejoin(rw_world *world, rw_joint_def def)
{
    assert_ok(rw_world_write_joint(world, &def, NULL));
}

rw_joint_state state_of(const rw_world *world, uint32_t id)
{
    rw_joint_state state;
    assert_ok(rw_world_read_joint_state(world, id, &state, NULL));
    return state;
}

rw_world *open_air(uint32_t dimension)
{
    rw_world_def def = rw_default_world_def(dimension);
    def.allow_sleep = false;
    return make_world(def);
}

uint32_t add_weighing(rw_world *world, rw_body_def def, float mass)
{
    def.mass = mass;
    return add(world, def);
}

/// The sign of the product of two blades, given as bit masks.
static int product_sign(uint32_t a, uint32_t b)
{
    int swaps = 0;
    for (a >>= 1; a != 0; a >>= 1)
        swaps += __builtin_popcount(a & b);
    return swaps % 2 ? -1 : 1;
}

/// Adds a mount's place in the world, times `sign`, to `sum`. It works out R x ~R blade by blade.
static void add_anchor(const rw_world *world, uint32_t id, const float *local, int sign,
                       double *sum)
{
    uint32_t n = rw_world_settings(world)->dimension;
    rw_body_def body = id ? body_of(world, id) : rw_default_body_def();
    for (uint32_t i = 0; i < n; i++) {
        sum[i] += sign * (double)body.position[i];
        for (uint32_t index = 0; local[i] != 0 && index < rw_rotor_length(n); index++) {
            uint32_t left = index << 1 | __builtin_parity(index), odd = left ^ 1U << i;
            for (uint32_t j = 0; j < n; j++) {
                uint32_t right = odd ^ 1U << j;
                int reversal = __builtin_popcount(right) % 4 == 2 ? -1 : 1;
                sum[j] += sign * reversal * product_sign(left, 1U << i) * product_sign(odd, right) *
                          (double)body.rotor[index] * local[i] * body.rotor[right >> 1];
            }
        }
    }
}

double gap_of(const rw_world *world, uint32_t id)
{
    rw_joint_def joint = joint_of(world, id);
    double gap[RW_MAX_DIMENSION] = {0}, square = 0;
    add_anchor(world, joint.body, joint.on_body.position, 1, gap);
    add_anchor(world, joint.base, joint.on_base.position, -1, gap);
    for (int i = 0; i < RW_MAX_DIMENSION; i++)
        square += gap[i] * gap[i];
    return sqrt(square);
}
