#include "characters/roster.h"

#include <string.h>

#include "core/check.h"
#include "core/hash.h"

rw_status rw_check_character(const rw_body_def *def, rw_error *error)
{
    const rw_character *c = &def->character;
    if (!c->enabled)
        return RW_OK;
    if (def->kind != RW_KINEMATIC)
        return rw_fail(error, RW_INVALID, "kind", "must be kinematic for a character");
    if (def->shape.kind != RW_CAPSULE && def->shape.kind != RW_BALL)
        return rw_fail(error, RW_INVALID, "character",
                       "must have a capsule or a ball as its shape");
    RW_TRY(rw_check_length(error, "character.walk", c->walk, RW_DIM, RW_MAX_SPEED));
    RW_TRY(rw_check_number(error, "character.jump", c->jump, 0, RW_MAX_SPEED));
    RW_TRY(rw_check_number(error, "character.step_height", c->step_height, 0, RW_MAX_SIZE));
    RW_TRY(rw_check_number(error, "character.max_slope", c->max_slope, 0, 1.5));
    return rw_check_number(error, "character.push_mass", c->push_mass, 0, RW_MAX_MASS);
}

/// Where the id is, or would be. Returns whether it is there.
static bool find(const rw_roster *roster, uint32_t id, uint32_t *at)
{
    *at = 0;
    for (uint32_t end = roster->count; *at < end;) {
        uint32_t middle = (*at + end) / 2;
        if (roster->items[middle].id < id)
            *at = middle + 1;
        else
            end = middle;
    }
    return *at < roster->count && roster->items[*at].id == id;
}

void rw_roster_write(rw_roster *roster, uint32_t id, const rw_character *def)
{
    uint32_t at;
    bool listed = find(roster, id, &at);
    if (listed && !def->enabled) {
        memmove(&roster->items[at], &roster->items[at + 1],
                (--roster->count - at) * sizeof(rw_walker));
    } else if (!listed && def->enabled) {
        rw_reserve(roster, roster->count + 1);
        memmove(&roster->items[at + 1], &roster->items[at],
                (roster->count++ - at) * sizeof(rw_walker));
        roster->items[at] = (rw_walker){.id = id, .def = *def};
    } else if (listed) {
        roster->items[at].def = *def;
    }
}

rw_character rw_roster_read(const rw_roster *roster, uint32_t id)
{
    uint32_t at;
    if (!find(roster, id, &at))
        return rw_default_body_def().character;
    rw_character def = roster->items[at].def;
    def.grounded = roster->items[at].stride.grounded;
    return def;
}

uint64_t rw_roster_hash(uint64_t hash, const rw_roster *roster)
{
    for (uint32_t k = 0; k < roster->count; k++) {
        const rw_walker *walker = &roster->items[k];
        const rw_character *c = &walker->def;
        const float settings[] = {c->jump,      c->step_height, c->max_slope,
                                  c->push_mass, walker->weight, walker->floor_speed};
        hash = rw_hash_integer(hash, (uint64_t)walker->floor << 32 | walker->id);
        hash = rw_hash_floats(hash, &walker->carried, sizeof walker->carried);
        hash = rw_hash_floats(rw_hash_floats(hash, c->walk, sizeof(rw_vector)), settings,
                              sizeof settings);
    }
    return hash;
}
