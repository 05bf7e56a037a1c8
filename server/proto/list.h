/// Repeated fields in the generated structs. A message owns nothing: its lists and strings point
/// into an arena, or at whatever outlives it. A string that was not given is NULL.
#ifndef SERVER_PROTO_LIST_H
#define SERVER_PROTO_LIST_H

#include <stdint.h>

#include "base/buffer.h"
#include "base/memory.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

typedef LIST(float) float_list;
typedef LIST(double) double_list;
typedef LIST(uint32_t) uint32_list;
typedef LIST(const char *) string_list;

/// Any list, for code that knows its items only by their size.
typedef struct __attribute__((may_alias)) any_list {
    char *items;
    size_t count;
} any_list;

/// Adds zeroed items to a list that only this function has filled, and returns the first of them.
void *list_extend(any_list *list, size_t count, size_t item_size, arena *memory);

#define LIST_EXTEND(list, count, memory)                                                           \
    ((__typeof__((list).items))list_extend((any_list *)&(list), count, sizeof *(list).items,       \
                                           memory))

#define LIST_APPEND(list, memory) LIST_EXTEND(list, 1, memory)

void ids_sort(uint32_list ids);

/// The ids must be sorted.
bool ids_hold(uint32_list ids, uint32_t id);

#endif
