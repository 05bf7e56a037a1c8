/// What the commands that make, replace and save whole worlds mean, wherever those are kept.
#ifndef SERVER_SIM_LIFECYCLE_H
#define SERVER_SIM_LIFECYCLE_H

#include "sim/sim.h"

#define DEFAULT_WORLD "default"

enum {
    MAX_WORLDS = 4096,
};

/// Such a name is safe in a URL, a log and a file's name.
bool check_world_name(const char *name, failure *why);

/// These three return false, with the reason.
bool refuse_duplicate_world(const char *name, failure *why);
bool refuse_missing_world(const char *name, failure *why);
bool refuse_deleting_default(failure *why);

/// Gives what sim_load does, for all of a createWorld but its name.
bool sim_create(struct sim *created, const msg_CreateWorld *given, const world_limits *limits,
                failure *why);

/// The same for a fork.
bool sim_fork(struct sim *copy, const struct sim *source, const msg_Fork *given, failure *why);

/// The same for the sim that a reset or a restore puts in the place of `old`. Unless this fails,
/// only the world and the sessions of `old` are left.
bool sim_load_successor(struct sim *next, struct sim *old, const msg_ClientMessage *message,
                        const world_limits *limits, failure *why);

/// The successor whose world comes from sim_load_origin. It leaves `fresh` empty.
struct sim sim_successor_with(struct sim *old, world *fresh);

/// Senders may still hold the ids of the old one's schedules, so the next gives none out again.
void sim_keep_schedule_ids(struct sim *next, const struct sim *old);

/// The answer to a save.
msg_Reply sim_save(struct sim *sim, arena *memory);

#endif
