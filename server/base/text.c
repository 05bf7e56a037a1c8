#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    LONGEST_WORD = 40,
};

size_t utf8_character_size(span text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.data;
    if (text.size == 0)
        return 0;
    if (bytes[0] < 0x80)
        return 1;
    size_t size = 2 + (size_t)(bytes[0] >= 0xe0) + (size_t)(bytes[0] >= 0xf0);
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || size > text.size)
        return 0;
    uint32_t code_point = bytes[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code_point = code_point << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = code_point >= 0xd800 && code_point <= 0xdfff;
    return code_point < least[size] || code_point > 0x10ffff || surrogate ? 0 : size;
}

bool utf8_is_valid(span text)
{
    while (text.size > 0) {
        size_t size = utf8_character_size(text);
        if (size == 0)
            return false;
        text = (span){text.data + size, text.size - size};
    }
    return true;
}

span utf8_without_mark(span text)
{
    bool marked = text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0;
    return marked ? (span){text.data + 3, text.size - 3} : text;
}

void utf8_append(buffer *out, uint32_t code_point)
{
    static const uint32_t lead[] = {0x00, 0xc0, 0xe0, 0xf0};
    int tail = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    buffer_append_byte(out, (int)(lead[tail] | code_point >> 6 * tail));
    while (tail-- > 0)
        buffer_append_byte(out, (int)(0x80 | (code_point >> 6 * tail & 0x3f)));
}

static bool is_control(const unsigned char *character)
{
    return character[0] < 0x20 || character[0] == 0x7f ||
           (character[0] == 0xc2 && character[1] < 0xa0);
}

bool copy_printable(char *out, size_t capacity, span text)
{
    size_t length = 0;
    while (text.size > 0 && length + sizeof "\\xNN" <= capacity) {
        const unsigned char *character = (const unsigned char *)text.data;
        size_t size = utf8_character_size(text);
        if (size == 0 || is_control(character)) {
            length += (size_t)snprintf(out + length, capacity - length, "\\x%02x", character[0]);
            size = 1;
        } else {
            memcpy(out + length, character, size);
            length += size;
        }
        text = (span){text.data + size, text.size - size};
    }
    out[length] = '\0';
    return text.size == 0;
}

static span trim(span text)
{
    while (text.size > 0 && isspace((unsigned char)text.data[0]))
        text = (span){text.data + 1, text.size - 1};
    while (text.size > 0 && isspace((unsigned char)text.data[text.size - 1]))
        text.size--;
    return text;
}

span take_first_item(span *list)
{
    const char *comma = memchr(list->data, ',', list->size);
    span item = {list->data, comma ? (size_t)(comma - list->data) : list->size};
    size_t taken = item.size + (comma != NULL);
    *list = (span){list->data + taken, list->size - taken};
    return trim(item);
}

span take_last_item(span *list)
{
    size_t start = list->size;
    while (start > 0 && list->data[start - 1] != ',')
        start--;
    span item = {list->data + start, list->size - start};
    list->size = start - (start > 0);
    return trim(item);
}

void write_hex(char *out, const unsigned char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        snprintf(out + 2 * i, 3, "%02x", bytes[i]);
}

excerpt excerpt_of(span text)
{
    excerpt result;
    if (!copy_printable(result.text, sizeof result.text - strlen("..."), text))
        memcpy(result.text + strlen(result.text), "...", sizeof "...");
    return result;
}

excerpt size_in_words(uint64_t bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB"};
    size_t unit = 0;
    for (; unit < 3 && bytes > 0 && bytes % 1024 == 0; unit++)
        bytes /= 1024;
    excerpt result;
    snprintf(result.text, sizeof result.text, "%" PRIu64 " %s", bytes, units[unit]);
    return result;
}

static size_t fold(span word, char letters[LONGEST_WORD])
{
    size_t length = 0;
    for (size_t i = 0; i < word.size && length < LONGEST_WORD; i++) {
        if (word.data[i] != '_' && word.data[i] != '-')
            letters[length++] = (char)tolower((unsigned char)word.data[i]);
    }
    return length;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

size_t typo_distance(span typed, const char *known)
{
    char a[LONGEST_WORD];
    char b[LONGEST_WORD];
    size_t rows = fold(typed, a);
    size_t columns = fold(span_of(known), b);
    size_t slips[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                slips[i][j] = i + j;
                continue;
            }
            size_t best = smaller(slips[i - 1][j], slips[i][j - 1]) + 1;
            best = smaller(best, slips[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = smaller(best, slips[i - 2][j - 2] + 1);
            slips[i][j] = best;
        }
    }
    size_t distance = slips[rows][columns];
    size_t shorter = smaller(rows, columns);
    bool abbreviates = shorter >= 3 && memcmp(a, b, shorter) == 0;
    return abbreviates || distance <= (shorter + 1) / 3 ? distance : SIZE_MAX;
}
