/// How much one world may hold, below what the engine can.
#ifndef SERVER_SIM_LIMITS_H
#define SERVER_SIM_LIMITS_H

#include <stdint.h>

typedef struct world_limits {
    uint32_t bodies; ///< rigid and soft
    uint32_t joints;
    uint32_t contacts;    ///< pairs of shapes that touch, or nearly do
    uint32_t hull_points; ///< that are given for one body or query
    uint32_t soft_nodes;  ///< of all soft bodies
    uint32_t schedules;   ///< that wait
} world_limits;

#endif
