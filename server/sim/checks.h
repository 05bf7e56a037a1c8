/// What a command's sender may do to which body, and the world's limits. Each check passes
/// if the context has no player, or no limits.
#ifndef SERVER_SIM_CHECKS_H
#define SERVER_SIM_CHECKS_H

#include "sim/world.h"

/// Whether the body is the player's own or nobody's. One that does not exist passes.
bool check_may_touch(const command_context *context, const char *field, uint32_t body);

bool check_may_touch_joint(const command_context *context, const rw_joint_def *joint);

/// `body` is 0 for one that is being added. `owner` is NULL if none is given.
bool check_may_give_owner(const command_context *context, uint32_t body, const char *owner);

/// Ids only go up, so one who chose the highest would use them all up.
bool check_may_give_id(const command_context *context, uint32_t id, uint32_t last_id);

bool check_body_limit(const command_context *context);
bool check_joint_limit(const command_context *context);
bool check_node_limit(const command_context *context, const rw_soft_def *added);
bool check_shape_size(const command_context *context, const rw_shape_def *shape);

/// For the start of a command of many parts, and for before each part.
void start_timing(command_context *context);
bool check_time(const command_context *context);

#endif
