#include "room/room.h"

#include "client/followers.h"
#include "room/replication.h"

void room_def_free(room_def *def)
{
    sim_free(&def->sim);
    if (def->recording)
        fclose(def->recording);
    *def = (room_def){0};
}

void room_lock(struct room *room)
{
    uv_mutex_lock(&room->turnstile);
    uv_mutex_lock(&room->lock);
    uv_mutex_unlock(&room->turnstile);
}

void room_unlock(struct room *room)
{
    replication_flush(&room->clients, &room->sim);
    followers_flush(&room->clients);
    uv_mutex_unlock(&room->lock);
}

void room_give_back(struct room *room)
{
    room->is_borrowed = false;
    if ((room->awaited & BORROWER_BLOCKS) || room->is_deleted)
        task_wake(room->inbox.reader);
}

bool refuse_in_replay(failure *why)
{
    return fail(why, FAILURE_FORBIDDEN, "the world is a replay; fork it to change it");
}

void room_update_info(struct room *room)
{
    const world *served = &room->sim.world;
    msg_WorldInfo info = world_summarize(served);
    info.clients = clients_total(&room->clients);
    info.overloaded |= room->clock.is_overloaded && !served->paused;
    uv_mutex_lock(&room->info.lock);
    room->info.world = info;
    memcpy(room->info.scene_name, served->scene_name, sizeof served->scene_name);
    uv_mutex_unlock(&room->info.lock);
}

msg_WorldInfo room_describe(struct room *room, arena *memory)
{
    uv_mutex_lock(&room->info.lock);
    msg_WorldInfo info = room->info.world;
    info.scene_name = arena_copy_text(memory, room->info.scene_name);
    uv_mutex_unlock(&room->info.lock);
    for (size_t i = 0; i < LATENESS_BUCKETS; i++)
        *LIST_APPEND(info.tick_lateness, memory) = room->info.tick_lateness[i];
    info.name = arena_copy_text(memory, room->name);
    return info;
}
