/// The store in SQLite: one table, with a checksum on each row. docs/durability.md describes it.
#ifndef SERVER_STORE_DATABASE_H
#define SERVER_STORE_DATABASE_H

#include "store/store.h"

/// These two write a file that does not exist yet, and do not sync it.
bool database_create(const char *path, failure *why);
bool database_copy(const char *original, const char *path, failure *why);

/// NULL if it fails. Otherwise the store closes the file descriptor `lock` when it is closed.
store *database_open(const char *path, int lock, failure *why);

#endif
