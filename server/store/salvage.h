/// Copying what can still be read out of a database with damaged pages.
#ifndef SERVER_STORE_SALVAGE_H
#define SERVER_STORE_SALVAGE_H

#include "base/failure.h"

/// `path` is a database from database_create. A row that cannot be read is copied without its
/// content, so that its world is found damaged. It fails if the rows cannot all be listed, or if
/// no checkpoint can be read.
bool salvage_rows(const char *original, const char *path, failure *why);

#endif
