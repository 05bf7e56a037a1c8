#include "cli/config.h"

#include <ctype.h>
#include <ini.h>
#include <stdlib.h>

#include "base/text.h"
#include "cli/io.h"

enum {
    MAX_CONFIG_SIZE = 64 << 10,
};

static bool is_in_environment(const flag *each, const subcommand *chosen)
{
    if (!(each->taken_by & chosen->bit))
        return false;
    return each->in_environment || ((chosen->bit & CONFIGURED) && (each->taken_by & SERVE));
}

/// --max-worlds is ROTORWIRE_MAX_WORLDS.
static excerpt variable_for(const flag *each)
{
    excerpt name = {"ROTORWIRE"};
    size_t length = strlen(name.text);
    for (const char *letter = each->name + 1; *letter; letter++)
        name.text[length++] = (char)(*letter == '-' ? '_' : toupper((unsigned char)*letter));
    return name;
}

static bool apply_environment(options *parsed, flag_set *given, failure *why)
{
    for (const flag *each = flags; each->name; each++) {
        excerpt variable = variable_for(each);
        const char *value = getenv(variable.text);
        if (!value || !value[0] || given->has[each - flags] ||
            !is_in_environment(each, parsed->subcommand))
            continue;
        given->has[each - flags] = true;
        if (!flag_parse(each, value, parsed, why))
            return failure_within(why, variable.text);
    }
    return true;
}

typedef struct config_reader {
    options *parsed;
    options overridden; ///< takes the values that do not count, which are still checked
    flag_set earlier;
    flag_set *given;
    failure *why;
    bool has_failed;
} config_reader;

static const flag *find_setting(const char *key, failure *why)
{
    const flag *nearest = find_nearest_flag(span_of(key), SERVE, true);
    if (nearest && typo_distance(span_of(key), nearest->name) == 0)
        return nearest;
    fail(why, FAILURE_INVALID, "no setting \"%s\"%s%s%s", excerpt_of(span_of(key)).text,
         nearest ? "; did you mean " : "", nearest ? nearest->name + 2 : "", nearest ? "?" : "");
    return NULL;
}

static const char *keep_unquoted(arena *memory, const char *value)
{
    char *kept = arena_copy_text(memory, value);
    size_t length = strlen(kept);
    if (length < 2 || (kept[0] != '"' && kept[0] != '\'') || kept[length - 1] != kept[0])
        return kept;
    kept[length - 1] = '\0';
    return kept + 1;
}

static bool apply_entry(config_reader *reader, const char *key, const char *value)
{
    const flag *setting = find_setting(key, reader->why);
    if (!setting)
        return false;
    options *target = reader->earlier.has[setting - flags] ? &reader->overridden : reader->parsed;
    reader->given->has[setting - flags] = true;
    return flag_parse(setting, keep_unquoted(&reader->parsed->memory, value), target,
                      reader->why) ||
           failure_within(reader->why, setting->name + 2);
}

static int on_entry(void *context, const char *section, const char *key, const char *value)
{
    (void)section; // headings are for the reader
    config_reader *reader = context;
    reader->has_failed = !apply_entry(reader, key, value);
    return !reader->has_failed;
}

/// Returns the line of the first error, or 0.
static int parse_entries(const char *text, config_reader *reader)
{
    static char comment_marks[] = "#;";
    ini_allow_multiline = false;
    ini_inline_comment_prefixes = comment_marks;
    ini_stop_on_first_error = true;
    ini_use_stack = false;
    ini_initial_alloc = ini_max_line = MAX_CONFIG_SIZE + 3;
    int line = ini_parse_string(text, on_entry, reader);
    if (line != 0 && !reader->has_failed)
        fail(reader->why, FAILURE_INVALID, "expected NAME = VALUE, as in listen = 127.0.0.1:8080");
    return line;
}

static bool apply_file(options *parsed, flag_set *given, failure *why)
{
    buffer text = {0};
    config_reader reader = {.parsed = parsed, .earlier = *given, .given = given, .why = why};
    bool ok = read_any_text_file(parsed->config, MAX_CONFIG_SIZE, &text, why);
    buffer_append_byte(&text, '\0');
    if (ok && strlen(text.data) < text.size - 1)
        ok = fail(why, FAILURE_INVALID, "the file is not text");
    int line = ok ? parse_entries(text.data, &reader) : 0;
    buffer_free(&text);
    if (ok && line == 0)
        return true;
    failure_text cause = failure_describe(why);
    return ok ? fail(why, FAILURE_INVALID, "%s:%d: %s", parsed->config, line, cause.text)
              : fail(why, FAILURE_INVALID, "%s: %s", parsed->config, cause.text);
}

bool config_apply(options *parsed, flag_set *given, failure *why)
{
    return apply_environment(parsed, given, why) &&
           (!parsed->config || apply_file(parsed, given, why));
}
