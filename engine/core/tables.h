/// The layer table and the material table.
#ifndef RW_CORE_TABLES_H
#define RW_CORE_TABLES_H

#include "core/names.h"
#include "core/symmetric.h"
#include "rotorwire/tables.h"

/// How a material, or a pair of them, behaves in a contact.
typedef struct rw_surface {
    float friction;
    float restitution;
    float rolling_resistance;
} rw_surface;

typedef struct rw_tables {
    rw_names layers;
    rw_symmetric ignored; ///< sparse: true for the pairs of layers that do not collide
    rw_names materials;
    RW_ARRAY(rw_surface) surfaces; ///< by material
    rw_symmetric overrides;        ///< sparse: what was set for pairs of materials
    uint64_t cells_hash;           ///< kept as cells change, since there can be millions
    bool bouncy;                   ///< some restitution is above zero, or has been
} rw_tables;

rw_tables rw_tables_make(void);

void rw_tables_free(rw_tables *tables);

rw_tables rw_tables_copy(const rw_tables *source);

static inline bool rw_layers_collide(const rw_tables *tables, uint32_t a, uint32_t b)
{
    return !rw_symmetric_find(&tables->ignored, a, b);
}

rw_status rw_tables_add_layer(rw_tables *tables, const char *name, rw_error *error);

void rw_tables_set_layer_rule(rw_tables *tables, uint32_t a, uint32_t b, bool collide);

/// Writes the material's index.
rw_status rw_tables_set_material(rw_tables *tables, const rw_material *material, uint32_t *index,
                                 rw_error *error);

/// Takes the values from `pair`, and not its names.
rw_status rw_tables_set_material_pair(rw_tables *tables, uint32_t a, uint32_t b,
                                      const rw_material_pair *pair, rw_error *error);

rw_surface rw_surface_between(const rw_tables *tables, uint32_t a, uint32_t b);

rw_material_pair rw_tables_material_pair(const rw_tables *tables, uint32_t a, uint32_t b);

uint64_t rw_tables_hash(uint64_t hash, const rw_tables *tables);

#endif
