#include "store/recording.h"

#include <errno.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "proto/protobuf.h"

#define FORMAT_NAME "rotorwire recording "
#define FIRST_LINE FORMAT_NAME "2\n"
#define MOTIONLESS_FIRST_LINE FORMAT_NAME "1\n"

enum {
    MAX_DECODED_RECORD = 1 << 30,
};

/// Little-endian, as the codec asserts of this machine.
typedef struct record_frame {
    uint32_t size;
    uint32_t size_inverted; ///< or a damaged size would look like a file that ends too soon
    uint64_t checksum;
} record_frame;

static bool starts_with(FILE *file, const char *text)
{
    char start[sizeof FIRST_LINE];
    size_t size = strlen(text);
    return fseeko(file, 0, SEEK_SET) == 0 && fread(start, 1, size, file) == size &&
           memcmp(start, text, size) == 0;
}

static bool check_claim(FILE *file, failure *why)
{
    struct stat status;
    if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode))
        return fail(why, FAILURE_INVALID, "a recording needs a regular file");
    if (flock(fileno(file), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fail(why, FAILURE_INVALID, "another daemon is recording to this file");
    return status.st_size == 0 || starts_with(file, FORMAT_NAME) ||
           fail(why, FAILURE_INVALID,
                "the file holds something else than a recording, and is "
                "not overwritten");
}

bool recording_claim(const char *path, FILE **file, failure *why)
{
    *file = fopen(path, "a+b");
    if (!*file)
        return fail(why, FAILURE_INVALID, "cannot write the recording: %s", strerror(errno));
    if (check_claim(*file, why))
        return true;
    fclose(*file);
    *file = NULL;
    return false;
}

bool recording_begin(FILE *file)
{
    return fseeko(file, 0, SEEK_SET) == 0 && ftruncate(fileno(file), 0) == 0 &&
           fputs(FIRST_LINE, file) >= 0;
}

bool recording_append(FILE *file, const msg_Record *record)
{
    buffer bytes = {0};
    protobuf_encode(&msg_Record_schema, record, &bytes);
    uint32_t size = (uint32_t)bytes.size;
    record_frame frame = {size, ~size, XXH3_64bits(bytes.data, bytes.size)};
    errno = EFBIG;
    bool ok = size == bytes.size && fwrite(&frame, sizeof frame, 1, file) == 1 &&
              fwrite(bytes.data, size, 1, file) == 1 && fflush(file) == 0;
    buffer_free(&bytes);
    return ok;
}

static bool cannot_read(failure *why)
{
    return fail(why, FAILURE_INVALID, "cannot read the file: %s", strerror(errno));
}

bool recording_rewind(FILE *file, bool *has_motion, failure *why)
{
    *has_motion = starts_with(file, FIRST_LINE);
    if (*has_motion || starts_with(file, MOTIONLESS_FIRST_LINE))
        return true;
    if (ferror(file) || fseeko(file, 0, SEEK_SET) != 0)
        return cannot_read(why);
    return fail(why, FAILURE_INVALID, "%s",
                starts_with(file, FORMAT_NAME) && fgetc(file) > '2'
                    ? "the recording has a later format than this version reads"
                    : "the file is not a recording");
}

/// After a power cut a file may have its length, but zeros for its last blocks.
static bool has_only_zeros_left(FILE *file)
{
    int byte = 0;
    while (byte == 0)
        byte = fgetc(file);
    return byte == EOF;
}

static reading damaged(off_t start, failure *why)
{
    fail(why, FAILURE_INVALID, "the recording is damaged in the record at byte %lld",
         (long long)start);
    return READ_FAILED;
}

static reading ended(FILE *file, failure *why)
{
    return !ferror(file) || cannot_read(why) ? READ_NOTHING : READ_FAILED;
}

reading recording_read(FILE *file, msg_Record *record, arena *memory, failure *why)
{
    off_t start = ftello(file);
    record_frame frame;
    struct stat status;
    if (fread(&frame, sizeof frame, 1, file) != 1 || fstat(fileno(file), &status) != 0)
        return ended(file, why);
    if (frame.size != ~frame.size_inverted)
        return !frame.size && has_only_zeros_left(file) ? ended(file, why) : damaged(start, why);
    if (frame.size > status.st_size - start)
        return READ_NOTHING;
    char *bytes = arena_allocate(memory, frame.size);
    if (fread(bytes, 1, frame.size, file) != frame.size)
        return ended(file, why);
    bool ok = XXH3_64bits(bytes, frame.size) == frame.checksum &&
              protobuf_decode(&msg_Record_schema, (span){bytes, frame.size}, record, memory,
                              MAX_DECODED_RECORD, why);
    return ok ? READ_RECORD : damaged(start, why);
}
