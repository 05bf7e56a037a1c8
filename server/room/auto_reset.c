#include "room/auto_reset.h"

#include "base/log.h"
#include "room/context.h"

static void reset(stage *played)
{
    world fresh;
    failure why;
    if (sim_load_origin(&played->sim, &fresh, &why)) {
        stage_restart(played, &fresh);
        log_info(played->name, "has reset itself");
    } else {
        log_error(played->name, "cannot reset itself: %s", failure_describe(&why).text);
        played->changed_at = 0;
    }
}

void reset_if_due(stage *played, uint64_t *next_reset, uint64_t now)
{
    uint64_t period = played->venue->settings.reset_every * SECOND;
    uint64_t patience = played->venue->settings.reset_when_idle * SECOND;
    if (*next_reset == 0)
        *next_reset = now + period;
    bool is_due = (period > 0 && now >= *next_reset) ||
                  (patience > 0 && played->changed_at > 0 && now >= played->changed_at + patience);
    failure unused;
    if (!is_due || played->playback || !stage_takes_changes(played, &unused))
        return;
    reset(played);
    *next_reset = 0;
}
