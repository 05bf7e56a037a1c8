#include "world/colliders.h"

#include "core/tuning.h"
#include "world/statics.h"

static rw_tree_kind tree_for(const rw_body *body)
{
    if (body->kind == RW_STATIC)
        return RW_STATIC_TREE;
    return rw_is_awake(body) ? RW_AWAKE_TREE : RW_SLEEPING_TREE;
}

void rw_add_colliders(rw_world *world, uint32_t slot)
{
    rw_body *body = rw_body_at(world, slot);
    for (uint32_t part = body->disabled ? 0 : body->shape->part_count; part-- > 0;) {
        uint32_t collider = rw_pool_alloc(&world->colliders);
        world->colliders.items[collider] = (rw_collider){slot, part, body->first_collider};
        body->first_collider = collider;
        rw_broad_phase_add(&world->broad_phase, collider, slot, tree_for(body));
    }
}

void rw_remove_colliders(rw_world *world, uint32_t slot)
{
    RW_EACH_EDGE (edge, world, slot)
        rw_destroy_pair(world, edge / 2);
    RW_EACH_COLLIDER (collider, world, slot) {
        rw_broad_phase_remove(&world->broad_phase, collider);
        rw_pool_release(&world->colliders, collider);
    }
    rw_body_at(world, slot)->first_collider = RW_NONE;
}

void rw_update_collider_trees(rw_world *world, uint32_t slot)
{
    RW_EACH_COLLIDER (collider, world, slot)
        rw_broad_phase_set_tree(&world->broad_phase, collider, tree_for(rw_body_at(world, slot)));
}

float rw_speed_within_extents(const rw_body *body, rw_bivector spin)
{
    rw_vector ends[RW_DIM];
    float square = 0;
    RW_EACH_AXIS (i) {
        ends[i] = rw_scale(rw_contract(body->pose.frame.axes[i], spin), body->shape->extents.c[i]);
        square += rw_dot(ends[i], ends[i]);
        RW_EACH (j, i)
            square += 2 * fabsf(rw_dot(ends[i], ends[j]));
    }
    return sqrtf(square);
}

RW_INLINE rw_bounds bounds_now(const rw_body *body, const rw_part *part)
{
    if (!part->placed)
        return rw_convex_bounds(&part->convex, &body->pose);
    rw_pose pose = body->pose;
    rw_go_to_part(&pose, part);
    return rw_convex_bounds(&part->convex, &pose);
}

RW_INLINE rw_bounds fat_bounds(const rw_body *body, const rw_motion_bound *bound, rw_bounds now)
{
    float room = body->kind == RW_STATIC ? body->skin : RW_PROXY_SKINS * body->skin;
    float rounding = 0x1p-22f * fabsf(body->centre.c[rw_longest_axis(body->centre)]);
    float reach = RW_PROXY_LOOKAHEAD_RADII * body->shape->outer_radius;
    // A part of a tick would put off no refit.
    float ticks = (float)(int)rw_min(RW_PROXY_LOOKAHEAD,
                                     1 + reach / rw_max(rw_length(bound->next_shift), 1e-9f));
    return rw_bounds_widen(rw_bounds_sweep(now, rw_scale(bound->next_shift, ticks)),
                           room + bound->next_turn + rounding);
}

/// A body that has slowed down would otherwise keep the pairs that it had when it was fast.
RW_INLINE bool is_oversized(const rw_bounds *proxy, const rw_bounds *fresh, const rw_body *body,
                            const rw_motion_bound *bound)
{
    float ahead = RW_PROXY_LOOKAHEAD * rw_length(bound->next_shift);
    rw_bounds most = rw_bounds_widen(*fresh, 2 * RW_PROXY_SKINS * body->skin + ahead);
    return !rw_bounds_contain(&most, proxy);
}

/// Lists new bounds if the collider has outgrown its proxy or the other way round, and returns the
/// slack that it then has.
static float refit_collider(rw_world *world, uint32_t collider, rw_refits *refits)
{
    const rw_collider *own = &world->colliders.items[collider];
    const rw_body *body = rw_body_at(world, own->body);
    const rw_motion_bound *bound = &world->bodies.motion_bounds[own->body];
    const rw_bounds *proxy = &world->broad_phase.proxies.items[collider].bounds;
    rw_bounds now = bounds_now(body, &body->shape->parts[own->part]);
    // Within a tick it needs only its next subtick, since a new search is expensive then.
    bool is_midway = world->clock < RW_WHOLE_TICK;
    float fraction = is_midway ? rw_tick_fraction(body->level) : 1;
    float turn = rw_turn_ahead(world, own->body, is_midway ? body->level : 0);
    rw_bounds needed = rw_bounds_widen(rw_bounds_sweep(now, rw_scale(bound->next_shift, fraction)),
                                       body->skin + turn);
    rw_bounds fresh = fat_bounds(body, bound, now);
    bool fits = rw_bounds_contain(proxy, &needed) &&
                (is_midway || !is_oversized(proxy, &fresh, body, bound));
    if (!fits)
        *rw_append(refits) = (rw_refit){collider, fresh};
    return rw_bounds_clearance(fits ? proxy : &fresh, &now) - body->skin;
}

void rw_list_refits(rw_world *world, uint32_t slot, rw_refits *refits)
{
    rw_body *body = rw_body_at(world, slot);
    body->proxy_slack = RW_PROXY_SKINS * body->skin;
    RW_EACH_COLLIDER (collider, world, slot)
        body->proxy_slack = rw_min(body->proxy_slack, refit_collider(world, collider, refits));
}

void rw_place_colliders(rw_world *world, uint32_t slot)
{
    rw_body *body = rw_body_at(world, slot);
    rw_note_change_of(world, slot);
    body->proxy_slack = 0;
    rw_predict_motion(world, slot);
    RW_EACH_COLLIDER (collider, world, slot) {
        rw_broad_phase_move(&world->broad_phase, collider,
                            fat_bounds(body, &world->bodies.motion_bounds[slot],
                                       bounds_now(body, rw_part_of(world, collider))));
        rw_forget_overlaps(&world->broad_phase, collider);
    }
}
