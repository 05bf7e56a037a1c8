/// The viewer, inside the program. embed_files.py writes the definitions.
#ifndef SERVER_NET_WEB_FILES_H
#define SERVER_NET_WEB_FILES_H

#include <stddef.h>

typedef struct web_file {
    const char *path; ///< as "/viewer.js"
    const char *content_type;
    const unsigned char *bytes;
    size_t size;
} web_file;

extern const web_file web_files[];
extern const size_t web_file_count;

#endif
