/* A YAML document as a tree that remembers positions. Aliases share nodes, and merge keys are already applied. */
#ifndef CONFIG_NODE_H
#define CONFIG_NODE_H

#include <glib.h>
#include <stdbool.h>

/* Bytes and nodes are limited after alias expansion too. */
enum { CONFIG_MOST_BYTES = 1 << 20, CONFIG_MOST_DEPTH = 32, CONFIG_MOST_NODES = 100000 };

typedef enum { NODE_SCALAR, NODE_LIST, NODE_MAPPING } node_kind;

typedef struct {
    const char *file;
    size_t line, column; /* from 1 */
} node_position;

typedef struct config_node config_node;
struct config_node {
    node_kind kind;
    node_position at;
    char *text; /* of a scalar */
    bool quoted;
    GPtrArray *keys, *items; /* a list's items, or a mapping's keys and values */
};

/* Nodes belong to a pool, and last as long as it does. */
GPtrArray *node_pool_new(void);
config_node *node_new(GPtrArray *pool, node_kind kind, node_position at);
config_node *node_new_scalar(GPtrArray *pool, const char *text, node_position at);
/* `key` is NULL for a list. */
void node_append(config_node *parent, config_node *key, config_node *item);

/* The root, or NULL. `file` must outlive the pool. */
config_node *node_parse(GPtrArray *pool, const char *text, size_t length, const char *file, GError **error);
/* YAML that parses back to the same mapping, with a line for each top-level key and each entry; or NULL. */
char *node_emit(const config_node *root, GError **error);

/* A mapping's value for a key, or NULL. */
config_node *node_get(const config_node *mapping, const char *key);
const char *node_key(const config_node *mapping, size_t index);
/* Anything but a list counts as a list of itself. */
size_t node_length(const config_node *node);
config_node *node_item(config_node *node, size_t index);

/* "file:line:column". */
char *position_text(node_position at);
/* Sets an error that starts with the position, and returns false. */
G_GNUC_PRINTF(3, 4) bool error_at_position(GError **error, node_position at, const char *format, ...);

#endif
