#include "core/tables.h"

#include <math.h>

#include "core/check.h"
#include "core/hash.h"

typedef struct override {
    float friction;
    float restitution;
    bool has_friction;
    bool has_restitution;
} override;

static void append_material(rw_tables *tables)
{
    *rw_append(&tables->surfaces) = (rw_surface){.friction = RW_DEFAULT_FRICTION};
}

static override override_between(const rw_tables *tables, uint32_t a, uint32_t b)
{
    const override *cell = rw_symmetric_find(&tables->overrides, a, b);
    return cell ? *cell : (override){0};
}

static bool is_set(const override *cell)
{
    return cell->has_friction || cell->has_restitution;
}

rw_tables rw_tables_make(void)
{
    rw_tables tables = {
        .layers = rw_names_make("layer", RW_MAX_LAYERS),
        .ignored.cell_size = sizeof(bool),
        .materials = rw_names_make("material", RW_MAX_MATERIALS),
        .overrides.cell_size = sizeof(override),
    };
    append_material(&tables);
    return tables;
}

void rw_tables_free(rw_tables *tables)
{
    rw_names_free(&tables->layers);
    rw_symmetric_free(&tables->ignored);
    rw_names_free(&tables->materials);
    rw_free(tables->surfaces.items);
    rw_symmetric_free(&tables->overrides);
}

rw_tables rw_tables_copy(const rw_tables *source)
{
    rw_tables tables = *source;
    tables.layers = rw_names_copy(&source->layers);
    tables.ignored = rw_symmetric_copy(&source->ignored);
    tables.materials = rw_names_copy(&source->materials);
    rw_clone_array(&tables.surfaces);
    tables.overrides = rw_symmetric_copy(&source->overrides);
    return tables;
}

rw_status rw_tables_add_layer(rw_tables *tables, const char *name, rw_error *error)
{
    return rw_names_add(&tables->layers, "", name, error);
}

void rw_tables_set_layer_rule(rw_tables *tables, uint32_t a, uint32_t b, bool collide)
{
    if (rw_layers_collide(tables, a, b) != collide)
        tables->cells_hash ^= rw_hash_integer(0, rw_symmetric_index(a, b));
    rw_symmetric_set(&tables->ignored, a, b, collide ? NULL : &(bool){true});
}

static rw_status check_surface(rw_surface surface, rw_error *error)
{
    RW_TRY(rw_check_number(error, "friction", surface.friction, 0, RW_MAX_FRICTION));
    RW_TRY(rw_check_number(error, "restitution", surface.restitution, 0, 1));
    return rw_check_number(error, "rolling_resistance", surface.rolling_resistance, 0,
                           RW_MAX_FRICTION);
}

rw_status rw_tables_set_material(rw_tables *tables, const rw_material *material, uint32_t *index,
                                 rw_error *error)
{
    rw_surface surface = {material->friction, material->restitution, material->rolling_resistance};
    RW_TRY(check_surface(surface, error));
    *index = rw_names_index(&tables->materials, material->name);
    if (*index == RW_NONE) {
        RW_TRY(rw_names_add(&tables->materials, "name", material->name, error));
        *index = tables->surfaces.count;
        append_material(tables);
    }
    tables->surfaces.items[*index] = surface;
    tables->bouncy |= surface.restitution > 0;
    return RW_OK;
}

static uint64_t hash_override(const override *cell, size_t index)
{
    if (!is_set(cell))
        return 0;
    float values[] = {cell->has_friction ? cell->friction : -1,
                      cell->has_restitution ? cell->restitution : -1};
    return rw_hash_floats(rw_hash_integer(1, index), values, sizeof values);
}

rw_status rw_tables_set_material_pair(rw_tables *tables, uint32_t a, uint32_t b,
                                      const rw_material_pair *pair, rw_error *error)
{
    override next = {
        .friction = pair->has_friction ? pair->friction : 0,
        .restitution = pair->has_restitution ? pair->restitution : 0,
        .has_friction = pair->has_friction,
        .has_restitution = pair->has_restitution,
    };
    RW_TRY(check_surface((rw_surface){next.friction, next.restitution, 0}, error));
    override before = override_between(tables, a, b);
    size_t index = rw_symmetric_index(a, b);
    tables->cells_hash ^= hash_override(&before, index) ^ hash_override(&next, index);
    tables->bouncy |= next.restitution > 0;
    rw_symmetric_set(&tables->overrides, a, b, is_set(&next) ? &next : NULL);
    return RW_OK;
}

static float larger(float a, float b)
{
    return a > b ? a : b;
}

rw_surface rw_surface_between(const rw_tables *tables, uint32_t a, uint32_t b)
{
    override cell = override_between(tables, a, b);
    rw_surface first = tables->surfaces.items[a], second = tables->surfaces.items[b];
    return (rw_surface){
        .friction = cell.has_friction ? cell.friction : sqrtf(first.friction * second.friction),
        .restitution =
            cell.has_restitution ? cell.restitution : larger(first.restitution, second.restitution),
        .rolling_resistance = larger(first.rolling_resistance, second.rolling_resistance),
    };
}

rw_material_pair rw_tables_material_pair(const rw_tables *tables, uint32_t a, uint32_t b)
{
    override cell = override_between(tables, a, b);
    rw_surface surface = rw_surface_between(tables, a, b);
    return (rw_material_pair){
        .a = tables->materials.list.items[a],
        .b = tables->materials.list.items[b],
        .has_friction = cell.has_friction,
        .has_restitution = cell.has_restitution,
        .friction = surface.friction,
        .restitution = surface.restitution,
    };
}

uint64_t rw_tables_hash(uint64_t hash, const rw_tables *tables)
{
    hash = rw_hash_integer(hash, tables->cells_hash);
    hash = rw_hash_integer(hash, tables->layers.list.count);
    return rw_hash_floats(hash, tables->surfaces.items,
                          tables->surfaces.count * sizeof(rw_surface));
}
