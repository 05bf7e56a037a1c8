#include "cluster/table.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/// Sets `place` to where the name is, or would be.
static bool seek(const table *searched, const char *name, size_t *place)
{
    size_t end = searched->count;
    for (*place = 0; *place < end;) {
        size_t middle = (*place + end) / 2;
        if (strcmp(searched->rows[middle].name, name) < 0)
            *place = middle + 1;
        else
            end = middle;
    }
    return *place < searched->count && strcmp(searched->rows[*place].name, name) == 0;
}

void *table_find(const table *searched, const char *name)
{
    size_t place = 0;
    return seek(searched, name, &place) ? searched->rows[place].value : NULL;
}

void *table_ensure(table *changed, const char *name, size_t size)
{
    size_t place = 0;
    if (seek(changed, name, &place))
        return changed->rows[place].value;
    if (changed->count == changed->capacity) {
        changed->capacity = 2 * changed->capacity + 8;
        changed->rows = reallocate(changed->rows, changed->capacity * sizeof(table_row));
    }
    table_row *row = &changed->rows[place];
    memmove(row + 1, row, (changed->count++ - place) * sizeof *row);
    char *value = allocate(size + strlen(name) + 1);
    *row = (table_row){memcpy(value + size, name, strlen(name) + 1), value};
    return value;
}

void table_remove(table *changed, const char *name)
{
    size_t place = 0;
    if (!seek(changed, name, &place))
        return;
    table_row *row = &changed->rows[place];
    free(row->value);
    memmove(row, row + 1, (--changed->count - place) * sizeof *row);
}

void table_free(table *freed)
{
    for (size_t i = 0; i < freed->count; i++)
        free(freed->rows[i].value);
    free(freed->rows);
    *freed = (table){0};
}
