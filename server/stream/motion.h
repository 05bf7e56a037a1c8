/// One body in the compact stream: its quantised coordinates, and how they are predicted and coded.
#ifndef SERVER_STREAM_MOTION_H
#define SERVER_STREAM_MOTION_H

#include <rotorwire/rotorwire.h>

#include "stream/coder.h"

enum {
    /// After this many frames without a move a body is cold, and costs nothing by itself.
    COLD = 8,
    MAX_STEPS = 1 << 20, ///< to a metre, or to a rotor component of 1
    MAX_NODES = 1 << 20,
};

typedef struct grid {
    uint32_t dimension;
    uint32_t position_steps; ///< to a metre
    uint32_t rotor_steps;    ///< to a component of 1
} grid;

/// A body as the world has it.
typedef struct pose {
    uint32_t id;
    uint32_t nodes;         ///< 0 for a rigid body
    const float *positions; ///< its own, or its nodes'
    const float *rotor;     ///< of a rigid body
} pose;

/// One coordinate or rotor component, in steps of the grid and in frames.
typedef struct track {
    int64_t value;
    int32_t velocity;
    int16_t acceleration;
    int16_t earlier_acceleration;
} track;

typedef struct tracked_body {
    uint32_t id;
    uint32_t nodes;
    uint32_t idle; ///< frames since it moved, up to COLD
    track *tracks; ///< the positions, and then the rotor

    // For the encoder alone.
    const pose *goal; ///< NULL if it is to be dropped
    bool moves;       ///< in the frame that is being made
    bool has_jumped;  ///< since the last frame, so that no budget may hold it back
    float priority;   ///< what it has gathered while a budget held it back
    uint64_t changed; ///< the last frame that altered it
} tracked_body;

enum {
    TRACK_POSITION,
    TRACK_ROTOR,
    TRACK_NODE,
    TRACK_KINDS
};
enum {
    PAST_LEVELS = 6,
    PRESENT_LEVELS = 5
};

/// Nothing but chances, in the order in which a key frame lists them.
typedef struct motion_model {
    number_model place[RW_MAX_DIMENSION];
    number_model turn, history, pivot;
    chance nonzero[TRACK_KINDS][PAST_LEVELS][PRESENT_LEVELS][2][2];
    chance negative[TRACK_KINDS][2][3][3][3];
    count_model size[TRACK_KINDS][PAST_LEVELS + PRESENT_LEVELS - 1];
} motion_model;

/// What it takes to code the bodies of one frame.
typedef struct motion_coder {
    coder bits;
    grid grid;
    motion_model *model;
    int64_t last_placed[RW_MAX_DIMENSION + RW_MAX_ROTOR];
} motion_coder;

size_t track_count(const grid *on, uint32_t nodes);

/// Puts a body at its goal, with no history.
void body_snap(const grid *on, tracked_body *body);

bool body_is_at_goal(const grid *on, const tracked_body *body);

/// In metres: how far its position, or any node, is from its goal along any axis.
float body_drift(const grid *on, const tracked_body *body);

/// About how many bits its move would take.
float body_move_cost(const grid *on, const tracked_body *body);

/// Codes where a body is, with no regard to where it was.
void code_place(motion_coder *m, tracked_body *body);

/// Codes all that its next moves are predicted from.
void code_history(motion_coder *m, tracked_body *body);

/// Moves a body to its goal, or to where the input says.
void code_move(motion_coder *m, tracked_body *body);

/// For a frame in which a body that is not cold stays where it is.
void body_stay(const grid *on, tracked_body *body);

#endif
