/// User data, and the estimate of whose bodies cause the work of a tick.
#include "world/monitor.h"

#include "soft/constraints.h"
#include "world/joints.h"
#include "world/pair.h"
#include "world/statics.h"

/// What a tick costs for each, against a body that touches nothing.
static const float PAIR_WORK = 0.1f, CONTACT_WORK = 2, JOINT_WORK = 4 * RW_DIM;
/// The same for each step of a soft body.
static const float SOFT_PART_WORK = 0.02f, SOFT_CONTACT_WORK = 0.3f;

static uint64_t *body_data(const rw_world *world, uint32_t id)
{
    uint32_t slot = rw_id_map_find(&world->bodies.by_id, id);
    if (slot != RW_NONE)
        return &rw_body_at(world, slot)->user_data;
    rw_soft_body *soft = rw_soft_body_of(world, id);
    return soft ? &soft->user_data : NULL;
}

static uint64_t *joint_data(const rw_world *world, uint32_t id)
{
    uint32_t index = world->joints ? rw_id_map_find(&world->joints->by_id, id) : RW_NONE;
    return index != RW_NONE ? &rw_joint_at(world, index)->user_data : NULL;
}

static uint64_t read_data(const uint64_t *place)
{
    return place ? *place : 0;
}

static void write_data(uint64_t *place, uint64_t data)
{
    if (place)
        *place = data;
}

uint64_t rw_world_user_data(const rw_world *world, uint32_t id)
{
    return read_data(body_data(world, id));
}

void rw_world_set_user_data(rw_world *world, uint32_t id, uint64_t data)
{
    uint32_t slot = rw_id_map_find(&world->bodies.by_id, id);
    if (slot != RW_NONE && rw_body_at(world, slot)->user_data != data)
        rw_note_change_of(world, slot);
    write_data(body_data(world, id), data);
}

uint64_t rw_world_joint_user_data(const rw_world *world, uint32_t id)
{
    return read_data(joint_data(world, id));
}

void rw_world_set_joint_user_data(rw_world *world, uint32_t id, uint64_t data)
{
    write_data(joint_data(world, id), data);
}

static void visit_body(const rw_world *world, uint32_t slot, rw_work_visitor *visit, void *context)
{
    const rw_body *body = rw_body_at(world, slot);
    float subticks = (float)(1U << body->level);
    visit(context, body->user_data, body->user_data, (float)body->shape->part_count * subticks);
    RW_EACH_JOINT_END (end, world, slot) {
        const rw_joint_record *record = rw_joint_at(world, end / 2);
        if (!record->joint.disabled && body->kind == RW_DYNAMIC)
            visit(context, record->user_data, record->user_data, JOINT_WORK / 2 * subticks);
    }
}

void rw_world_visit_work(const rw_world *world, rw_work_visitor *visit, void *context)
{
    for (uint32_t i = 0; i < world->bodies.awake.count; i++)
        visit_body(world, world->bodies.awake.items[i], visit, context);
    for (uint32_t i = 0; i < world->pairs.active.count; i++) {
        const rw_active_pair *active = &world->pairs.active.items[i];
        visit(context, rw_body_at(world, active->a)->user_data,
              rw_body_at(world, active->b)->user_data,
              rw_has_contact(rw_pair_at(world, active->pair)) ? CONTACT_WORK : PAIR_WORK);
    }
    for (uint32_t i = 0; world->softs && i < world->softs->awake.count; i++) {
        const rw_soft_body *body = world->softs->awake.items[i];
        float per_step = SOFT_PART_WORK * (float)rw_soft_parts(&body->state) +
                         SOFT_CONTACT_WORK * (float)body->contacts.count;
        visit(context, body->user_data, body->user_data,
              per_step * (float)(rw_steps_of(world, body) * world->def.substeps));
    }
}
