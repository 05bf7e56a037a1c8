/// The targets `config`, a config file, and `address`, the text of an option or of a header.
#include <stdlib.h>

#include "cli/args.h"
#include "cli/option_table.h"
#include "fuzz.h"
#include "net/ip.h"

static void run_config(span input)
{
    char *words[] = {"rotorwire", "serve", "scene.json", "--config", (char *)as_file(input), NULL};
    options parsed;
    failure why;
    if (options_parse(&parsed, COUNT_OF(words) - 1, words, &why))
        require_same(span_of(words[2]), span_of(parsed.operands[0]), "the command line wins");
    else
        require_explained(&why);
    options_free(&parsed);
}

static void seed_configs(void)
{
    static const char *const values[] = {"1", "true", "'2 MiB' # c", "[::1]:80, 10.0.0.0/8",
                                         "https://a.example"};
    each_file("packaging/rotorwire.conf.in", sow);
    for (const flag *each = flags; each->name; each++) {
        for (size_t i = 0; (each->taken_by & SERVE) && i < COUNT_OF(values); i++) {
            buffer line = {0};
            buffer_printf(&line, "%s = %s\r\n", each->name + strlen("--"), values[i]);
            sow(buffer_span(&line));
            buffer_free(&line);
        }
    }
}

const fuzz_target config_target = {"config", run_config, .seed = seed_configs};

static void read_authority(const char *text)
{
    authority parsed, again;
    if (!authority_parse(text, &parsed) || parsed.port == NO_PORT)
        return;
    authority_text spelled = authority_format(&parsed);
    REQUIRE(authority_parse(spelled.text, &again) && again.port == parsed.port &&
                strcmp(again.host, parsed.host) == 0,
            "%s does not read back", spelled.text);
    authority_is_loopback(&parsed);
}

static void read_origin(const char *text)
{
    authority_text spelled, again;
    if (origin_parse(text, &spelled))
        REQUIRE(origin_parse(spelled.text, &again) && strcmp(spelled.text, again.text) == 0,
                "%s does not read back", spelled.text);
}

static void read_network(span text)
{
    ip_range_list one = {.count = 1};
    if (ip_range_parse(text, one.items))
        REQUIRE(ip_ranges_contain(&one, &one.items[0].start), "a network lacks its own address");
}

static void read_forwarded_for(span text)
{
    ip_range_list proxies = {.count = 1};
    ip_address proxy, stranger;
    REQUIRE(ip_range_parse(span_of("10.0.0.0/8"), proxies.items) &&
                ip_parse(span_of("10.0.0.1"), &proxy) && ip_parse(span_of("192.0.2.1"), &stranger),
            "a plain address is refused");
    forwarded_client(proxy, text, &proxies);
    ip_address believed = forwarded_client(stranger, text, &proxies);
    REQUIRE(memcmp(&believed, &stranger, sizeof believed) == 0, "a stranger's claim is believed");
}

static void run_address(span input)
{
    char *text = strndup(input.data, input.size);
    url link;
    url_parse(text, &link);
    read_authority(text);
    read_origin(text);
    host_is_allowed(text, true);
    origin_is_allowed(text, "localhost:8080");
    read_network(input);
    read_forwarded_for(input);
    free(text);
}

static void seed_addresses(void)
{
    static const char *const seeds[] = {
        "localhost:8080",        "[::1]:0",       "http://localhost:8080",
        "wss://A.example/a/ws?", "2001:db8::/32", "192.0.2.7:99, [2001:db8::1], 10.1.2.3",
    };
    for (size_t i = 0; i < COUNT_OF(seeds); i++)
        sow(span_of(seeds[i]));
}

const fuzz_target address_target = {"address", run_address, .seed = seed_addresses};
