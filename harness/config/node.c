#include "config/node.h"
#include "common/error.h"

static void node_free(void *pointer)
{
    config_node *node = pointer;
    g_free(node->text);
    g_clear_pointer(&node->keys, g_ptr_array_unref);
    g_clear_pointer(&node->items, g_ptr_array_unref);
    g_free(node);
}

GPtrArray *node_pool_new(void)
{
    return g_ptr_array_new_with_free_func(node_free);
}

config_node *node_new(GPtrArray *pool, node_kind kind, node_position at)
{
    config_node *node = g_new(config_node, 1);
    *node = (config_node){
        .kind = kind,
        .at = at,
        .keys = kind == NODE_MAPPING ? g_ptr_array_new() : NULL,
        .items = kind == NODE_SCALAR ? NULL : g_ptr_array_new(),
    };
    g_ptr_array_add(pool, node);
    return node;
}

config_node *node_new_scalar(GPtrArray *pool, const char *text, node_position at)
{
    config_node *node = node_new(pool, NODE_SCALAR, at);
    node->text = g_strdup(text);
    return node;
}

void node_append(config_node *parent, config_node *key, config_node *item)
{
    if (key)
        g_ptr_array_add(parent->keys, key);
    g_ptr_array_add(parent->items, item);
}

const char *node_key(const config_node *mapping, size_t index)
{
    const config_node *key = mapping->keys->pdata[index];
    return key->text;
}

config_node *node_get(const config_node *mapping, const char *key)
{
    for (size_t i = 0; i < mapping->keys->len; i++)
        if (g_str_equal(node_key(mapping, i), key))
            return mapping->items->pdata[i];
    return NULL;
}

size_t node_length(const config_node *node)
{
    return node->kind == NODE_LIST ? node->items->len : 1;
}

config_node *node_item(config_node *node, size_t index)
{
    return node->kind == NODE_LIST ? node->items->pdata[index] : node;
}

char *position_text(node_position at)
{
    return g_strdup_printf("%s:%zu:%zu", at.file, at.line, at.column);
}

bool error_at_position(GError **error, node_position at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *position = position_text(at);
    return input_error(error, "%s: %s", position, cause);
}
