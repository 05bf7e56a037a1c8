#include "cli/options.h"

#include "base/text.h"
#include "cli/actions.h"
#include "cli/grammar.h"
#include "host/directory.h"
#include "net/daemon.h"

static bool refuse_flag(const subcommand *chosen, span name, failure *why)
{
    for (const flag *each = flags; each->name; each++) {
        if ((each->taken_by & chosen->bit) && typo_distance(name, each->name) < SIZE_MAX)
            return fail(why, FAILURE_INVALID, "%s has no option %s; did you mean %s?", chosen->name,
                        excerpt_of(name).text, each->name);
    }
    return fail(why, FAILURE_INVALID, "%s has no option %s", chosen->name, excerpt_of(name).text);
}

static bool set_flag(options *parsed, const flag *given, const char *value, failure *why)
{
    void *member = (char *)parsed + given->offset;
    if (!value != !given->value_name)
        return fail(why, FAILURE_INVALID, "%s %s", given->name,
                    value ? "takes no value" : "needs a value");
    if (value)
        return given->parse(value, member, why) || failure_within(why, given->name);
    *(bool *)member = true;
    return true;
}

/// Reads `--name`, `--name=value` or `--name value`, and leaves `*at` on the last word that it
/// took.
static bool parse_flag(options *parsed, char ***at, uint64_t *seen, failure *why)
{
    span name = {**at, strcspn(**at, "=")};
    const char *value = name.data[name.size] ? name.data + name.size + 1 : NULL;
    for (const flag *each = flags; each->name; each++) {
        if (!span_is(name, each->name) || !(each->taken_by & parsed->subcommand->bit))
            continue;
        if (each->value_name && !value && (*at)[1] && strncmp((*at)[1], "--", 2) != 0)
            value = *++*at;
        *seen |= UINT64_C(1) << (each - flags);
        return set_flag(parsed, each, value, why);
    }
    return refuse_flag(parsed->subcommand, name, why);
}

static bool check_complete(const options *parsed, uint64_t seen, failure *why)
{
    const subcommand *chosen = parsed->subcommand;
    if (chosen->needs && !parsed->operands[0])
        return fail(why, FAILURE_INVALID, "%s needs %s", chosen->name, chosen->needs);
    for (const flag *each = flags; each->name; each++) {
        if ((each->needed_by & chosen->bit) && !(seen >> (each - flags) & 1))
            return fail(why, FAILURE_INVALID, "%s needs %s %s", chosen->name, each->name,
                        each->value_name);
    }
    return true;
}

static bool parse_words(options *parsed, char **words, failure *why)
{
    uint64_t seen = 0;
    size_t operands = 0;
    bool flags_ended = false;
    for (char **at = words; *at; at++) {
        if (!flags_ended && strcmp(*at, "--") == 0) {
            flags_ended = true;
        } else if (!flags_ended && (*at)[0] == '-' && (*at)[1]) {
            if (!parse_flag(parsed, &at, &seen, why))
                return false;
        } else if (operands < parsed->subcommand->most_operands) {
            parsed->operands[operands++] = *at;
        } else {
            return fail(why, FAILURE_INVALID, "\"%s\" is one argument too many for %s",
                        excerpt_of(span_of(*at)).text, parsed->subcommand->name);
        }
    }
    return check_complete(parsed, seen, why);
}

static bool has_word(char **words, const char *word)
{
    for (; *words && strcmp(*words, "--") != 0; words++) {
        if (strcmp(*words, word) == 0)
            return true;
    }
    return false;
}

/// `word` is NULL if there was none.
static bool refuse_first_word(const char *word, failure *why)
{
    buffer names = {0};
    for (const subcommand *each = subcommands; each->name; each++) {
        if (each->help)
            buffer_printf(&names, "%s%s", names.size ? ", " : "", each->name);
    }
    if (word)
        fail(why, FAILURE_INVALID, "no command \"%s\" (the commands are %s)",
             excerpt_of(span_of(word)).text, names.data);
    else
        fail(why, FAILURE_INVALID, "name a command: %s", names.data);
    buffer_free(&names);
    return false;
}

bool options_parse(options *parsed, int count, char **arguments, failure *why)
{
    *parsed = (options){
        .address = {"127.0.0.1", 8080},
        .peer_timeout = DEFAULT_PEER_TIMEOUT,
        .world = DEFAULT_WORLD,
        .rate = DEFAULT_SNAPSHOT_RATE,
    };
    if (count < 2)
        return refuse_first_word(NULL, why);
    char **words = arguments + 1;
    for (const subcommand *each = subcommands; each->name; each++) {
        if (strcmp(words[0], each->name) == 0)
            parsed->subcommand = each;
    }
    if (has_word(words, "--help") || has_word(words, "-h") || strcmp(words[0], "help") == 0)
        parsed->action = print_help;
    else if (has_word(words, "--version"))
        parsed->action = print_version;
    if (parsed->action)
        return true;
    if (!parsed->subcommand)
        return refuse_first_word(words[0], why);
    parsed->action = parsed->subcommand->action;
    return parse_words(parsed, words + 1, why);
}
