/// The start of a soft body's tick: who is awake, what they touch, and who is solved with whom.
#include "soft/hooks.h"

#include "soft/bounds.h"
#include "soft/collide.h"
#include "soft/constraints.h"
#include "soft/events.h"
#include "soft/inversion.h"
#include "soft/wake.h"
#include "world/colliders.h"
#include "world/island.h"
#include "world/monitor.h"

#define EACH_NEIGHBOUR(name, softs)                                                                \
    for (uint32_t name##_at = 0, name = 0;                                                         \
         name##_at < (softs)->neighbours.count &&                                                  \
         ((name) = (softs)->neighbours.items[name##_at].proxy, true);                              \
         name##_at++)

static const rw_body *owner_of(const rw_world *world, uint32_t collider)
{
    return rw_body_at(world, world->colliders.items[collider].body);
}

static uint32_t slot_of(const rw_world *world, const rw_attachment *attachment)
{
    return rw_id_map_find(&world->bodies.by_id, attachment->body);
}

/// These add the contacts that the layers allow, and tell whether there were any.
static bool meets_rigid(rw_world *world, rw_soft_body *body, uint32_t collider)
{
    uint32_t before = body->contacts.count;
    uint32_t layer = rw_layer_of(owner_of(world, collider), world->colliders.items[collider].part);
    if (rw_layers_collide(&world->tables, body->state.layer, layer))
        rw_collide_with_rigid(world, body, collider);
    return body->contacts.count > before;
}

/// See rw_collide_with_soft for `lasting`.
static bool meets_soft(const rw_world *world, rw_soft_body *body, rw_soft_body *other,
                       uint32_t *lasting)
{
    uint32_t before = body->contacts.count;
    if (rw_layers_collide(&world->tables, body->state.layer, other->state.layer))
        *lasting = rw_collide_with_soft(world, body, other);
    return body->contacts.count > before;
}

static bool hangs_on(const rw_soft_state *state, uint32_t id)
{
    bool attached = false;
    for (uint32_t i = 0; i < state->attachments.count; i++)
        attached |= state->attachments.items[i].body == id;
    return attached;
}

static void wake_from_rigid(rw_world *world, uint32_t slot)
{
    rw_softs *softs = world->softs;
    RW_EACH_COLLIDER (collider, world, slot) {
        rw_find_soft_near(world, world->broad_phase.proxies.items[collider].bounds,
                          RW_SLEEPING_TREE, RW_SLEEPING_TREE);
        EACH_NEIGHBOUR (near, softs) {
            rw_soft_body *body = softs->all.items[near];
            if (hangs_on(&body->state, rw_body_at(world, slot)->id) ||
                meets_rigid(world, body, collider))
                rw_wake_soft(world, body);
        }
    }
}

static void wake_from_soft(rw_world *world, rw_soft_body *body)
{
    rw_softs *softs = world->softs;
    for (uint32_t i = 0; i < body->state.attachments.count; i++) {
        uint32_t slot = slot_of(world, &body->state.attachments.items[i]);
        if (rw_is_asleep(rw_body_at(world, slot)))
            rw_wake(world, slot);
    }
    rw_find_rigid_near(world, rw_reach_of(body), RW_SLEEPING_TREE, RW_SLEEPING_TREE);
    EACH_NEIGHBOUR (collider, softs) {
        const rw_body *rigid = owner_of(world, collider);
        if (rw_is_asleep(rigid) && !rigid->sensor && meets_rigid(world, body, collider))
            rw_wake(world, world->colliders.items[collider].body);
    }
    rw_find_soft_near(world, rw_reach_of(body), RW_SLEEPING_TREE, RW_SLEEPING_TREE);
    EACH_NEIGHBOUR (near, softs)
        if (meets_soft(world, body, softs->all.items[near], &(uint32_t){0}))
            rw_wake_soft(world, softs->all.items[near]);
}

/// The lists of awake bodies are the queues of one flood.
static void wake_what_touches(rw_world *world)
{
    rw_softs *softs = world->softs;
    for (uint32_t rigid = 0, soft = 0; !rw_is_stopped(world);) {
        if (soft < softs->awake.count)
            wake_from_soft(world, softs->awake.items[soft++]);
        else if (rigid < world->bodies.awake.count && softs->awake.count < softs->by_id.size)
            wake_from_rigid(world, world->bodies.awake.items[rigid++]);
        else
            return;
    }
}

static uint32_t root_of(const rw_softs *softs, uint32_t place)
{
    rw_soft_body *const *awake = softs->awake.items;
    while (awake[place]->parent != place)
        place = awake[place]->parent = awake[awake[place]->parent]->parent;
    return place;
}

static void join(rw_softs *softs, uint32_t place_a, uint32_t place_b)
{
    uint32_t a = root_of(softs, place_a), b = root_of(softs, place_b);
    softs->awake.items[a > b ? a : b]->parent = a > b ? b : a;
}

/// A dynamic body has one partner, and joins all that touch it. A kinematic one joins nothing.
static uint32_t partner_for(rw_world *world, const rw_soft_body *body, uint32_t slot)
{
    rw_softs *softs = world->softs;
    const rw_body *rigid = rw_body_at(world, slot);
    if (!rw_is_awake(rigid))
        return RW_NONE;
    while (softs->partner_by_slot.count <= slot)
        *rw_append(&softs->partner_by_slot) = RW_NONE;
    uint32_t *index = &softs->partner_by_slot.items[slot];
    uint32_t host = rw_touches_soft(world, slot) ? softs->partners.items[*index].host : RW_NONE;
    if (host != RW_NONE && (rigid->kind == RW_DYNAMIC || host == body->place)) {
        join(softs, host, body->place);
    } else {
        *index = softs->partners.count;
        *rw_append(&softs->partners) =
            (rw_partner){.slot = slot, .id = rigid->id, .host = body->place};
    }
    return *index;
}

bool rw_touches_soft(const rw_world *world, uint32_t slot)
{
    const rw_softs *softs = world->softs;
    uint32_t index =
        slot < softs->partner_by_slot.count ? softs->partner_by_slot.items[slot] : RW_NONE;
    return index < softs->partners.count && softs->partners.items[index].slot == slot;
}

static void prepare_attachments(rw_world *world, rw_soft_body *body)
{
    const rw_soft_state *state = &body->state;
    for (uint32_t i = 0; i < state->attachments.count; i++) {
        const rw_attachment *attachment = &state->attachments.items[i];
        uint32_t slot = slot_of(world, attachment);
        const rw_body *rigid = rw_body_at(world, slot);
        rw_vector arm = rw_rotate(&rigid->pose.frame,
                                  rw_sub(rw_vector_from(attachment->anchor), rigid->shape->centre));
        rw_attachment_constraint *constraint = rw_append(&body->attachment_constraints);
        *constraint = (rw_attachment_constraint){
            rw_add(rw_centre_from(state, rigid), arm),
            {.slot = slot, .partner = partner_for(world, body, slot), .arm = arm}};
        rw_stencil_add(&constraint->stencil, &state->particles[attachment->node], 1);
    }
}

static void touch_soft_bodies(rw_world *world, rw_soft_body *body)
{
    rw_softs *softs = world->softs;
    if (body->state.settings.self_collision && body->state.recovering == 0)
        rw_collide_with_itself(world, body);
    rw_watch_for_hit(body, body->state.id, 0);
    rw_find_soft_near(world, rw_reach_of(body), RW_AWAKE_TREE, RW_AWAKE_TREE);
    EACH_NEIGHBOUR (near, softs) {
        rw_soft_body *other = softs->all.items[near];
        uint32_t first = body->contacts.count, lasting = first;
        if (other->place > body->place && meets_soft(world, body, other, &lasting)) {
            join(softs, body->place, other->place);
            rw_note_touch(world, body, (rw_touch){other->state.id, false}, first);
            body->contacts.count = lasting;
            rw_watch_for_hit(body, other->state.id, first);
        }
    }
}

static void touch_rigid_bodies(rw_world *world, rw_soft_body *body)
{
    rw_find_rigid_near(world, rw_reach_of(body), RW_STATIC_TREE, RW_AWAKE_TREE);
    EACH_NEIGHBOUR (collider, world->softs) {
        const rw_body *rigid = owner_of(world, collider);
        uint32_t first = body->contacts.count;
        if ((rw_is_asleep(rigid) && !rigid->sensor) || !meets_rigid(world, body, collider))
            continue;
        rw_note_touch(world, body, (rw_touch){rigid->id, rigid->sensor}, first);
        if (rigid->sensor) {
            body->contacts.count = first;
            continue;
        }
        if (rigid->conveys)
            body->state.resting = 0;
        rw_watch_for_hit(body, rigid->id, first);
        uint32_t partner = partner_for(world, body, world->colliders.items[collider].body);
        for (uint32_t i = first; i < body->contacts.count; i++)
            body->contacts.items[i].stencil.partner = partner;
    }
}

/// Lists each group's bodies and partners. Going backward leaves both in ascending order.
static void form_groups(const rw_world *world, rw_softs *softs)
{
    rw_reserve(&softs->groups, softs->awake.count);
    rw_soft_group *groups = softs->groups.items; // at first by the place of the leader
    for (uint32_t place = 0; place < softs->awake.count; place++)
        groups[place] = (rw_soft_group){.first_partner = RW_NONE};
    for (uint32_t place = softs->awake.count; place-- > 0;) {
        rw_soft_body *body = softs->awake.items[place];
        rw_soft_group *group = &groups[root_of(softs, place)];
        uint32_t steps = rw_steps_of(world, body);
        body->next_in_group = group->first;
        group->first = body;
        group->steps = steps > group->steps ? steps : group->steps;
    }
    for (uint32_t i = softs->partners.count; i-- > 0;) {
        rw_soft_group *group = &groups[root_of(softs, softs->partners.items[i].host)];
        softs->partners.items[i].next = group->first_partner;
        group->first_partner = i;
    }
    softs->groups.count = softs->awake.count;
    RW_KEEP_IF(group, &softs->groups, group->first);
}

static int compare_ids(const void *a, const void *b)
{
    return RW_COMPARE((*(rw_soft_body *const *)a)->state.id, (*(rw_soft_body *const *)b)->state.id);
}

static void sort_awake(rw_softs *softs)
{
    bool sorted = true;
    for (uint32_t i = 1; i < softs->awake.count; i++)
        sorted &= softs->awake.items[i - 1]->state.id < softs->awake.items[i]->state.id;
    if (!sorted)
        rw_sort(&softs->awake, compare_ids);
    for (uint32_t place = 0; place < softs->awake.count; place++) {
        rw_soft_body *body = softs->awake.items[place];
        body->place = body->parent = place;
        body->contacts.count = body->hits.count = body->attachment_constraints.count = 0;
        body->pair_count = body->crushed = 0;
    }
}

void rw_collide_soft_bodies(rw_world *world)
{
    rw_softs *softs = world->softs;
    softs->tears.count = softs->partners.count = 0;
    for (uint32_t i = 0; i < softs->awake.count; i++) {
        if (softs->awake.items[i]->state.recovering > 0) {
            rw_match_shape(world, softs->awake.items[i]);
            rw_update_soft_bounds(world, softs->awake.items[i]);
        }
    }
    rw_refresh_broad_phases(world);
    wake_what_touches(world);
    rw_refresh_broad_phases(world);
    sort_awake(softs);
    for (uint32_t place = 0; place < softs->awake.count && !rw_is_stopped(world); place++) {
        rw_soft_body *body = softs->awake.items[place];
        prepare_attachments(world, body);
        touch_soft_bodies(world, body);
        touch_rigid_bodies(world, body);
        rw_close_touches(world, body);
    }
    form_groups(world, softs);
}
