#include "cli/flag.h"

#include <ctype.h>
#include <inttypes.h>
#include <rotorwire/rotorwire.h>
#include <stdio.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "net/address.h"
#include "net/ip.h"
#include "proto/number.h"

typedef struct unit {
    const char *name;
    uint64_t worth;
} unit;

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

static const unit units_of_time[] = {{"s", 1},    {"m", 60},    {"min", 60},
                                     {"h", 3600}, {"d", 86400}, {0}};
static const unit units_of_size[] = {{"B", 1},     {"bytes", 1}, {"K", KIB},
                                     {"KiB", KIB}, {"M", MIB},   {"MiB", MIB},
                                     {"G", GIB},   {"GiB", GIB}, {0}};

static bool refuse(failure *why, const char *expectation, span value)
{
    return fail(why, FAILURE_INVALID, "must be %s, but is \"%s\"", expectation,
                excerpt_of(value).text);
}

static bool parse_switch(const flag *given, const char *value, void *member, failure *why)
{
    (void)given;
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(value, words[i]) == 0) {
            *(bool *)member = i % 2;
            return true;
        }
    }
    return refuse(why, "true or false", span_of(value));
}

/// `bare` is the worth of a number without a unit.
static bool read_amount(const char *value, const unit *units, uint64_t bare, uint64_t *amount)
{
    span number = span_of(value);
    while (number.size > 0 && isalpha((unsigned char)value[number.size - 1]))
        number.size--;
    const char *name = value + number.size;
    uint64_t worth = name[0] ? 0 : bare;
    for (; units && units->name; units++)
        worth = strcasecmp(name, units->name) == 0 ? units->worth : worth;
    return worth > 0 && parse_unsigned(take_first_item(&number), amount) && !strchr(value, ',') &&
           !__builtin_mul_overflow(*amount, worth, amount);
}

static bool parse_in_range(const flag *given, const char *value, const unit *units,
                           uint32_t *member, failure *why)
{
    uint64_t amount = 0;
    if (!read_amount(value, units, 1, &amount) || amount < given->least || amount > given->most)
        return fail(why, FAILURE_INVALID,
                    "must be from %" PRIu64 " to %" PRIu64 "%s, but is \"%s\"", given->least,
                    given->most, units ? " seconds, as 90, 15m or 2h" : "",
                    excerpt_of(span_of(value)).text);
    *member = (uint32_t)amount;
    return true;
}

static bool parse_number(const flag *given, const char *value, void *member, failure *why)
{
    return parse_in_range(given, value, NULL, member, why);
}

static bool parse_duration(const flag *given, const char *value, void *member, failure *why)
{
    return parse_in_range(given, value, units_of_time, member, why);
}

static bool parse_dimension(const flag *given, const char *value, void *member, failure *why)
{
    (void)given;
    flag ranged = {.least = RW_MIN_DIMENSION, .most = rw_highest_dimension()};
    return parse_number(&ranged, value, member, why);
}

static bool read_size(const flag *given, const char *value, uint64_t bare, uint64_t *bytes,
                      failure *why)
{
    return (read_amount(value, units_of_size, bare, bytes) && *bytes >= given->least &&
            *bytes <= given->most) ||
           fail(why, FAILURE_INVALID, "must be from %s to %s, as 64K, 16M or 2G, but is \"%s\"",
                size_in_words(given->least).text, size_in_words(given->most).text,
                excerpt_of(span_of(value)).text);
}

static bool parse_size(const flag *given, const char *value, void *member, failure *why)
{
    return read_size(given, value, 1, member, why);
}

static bool parse_size_in_mib(const flag *given, const char *value, void *member, failure *why)
{
    uint64_t bytes = 0;
    bool ok = read_size(given, value, MIB, &bytes, why);
    *(uint32_t *)member = (uint32_t)(bytes / MIB);
    return ok;
}

static bool parse_count(const flag *given, const char *value, void *member, failure *why)
{
    (void)given;
    return parse_unsigned(span_of(value), member) ||
           refuse(why, "a whole number that is not negative", span_of(value));
}

static bool parse_choice(const flag *given, const char *value, void *member, failure *why)
{
    buffer all = {0};
    const char *const *choices = given->choices;
    for (unsigned i = (unsigned)given->least; choices[i]; i++) {
        if (strcasecmp(value, choices[i]) == 0) {
            memcpy(member, &i, sizeof i);
            buffer_free(&all);
            return true;
        }
        const char *joint = choices[i + 1] ? ", " : " or ";
        buffer_printf(&all, "%s%s", all.size ? joint : "", choices[i]);
    }
    refuse(why, all.data, span_of(value));
    buffer_free(&all);
    return false;
}

static bool parse_text(const flag *given, const char *value, void *member, failure *why)
{
    *(const char **)member = value;
    return (value[0] || fail(why, FAILURE_INVALID, "must not be empty")) &&
           (given->most == 0 || check_size(why, "", strlen(value), given->most));
}

static bool parse_output_file(const flag *given, const char *value, void *member, failure *why)
{
    return strcmp(value, "-") != 0 ? parse_text(given, value, member, why)
                                   : refuse(why, "a file's name", span_of(value));
}

static bool parse_secret(const flag *given, const char *value, void *member, failure *why)
{
    for (const char *each = value; *each; each++) {
        if (!isalnum((unsigned char)*each) && *each != '_')
            return fail(why, FAILURE_INVALID, "must be a token: letters, digits and \"_\" alone");
    }
    if (strlen(value) < given->least)
        return fail(why, FAILURE_INVALID, "must have at least %" PRIu64 " characters",
                    given->least);
    return parse_text(given, value, member, why);
}

static bool parse_listen(const flag *given, const char *value, void *member, failure *why)
{
    (void)given;
    authority *parsed = member;
    struct sockaddr_storage address;
    if (!authority_parse(value, parsed) || parsed->port == NO_PORT)
        return refuse(why, "HOST:PORT, as in 127.0.0.1:8080 or [::1]:0", span_of(value));
    return authority_to_socket_address(parsed, &address) ||
           refuse(why, "an IP address or localhost, and a port", span_of(value));
}

static bool parse_server(const flag *given, const char *value, void *member, failure *why)
{
    (void)given;
    url *parsed = member;
    span without_token = {value, strcspn(value, "?#")};
    return (url_parse(value, parsed) && parsed->server.port > 0) ||
           refuse(
               why,
               "HOST:PORT, http://HOST:PORT or wss://HOST:PORT, with no space in any path or query",
               without_token);
}

static bool read_host(const char *text, authority_text *spelled)
{
    authority parsed;
    if (!authority_parse(text, &parsed) || parsed.port != NO_PORT)
        return false;
    snprintf(spelled->text, sizeof spelled->text, "%s", parsed.host);
    return true;
}

static bool parse_names(const char *value, name_list *list,
                        bool (*read)(const char *, authority_text *), const char *expectation,
                        failure *why)
{
    for (span rest = span_of(value); rest.size > 0; list->count++) {
        if (!check_count(why, "", list->count + 1, MAX_NAMES))
            return false;
        span item = take_first_item(&rest);
        authority_text typed;
        snprintf(typed.text, sizeof typed.text, "%.*s", (int)item.size, item.data);
        if (span_is(item, "*"))
            list->items[list->count] = typed;
        else if (!read(typed.text, &list->items[list->count]))
            return refuse(why, expectation, item);
    }
    return true;
}

static bool parse_hosts(const flag *given, const char *value, void *member, failure *why)
{
    (void)given;
    return parse_names(value, member, read_host, "names without ports, as example.org", why);
}

static bool parse_origins(const flag *given, const char *value, void *member, failure *why)
{
    (void)given;
    return parse_names(value, member, origin_parse, "origins, as https://example.org", why);
}

static bool parse_networks(const flag *given, const char *value, void *member, failure *why)
{
    (void)given;
    ip_range_list *list = member;
    for (span rest = span_of(value); rest.size > 0; list->count++) {
        span item = take_first_item(&rest);
        if (!check_count(why, "", list->count + 1, MAX_IP_RANGES))
            return false;
        if (!ip_range_parse(item, &list->items[list->count]))
            return refuse(why, "addresses or ranges, as 127.0.0.1 or 10.0.0.0/8", item);
    }
    return true;
}

static void show_number(const void *member, buffer *out)
{
    if (*(const uint32_t *)member)
        buffer_printf(out, "%" PRIu32, *(const uint32_t *)member);
}

static void show_size(const void *member, buffer *out)
{
    buffer_append_text(out, size_in_words(*(const uint64_t *)member).text);
}

const value_kind a_switch = {.parse = parse_switch};
const value_kind a_number = {.parse = parse_number, .show = show_number};
const value_kind a_duration = {.parse = parse_duration, .show = show_number};
const value_kind a_dimension = {.parse = parse_dimension};
const value_kind a_size = {.parse = parse_size, .show = show_size};
const value_kind a_size_in_mib = {.parse = parse_size_in_mib};
const value_kind a_count = {.parse = parse_count};
const value_kind a_choice = {.parse = parse_choice};
const value_kind a_text = {.parse = parse_text};
const value_kind an_output_file = {.parse = parse_output_file};
const value_kind a_secret = {.parse = parse_secret};
const value_kind a_listen_address = {.parse = parse_listen};
const value_kind a_server_address = {.parse = parse_server};
const value_kind some_hosts = {.parse = parse_hosts};
const value_kind some_origins = {.parse = parse_origins};
const value_kind some_networks = {.parse = parse_networks};
