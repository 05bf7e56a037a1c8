#include "host/caretaker.h"

#include "base/log.h"
#include "host/recorder.h"
#include "host/venue.h"
#include "world/commands.h"

/// A burst of heavy ticks passes by itself, as when a pile is dropped.
#define MAX_EXCESS SECOND

static void reset(stage *played)
{
    world fresh;
    failure why;
    if (production_load_again(&played->show, &fresh, &why)) {
        stage_restart(played, &fresh);
        log_info(played->name, "has reset itself");
    } else {
        log_error(played->name, "cannot reset itself: %s", failure_describe(&why).text);
        played->changed_at = 0;
    }
}

static bool is_reset_due(caretaker *self, const stage *played, uint64_t now)
{
    uint64_t period = played->venue->settings.reset_every * SECOND;
    uint64_t patience = played->venue->settings.reset_when_idle * SECOND;
    if (self->next_reset == 0)
        self->next_reset = now + period;
    return (period > 0 && now >= self->next_reset) ||
           (patience > 0 && played->changed_at > 0 && now >= played->changed_at + patience);
}

/// The newer half of them goes, as by commands, so that it is recorded.
static void remove_players_bodies(stage *played)
{
    world *crowded = &played->show.world;
    arena memory = {0};
    failure unused;
    msg_Changes changes = {0};
    command_context context = {.world = crowded,
                               .convert = world_converter(crowded, &memory, &unused),
                               .changes = &changes};
    uint32_list ids = claims_list_marked(&crowded->claims, crowded->physics, &memory);
    for (size_t i = ids.count / 2; i < ids.count; i++) {
        msg_ClientMessage removal = {.which_command = msg_ClientMessage_remove_tag,
                                     .remove = {ids.items[i]}};
        if (apply_remove(&context, &removal))
            record_command(played, &removal, 0, NULL);
    }
    if (ids.count > 0)
        log_warning(played->name,
                    "ticks too slowly, and loses the newest %zu of the players' %zu bodies",
                    changes.removed.count, ids.count);
    crowded->cleared = (clearance){0};
    audience_world_changed(&played->audience, &changes);
    arena_free(&memory);
}

void caretaker_attend(caretaker *self, stage *played, uint64_t now, uint64_t work)
{
    failure unused;
    played->is_heavy = work > HEAVY_TICK;
    self->excess = played->is_heavy ? self->excess + work : 0;
    bool resets = is_reset_due(self, played, now);
    if ((!resets && self->excess <= MAX_EXCESS) || played->playback ||
        !stage_takes_changes(played, &unused))
        return;
    if (resets) {
        reset(played);
        *self = (caretaker){0};
    } else {
        remove_players_bodies(played);
    }
}
