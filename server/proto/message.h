/// The messages of a socket: their limits, and the encoded form of those that the server sends.
#ifndef SERVER_PROTO_MESSAGE_H
#define SERVER_PROTO_MESSAGE_H

#include <stdatomic.h>

#include "base/failure.h"
#include "proto/role.h"

enum {
    MAX_MESSAGE_SIZE = 16 << 20,
    MAX_DECODED_SIZE = 256 << 20, ///< of the items in a message's lists
    MAX_WORLD_NAME_BYTES = 64,
    MAX_IDENTITY_BYTES = 96,
    MAX_CLIENT_NAME_BYTES = 64,
    DEFAULT_SNAPSHOT_RATE = 20,
    MAX_SEAT_NAME_BYTES = 64,
};

typedef enum encoding {
    ENCODING_PROTOBUF,
    ENCODING_JSON,
    ENCODING_COUNT,
} encoding;

#define SERVER_MESSAGE(member, ...)                                                                \
    (msg_ServerMessage)                                                                            \
    {                                                                                              \
        .which_message = msg_ServerMessage_##member##_tag, .member = __VA_ARGS__                   \
    }

/// Makes it an error, unless `refusal` is NULL. `sentence` then holds the text.
msg_Reply reply_fill_in(msg_Reply reply, uint64_t tick, uint32_t seq, const failure *refusal,
                        failure_text *sentence);

/// Decodes what a client has sent, within the limits above.
bool message_decode(span bytes, encoding format, msg_ClientMessage *message, arena *memory,
                    failure *why);

/// The seq of a message that may be wrong or cut short, or 0.
uint32_t message_salvage_seq(span start, encoding format);

/// An encoded message. It never changes, so any number of clients and threads can share it.
typedef struct message_buffer {
    atomic_uint references;
    encoding encoding;
    buffer bytes;
} message_buffer;

/// The caller holds the one reference.
message_buffer *message_encode(const msg_ServerMessage *message, encoding format);

/// The same, for bytes that are encoded already. It takes them over.
message_buffer *message_from_bytes(buffer bytes, encoding format);

/// Encodes only the fields of a Welcome, so that what is the same for all clients can be encoded
/// once. JSON gets those with numbers from `first` to before `end`; the others must be unset.
buffer welcome_encode_fields(const msg_Welcome *welcome, uint32_t first, uint32_t end,
                             encoding format);

/// The ServerMessage whose Welcome has the fields of both. Neither may be empty.
message_buffer *welcome_from_fields(span shared, span own, encoding format);

message_buffer *message_retain(message_buffer *shared);

/// Takes NULL too.
void message_release(message_buffer *shared);

/// Releases one of each encoding, and leaves them NULL.
void message_release_each(message_buffer *encoded[ENCODING_COUNT]);

/// The bytes of all message buffers of the process.
size_t message_total_size(void);

/// A message for several clients, encoded when the first of them needs it. The caller ends with
/// message_release_each.
typedef struct lazy_message {
    msg_ServerMessage message;
    message_buffer *encoded[ENCODING_COUNT];
} lazy_message;

static inline message_buffer *lazy_message_get(lazy_message *shared, encoding format)
{
    if (!shared->encoded[format])
        shared->encoded[format] = message_encode(&shared->message, format);
    return shared->encoded[format];
}

#endif
