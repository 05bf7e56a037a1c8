/// The characters of a world: what the rest of the engine tells them, and asks of them.
#ifndef RW_WORLD_CHARACTERS_H
#define RW_WORLD_CHARACTERS_H

#include "algebra/vector.h"

#include "core/memory.h"
#include "rotorwire/body.h"

/// A dynamic body that is in a character's way, and the velocity that would keep it ahead.
typedef struct rw_character_push {
    uint32_t id; ///< 0 for none
    rw_vector velocity;
} rw_character_push;

/// What a character will do in a tick.
typedef struct rw_character_move {
    rw_vector velocity;
    bool grounded;
    rw_character_push pushes[RW_DIM];
    uint32_t floor;        ///< the id of what it stands on, or 0
    rw_vector floor_point; ///< where, from that body's centre of mass
    rw_vector carried;     ///< as in rw_character_state
} rw_character_move;

typedef struct rw_character_state {
    uint32_t id;
    rw_character def;
    rw_character_move move;
    uint32_t floor;    ///< the id of the dynamic body that bore it in the last tick, or 0
    float weight;      ///< N that it put on that
    float floor_speed; ///< upward, of the point that bore it
    rw_vector carried; ///< the level velocity of its last floor, which it keeps in the air
} rw_character_state;

/// By ascending id.
typedef RW_ARRAY(rw_character_state) rw_characters;

rw_status rw_check_character(const rw_body_def *def, rw_error *error);

/// Adds, changes or, if it is not enabled, removes one.
void rw_characters_write(rw_characters *characters, uint32_t id, const rw_character *def);

rw_character rw_characters_read(const rw_characters *characters, uint32_t id);

uint64_t rw_characters_hash(uint64_t hash, const rw_characters *characters);

#endif
