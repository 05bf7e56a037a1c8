#include "world/rows.h"

#include <string.h>

enum {
    COLUMNS = 10
};

/// One of the arrays that go by body or by collider.
typedef struct column {
    void *items;
    size_t item_size;
    const rw_ranges *ranges;
    uint32_t count;
} column;

typedef struct columns {
    column all[COLUMNS];
} columns;

static columns columns_of(const rw_world *world, const rw_selection *selection)
{
    const rw_bodies *bodies = &world->bodies;
#define BY_BODY(array)                                                                             \
    {bodies->array, sizeof *bodies->array, &selection->bodies, bodies->all.count},
#define BY_COLLIDER(array)                                                                         \
    {(array).items, sizeof *(array).items, &selection->colliders, (array).count},
    return (columns){{BY_BODY(all.items) RW_EACH_ROW_ARRAY(BY_BODY) BY_COLLIDER(world->colliders)
                          BY_COLLIDER(world->broad_phase.proxies)}};
}

static uint32_t length_below(rw_range range, uint32_t count)
{
    return range.begin >= count ? 0 : (range.end < count ? range.end : count) - range.begin;
}

static uint32_t count_selected(const column *source)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < source->ranges->count; i++)
        count += length_below(source->ranges->items[i], source->count);
    return count;
}

static void transfer(const columns *arrays, char *packed, bool loads)
{
    for (const column *each = arrays->all; each < arrays->all + COLUMNS; each++) {
        for (uint32_t i = 0; i < each->ranges->count; i++) {
            rw_range range = each->ranges->items[i];
            size_t size = length_below(range, each->count) * each->item_size;
            if (size == 0)
                continue;
            char *place = (char *)each->items + range.begin * each->item_size;
            memcpy(loads ? place : packed, loads ? packed : place, size);
            packed += size;
        }
    }
}

/// For a body that was copied as a struct. A vacant slot has no shape.
static void retain_body(rw_world *world, rw_body *body)
{
    (void)world;
    body->first_edge = body->first_joint = RW_NONE;
    if (!body->shape)
        return;
    body->shape->users++;
    body->name = rw_copy_text(body->name);
    body->group = rw_copy_text(body->group);
    RW_EACH (k, 2)
        body->used_colors[k] = rw_color_set_copy(&body->used_colors[k]);
}

static void release_body(rw_world *world, rw_body *body)
{
    if (!body->shape)
        return;
    rw_shapes_release(&world->shapes, body->shape);
    rw_body_free(body);
}

static void visit_slots(rw_world *world, const rw_ranges *slots,
                        void (*visit)(rw_world *, rw_body *))
{
    for (uint32_t i = 0; i < slots->count; i++) {
        rw_range range = slots->items[i];
        for (uint32_t slot = range.begin; slot < range.end && slot < world->bodies.all.count;
             slot++)
            visit(world, rw_body_at(world, slot));
    }
}

rw_rows rw_rows_save(rw_world *world, const rw_selection *selection)
{
    columns arrays = columns_of(world, selection);
    size_t size = 0;
    for (int k = 0; k < COLUMNS; k++)
        size += count_selected(&arrays.all[k]) * arrays.all[k].item_size;
    rw_rows rows = {count_selected(&arrays.all[0]), rw_reallocate(NULL, size)};
    transfer(&arrays, (char *)rows.bodies, false);
    for (uint32_t i = 0; i < rows.body_count; i++)
        retain_body(world, &rows.bodies[i]);
    return rows;
}

void rw_rows_load(rw_world *world, const rw_selection *selection, const rw_rows *rows)
{
    columns arrays = columns_of(world, selection);
    transfer(&arrays, (char *)rows->bodies, true);
    visit_slots(world, &selection->bodies, retain_body);
}

void rw_rows_free(rw_world *world, rw_rows *rows)
{
    for (uint32_t i = 0; i < rows->body_count; i++)
        release_body(world, &rows->bodies[i]);
    rw_free(rows->bodies);
}

void rw_release_slots(rw_world *world, const rw_ranges *slots)
{
    visit_slots(world, slots, release_body);
}
