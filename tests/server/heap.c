#include "support.h"

#include <stdbool.h>

#include "base/heap.h"

enum {
    NODES = 200,
};

TEST(the_first_node_is_the_one_that_a_search_finds)
{
    heap_node nodes[NODES];
    int inserted_at[NODES] = {0};
    heap queue = {0};
    uint64_t seed = 1;
    for (int round = 1; round < 20000; round++) {
        size_t chosen = next_random(&seed) % NODES;
        if (inserted_at[chosen])
            heap_remove(&queue, &nodes[chosen]);
        else
            heap_insert(&queue, &nodes[chosen], next_random(&seed) % 20);
        inserted_at[chosen] = inserted_at[chosen] ? 0 : round;

        heap_node *least = NULL;
        for (size_t i = 0; i < NODES; i++) {
            if (inserted_at[i] &&
                (!least || nodes[i].key < least->key ||
                 (nodes[i].key == least->key && inserted_at[i] < inserted_at[least - nodes])))
                least = &nodes[i];
        }
        assert_ptr_equal(heap_first(&queue), least);
    }
    heap_free(&queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_node_is_the_one_that_a_search_finds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
