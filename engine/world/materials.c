/// Materials, and what a change to them does to a running world.
#include "world/sleep.h"

#include "core/check.h"
#include "soft/hooks.h"

/// Renews the contacts of a material with another, or for RW_NONE with any.
static void renew_contacts(rw_world *world, uint32_t material, uint32_t other)
{
    if (world->softs)
        rw_wake_all_soft(world);
    RW_EACH_LISTED (slot, &world->bodies.by_id) {
        if (rw_body_at(world, slot)->material != material)
            continue;
        RW_EACH_EDGE (edge, world, slot) {
            const rw_body *partner = rw_body_at(world, rw_body_at_edge(world, edge ^ 1));
            if (rw_has_contact(rw_pair_at(world, edge / 2)) &&
                (other == RW_NONE || partner->material == other)) {
                rw_wake(world, rw_body_at_edge(world, edge));
                rw_wake(world, rw_body_at_edge(world, edge ^ 1));
                rw_watch_pair(world, edge / 2);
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
