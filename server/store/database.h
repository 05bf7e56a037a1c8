/// The store in SQLite: one table, with a checksum on each row. docs/durability.md describes it.
#ifndef SERVER_STORE_DATABASE_H
#define SERVER_STORE_DATABASE_H

#include "store/store.h"

/// Writes a file that is empty or does not exist yet, and does not sync it.
bool database_create(const char *path, failure *why);

/// NULL if it fails. Otherwise the store closes `folder`, the locked descriptor of the folder that
/// the file is in, when it is closed.
store *database_open(const char *path, int folder, failure *why);

#endif
