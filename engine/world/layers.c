#include "world/layers.h"

#include "core/check.h"
#include "soft/hooks.h"
#include "world/colliders.h"
#include "world/sleep.h"

void rw_drop_ignored_pairs(rw_world *world, uint32_t slot)
{
    RW_EACH_EDGE (edge, world, slot) {
        uint32_t other = rw_body_at_edge(world, edge ^ 1);
        if (rw_may_pair(world, slot, other))
            continue;
        if (rw_has_contact(rw_pair_at(world, edge / 2))) {
            rw_wake(world, slot);
            rw_wake(world, other);
        }
        rw_destroy_pair(world, edge / 2);
    }
}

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
    // Every pair of the cell has a body on either layer, and "default" tends to be the fuller.
    uint32_t later = index_a > index_b ? index_a : index_b;
    RW_EACH_LISTED (slot, &world->bodies.by_id) {
        if (rw_body_at(world, slot)->layer != later)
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
