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

static void assert_url(const char *text, const char *server, bool secure, const char *folder)
{
    url parsed;
    assert_true(url_parse(text, &parsed));
    assert_string_equal(authority_format(&parsed.server).text, server);
    assert_int_equal(parsed.secure, secure);
    assert_string_equal(parsed.folder, folder);
}

TEST(a_printed_address_can_be_pasted)
{
    assert_url("http://[::1]:80/", "[::1]:80", false, "/");
    assert_url("ws://localhost:1/ws", "localhost:1", false, "/");
    assert_url("localhost:1", "localhost:1", false, "/");
    assert_url("HTTPS://Example.org/lab/?world=a/b#c/d", "example.org:443", true, "/lab/");
    assert_url("wss://example.org:8443/lab/ws", "example.org:8443", true, "/lab/");
    url parsed;
    assert_false(url_parse("localhost:65536", &parsed));
    assert_false(url_parse("[[,,]:4", &parsed));
    assert_false(url_parse("a\r\nb:4", &parsed));
    assert_false(url_parse("ftp://localhost:1", &parsed));
    assert_false(url_parse("http://localhost/a\r\nb/", &parsed));
}

TEST(equal_origins_are_spelled_alike)
{
    authority_text spelled;
    assert_true(origin_parse("HTTPS://Example.org/", &spelled));
    assert_string_equal(spelled.text, "https://example.org:443");
    assert_true(origin_parse("http://[::1]:5173", &spelled));
    assert_string_equal(spelled.text, "http://[::1]:5173");
    assert_false(origin_parse("null", &spelled));
    assert_false(origin_parse("example.org", &spelled));
    assert_false(origin_parse("https://*.example.org", &spelled));
    assert_false(origin_parse("https://example.org/lab/", &spelled));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loopback_daemon_answers_only_to_loopback_names),
        cmocka_unit_test(an_open_daemon_answers_to_addresses_but_not_to_foreign_names),
        cmocka_unit_test(only_the_daemons_own_pages_are_allowed_origins),
        cmocka_unit_test(a_printed_address_can_be_pasted),
        cmocka_unit_test(equal_origins_are_spelled_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
