#include "core/names.h"

#include <stdio.h>
#include <string.h>

#include "core/check.h"
#include "core/hash.h"

/// The key under which a name is filed, or would be. Names with one hash take successive keys.
static uint64_t key_of(const rw_names *names, const char *name)
{
    for (uint64_t key = rw_hash_bytes(0, name, strlen(name));; key++) {
        uint32_t index = rw_map_get(&names->by_hash, key);
        if (index == RW_NONE || strcmp(names->list.items[index], name) == 0)
            return key;
    }
}

static void append(rw_names *names, const char *name)
{
    uint64_t key = key_of(names, name);
    rw_map_set(&names->by_hash, key, names->list.count);
    *rw_append(&names->list) = rw_copy_text(name);
}

rw_names rw_names_make(const char *noun, uint32_t limit)
{
    rw_names names = {.noun = noun, .limit = limit};
    append(&names, "default");
    return names;
}

uint32_t rw_names_index(const rw_names *names, const char *name)
{
    return name && *name ? rw_map_get(&names->by_hash, key_of(names, name)) : 0;
}

/// Writes as many whole names as fit.
static void write_list(const rw_names *names, char *text, size_t size)
{
    const size_t room_for_the_rest = sizeof ", and 4294967295 more";
    size_t used = 0;
    for (uint32_t i = 0; i < names->list.count; i++) {
        const char *name = names->list.items[i];
        if (used + 2 + strlen(name) + room_for_the_rest > size) {
            (void)snprintf(text + used, size - used, ", and %u more", names->list.count - i);
            return;
        }
        used += (size_t)snprintf(text + used, size - used, "%s%s", i > 0 ? ", " : "", name);
    }
}

rw_status rw_names_find(const rw_names *names, const char *field, const char *name, uint32_t *index,
                        rw_error *error)
{
    RW_TRY(rw_check_name(error, field, name));
    *index = rw_names_index(names, name);
    if (*index != RW_NONE)
        return RW_OK;
    char known[200] = "";
    write_list(names, known, sizeof known);
    return rw_fail(error, RW_NOT_FOUND, field, "no %s \"%s\" (the %ss are %s)", names->noun, name,
                   names->noun, known);
}

rw_status rw_names_add(rw_names *names, const char *field, const char *name, rw_error *error)
{
    if (!name || !*name)
        return rw_fail(error, RW_INVALID, field, "a %s needs a name", names->noun);
    RW_TRY(rw_check_name(error, field, name));
    if (rw_names_index(names, name) != RW_NONE)
        return rw_fail(error, RW_INVALID, field, "there is a %s \"%s\" already", names->noun, name);
    if (names->list.count >= names->limit)
        return rw_fail(error, RW_LIMIT, field, "a world has at most %u %ss", names->limit,
                       names->noun);
    append(names, name);
    return RW_OK;
}

rw_names rw_names_copy(const rw_names *names)
{
    rw_names copy = {
        .noun = names->noun, .limit = names->limit, .by_hash = rw_map_copy(&names->by_hash)};
    rw_reserve(&copy.list, names->list.count);
    for (uint32_t i = 0; i < names->list.count; i++)
        *rw_append(&copy.list) = rw_copy_text(names->list.items[i]);
    return copy;
}

void rw_names_free(rw_names *names)
{
    for (uint32_t i = 0; i < names->list.count; i++)
        rw_free(names->list.items[i]);
    rw_free(names->list.items);
    rw_map_free(&names->by_hash);
}
