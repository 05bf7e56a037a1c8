#include "client/remote_clients.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct onlooker {
    uint32_t id; ///< first, so that an id is a key
    char name[MAX_CLIENT_NAME_BYTES + 1];
    const struct client *via;
    LIST_ENTRY(onlooker) link;
} onlooker;

static int by_id(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static onlooker *find(const gallery *all, uint32_t id)
{
    onlooker **node = (onlooker **)tfind(&id, &all->by_id, by_id);
    return node ? *node : NULL;
}

bool gallery_note(gallery *all, msg_Client client, const struct client *via)
{
    onlooker *noted = find(all, client.id);
    bool is_new = !noted;
    if (is_new) {
        noted = allocate(sizeof *noted);
        noted->id = client.id;
        if (!tsearch(noted, &all->by_id, by_id))
            abort(); // out of memory
        LIST_INSERT_HEAD(&all->onlookers, noted, link);
        all->count++;
    }
    snprintf(noted->name, sizeof noted->name, "%s", span_of(client.name).data);
    noted->via = via;
    return is_new;
}

static void discard(gallery *all, onlooker *gone)
{
    tdelete(gone, &all->by_id, by_id);
    LIST_REMOVE(gone, link);
    all->count--;
    free(gone);
}

bool gallery_remove(gallery *all, uint32_t id, const struct client *via)
{
    onlooker *found = find(all, id);
    if (!found || found->via != via)
        return false;
    discard(all, found);
    return true;
}

bool gallery_has(const gallery *all, uint32_t id)
{
    return find(all, id) != NULL;
}

void gallery_list(const gallery *all, const struct client *via, msg_Presence *list, arena *memory)
{
    for (onlooker *each = LIST_FIRST(&all->onlookers); each; each = LIST_NEXT(each, link)) {
        if (!via || each->via == via)
            *LIST_APPEND(list->joined, memory) =
                (msg_Client){each->id, arena_copy_text(memory, each->name)};
    }
}

void gallery_free(gallery *all)
{
    for (onlooker *next, *each = LIST_FIRST(&all->onlookers); each; each = next) {
        next = LIST_NEXT(each, link);
        discard(all, each);
    }
}
