#include "net/address.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <uv.h>

static bool parse_port(const char *text, int *port)
{
    *port = NO_PORT;
    if (text[0] == '\0')
        return true;
    size_t digits = strspn(text + 1, "0123456789");
    if (text[0] != ':' || digits == 0 || digits > 5 || text[1 + digits] != '\0')
        return false;
    *port = (int)strtol(text + 1, NULL, 10);
    return *port <= UINT16_MAX;
}

bool authority_parse(const char *text, authority *parsed)
{
    bool bracketed = text[0] == '[';
    const char *host = text + bracketed;
    size_t length = 0;
    while (isalnum((unsigned char)host[length]) ||
           (host[length] && strchr(bracketed ? "._-:%" : "._-", host[length])))
        length++;
    if (length == 0 || length >= sizeof parsed->host ||
        (bracketed && (host[length] != ']' || !memchr(host, ':', length))))
        return false;
    for (size_t i = 0; i < length; i++)
        parsed->host[i] = (char)tolower((unsigned char)host[i]);
    parsed->host[length] = '\0';
    return parse_port(host + length + bracketed, &parsed->port);
}

static bool skip_prefix(const char **text, const char *prefix)
{
    bool has_it = strncasecmp(*text, prefix, strlen(prefix)) == 0;
    *text += has_it ? strlen(prefix) : 0;
    return has_it;
}

/// Takes only what can stand in a request as it is.
static bool copy_part(char *out, size_t capacity, const char *part, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (!isgraph((unsigned char)part[i]))
            return false;
    }
    return (size_t)snprintf(out, capacity, "%.*s", (int)length, part) < capacity;
}

static bool parse_path(const char *path, url *parsed)
{
    size_t length = strcspn(path, "?#");
    const char *query = path + length + (path[length] == '?');
    while (length > 0 && path[length - 1] != '/')
        length--;
    return copy_part(parsed->folder, sizeof parsed->folder, length ? path : "/",
                     length ? length : 1) &&
           copy_part(parsed->query, sizeof parsed->query, query, strcspn(query, "#"));
}

bool url_parse(const char *text, url *parsed)
{
    parsed->secure = skip_prefix(&text, "https://") || skip_prefix(&text, "wss://");
    bool has_scheme =
        parsed->secure || skip_prefix(&text, "http://") || skip_prefix(&text, "ws://");
    authority_text bare;
    size_t length = strcspn(text, "/?#");
    snprintf(bare.text, sizeof bare.text, "%.*s", (int)length, text);
    if (length >= sizeof bare.text || !authority_parse(bare.text, &parsed->server))
        return false;
    if (has_scheme && parsed->server.port == NO_PORT)
        parsed->server.port = parsed->secure ? 443 : 80;
    return parse_path(text + length, parsed);
}

authority_text authority_format(const authority *source)
{
    authority_text result;
    snprintf(result.text, sizeof result.text, strchr(source->host, ':') ? "[%s]:%d" : "%s:%d",
             source->host, source->port);
    return result;
}

bool authority_to_socket_address(const authority *source, struct sockaddr_storage *address)
{
    const char *host = strcmp(source->host, "localhost") == 0 ? "127.0.0.1" : source->host;
    int port = source->port == NO_PORT ? 0 : source->port;
    return uv_ip4_addr(host, port, (struct sockaddr_in *)address) == 0 ||
           uv_ip6_addr(host, port, (struct sockaddr_in6 *)address) == 0;
}

bool authority_is_loopback(const authority *source)
{
    struct sockaddr_storage address;
    if (!authority_to_socket_address(source, &address))
        return false;
    if (address.ss_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((struct sockaddr_in6 *)&address)->sin6_addr);
    return ntohl(((struct sockaddr_in *)&address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

bool authority_is_wildcard(const authority *source)
{
    return strcmp(source->host, "0.0.0.0") == 0 || strcmp(source->host, "::") == 0;
}

bool origin_parse(const char *text, authority_text *spelled)
{
    url page;
    bool is_web = strncasecmp(text, "http://", 7) == 0 || strncasecmp(text, "https://", 8) == 0;
    if (!is_web || !url_parse(text, &page) || strcmp(page.folder, "/") != 0)
        return false;
    return (size_t)snprintf(spelled->text, sizeof spelled->text, "%s://%s",
                            page.secure ? "https" : "http",
                            authority_format(&page.server).text) < sizeof spelled->text;
}

bool names_contain(const name_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i].text, name) == 0 || strcmp(list->items[i].text, "*") == 0)
            return true;
    }
    return false;
}

static bool is_own_name(const char *host)
{
    char name[UV_MAXHOSTNAMESIZE];
    size_t length = sizeof name;
    return uv_os_gethostname(name, &length) == 0 && strncasecmp(host, name, length) == 0 &&
           (host[length] == '\0' || strcmp(host + length, ".local") == 0);
}

bool host_is_allowed(const char *host_header, bool loopback_only)
{
    authority named;
    struct sockaddr_storage address;
    if (!authority_parse(host_header, &named))
        return false;
    if (loopback_only)
        return authority_is_loopback(&named);
    return authority_to_socket_address(&named, &address) || is_own_name(named.host);
}

static bool is_usual_loopback_name(const char *host)
{
    return strcmp(host, "localhost") == 0 || strcmp(host, "127.0.0.1") == 0;
}

bool origin_is_allowed(const char *origin_header, const char *host_header)
{
    authority page;
    authority named;
    // Either scheme will do, since a proxy may have taken the TLS off.
    if (!(skip_prefix(&origin_header, "http://") || skip_prefix(&origin_header, "https://")) ||
        !authority_parse(origin_header, &page) || !authority_parse(host_header, &named) ||
        page.port != named.port)
        return false;
    return strcmp(page.host, named.host) == 0 ||
           (is_usual_loopback_name(page.host) && is_usual_loopback_name(named.host));
}
