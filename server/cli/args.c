#include "cli/args.h"

#include "base/text.h"
#include "cli/cluster.h"
#include "cli/config.h"

static bool refuse_flag(const subcommand *chosen, span name, failure *why)
{
    const flag *nearest = find_nearest_flag(name, chosen->bit, false);
    if (nearest)
        return fail(why, FAILURE_INVALID, "%s has no option %s; did you mean %s?", chosen->name,
                    excerpt_of(name).text, nearest->name);
    return fail(why, FAILURE_INVALID, "%s has no option %s", chosen->name, excerpt_of(name).text);
}

static bool set_flag(options *parsed, const flag *given, const char *value, failure *why)
{
    if (!value != !given->value_name)
        return fail(why, FAILURE_INVALID, "%s %s", given->name,
                    value ? "takes no value" : "needs a value");
    return flag_parse(given, value ? value : "true", parsed, why) ||
           failure_within(why, given->name);
}

/// Reads `--name`, `--name=value` or `--name value`, and leaves `*at` on the last word that it
/// took.
static bool parse_flag(options *parsed, char ***at, flag_set *seen, failure *why)
{
    span name = {**at, strcspn(**at, "=")};
    const char *value = name.data[name.size] ? name.data + name.size + 1 : NULL;
    for (const flag *each = flags; each->name; each++) {
        if (!span_is(name, each->name) || !(each->taken_by & parsed->subcommand->bit))
            continue;
        if (each->value_name && !value && (*at)[1] && strncmp((*at)[1], "--", 2) != 0)
            value = *++*at;
        seen->has[each - flags] = true;
        return set_flag(parsed, each, value, why);
    }
    return refuse_flag(parsed->subcommand, name, why);
}

/// Fills in what follows from several flags together.
static void derive_options(options *parsed, const flag_set *seen)
{
    if (parsed->subcommand->bit == SERVE && !parsed->operands[0])
        parsed->operands[0] = parsed->scene;
    if (parsed->share && !parsed->listen.host[0])
        parsed->listen = (authority){"0.0.0.0", parsed->net.address.port};
    if (parsed->listen.host[0])
        parsed->net.address = parsed->listen;
    for (const flag *each = flags; each->name; each++) {
        if (each->offset == offsetof(options, anonymous))
            parsed->names_anonymous = seen->has[each - flags];
    }
}

static bool check_cluster_use(const options *parsed, const flag_set *seen, failure *why)
{
    if (parsed->subcommand->bit & CLUSTER)
        return check_cluster_support(parsed->subcommand->name, why);
    for (const flag *each = flags; each->name; each++) {
        if (seen->has[each - flags] && each->offset >= offsetof(options, cluster) &&
            each->offset < offsetof(options, cluster) + sizeof parsed->cluster)
            return check_cluster_support(each->name, why);
    }
    return true;
}

static bool check_storage(const options *parsed, failure *why)
{
    const subcommand *chosen = parsed->subcommand;
    bool is_clustered = parsed->cluster.servers != NULL;
    if ((chosen->bit & TOKEN) && !parsed->data && !is_clustered)
        return fail(why, FAILURE_INVALID, "%s needs --data DIR or --cluster URLS", chosen->name);
    if ((chosen->bit & (SERVE | TOKEN)) && parsed->data && is_clustered)
        return fail(why, FAILURE_INVALID,
                    "give --data or --cluster, not both; rotorwire cluster import copies a folder");
    return chosen->bit != SERVE || !parsed->record || !is_clustered ||
           fail(why, FAILURE_INVALID, "--record cannot follow a world through a cluster");
}

static bool check_complete(const options *parsed, const flag_set *seen, failure *why)
{
    const subcommand *chosen = parsed->subcommand;
    if (chosen->least_operands > 0 && !parsed->operands[chosen->least_operands - 1])
        return fail(why, FAILURE_INVALID, "%s needs %s", chosen->name, chosen->needs);
    for (const flag *each = flags; each->name; each++) {
        if ((each->needed_by & chosen->bit) && !seen->has[each - flags])
            return fail(why, FAILURE_INVALID, "%s needs %s %s", chosen->name, each->name,
                        each->value_name);
    }
    return !parsed->net.certificate == !parsed->net.key ||
           fail(why, FAILURE_INVALID, "give both --tls-cert and --tls-key, or neither");
}

static bool parse_words(options *parsed, char **words, failure *why)
{
    flag_set seen = {0};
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
    if (!config_apply(parsed, &seen, why))
        return false;
    derive_options(parsed, &seen);
    return check_cluster_use(parsed, &seen, why) && check_complete(parsed, &seen, why) &&
           check_storage(parsed, why);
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
    if (word && strcmp(word, "token") == 0)
        fail(why, FAILURE_INVALID, "token needs create, list or revoke");
    else if (word && strcmp(word, "cluster") == 0)
        fail(why, FAILURE_INVALID, "cluster needs status, drain, move, import or export");
    else if (word)
        fail(why, FAILURE_INVALID, "no command \"%s\" (the commands are %s)",
             excerpt_of(span_of(word)).text, names.data);
    else
        fail(why, FAILURE_INVALID, "name a command: %s", names.data);
    buffer_free(&names);
    return false;
}

static const subcommand *find_subcommand(char **words, char ***rest)
{
    for (const subcommand *each = subcommands; each->name; each++) {
        span first = {each->name, strcspn(each->name, " ")};
        const char *second = each->name[first.size] ? each->name + first.size + 1 : NULL;
        if (span_is(first, words[0]) && (!second || span_is(span_of(words[1]), second))) {
            *rest = words + (second ? 2 : 1);
            return each;
        }
    }
    return NULL;
}

bool options_parse(options *parsed, int count, char **arguments, failure *why)
{
    *parsed = default_options();
    if (count < 2)
        return refuse_first_word(NULL, why);
    char **words = arguments + 1;
    char **rest = NULL;
    parsed->subcommand = find_subcommand(words, &rest);
    if (has_word(words, "--help") || has_word(words, "-h") || strcmp(words[0], "help") == 0)
        parsed->action = print_help;
    else if (has_word(words, "--version"))
        parsed->action = print_version;
    if (parsed->action)
        return true;
    if (!parsed->subcommand)
        return refuse_first_word(words[0], why);
    parsed->action = parsed->subcommand->action;
    return parse_words(parsed, rest, why);
}

void options_free(options *parsed)
{
    arena_free(&parsed->memory);
}
