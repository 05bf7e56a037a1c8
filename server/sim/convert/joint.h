/// Joints, to and from messages.
#ifndef SERVER_SIM_CONVERT_JOINT_H
#define SERVER_SIM_CONVERT_JOINT_H

#include "sim/convert/converter.h"

/// Reads all but the bodies, which `def` has already.
bool read_new_joint(converter *c, const rw_world *world, const msg_Joint *message,
                    rw_joint_def *def);

/// Changes what the message gives, but for the bodies.
bool read_joint_fields(converter *c, const rw_world *world, const msg_Joint *message,
                       rw_joint_def *def);

/// The joint exists.
msg_Joint write_joint(converter *c, const rw_world *world, uint32_t id);

/// For a scene. The poses do not tell how often a hinge has turned, which its gears must know.
msg_Joint write_joint_with_turns(converter *c, const rw_world *world, uint32_t id);

msg_JointState write_joint_state(converter *c, const rw_world *world, uint32_t id);

/// Those of one body, or for 0 all.
uint32_list write_joint_ids(converter *c, const rw_world *world, uint32_t body);

/// These joints and the gears and tendons on them, which are removed with them.
uint32_list with_couplings(converter *c, const rw_world *world, uint32_list joints);

#endif
