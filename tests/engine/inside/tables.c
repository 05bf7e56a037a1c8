#include "core/tables.h"

#include "support/worlds.h"

static void add_row(rw_tables *tables, const char *name, float pair_friction)
{
    uint32_t row;
    assert_ok(rw_tables_add_layer(tables, name, NULL));
    assert_ok(rw_tables_set_material(tables, &(rw_material){name, .friction = 2}, &row, NULL));
    rw_tables_set_layer_rule(tables, 0, row, false);
    rw_material_pair pair = {.has_friction = true, .friction = pair_friction};
    assert_ok(rw_tables_set_material_pair(tables, 0, row, &pair, NULL));
}

TEST(a_copy_shares_nothing)
{
    rw_tables original = rw_tables_make();
    add_row(&original, "ice", 3);
    rw_tables copy = rw_tables_copy(&original);
    add_row(&original, "mud", 4);
    assert_int_not_equal(rw_tables_hash(0, &copy), rw_tables_hash(0, &original));
    rw_tables_free(&original);
    original = rw_tables_copy(&copy);
    assert_int_equal(rw_tables_hash(0, &copy), rw_tables_hash(0, &original));
    rw_tables_set_layer_rule(&original, 0, 1, true);
    rw_tables_free(&original);

    assert_int_equal(rw_names_index(&copy.layers, "ice"), 1);
    assert_int_equal(rw_names_index(&copy.materials, "mud"), RW_NONE);
    assert_true(rw_layers_collide(&copy, 0, 2));
    add_row(&copy, "oil", 6);
    assert_false(rw_layers_collide(&copy, 1, 0));
    assert_near(rw_surface_between(&copy, 1, 0).friction, 3, 0);
    assert_near(rw_surface_between(&copy, 2, 0).friction, 6, 0);
    assert_near(rw_surface_between(&copy, 1, 2).friction, 2, 0);
    rw_tables_free(&copy);
}

RUN_TESTS(cmocka_unit_test(a_copy_shares_nothing))
