/// The public queries: checking them, and reporting what their probes find.
#include "query/probe.h"

#include "collision/distance.h"
#include "core/check.h"
#include "rotorwire/query.h"
#include "shapes/definition.h"

typedef struct checked_filter {
    rw_probe_filter probe_filter;
    uint64_t layers[RW_MAX_LAYERS / 64];
} checked_filter;

/// Checks the filter, and readies the world to be searched.
static rw_status begin(rw_world *world, const rw_filter *filter, checked_filter *checked,
                       rw_error *error)
{
    const rw_filter everything = {0};
    const rw_names *names = &world->tables.layers;
    filter = filter ? filter : &everything;
    *checked = (checked_filter){
        .probe_filter = {.as_layer = RW_NONE,
                         .ignored = {filter->ignored_body},
                         .sensors = filter->sensors},
    };
    if (filter->as_layer)
        RW_TRY(rw_names_find(names, "as_layer", filter->as_layer, &checked->probe_filter.as_layer,
                             error));
    for (uint32_t k = 0, layer; k < filter->layer_count; k++) {
        RW_TRY(rw_names_find(names, "layers", filter->layers[k], &layer, error));
        checked->layers[layer / 64] |= (uint64_t)1 << layer % 64;
        checked->probe_filter.layers = checked->layers;
    }
    rw_broad_phase_refresh(&world->broad_phase);
    return RW_OK;
}

static rw_status check_position(const char *field, const float *position, rw_error *error)
{
    return rw_check_numbers(error, field, position, RW_DIM, -RW_MAX_COORDINATE, RW_MAX_COORDINATE);
}

static rw_status check_ray(const float *direction, float max_distance, rw_ray *ray, rw_error *error)
{
    ray->length = max_distance;
    RW_TRY(rw_check_direction(error, "direction", direction, RW_DIM, ray->direction.c));
    return rw_check_number(error, "max_distance", max_distance, 0, RW_MAX_CAST);
}

static rw_hit hit_of(const rw_world *world, const rw_probe_hit *found)
{
    rw_hit hit = {.body = found->id, .distance = found->impact.distance + 0.0f};
    if (found->id != 0 && found->slot != RW_NONE && rw_body_at(world, found->slot)->shape->members)
        hit.part = found->part;
    rw_vector_write(found->impact.point, hit.point);
    rw_vector_write(found->impact.normal, hit.normal);
    return hit;
}

rw_status rw_world_cast_rays(rw_world *world, const rw_ray_def *rays, uint32_t count,
                             const rw_filter *filter, rw_hit *hits, rw_error *error)
{
    checked_filter checked;
    RW_TRY(begin(world, filter, &checked, error));
    for (uint32_t k = 0; k < count; k++) {
        rw_probe probe = {.ray.origin = rw_vector_from(rays[k].origin)};
        RW_TRY(check_position("origin", rays[k].origin, error));
        RW_TRY(check_ray(rays[k].direction, rays[k].max_distance, &probe.ray, error));
        rw_probe_hit first = {0};
        rw_cast_probe(world, &probe, &checked.probe_filter, &first);
        if (world->softs)
            rw_cast_at_soft_bodies(world, &probe.ray, &checked.probe_filter, &first);
        hits[k] = hit_of(world, &first);
    }
    return RW_OK;
}

/// The caller releases the shape.
static rw_status acquire_placed(rw_world *world, const rw_part_def *def, rw_shape **shape,
                                rw_pose *pose, rw_error *error)
{
    rw_shape_kind kind = def->shape.kind;
    if (kind == RW_HALF_SPACE || kind == RW_MESH || kind == RW_HEIGHT_FIELD)
        return rw_fail(error, RW_INVALID, "shape", "must be one that a moving body can have");
    RW_TRY(check_position("position", def->position, error));
    RW_TRY(rw_check_part_rotor(def, error));
    *pose = rw_pose_of_part_def(def);
    return rw_shapes_acquire(&world->shapes, &world->tables, &def->shape, shape, error);
}

static rw_probe probe_of(const rw_part *part, const rw_pose *pose, rw_ray ray)
{
    rw_pose placed = rw_compose(pose, &part->pose);
    ray.origin = placed.origin;
    return (rw_probe){&part->convex, placed.frame, ray, 0};
}

rw_status rw_world_cast_shape(rw_world *world, const rw_part_def *shape, const float *direction,
                              float max_distance, const rw_filter *filter, rw_hit *hit,
                              rw_error *error)
{
    checked_filter checked;
    rw_ray ray = {0};
    rw_shape *cast;
    rw_pose pose;
    RW_TRY(begin(world, filter, &checked, error));
    RW_TRY(check_ray(direction, max_distance, &ray, error));
    RW_TRY(acquire_placed(world, shape, &cast, &pose, error));
    rw_probe_hit first = {0};
    for (uint32_t k = 0; k < cast->part_count; k++) {
        rw_probe probe = probe_of(&cast->parts[k], &pose, ray);
        rw_cast_probe(world, &probe, &checked.probe_filter, &first);
    }
    rw_shapes_release(&world->shapes, cast);
    *hit = hit_of(world, &first);
    return RW_OK;
}

typedef struct overlap_query {
    rw_probe probe;
    rw_indices ids;
} overlap_query;

static void note_overlap(void *context, const rw_obstacle *obstacle)
{
    overlap_query *found = context;
    rw_pose pose = {.frame = found->probe.frame};
    if (rw_overlap(obstacle->convex, &obstacle->pose, found->probe.convex, &pose))
        *rw_append(&found->ids) = obstacle->id;
}

rw_status rw_world_overlap(rw_world *world, const rw_part_def *shape, const rw_filter *filter,
                           uint32_t *ids, uint32_t capacity, uint32_t *count, rw_error *error)
{
    checked_filter checked;
    rw_shape *region;
    rw_pose pose;
    RW_TRY(begin(world, filter, &checked, error));
    RW_TRY(acquire_placed(world, shape, &region, &pose, error));
    overlap_query found = {0};
    for (uint32_t k = 0; k < region->part_count; k++) {
        found.probe = probe_of(&region->parts[k], &pose, (rw_ray){0});
        rw_visit_near(world, &found.probe, &checked.probe_filter, note_overlap, &found);
    }
    rw_shapes_release(&world->shapes, region);
    rw_sort(&found.ids, rw_compare_indices);
    *count = 0;
    for (uint32_t k = 0; k < found.ids.count; k++)
        if ((k == 0 || found.ids.items[k] != found.ids.items[k - 1]) && (*count)++ < capacity)
            ids[*count - 1] = found.ids.items[k];
    rw_free(found.ids.items);
    return RW_OK;
}
