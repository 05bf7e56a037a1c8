#include "support.h"

#include "net/address.h"

TEST(a_loopback_daemon_answers_only_to_loopback_names)
{
    assert_true(host_is_allowed("127.0.0.1:8080", true));
    assert_true(host_is_allowed("LocalHost:8080", true));
    assert_true(host_is_allowed("[::1]:8080", true));
    assert_false(host_is_allowed("192.0.2.1:8080", true));
    assert_false(host_is_allowed("localhost.example:8080", true));
    assert_false(host_is_allowed("127.0.0.1.example", true));
    assert_false(host_is_allowed("localhost:8080@example", true));
    assert_false(host_is_allowed("", true));
}

TEST(an_open_daemon_answers_to_addresses_but_not_to_foreign_names)
{
    assert_true(host_is_allowed("192.0.2.1:8080", false));
    assert_true(host_is_allowed("[2001:db8::1]", false));
    assert_false(host_is_allowed("rebound.example:8080", false));
}

TEST(only_the_daemons_own_pages_are_allowed_origins)
{
    assert_true(origin_is_allowed("http://127.0.0.1:8080", "127.0.0.1:8080"));
    assert_true(origin_is_allowed("http://localhost:8080", "127.0.0.1:8080"));
    assert_false(origin_is_allowed("http://127.0.0.1:8081", "127.0.0.1:8080"));
    assert_false(origin_is_allowed("http://127.0.0.1", "127.0.0.1:8080"));
    assert_false(origin_is_allowed("http://foreign.example:8080", "127.0.0.1:8080"));
    assert_false(origin_is_allowed("null", "127.0.0.1:8080"));
    assert_false(origin_is_allowed("", "127.0.0.1:8080"));
}

TEST(a_printed_address_can_be_pasted)
{
    authority parsed;
    assert_true(authority_parse_url("http://[::1]:80/", &parsed));
    assert_string_equal(authority_format(&parsed).text, "[::1]:80");
    assert_true(authority_parse_url("ws://localhost:1/ws", &parsed));
    assert_string_equal(authority_format(&parsed).text, "localhost:1");
    assert_false(authority_parse_url("localhost:65536", &parsed));
    assert_false(authority_parse_url("https://localhost:1", &parsed));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loopback_daemon_answers_only_to_loopback_names),
        cmocka_unit_test(an_open_daemon_answers_to_addresses_but_not_to_foreign_names),
        cmocka_unit_test(only_the_daemons_own_pages_are_allowed_origins),
        cmocka_unit_test(a_printed_address_can_be_pasted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
