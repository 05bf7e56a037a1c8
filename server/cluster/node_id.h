/// Names one run of one node.
#ifndef SERVER_CLUSTER_NODE_ID_H
#define SERVER_CLUSTER_NODE_ID_H

#include <stdio.h>

#include "base/buffer.h"

enum {
    NODE_ID_DIGITS = 16,
};

/// Random hexadecimal digits, and so one token of a subject. Empty for no node.
typedef struct node_id {
    char text[NODE_ID_DIGITS + 1];
} node_id;

/// NULL is no node.
static inline node_id node_id_of(const char *text)
{
    node_id id;
    snprintf(id.text, sizeof id.text, "%.*s", NODE_ID_DIGITS, span_of(text).data);
    return id;
}

static inline bool node_id_equal(node_id a, node_id b)
{
    return strcmp(a.text, b.text) == 0;
}

#endif
