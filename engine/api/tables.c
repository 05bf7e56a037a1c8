/// Layers and materials, and what a change to them does to a running world.
#include "api/bodies.h"

#include "core/check.h"
#include "soft/hooks.h"
#include "world/body_check.h"
#include "world/island.h"

rw_status rw_world_set_body_layer(rw_world *world, uint32_t id, const char *layer, rw_error *error)
{
    if (rw_is_soft(world, id))
        return rw_set_soft_layer(world, id, layer, error);
    uint32_t slot, index;
    RW_TRY(rw_find_body(world, "id", id, &slot, error));
    RW_TRY(rw_names_find(&world->tables.layers, "layer", layer, &index, error));
    rw_body_at(world, slot)->layer = index;
    rw_wake(world, slot);
    rw_drop_ignored_pairs(world, slot);
    rw_refit_colliders(world, slot);
    return RW_OK;
}

rw_status rw_world_add_layer(rw_world *world, const char *name, rw_error *error)
{
    return rw_tables_add_layer(&world->tables, name, error);
}

rw_status rw_world_set_layer_rule(rw_world *world, const char *a, const char *b, bool collide,
                                  rw_error *error)
{
    uint32_t index_a, index_b;
    RW_TRY(rw_names_find(&world->tables.layers, "a", a, &index_a, error));
    RW_TRY(rw_names_find(&world->tables.layers, "b", b, &index_b, error));
    if (collide == rw_layers_collide(&world->tables, index_a, index_b))
        return RW_OK;
    rw_tables_set_layer_rule(&world->tables, index_a, index_b, collide);
    if (world->softs)
        rw_wake_all_soft(world);
    // Every pair of the cell has a part on either layer, and "default" tends to be the fuller.
    uint32_t later = index_a > index_b ? index_a : index_b;
    RW_EACH_BY_ID (slot, &world->bodies.by_id) {
        if (rw_body_at(world, slot)->layer != later && !rw_body_at(world, slot)->shape->mixed)
            continue;
        if (collide)
            rw_refit_colliders(world, slot);
        else
            rw_drop_ignored_pairs(world, slot);
    }
    return RW_OK;
}

uint32_t rw_world_layer_count(const rw_world *world)
{
    return world->tables.layers.list.count;
}

const char *rw_world_layer_name(const rw_world *world, uint32_t index)
{
    return world->tables.layers.list.items[index];
}

bool rw_world_layers_collide(const rw_world *world, uint32_t a, uint32_t b)
{
    return rw_layers_collide(&world->tables, a, b);
}

uint32_t rw_world_list_layer_rules(const rw_world *world, rw_table_cell *cells)
{
    return rw_symmetric_list(&world->tables.ignored, cells);
}

static uint32_t material_at_edge(const rw_world *world, uint32_t edge)
{
    const rw_collider *collider = rw_collider_at_edge(world, edge);
    return rw_material_of(rw_body_at(world, collider->body), collider->part);
}

/// Renews the contacts of a material with another, or for RW_NONE with any.
static void renew_contacts(rw_world *world, uint32_t material, uint32_t other)
{
    if (world->softs)
        rw_wake_all_soft(world);
    RW_EACH_BY_ID (slot, &world->bodies.by_id) {
        if (rw_body_at(world, slot)->material != material && !rw_body_at(world, slot)->shape->mixed)
            continue;
        RW_EACH_EDGE (edge, world, slot) {
            if (rw_has_contact(rw_pair_at(world, edge / 2)) &&
                material_at_edge(world, edge) == material &&
                (other == RW_NONE || material_at_edge(world, edge ^ 1) == other)) {
                rw_wake(world, rw_body_at_edge(world, edge));
                rw_wake(world, rw_body_at_edge(world, edge ^ 1));
                rw_activate_pair(world, edge / 2);
            }
        }
    }
}

rw_status rw_world_set_material(rw_world *world, const rw_material *material, rw_error *error)
{
    uint32_t index, count = rw_world_material_count(world);
    RW_TRY(rw_tables_set_material(&world->tables, material, &index, error));
    if (index < count)
        renew_contacts(world, index, RW_NONE);
    return RW_OK;
}

rw_status rw_world_set_material_pair(rw_world *world, const rw_material_pair *pair, rw_error *error)
{
    uint32_t a, b;
    RW_TRY(rw_names_find(&world->tables.materials, "a", pair->a, &a, error));
    RW_TRY(rw_names_find(&world->tables.materials, "b", pair->b, &b, error));
    RW_TRY(rw_tables_set_material_pair(&world->tables, a, b, pair, error));
    renew_contacts(world, a, b);
    return RW_OK;
}

uint32_t rw_world_material_count(const rw_world *world)
{
    return world->tables.materials.list.count;
}

rw_material rw_world_material(const rw_world *world, uint32_t index)
{
    rw_surface surface = world->tables.surfaces.items[index];
    return (rw_material){world->tables.materials.list.items[index], surface.friction,
                         surface.restitution, surface.rolling_resistance};
}

rw_material_pair rw_world_material_pair(const rw_world *world, uint32_t a, uint32_t b)
{
    return rw_tables_material_pair(&world->tables, a, b);
}

uint32_t rw_world_list_material_pairs(const rw_world *world, rw_table_cell *cells)
{
    return rw_symmetric_list(&world->tables.overrides, cells);
}
