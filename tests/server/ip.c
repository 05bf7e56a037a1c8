#include "support.h"

#include <stdio.h>

#include "net/ip.h"

static ip_address ip(const char *text)
{
    ip_address parsed;
    assert_true(ip_parse(span_of(text), &parsed));
    return parsed;
}

static bool contains(const char *range, const char *address)
{
    ip_range_list list = {.count = 1};
    assert_true(ip_range_parse(span_of(range), &list.items[0]));
    ip_address sought = ip(address);
    return ip_ranges_contain(&list, &sought);
}

static ip_text dotted(uint32_t bits)
{
    ip_text result;
    snprintf(result.text, sizeof result.text, "%u.%u.%u.%u", bits >> 24, bits >> 16 & 255,
             bits >> 8 & 255, bits & 255);
    return result;
}

TEST(a_range_holds_the_addresses_that_share_its_first_bits)
{
    uint64_t seed = 9;
    for (unsigned bits = 0; bits <= 32; bits++) {
        uint32_t start = (uint32_t)next_random(&seed);
        char range[64];
        snprintf(range, sizeof range, "%s/%u", dotted(start).text, bits);
        for (unsigned flipped = 0; flipped < 32; flipped++)
            assert_int_equal(contains(range, dotted(start ^ 0x80000000U >> flipped).text),
                             flipped >= bits);
    }
    assert_true(contains("2001:db8::/33", "2001:db8:7fff::1"));
    assert_false(contains("2001:db8::/33", "2001:db8:8000::1"));
    assert_true(contains("192.0.2.1", "::ffff:192.0.2.1"));
    assert_false(contains("0.0.0.0/0", "2001:db8::1"));
}

TEST(a_mistyped_range_is_refused)
{
    static const char *const texts[] = {"",       "/8",       "10.0.0.0/", "10.0.0.0/33",
                                        "::/129", "10.0.0/8", "localhost", "10.0.0.0/-1"};
    ip_range parsed;
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        assert_false(ip_range_parse(span_of(texts[i]), &parsed));
}

static void assert_client(const char *peer, const char *forwarded_for, const char *expected)
{
    ip_range_list trusted = {.count = 1};
    ip_range_parse(span_of("10.0.0.0/8"), &trusted.items[0]);
    ip_address client = forwarded_client(ip(peer), span_of(forwarded_for), &trusted);
    assert_string_equal(ip_format(&client).text, expected);
}

TEST(only_what_trusted_proxies_wrote_is_believed)
{
    assert_client("192.0.2.1", "192.0.2.2", "192.0.2.1");
    assert_client("10.0.0.1", "192.0.2.3, 192.0.2.2", "192.0.2.2");
    assert_client("10.0.0.1", "10.0.0.3,192.0.2.2 , 10.0.0.2", "192.0.2.2");
    assert_client("10.0.0.1", "192.0.2.2:4711", "192.0.2.2");
    assert_client("10.0.0.1", "[2001:db8::1]:4711", "2001:db8::1");
    assert_client("10.0.0.1", "192.0.2.2, unknown", "10.0.0.1");
    assert_client("10.0.0.1", "", "10.0.0.1");
}

TEST(an_ipv6_prefix_counts_as_one_address)
{
    ip_counts counted = {0};
    ip_address all[] = {ip("2001:db8:0:1::1"), ip("2001:db8:0:1:8000::"), ip("2001:db8::1"),
                        ip("192.0.2.1"), ip("192.0.2.2")};
    size_t expected[] = {2, 2, 1, 1, 1};
    for (size_t i = 0; i < 5; i++)
        ip_counts_add(&counted, &all[i]);
    for (size_t i = 0; i < 5; i++)
        assert_int_equal(ip_counts_get(&counted, &all[i]), expected[i]);
    for (size_t i = 0; i < 5; i++)
        ip_counts_remove(&counted, &all[i]);
    assert_int_equal(counted.total, 0);
    assert_int_equal(map_count(&counted.by_address), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_range_holds_the_addresses_that_share_its_first_bits),
        cmocka_unit_test(a_mistyped_range_is_refused),
        cmocka_unit_test(only_what_trusted_proxies_wrote_is_believed),
        cmocka_unit_test(an_ipv6_prefix_counts_as_one_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
