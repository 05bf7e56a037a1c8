/// How the engine refuses input. A call that fails changes nothing.
///
/// Running out of memory is not an error that is returned: it aborts the program.
#ifndef ROTORWIRE_ERROR_H
#define ROTORWIRE_ERROR_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rw_status {
    RW_OK,
    RW_INVALID,   ///< a value that makes no sense, or lies outside its range
    RW_NOT_FOUND, ///< no such body, layer or material
    RW_LIMIT,     ///< the world has no room for one more
} rw_status;

/// Why a call failed. Every `error` parameter may be NULL.
typedef struct rw_error {
    rw_status status;
    char field[96];   ///< the argument or member at fault, as "box.half_extents[1]"; may be empty
    char reason[416]; ///< what is wrong with it, as "must be at least 0.001, but is -2"
} rw_error;

#ifdef __cplusplus
}
#endif

#endif
