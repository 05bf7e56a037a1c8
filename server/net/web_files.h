/// The viewer, inside the program. embed_files.py writes the definitions.
#ifndef SERVER_NET_WEB_FILES_H
#define SERVER_NET_WEB_FILES_H

#include <stddef.h>

typedef struct web_content {
    const char *bytes;
    size_t size;
    const char *etag; ///< with its quotes
} web_content;

typedef struct web_file {
    const char *path; ///< as "/viewer.js"
    const char *content_type;
    web_content plain, gzip;
} web_file;

extern const web_file web_files[];
extern const size_t web_file_count;

#endif
