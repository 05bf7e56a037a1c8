#include "proto/json_lexer.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"

#define NO_BREAK_SPACE "\xc2\xa0"

static span rest(const json_lexer *lexer)
{
    return (span){lexer->next, (size_t)(lexer->end - lexer->next)};
}

static bool looking_at(const json_lexer *lexer, const char *text)
{
    return rest(lexer).size >= strlen(text) && memcmp(lexer->next, text, strlen(text)) == 0;
}

static bool take(json_lexer *lexer, const char *text)
{
    bool found = looking_at(lexer, text);
    if (found)
        lexer->next += strlen(text);
    return found;
}

static bool is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static bool is_punctuation(char c)
{
    return c == ',' || c == ':' || c == '[' || c == ']' || c == '{' || c == '}';
}

json_lexer lexer_over(span text, failure *why)
{
    text = utf8_without_mark(text);
    json_lexer lexer = {.next = text.data, .end = text.data + text.size, .why = why};
    lexer.start = lexer.token_start = lexer.next;
    return lexer;
}

void lexer_free(json_lexer *lexer)
{
    buffer_free(&lexer->unescaped);
}

static bool skip_space(json_lexer *lexer)
{
    while (lexer->next < lexer->end) {
        lexer->token_start = lexer->next;
        if (is_space(*lexer->next)) {
            lexer->next++;
        } else if (take(lexer, "//")) {
            while (lexer->next < lexer->end && *lexer->next != '\n' && *lexer->next != '\r')
                lexer->next++;
        } else if (take(lexer, "/*")) {
            for (; !take(lexer, "*/"); lexer->next++) {
                if (lexer->next == lexer->end)
                    return fail(lexer->why, FAILURE_INVALID, "this comment is never closed");
            }
        } else if (!take(lexer, NO_BREAK_SPACE)) {
            break;
        }
    }
    return true;
}

static bool take_code_unit(json_lexer *lexer, uint32_t *unit)
{
    char digits[5] = {0};
    if (!take(lexer, "\\u") || rest(lexer).size < 4)
        return false;
    for (int i = 0; i < 4; i++) {
        digits[i] = *lexer->next++;
        if (!isxdigit((unsigned char)digits[i]))
            return false;
    }
    *unit = (uint32_t)strtoul(digits, NULL, 16);
    return true;
}

static bool read_unicode_escape(json_lexer *lexer)
{
    uint32_t code_point = 0;
    uint32_t low = 0;
    if (!take_code_unit(lexer, &code_point))
        return fail(lexer->why, FAILURE_INVALID, "\\u needs four hexadecimal digits");
    if (code_point >= 0xd800 && code_point <= 0xdfff) {
        if (code_point >= 0xdc00 || !take_code_unit(lexer, &low) || low < 0xdc00 || low > 0xdfff)
            return fail(lexer->why, FAILURE_INVALID, "\\u%04x is half a character", code_point);
        code_point = 0x10000 + ((code_point - 0xd800) << 10) + (low - 0xdc00);
    }
    utf8_append(&lexer->unescaped, code_point);
    return true;
}

static bool read_escape(json_lexer *lexer)
{
    static const char written[] = "\"\\/bfnrt";
    static const char meant[] = "\"\\/\b\f\n\r\t";
    if (looking_at(lexer, "\\u"))
        return read_unicode_escape(lexer);
    const char *found =
        rest(lexer).size < 2 ? NULL : memchr(written, lexer->next[1], sizeof written - 1);
    if (!found)
        return fail(lexer->why, FAILURE_INVALID, "unknown escape; a backslash is written \\\\");
    buffer_append_byte(&lexer->unescaped, meant[found - written]);
    lexer->next += 2;
    return true;
}

static bool read_string(json_lexer *lexer)
{
    lexer->unescaped.size = 0;
    for (;;) {
        const char *run = lexer->next;
        while (lexer->next < lexer->end && *lexer->next != '"' && *lexer->next != '\\' &&
               *lexer->next != '\n' && *lexer->next != '\r')
            lexer->next++;
        buffer_append(&lexer->unescaped, run, (size_t)(lexer->next - run));
        if (take(lexer, "\""))
            break;
        if (!looking_at(lexer, "\\"))
            return fail(lexer->why, FAILURE_INVALID, "this string is not closed on its line");
        if (!read_escape(lexer))
            return false;
    }
    lexer->token = TOKEN_STRING;
    lexer->value = buffer_span(&lexer->unescaped);
    return utf8_is_valid(lexer->value) ||
           fail(lexer->why, FAILURE_INVALID, "\"%s\" is not valid UTF-8; save the text as UTF-8",
                excerpt_of(lexer->value).text);
}

static bool ends_word(const json_lexer *lexer)
{
    char c = *lexer->next;
    return is_space(c) || is_punctuation(c) || c == '"' || looking_at(lexer, "//") ||
           looking_at(lexer, "/*") || looking_at(lexer, NO_BREAK_SPACE);
}

bool lexer_advance(json_lexer *lexer)
{
    if (!skip_space(lexer))
        return false;
    lexer->token_start = lexer->next;
    if (take(lexer, "\""))
        return read_string(lexer);
    if (lexer->next == lexer->end) {
        lexer->token = TOKEN_END;
    } else if (is_punctuation(*lexer->next)) {
        lexer->token = (unsigned char)*lexer->next++;
    } else {
        lexer->token = TOKEN_WORD;
        while (lexer->next < lexer->end && !ends_word(lexer))
            lexer->next++;
    }
    lexer->value = (span){lexer->token_start, (size_t)(lexer->next - lexer->token_start)};
    return true;
}

bool lexer_unexpected(json_lexer *lexer, const char *expectation, const char *verb)
{
    failure *why = lexer->why;
    if (lexer->token == TOKEN_END)
        return fail(why, FAILURE_INVALID, "%s, but the text ends", expectation);
    if (lexer->token == '{' || lexer->token == '[')
        return fail(why, FAILURE_INVALID, "%s, but %s %s", expectation, verb,
                    lexer->token == '{' ? "an object" : "an array");
    const char *quote = lexer->token == TOKEN_WORD ? "" : "\"";
    return fail(why, FAILURE_INVALID, "%s, but %s %s%s%s", expectation, verb, quote,
                excerpt_of(lexer->value).text, quote);
}

void lexer_locate(const json_lexer *lexer)
{
    failure *why = lexer->why;
    why->line = why->column = 1;
    for (const char *c = lexer->start; c < lexer->token_start; c++) {
        if (*c == '\n' || (*c == '\r' && (c + 1 == lexer->end || c[1] != '\n'))) {
            why->line++;
            why->column = 1;
        } else if ((*c & 0xc0) != 0x80) {
            why->column++;
        }
    }
}
