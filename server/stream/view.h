/// The moving bodies of a world at one moment, read once for all the streams that show it.
#ifndef SERVER_STREAM_VIEW_H
#define SERVER_STREAM_VIEW_H

#include "sim/convert/converter.h"
#include "stream/compact.h"

typedef struct view {
    const rw_world *world;
    uint32_t dimension;
    uint64_t tick;
    pose_list poses;           ///< rigid and soft, by ascending id
    rw_body_outline *outlines; ///< one a pose; a soft body's reach is that of each node
} view;

/// It lives in the converter's memory, until the world changes.
view view_read(converter *c, const rw_world *world);

#endif
