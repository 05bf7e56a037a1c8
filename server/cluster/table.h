/// Values of one size by name, in the order of the names. The caller does the locking.
#ifndef SERVER_CLUSTER_TABLE_H
#define SERVER_CLUSTER_TABLE_H

#include <stddef.h>

typedef struct table_row {
    const char *name;
    void *value;
} table_row;

/// A table of all zeros is empty and ready.
typedef struct table {
    table_row *rows;
    size_t count, capacity;
} table;

/// NULL if there is none.
void *table_find(const table *searched, const char *name);

/// Adds a zeroed value unless there is one. A value stays where it is until it is removed.
void *table_ensure(table *changed, const char *name, size_t size);

void table_remove(table *changed, const char *name);

void table_free(table *freed);

#endif
