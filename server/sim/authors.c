#include "sim/authors.h"

#include <xxhash.h>

#include "sim/convert/body.h"
#include "sim/convert/joint.h"
#include "sim/convert/soft.h"

uint32_t account_of(const char *player, account_kind kind)
{
    return (uint32_t)XXH3_64bits(player, strlen(player)) << 2 | kind;
}

static uint64_t new_tag(command_context *context, uint32_t account)
{
    context->world->has_authors = true;
    return rw_world_tick(context->world->physics) << 32 | account;
}

void note_added_body(command_context *context, uint32_t id)
{
    if (context->player)
        rw_world_set_user_data(context->world->physics, id,
                               new_tag(context, account_of(context->player, ADDED_BODIES)));
}

void note_changed_body(command_context *context, uint32_t id, bool is_placed)
{
    if (!context->player)
        return;
    rw_world *physics = context->world->physics;
    uint32_t account = (uint32_t)rw_world_user_data(physics, id);
    bool is_own = account != 0 && account_is_of(account, context->player);
    if (is_own && !is_placed)
        return;
    account = is_own ? account : account_of(context->player, MOVED_BODIES);
    rw_world_set_user_data(physics, id, new_tag(context, account));
}

void note_joint(command_context *context, uint32_t id)
{
    if (context->player)
        rw_world_set_joint_user_data(context->world->physics, id,
                                     new_tag(context, account_of(context->player, ADDED_JOINTS)));
}

void authors_save(const world *source, msg_SavedWorld *saved, arena *memory)
{
    if (!source->has_authors)
        return;
    const rw_world *physics = source->physics;
    converter c = world_converter(source, memory, NULL);
    uint32_list bodies[] = {write_body_ids(&c, physics), write_soft_ids(&c, physics)};
    for (const uint32_list *ids = bodies; ids < bodies + COUNT_OF(bodies); ids++) {
        for (size_t i = 0; i < ids->count; i++) {
            uint64_t tag = rw_world_user_data(physics, ids->items[i]);
            if (tag != 0)
                *LIST_APPEND(saved->body_authors, memory) = (msg_SavedAuthor){ids->items[i], tag};
        }
    }
    uint32_list joints = write_joint_ids(&c, physics, 0);
    for (size_t i = 0; i < joints.count; i++) {
        uint64_t tag = rw_world_joint_user_data(physics, joints.items[i]);
        if (tag != 0)
            *LIST_APPEND(saved->joint_authors, memory) = (msg_SavedAuthor){joints.items[i], tag};
    }
}

void authors_load(world *target, const msg_SavedWorld *saved)
{
    rw_world *physics = target->physics;
    for (size_t i = 0; i < saved->players_bodies.count; i++)
        rw_world_set_user_data(physics, saved->players_bodies.items[i],
                               account_of("", ADDED_BODIES));
    for (size_t i = 0; i < saved->body_authors.count; i++)
        rw_world_set_user_data(physics, saved->body_authors.items[i].id,
                               saved->body_authors.items[i].tag);
    for (size_t i = 0; i < saved->joint_authors.count; i++)
        rw_world_set_joint_user_data(physics, saved->joint_authors.items[i].id,
                                     saved->joint_authors.items[i].tag);
    target->has_authors =
        saved->players_bodies.count + saved->body_authors.count + saved->joint_authors.count > 0;
}
