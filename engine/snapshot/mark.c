/// Going back in place.
#include "api/world.h"

#include "joints/store.h"
#include "rotorwire/mark.h"
#include "soft/hooks.h"
#include "world/pair.h"
#include "world/statics.h"

struct rw_mark {
    rw_world contents; ///< of which it owns what rw_free_contents frees
    rw_statics *statics;
    rw_rows others; ///< the bodies that are not static
};

/// What this leaves out, the result shares with the source.
static rw_world copy_contents(const rw_world *source)
{
    rw_world copy = *source;
    copy.events = rw_event_log_copy(&source->events);
    copy.joints = rw_joints_copy(source->joints);
    copy.softs = source->softs ? rw_softs_copy(source->softs) : NULL;
    rw_clone_array(&copy.characters);
    copy.kept = rw_map_copy(&source->kept);
    copy.graph = rw_graph_copy(&source->graph);
    copy.pairs = rw_pairs_copy(&source->pairs);
    for (int tree = RW_SLEEPING_TREE; tree <= RW_AWAKE_TREE; tree++)
        copy.broad_phase.trees[tree] = rw_tree_copy(&source->broad_phase.trees[tree]);
    rw_clone_array(&copy.broad_phase.queue);
    rw_clone_array(&copy.broad_phase.added);
    rw_clone_array(&copy.colliders.free_list);
    rw_clone_array(&copy.bodies.all.free_list);
    rw_clone_array(&copy.bodies.by_id.entries);
    rw_clone_array(&copy.bodies.awake);
    copy.tables = rw_tables_copy(&source->tables);
    return copy;
}

rw_mark *rw_world_mark(rw_world *world)
{
    rw_mark *mark = rw_reallocate(NULL, sizeof *mark);
    mark->statics = rw_statics_acquire(world);
    mark->others = rw_rows_save(world, &mark->statics->others);
    mark->contents = copy_contents(world);
    return mark;
}

void rw_world_free_mark(rw_world *world, rw_mark *mark)
{
    rw_free_contents(&mark->contents);
    rw_rows_free(world, &mark->others);
    rw_statics_release(world, mark->statics);
    rw_free(mark);
}

/// Gives every body its lists of pairs and of joints, or takes them away.
static void set_lists(rw_world *world, bool are_linked)
{
    for (uint32_t edge = 0; edge < 2 * world->pairs.all.count; edge++) {
        const rw_pair *pair = &world->pairs.all.items[edge / 2];
        if (pair->previous[edge % 2] == RW_NONE && pair->colliders[0] != RW_NONE)
            rw_body_at(world, rw_body_at_edge(world, edge))->first_edge =
                are_linked ? edge : RW_NONE;
    }
    if (!world->joints)
        return;
    RW_EACH_BY_ID (index, &world->joints->by_id) {
        const rw_joint_record *record = rw_joint_at(world, index);
        RW_EACH_SIDE (side)
            if (record->slots[side] != RW_NONE && record->previous[side] == RW_NONE)
                rw_body_at(world, record->slots[side])->first_joint =
                    are_linked ? 2 * index + side : RW_NONE;
    }
}

#define KEEP_ARRAY(array)                                                                          \
    (rw_reserve(&world->array, past.array.count), past.array.items = world->array.items,           \
     past.array.capacity = world->array.capacity)

/// The world keeps its own slots, which get the number that they had but not yet their contents.
static void replace_contents(rw_world *world, const rw_world *source)
{
    rw_world past = copy_contents(source);
    rw_bodies_resize(&world->bodies, past.bodies.all.count);
    KEEP_ARRAY(bodies.all);
#define KEEP_ROWS(rows) past.bodies.rows = world->bodies.rows;
    RW_EACH_ROW_ARRAY(KEEP_ROWS)
    past.bodies.row_capacity = world->bodies.row_capacity;
    KEEP_ARRAY(colliders);
    KEEP_ARRAY(broad_phase.proxies);
    past.broad_phase.trees[RW_STATIC_TREE] = world->broad_phase.trees[RW_STATIC_TREE];
    past.statics = world->statics;
    past.shapes = world->shapes;
    past.scratch = world->scratch;
    past.profile = world->profile;
    rw_free_contents(world);
    *world = past;
}

static void load_statics(rw_world *world, rw_statics *statics)
{
    rw_rows_load(world, &statics->fixed, &statics->rows);
    rw_tree_free(&world->broad_phase.trees[RW_STATIC_TREE]);
    world->broad_phase.trees[RW_STATIC_TREE] = rw_tree_copy(&statics->tree);
    rw_statics_forget(world);
    world->statics = statics;
    statics->users++;
}

void rw_world_rewind(rw_world *world, const rw_mark *mark)
{
    rw_statics *statics = mark->statics;
    bool keeps_statics = world->statics == statics;
    const rw_ranges all = {&(rw_range){0, RW_NONE}, 1, 1};
    set_lists(world, false);
    rw_release_slots(world, keeps_statics ? &statics->others.bodies : &all);
    replace_contents(world, &mark->contents);
    if (!keeps_statics)
        load_statics(world, statics);
    rw_rows_load(world, &statics->others, &mark->others);
    set_lists(world, true);
}
