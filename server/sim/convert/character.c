#include "sim/convert/character.h"

bool read_character(converter *c, const msg_Body *body, rw_body_def *def)
{
    rw_character *character = &def->character;
    if (!body->has_character) {
        character->enabled &= def->kind == RW_KINEMATIC;
        return true;
    }
    const msg_Character *given = &body->character;
    character->enabled = true;
    def->kind = body->has_kind ? def->kind : RW_KINEMATIC;
    character->jump = given->jump != 0 ? given->jump : character->jump;
    character->step_height = given->has_step_height ? given->step_height : character->step_height;
    character->max_slope = given->has_max_slope ? given->max_slope : character->max_slope;
    character->push_mass = given->has_push_mass ? given->push_mass : character->push_mass;
    return read_vector(c, "character.walk", given->walk, character->walk);
}

void write_character(converter *c, const rw_character *character, msg_Body *body)
{
    if (!character->enabled)
        return;
    body->has_character = true;
    body->character = (msg_Character){
        .walk = write_vector(c, character->walk),
        .jump = character->jump,
        .has_step_height = true,
        .step_height = character->step_height,
        .has_max_slope = true,
        .max_slope = character->max_slope,
        .has_push_mass = true,
        .push_mass = character->push_mass,
    };
}
