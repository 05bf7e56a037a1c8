#include "cli/commands.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/cluster.h"
#include "cli/io.h"
#include "room/registry.h"
#include "store/token_file.h"

/// Does something with the tokens of the folder or the cluster, and reports a failure.
static bool with_tokens(const options *given,
                        bool (*use)(const options *given, token_store *tokens, failure *why))
{
    failure why;
    cluster_handle shared = {0};
    if (!given->data)
        open_cluster(given, NULL, &shared, &why);
    token_store *tokens = given->data ? token_file_open(given->data) : shared.tokens;
    bool ok = tokens && use(given, tokens, &why);
    token_store_close(tokens);
    close_cluster(&shared);
    return ok || report(given->data ? given->data : "rotorwire", &why);
}

static bool describe_token(const options *given, token *made, failure *why)
{
    *made = (token){.role = given->role};
    snprintf(made->world, sizeof made->world, "%s", span_of(given->world).data);
    snprintf(made->label, sizeof made->label, "%s", span_of(given->label).data);
    if (given->world && !check_world_name(given->world, why)) {
        snprintf(why->place, sizeof why->place, "--world");
        return false;
    }
    return utf8_is_valid(span_of(made->label)) || fail_field(why, "--label", "must be UTF-8");
}

static bool add_token(const options *given, token_store *tokens, failure *why)
{
    token made;
    token_secret secret;
    if (!describe_token(given, &made, why) || !token_mint(&made, &secret, why) ||
        !tokens->type->put(tokens, (token_list){&made, 1}, why))
        return false;
    puts(secret.text);
    fprintf(stderr, "Its id is %s. The token itself cannot be shown again.\n",
            token_id_of(&made.digest).text);
    return true;
}

bool create_token(const options *given)
{
    failure why;
    return describe_token(given, &(token){0}, &why) ? with_tokens(given, add_token)
                                                    : report("rotorwire", &why);
}

/// A mistyped folder must not pass for one without tokens.
static bool read_tokens(const options *given, token_store *tokens, token_list *all, failure *why)
{
    *all = (token_list){0};
    if (given->data && access(given->data, F_OK) != 0)
        return fail(why, FAILURE_INVALID, "cannot open the folder: %s", strerror(errno));
    return tokens->type->read(tokens, all, why);
}

static int by_age(const void *a, const void *b)
{
    const token *one = a;
    const token *other = b;
    return one->created != other->created
               ? (one->created > other->created) * 2 - 1
               : memcmp(&one->digest, &other->digest, sizeof one->digest);
}

static excerpt format_time(int64_t seconds)
{
    excerpt text = {"-"};
    time_t moment = (time_t)seconds;
    struct tm calendar;
    if (seconds != 0 && gmtime_r(&moment, &calendar))
        strftime(text.text, sizeof text.text, "%Y-%m-%dT%H:%M:%SZ", &calendar);
    return text;
}

/// The label, and after it what only a token that was made over the socket has.
static buffer describe_terms(const token *entry)
{
    buffer text = {0};
    buffer_printf(&text, "%s", entry->label);
    if (entry->seat[0])
        buffer_printf(&text, "%s(seat %s)", text.size ? " " : "", entry->seat);
    if (entry->expires)
        buffer_printf(&text, "%s(until %s)", text.size ? " " : "",
                      format_time(entry->expires).text);
    return text;
}

static void print_tokens(token_list all)
{
#define COLUMNS "%-12s  %-6s  %-12s  %-20s  %-20s  %s\n"
    printf(COLUMNS, "ID", "ROLE", "WORLD", "CREATED", "REVOKED", "LABEL");
    if (all.count > 0)
        qsort(all.items, all.count, sizeof(token), by_age);
    for (size_t i = 0; i < all.count; i++) {
        const token *each = &all.items[i];
        buffer notes = describe_terms(each);
        char label[4 * (sizeof each->label + sizeof each->seat) + sizeof(excerpt)];
        copy_printable(label, sizeof label, buffer_span(&notes));
        buffer_free(&notes);
        printf(COLUMNS, token_id_of(&each->digest).text, role_names[each->role],
               each->world[0] ? each->world : "*", format_time(each->created).text,
               format_time(each->revoked).text, label);
    }
}

static bool show_tokens(const options *given, token_store *tokens, failure *why)
{
    token_list all;
    bool ok = read_tokens(given, tokens, &all, why);
    if (ok)
        print_tokens(all);
    free(all.items);
    return ok;
}

bool list_tokens(const options *given)
{
    return with_tokens(given, show_tokens);
}

/// The message does not repeat the name, which may be a mistyped secret.
static bool revoke_named(token_store *tokens, token_list all, const char *name, failure *why)
{
    token_digest digest = token_digest_of(span_of(name));
    for (size_t i = 0; i < all.count; i++) {
        token *each = &all.items[i];
        if (strcmp(name, token_id_of(&each->digest).text) != 0 &&
            memcmp(&digest, &each->digest, sizeof digest) != 0)
            continue;
        if (each->revoked)
            return true;
        each->revoked = time(NULL);
        return tokens->type->put(tokens, (token_list){each, 1}, why);
    }
    return fail(why, FAILURE_NOT_FOUND, "no such token; `rotorwire token list` shows their ids");
}

static bool revoke_given(const options *given, token_store *tokens, failure *why)
{
    token_list all;
    bool ok =
        read_tokens(given, tokens, &all, why) && revoke_named(tokens, all, given->operands[0], why);
    free(all.items);
    return ok;
}

bool revoke_token(const options *given)
{
    return with_tokens(given, revoke_given);
}
