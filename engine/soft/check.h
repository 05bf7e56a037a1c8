/// Checking what is said of a soft body, when it is added and when it is changed.
#ifndef RW_SOFT_CHECK_H
#define RW_SOFT_CHECK_H

#include "soft/body.h"

#include "core/check.h"

/// Puts "list[index]." before the field of a failure, and is its status.
rw_status rw_within(rw_status status, const char *list, size_t index, rw_error *error);

/// Returns from the caller if the check of a list's entry fails.
#define RW_TRY_EACH(i, list, count, check)                                                         \
    for (size_t i = 0; (i) < (count); (i)++)                                                       \
    RW_TRY(rw_within(check, list, i, error))

rw_status rw_check_count(const char *list, size_t count, size_t limit, rw_error *error);

rw_status rw_check_node(const rw_soft_state *state, const char *field, uint32_t node,
                        rw_error *error);

rw_status rw_check_point(const char *field, const float *point, rw_error *error);

/// Two different nodes.
rw_status rw_check_ends(const rw_soft_state *state, uint32_t a, uint32_t b, rw_error *error);

rw_status rw_check_rest_length(const char *field, float length, rw_error *error);

rw_status rw_check_strength(float strength, rw_error *error);

rw_status rw_check_attachment(const rw_world *world, const rw_soft_state *state,
                              const rw_attachment *attachment, rw_error *error);

rw_status rw_check_soft_settings(const rw_world *world, rw_soft_model model,
                                 const rw_soft_settings *settings, rw_error *error);

/// Refuses a MATRIX body that would need too many steps.
rw_status rw_check_step_count(const rw_world *world, const rw_soft_state *state, float stiffness,
                              float link_eigenvalue, rw_error *error);

/// These take what has been checked.
void rw_write_soft_settings(const rw_world *world, rw_soft_state *state,
                            const rw_soft_settings *settings);

void rw_write_attachment(const rw_world *world, rw_soft_state *state,
                         const rw_attachment *attachment);

#endif
