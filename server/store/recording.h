/// The file of a recording: a line that names its format, then Records, each in a frame that tells
/// a file that was cut short from one that is damaged.
#ifndef SERVER_STORE_RECORDING_H
#define SERVER_STORE_RECORDING_H

#include <stdio.h>

#include "base/failure.h"
#include "messages.h"

/// Opens a file and locks it against other daemons, but does not empty it yet. Refuses to overwrite
/// anything but a recording.
bool recording_claim(const char *path, FILE **file, failure *why);

/// These two set errno if they fail. A record is with the operating system when the call returns.
bool recording_begin(FILE *file);
bool recording_append(FILE *file, const msg_Record *record);

typedef enum reading {
    READ_RECORD,
    READ_NOTHING, ///< the file ends here, between two records or inside one
    READ_FAILED,
} reading;

/// Goes to the first record. A recording of format 1 has no motion.
bool recording_rewind(FILE *file, bool *has_motion, failure *why);

/// The record's lists lie in `memory`.
reading recording_read(FILE *file, msg_Record *record, arena *memory, failure *why);

#endif
