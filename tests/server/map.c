#include "support.h"

#include "base/map.h"

enum {
    COUNT = 5000,
};

/// A permutation of the numbers below COUNT.
static uint32_t scrambled(uint32_t index)
{
    return index * 2711 % COUNT;
}

TEST(values_keep_their_addresses_and_their_order_whatever_the_seed)
{
    static uint32_t *values[COUNT];
    for (uint64_t seed = 0; seed < 3; seed++) {
        map numbers = {0};
        map_set_hash_seed(seed);
        for (uint32_t i = 0; i < COUNT; i++) {
            uint32_t key = scrambled(i);
            values[i] = map_ensure(&numbers, MAP_KEY(key), sizeof(uint32_t));
            assert_int_equal(*values[i], 0);
            *values[i] = key;
        }
        uint32_t seen = 0;
        MAP_EACH (uint32_t, each, &numbers) {
            assert_ptr_equal(each, values[seen++]);
            assert_ptr_equal(map_find(&numbers, MAP_KEY(*each)), each);
            assert_ptr_equal(map_ensure(&numbers, MAP_KEY(*each), sizeof *each), each);
        }
        assert_int_equal(seen, COUNT);
        map_free(&numbers);
        assert_int_equal(map_count(&numbers), 0);
    }
}

TEST(a_loop_may_remove_the_value_that_it_is_at)
{
    map numbers = {0};
    for (uint32_t key = 0; key < COUNT; key++)
        *(uint32_t *)map_ensure(&numbers, MAP_KEY(key), sizeof key) = key;
    MAP_EACH (uint32_t, each, &numbers)
        map_remove(&numbers, *each % 2 ? each : NULL);
    assert_int_equal(map_count(&numbers), COUNT / 2);
    for (uint32_t key = 0; key < COUNT; key++)
        assert_int_equal(map_find(&numbers, MAP_KEY(key)) == NULL, key % 2);
    map_free(&numbers);
}

static void assert_sorted_keys(map *names, const char *expected)
{
    buffer keys = {0};
    map_sort(names, map_compare_keys);
    MAP_EACH (char, each, names)
        buffer_printf(&keys, "%s,", map_key(each));
    assert_string_equal(keys.data, expected);
    buffer_free(&keys);
}

TEST(texts_are_sorted_again_after_an_addition)
{
    static const char *const texts[] = {"b", "ab", "", "a"};
    map names = {0};
    for (size_t i = 0; i < 4; i++)
        map_ensure(&names, span_of(texts[i]), 1);
    assert_sorted_keys(&names, ",a,ab,b,");
    map_ensure(&names, span_of("aa"), 1);
    assert_sorted_keys(&names, ",a,aa,ab,b,");
    map_free(&names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_keep_their_addresses_and_their_order_whatever_the_seed),
        cmocka_unit_test(a_loop_may_remove_the_value_that_it_is_at),
        cmocka_unit_test(texts_are_sorted_again_after_an_addition),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
