/// Splits JSON text, with comments, into tokens.
#ifndef SERVER_PROTO_JSON_LEXER_H
#define SERVER_PROTO_JSON_LEXER_H

#include "base/buffer.h"
#include "base/failure.h"

/// A punctuation mark is a token whose kind is that character.
enum {
    TOKEN_END = 256,
    TOKEN_STRING,
    TOKEN_WORD, ///< a number, true, false, null, or any other run of characters outside quotes
};

typedef struct json_lexer {
    int token;
    span value; ///< the token's text, without quotes and escapes; lasts until the next token
    const char *token_start;
    const char *start;
    const char *next;
    const char *end;
    buffer unescaped;
    failure *why;
} json_lexer;

/// Stands before the first token. The caller ends with lexer_free.
json_lexer lexer_over(span text, failure *why);

bool lexer_advance(json_lexer *lexer);

/// Fails with "`expectation`, but `verb` <the current token>".
bool lexer_unexpected(json_lexer *lexer, const char *expectation, const char *verb);

/// Gives the failure the line and column of the current token.
void lexer_locate(const json_lexer *lexer);

void lexer_free(json_lexer *lexer);

#endif
