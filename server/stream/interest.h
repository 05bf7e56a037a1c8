/// Which bodies a client wants to see.
#ifndef SERVER_STREAM_INTEREST_H
#define SERVER_STREAM_INTEREST_H

#include "stream/view.h"

enum {
    MAX_INTEREST_BODIES = 65536,
    MAX_INTEREST_LAYERS = 256,
    MAX_INTEREST_SLABS = 16,
};

typedef struct slab {
    float normal[RW_MAX_DIMENSION]; ///< of length 1
    float offset;
    float half_width;
} slab;

/// All zeros takes in every body.
typedef struct interest {
    uint32_list bodies; ///< ascending
    string_list layers;
    bool has_centre;
    float centre[RW_MAX_DIMENSION];
    uint32_t follow;
    float radius; ///< 0 for no limit
    LIST(slab) slabs;

    bool *layer_is_wanted; ///< by index, for the world's first `layers_known` layers
    uint32_t layers_known;
} interest;

/// The result lives in the converter's memory. `last_id` is the highest that the world gave out.
bool read_interest(converter *c, const rw_world *world, uint32_t last_id,
                   const msg_Interest *message, interest *wanted);

/// For when another world takes the place of the one that it has looked at.
void interest_forget_world(interest *wanted);

/// Moves the centre to the body that it follows, and lists what it then takes in.
pose_list interest_select(interest *wanted, const view *seen, arena *memory);

/// From the centre to the body's position, or to its nearest node. 0 if there is no centre.
float interest_distance(const interest *wanted, uint32_t dimension, const pose *body);

#endif
