/// A world's seats: who sits where, the values that they hold, and those that wait for their tick.
#ifndef SERVER_SIM_SEATS_H
#define SERVER_SIM_SEATS_H

#include "proto/message.h"
#include "sim/convert/converter.h"

enum {
    MAX_SEATS = 256,
    MAX_SEAT_INPUTS = 32,
    MAX_WAITING_INPUTS = 256, ///< of one seat
    MAX_DATA_BYTES = 1024,    ///< of a seat or a body
};

/// It never changes, so the copies of a table share it.
typedef struct seat_def {
    uint32_t references;
    msg_Seat given; ///< without what the server writes, and with ids for names
    arena memory;
} seat_def;

typedef struct seat {
    seat_def *def;
    uint32_t driver; ///< a client's id, or 0
    char identity[MAX_IDENTITY_BYTES + 1];
    float values[MAX_SEAT_INPUTS];
    float presses[MAX_SEAT_INPUTS]; ///< so that a tap between two ticks is not lost
    uint64_t ready_at[MAX_SEAT_INPUTS];
    uint64_t heard_at;
    buffer waiting; ///< of timed values, by ascending tick
} seat;

/// All zeros is empty and ready.
typedef struct seat_table {
    seat *items; ///< in the order in which they were added
    size_t count;
} seat_table;

/// These two give NULL if there is none.
seat *seats_find(const seat_table *seats, const char *name);
seat *seats_find_driver(const seat_table *seats, uint32_t client_id);

/// Checks all that does not depend on the bodies and joints. It copies the definition.
seat *seats_add(seat_table *seats, const msg_Seat *given, converter *c);

void seats_remove(seat_table *seats, seat *removed);

void seat_set_data(seat *changed, const char *data);

/// For a client's id of 0, it is left empty. Its values become 0, and its cooldowns go on.
void seat_give(seat *given, uint32_t client_id, const char *identity);

/// `now` is the world's tick. It fails if too many wait.
bool seat_take_input(seat *driven, const msg_Input *input, uint64_t now, failure *why);

/// Runs a tick with the seats' inputs acting on it, as rw_world_step_monitored does.
bool seats_step(seat_table *seats, rw_world *physics, rw_monitor *monitor, void *context);

/// Seats the drivers of a world in the seats of the same names in the one that replaces it.
void seats_hand_over(seat_table *seats, const seat_table *old);

/// An input whose body or joint no longer takes it is written without its amounts.
msg_Seat seat_describe(const seat *shown, rw_world *physics, converter *c);

void seats_save(const seat_table *seats, msg_SavedWorld *saved, converter *c);

bool seats_load(seat_table *seats, const msg_SavedWorld *saved, bool keeps_drivers, converter *c);

seat_table seats_copy(const seat_table *source);

void seats_free(seat_table *seats);

#endif
