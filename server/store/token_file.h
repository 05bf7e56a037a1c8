/// The tokens of a data folder, in an SQLite database of their own, which no daemon locks.
#ifndef SERVER_STORE_TOKEN_FILE_H
#define SERVER_STORE_TOKEN_FILE_H

#include "store/token.h"

/// Touches nothing yet. The folder and the file are made with the first token.
token_store *token_file_open(const char *folder);

#endif
