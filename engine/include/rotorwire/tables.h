/// Collision layers and materials: names, and a symmetric table over each kind.
///
/// Entry 0 of both is "default", and NULL or "" stands for it wherever a name is looked up. Entries
/// keep their index for the life of the world. A change acts from the next tick, on existing
/// contacts too.
#ifndef ROTORWIRE_TABLES_H
#define ROTORWIRE_TABLES_H

#include "rotorwire/world.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RW_DEFAULT_FRICTION 0.5f

typedef struct rw_material {
    const char *name;
    float friction;
    float restitution; ///< 0 to 1
    /// The torque against rolling, as a fraction of the load times the round shape's radius. A pair
    /// takes the larger of its two.
    float rolling_resistance;
} rw_material;

/// One cell of the material table. What it leaves out is mixed from the two materials: the
/// geometric mean of their frictions, and the larger restitution.
typedef struct rw_material_pair {
    const char *a;
    const char *b;
    bool has_friction;
    bool has_restitution;
    float friction;
    float restitution;
} rw_material_pair;

/// A place in either table, by the indices of two entries, with a <= b.
typedef struct rw_table_cell {
    uint32_t a, b;
} rw_table_cell;

/// The new layer collides with every layer. A name that is taken is refused.
rw_status rw_world_add_layer(rw_world *world, const char *name, rw_error *error);

rw_status rw_world_set_layer_rule(rw_world *world, const char *a, const char *b, bool collide,
                                  rw_error *error);

uint32_t rw_world_layer_count(const rw_world *world);

/// Here and below, an index is less than the count.
const char *rw_world_layer_name(const rw_world *world, uint32_t index);

bool rw_world_layers_collide(const rw_world *world, uint32_t a, uint32_t b);

/// Counts the pairs of layers that do not collide. Unless `cells` is NULL, it also writes them
/// there, ordered by b and then by a.
uint32_t rw_world_list_layer_rules(const rw_world *world, rw_table_cell *cells);

/// Adds the material if its name is new.
rw_status rw_world_set_material(rw_world *world, const rw_material *material, rw_error *error);

/// Replaces the whole cell.
rw_status rw_world_set_material_pair(rw_world *world, const rw_material_pair *pair,
                                     rw_error *error);

uint32_t rw_world_material_count(const rw_world *world);

rw_material rw_world_material(const rw_world *world, uint32_t index);

/// The values in force. The flags say which of them were set and not mixed.
rw_material_pair rw_world_material_pair(const rw_world *world, uint32_t a, uint32_t b);

/// As rw_world_list_layer_rules, for the pairs of materials that have a value set.
uint32_t rw_world_list_material_pairs(const rw_world *world, rw_table_cell *cells);

#ifdef __cplusplus
}
#endif

#endif
