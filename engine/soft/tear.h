/// Tearing.
#ifndef RW_SOFT_TEAR_H
#define RW_SOFT_TEAR_H

#include "soft/body.h"

/// Takes out the links that are past the body's tear strain, with the cells and faces on them.
void rw_tear_strained_links(rw_softs *softs, rw_soft_body *body);

/// The same for the links whose rw_unordered_key is in the map, which it frees.
void rw_remove_torn_links(rw_softs *softs, rw_soft_body *body, rw_map *torn);

#endif
