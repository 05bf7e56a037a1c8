#include "room/damaged.h"

#include <stdlib.h>

#include "base/text.h"

void damaged_init(damaged_worlds *self)
{
    *self = (damaged_worlds){0};
    uv_mutex_init(&self->lock);
}

void damaged_destroy(damaged_worlds *self)
{
    uv_mutex_destroy(&self->lock);
    arena_free(&self->memory);
}

void damaged_add(damaged_worlds *self, const char *name, const failure *cause)
{
    uv_mutex_lock(&self->lock);
    *LIST_APPEND(self->all, &self->memory) = (msg_WorldInfo){
        .name = arena_copy_text(&self->memory, name),
        .damage = arena_copy_text(&self->memory, failure_describe(cause).text),
    };
    uv_mutex_unlock(&self->lock);
}

/// The damage may be in the name, so it is shown and found in its printable form.
static excerpt shown_name(const msg_WorldInfo *info)
{
    return excerpt_of(span_of(info->name));
}

static msg_WorldInfo *find(const damaged_worlds *self, const char *name)
{
    for (size_t i = 0; i < self->all.count; i++) {
        if (strcmp(shown_name(&self->all.items[i]).text, name) == 0)
            return &self->all.items[i];
    }
    return NULL;
}

bool damaged_has(damaged_worlds *self, const char *name)
{
    uv_mutex_lock(&self->lock);
    bool has = find(self, name) != NULL;
    uv_mutex_unlock(&self->lock);
    return has;
}

size_t damaged_count(damaged_worlds *self)
{
    uv_mutex_lock(&self->lock);
    size_t count = self->all.count;
    uv_mutex_unlock(&self->lock);
    return count;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const msg_WorldInfo *)left)->name, ((const msg_WorldInfo *)right)->name);
}

void damaged_list(damaged_worlds *self, msg_WorldList *list, arena *memory)
{
    uv_mutex_lock(&self->lock);
    for (size_t i = 0; i < self->all.count; i++) {
        msg_WorldInfo *info = LIST_APPEND(list->worlds, memory);
        info->name = arena_copy_text(memory, shown_name(&self->all.items[i]).text);
        info->damage = arena_copy_text(memory, self->all.items[i].damage);
    }
    if (self->all.count > 0)
        qsort(list->worlds.items, list->worlds.count, sizeof(msg_WorldInfo), compare_names);
    uv_mutex_unlock(&self->lock);
}

/// The lock is held throughout, or a second erasure could hit a new world of the same name.
bool damaged_erase(damaged_worlds *self, store *source, const char *name, failure *why)
{
    uv_mutex_lock(&self->lock);
    msg_WorldInfo *found = find(self, name);
    store_write erasure = {found ? found->name : NULL, .erases = true, .outcome = WRITE_DURABLE};
    if (found)
        source->type->write(source, &erasure, 1);
    if (found && erasure.outcome == WRITE_DURABLE)
        *found = self->all.items[--self->all.count];
    uv_mutex_unlock(&self->lock);
    return erasure.outcome == WRITE_DURABLE ||
           fail(why, FAILURE_UNAVAILABLE, "changes cannot be stored: %s", erasure.why.reason);
}
