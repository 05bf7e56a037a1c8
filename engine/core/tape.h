/// Little-endian 32-bit words, written or read by the same calls, so that the two cannot disagree.
#ifndef RW_CORE_TAPE_H
#define RW_CORE_TAPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// All zeros is a tape to write to.
typedef struct rw_tape {
    const unsigned char *source; ///< NULL when writing
    unsigned char *written;
    size_t size; ///< of the source, or the room for writing
    size_t at;
    uint32_t version;  ///< of the format, for its users
    const char *fault; ///< the first; from then on nothing is read
} rw_tape;

/// Notes a fault unless the condition holds. Returns whether the tape is still sound.
bool rw_tape_require(rw_tape *tape, bool condition, const char *fault);

/// Writes the value and returns it, or returns the one read.
uint32_t rw_tape_word(rw_tape *tape, uint32_t value);

/// A value that must read back as it is.
bool rw_tape_expect(rw_tape *tape, uint32_t value, const char *fault);

/// Of an object that holds only floats. One that is not finite is a fault.
void rw_tape_floats(rw_tape *tape, void *floats, size_t size);

#define RW_TAPE_FLOATS(tape, object) rw_tape_floats(tape, &(object), sizeof(object))

#endif
