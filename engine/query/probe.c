#include "query/probe.h"

#include "broadphase/search.h"
#include "soft/sweep.h"
#include "soft/wake.h"

typedef struct search {
    const rw_world *world;
    const rw_probe *probe;
    const rw_probe_filter *filter;
    rw_bounds bounds;            ///< of the probe where it starts
    rw_vector inverse_direction; ///< of a cast: how far it goes for each metre along an axis
    rw_probe_hit *first;
    rw_obstacle_visitor *visit;
    void *context;
} search;

static bool passes_filter(const rw_world *world, const rw_probe_filter *filter, uint32_t id,
                          uint32_t layer)
{
    return id != filter->ignored[0] && id != filter->ignored[1] &&
           (!filter->layers || filter->layers[layer / 64] >> layer % 64 & 1) &&
           (filter->as_layer == RW_NONE ||
            rw_layers_collide(&world->tables, filter->as_layer, layer));
}

static bool read_obstacle(const search *s, uint32_t collider, rw_obstacle *obstacle)
{
    const rw_probe_filter *filter = s->filter;
    const rw_collider *own = &s->world->colliders.items[collider];
    const rw_body *body = rw_body_at(s->world, own->body);
    if (!passes_filter(s->world, filter, body->id, rw_layer_of(body, own->part)) ||
        (body->sensor && !filter->sensors) || rw_is_in_group(body, filter->group))
        return false;
    const rw_part *part = &body->shape->parts[own->part];
    *obstacle = (rw_obstacle){own->body, body->id, own->part, &part->convex,
                              rw_part_pose(body, part, s->probe->ray.origin)};
    return true;
}

static search start(const rw_world *world, const rw_probe *probe, const rw_probe_filter *filter)
{
    rw_bounds bounds = {probe->ray.origin, probe->ray.origin};
    if (probe->convex)
        bounds = rw_convex_bounds(probe->convex, &(rw_pose){probe->ray.origin, probe->frame});
    return (search){.world = world,
                    .probe = probe,
                    .filter = filter,
                    .bounds = rw_bounds_widen(bounds, probe->skin)};
}

static bool comes_before(const rw_probe_hit *a, const rw_probe_hit *b)
{
    if (b->id == 0 || a->impact.distance != b->impact.distance)
        return b->id == 0 || a->impact.distance < b->impact.distance;
    return a->id != b->id ? a->id < b->id : a->part < b->part;
}

static void cast_at(const search *s, uint32_t collider)
{
    rw_obstacle obstacle;
    if (!read_obstacle(s, collider, &obstacle))
        return;
    const rw_probe *probe = s->probe;
    rw_ray ray = {.direction = probe->ray.direction, .length = probe->ray.length};
    rw_probe_hit hit = {.slot = obstacle.slot, .id = obstacle.id, .part = obstacle.part};
    bool hits = probe->convex ? rw_cast_convex(probe->convex, &probe->frame, &ray, probe->skin,
                                               obstacle.convex, &obstacle.pose, &hit.impact)
                              : rw_cast_ray(&ray, obstacle.convex, &obstacle.pose, &hit.impact);
    if (hits && comes_before(&hit, s->first)) {
        hit.impact.point = rw_add(hit.impact.point, probe->ray.origin);
        *s->first = hit;
    }
}

/// How far the probe goes before its bounds meet these, or INFINITY.
static float entry_into(const search *s, const rw_bounds *bounds)
{
    float enter = 0, leave = INFINITY;
    RW_EACH_AXIS (i) {
        float low = (bounds->low.c[i] - s->bounds.high.c[i]) * s->inverse_direction.c[i];
        float high = (bounds->high.c[i] - s->bounds.low.c[i]) * s->inverse_direction.c[i];
        enter = rw_max(enter, rw_min(low, high));
        leave = rw_min(leave, rw_max(low, high));
    }
    return enter <= leave * 1.000001f ? enter : INFINITY;
}

static void cast_below(const search *s, const rw_node *nodes, const rw_node *node, float entry)
{
    // With room for rounding, so that both of two equally near bodies are seen.
    if (entry > 1.00001f * (s->first->id ? s->first->impact.distance : s->probe->ray.length))
        return;
    if (node->height == 0) {
        cast_at(s, node->proxy);
        return;
    }
    const rw_node *children[] = {&nodes[node->children[0]], &nodes[node->children[1]]};
    float entries[] = {entry_into(s, &children[0]->bounds), entry_into(s, &children[1]->bounds)};
    int nearer = entries[1] < entries[0];
    cast_below(s, nodes, children[nearer], entries[nearer]);
    cast_below(s, nodes, children[!nearer], entries[!nearer]);
}

void rw_cast_probe(const rw_world *world, const rw_probe *probe, const rw_probe_filter *filter,
                   rw_probe_hit *first)
{
    search s = start(world, probe, filter);
    s.first = first;
    RW_EACH_AXIS (i)
        s.inverse_direction.c[i] = rw_clamp(1 / probe->ray.direction.c[i], -1e25f, 1e25f);
    for (const rw_tree *tree = world->broad_phase.trees;
         tree < world->broad_phase.trees + RW_TREE_COUNT; tree++) {
        const rw_node *root = rw_tree_root(tree);
        if (root)
            cast_below(&s, tree->nodes.items, root, entry_into(&s, &root->bounds));
    }
}

void rw_cast_at_soft_bodies(rw_world *world, const rw_ray *ray, const rw_probe_filter *filter,
                            rw_probe_hit *first)
{
    rw_vector way = rw_scale(ray->direction, first->id ? first->impact.distance : ray->length);
    rw_refresh_broad_phases(world);
    rw_find_soft_near(world, rw_bounds_sweep((rw_bounds){ray->origin, ray->origin}, way),
                      RW_SLEEPING_TREE, RW_AWAKE_TREE);
    const rw_softs *softs = world->softs;
    for (uint32_t i = 0; i < softs->neighbours.count; i++) {
        rw_soft_body *body = softs->all.items[softs->neighbours.items[i].proxy];
        rw_probe_hit hit = {.slot = RW_NONE, .id = body->state.id};
        if (passes_filter(world, filter, hit.id, body->state.layer) &&
            rw_cast_ray_at_soft(ray, body, &hit.impact) && comes_before(&hit, first))
            *first = hit;
    }
}

static bool visit_collider(void *context, uint32_t collider)
{
    const search *s = context;
    rw_obstacle obstacle;
    if (read_obstacle(s, collider, &obstacle))
        s->visit(s->context, &obstacle);
    return true;
}

void rw_visit_near(const rw_world *world, const rw_probe *probe, const rw_probe_filter *filter,
                   rw_obstacle_visitor *visit, void *context)
{
    search s = start(world, probe, filter);
    s.visit = visit;
    s.context = context;
    for (int tree = 0; tree < RW_TREE_COUNT; tree++)
        rw_search_bounds(&world->broad_phase.trees[tree], &s.bounds, visit_collider, &s);
}
