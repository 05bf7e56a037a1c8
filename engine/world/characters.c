#include "world/characters.h"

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
static bool find(const rw_characters *characters, uint32_t id, uint32_t *at)
{
    *at = 0;
    for (uint32_t end = characters->count; *at < end;) {
        uint32_t middle = (*at + end) / 2;
        if (characters->items[middle].id < id)
            *at = middle + 1;
        else
            end = middle;
    }
    return *at < characters->count && characters->items[*at].id == id;
}

void rw_characters_write(rw_characters *characters, uint32_t id, const rw_character *def)
{
    uint32_t at;
    bool listed = find(characters, id, &at);
    if (listed && !def->enabled) {
        memmove(&characters->items[at], &characters->items[at + 1],
                (--characters->count - at) * sizeof(rw_character_state));
    } else if (!listed && def->enabled) {
        rw_reserve(characters, characters->count + 1);
        memmove(&characters->items[at + 1], &characters->items[at],
                (characters->count++ - at) * sizeof(rw_character_state));
        characters->items[at] = (rw_character_state){.id = id, .def = *def};
    } else if (listed) {
        characters->items[at].def = *def;
    }
}

rw_character rw_characters_read(const rw_characters *characters, uint32_t id)
{
    uint32_t at;
    if (!find(characters, id, &at))
        return rw_default_body_def().character;
    rw_character def = characters->items[at].def;
    def.grounded = characters->items[at].move.grounded;
    return def;
}

uint64_t rw_characters_hash(uint64_t hash, const rw_characters *characters)
{
    for (uint32_t k = 0; k < characters->count; k++) {
        const rw_character_state *character = &characters->items[k];
        const rw_character *c = &character->def;
        const float settings[] = {c->jump,      c->step_height,    c->max_slope,
                                  c->push_mass, character->weight, character->floor_speed};
        hash = rw_hash_integer(hash, (uint64_t)character->floor << 32 | character->id);
        hash = rw_hash_floats(hash, &character->carried, sizeof character->carried);
        hash = rw_hash_floats(rw_hash_floats(hash, c->walk, sizeof(rw_vector)), settings,
                              sizeof settings);
    }
    return hash;
}
