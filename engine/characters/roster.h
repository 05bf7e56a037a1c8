/// The characters of a world: what the rest of the engine tells them, and asks of them.
#ifndef RW_CHARACTERS_ROSTER_H
#define RW_CHARACTERS_ROSTER_H

#include "algebra/vector.h"

#include "core/memory.h"
#include "rotorwire/body.h"

/// A dynamic body that is in a character's way, and the velocity that would keep it ahead.
typedef struct rw_shove {
    uint32_t id; ///< 0 for none
    rw_vector velocity;
} rw_shove;

/// What a character will do in a tick.
typedef struct rw_stride {
    rw_vector velocity;
    bool grounded;
    rw_shove shoves[RW_DIM];
    uint32_t floor;     ///< the id of what it stands on, or 0
    rw_vector foothold; ///< where, from that body's centre of mass
    rw_vector carried;  ///< as in rw_walker
} rw_stride;

typedef struct rw_walker {
    uint32_t id;
    rw_character def;
    rw_stride stride;
    uint32_t floor;    ///< the id of the dynamic body that bore it in the last tick, or 0
    float weight;      ///< N that it put on that
    float floor_speed; ///< upward, of the point that bore it
    rw_vector carried; ///< the level velocity of its last floor, which it keeps in the air
} rw_walker;

/// By ascending id.
typedef RW_ARRAY(rw_walker) rw_roster;

rw_status rw_check_character(const rw_body_def *def, rw_error *error);

/// Adds, changes or, if it is not enabled, removes one.
void rw_roster_write(rw_roster *roster, uint32_t id, const rw_character *def);

rw_character rw_roster_read(const rw_roster *roster, uint32_t id);

uint64_t rw_roster_hash(uint64_t hash, const rw_roster *roster);

/// The stage of a step that gives each character its velocity for the tick.
void rw_steer_characters(rw_world *world);

#endif
