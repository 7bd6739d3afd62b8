#include "config/value.h"
#include "common/error.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_QUOTED = 60 };

static bool is_null(const config_node *node)
{
    static const char *const spellings[] = {"", "~", "null", "Null", "NULL", NULL};
    return node->kind == NODE_SCALAR && (!*node->text || (!node->quoted && g_strv_contains(spellings, node->text)));
}

/* Text for a message: short, on one line, and with invisible characters spelled out. */
static char *quote(const char *text)
{
    GString *out = g_string_new("\"");
    for (size_t i = 0; *text && i < LONGEST_QUOTED; i++, text = g_utf8_next_char(text)) {
        gunichar letter = g_utf8_get_char(text);
        if (letter == ' ' || g_unichar_isgraph(letter))
            g_string_append_unichar(out, letter);
        else
            g_string_append_printf(out, "<U+%04X>", letter);
    }
    g_string_append(out, *text ? "...\"" : "\"");
    return g_string_free(out, false);
}

bool value_refuse(const config_node *node, const char *key, const char *expected, GError **error)
{
    if (is_null(node))
        return error_at_position(error, node->at, "%s has no value; it takes %s", key, expected);
    if (node->kind != NODE_SCALAR)
        return error_at_position(error, node->at, "%s takes %s, not a %s", key, expected,
                                 node->kind == NODE_LIST ? "list" : "mapping");
    g_autofree char *text = quote(node->text);
    return error_at_position(error, node->at, "%s takes %s, not %s%s", key, expected, text,
                             strchr(node->text, ',') ? "; a list needs [brackets], and a decimal a point" : "");
}

bool value_refuse_name(const config_node *node, const char *noun, const char *const *names, GError **error)
{
    g_autofree char *text = quote(node->text);
    g_autofree char *cure =
        strchr(node->text, ',') ? g_strdup("; a list needs [brackets]") : suggest_name(node->text, names);
    return error_at_position(error, node->at, "unknown %s %s%s", noun, text, cure);
}

bool value_refuse_twice(const config_node *node, const char *key, GError **error)
{
    return error_at_position(error, node->at, "%s lists %s twice; remove the duplicate", key, node->text);
}

static char *cure_for_key(const char *key, const char *const *names)
{
    if (strpbrk(key, ":="))
        return g_strdup("; write key: value, with a space after the colon");
    if (g_ascii_isdigit(*key))
        return g_strdup("; a list needs [brackets], and a decimal a point");
    return suggest_name(key, names);
}

bool value_check_keys(const config_node *node, const char *owner, const char *const *names, GError **error)
{
    if (node->kind != NODE_MAPPING)
        return value_refuse(node, owner, "keys with values (key: value)", error);
    for (size_t i = 0; i < node->keys->len; i++) {
        const config_node *key = node->keys->pdata[i];
        if (g_strv_contains(names, key->text))
            continue;
        g_autofree char *text = quote(key->text), *cure = cure_for_key(key->text, names);
        return error_at_position(error, key->at, "unknown key %s for %s%s", text, owner, cure);
    }
    return true;
}

bool value_check_list(const config_node *node, const char *key, GError **error)
{
    return node_length(node) > 0 ||
           error_at_position(error, node->at, "%s is an empty list; give it at least one value", key);
}

bool value_check_scalar(const config_node *node, const char *key, GError **error)
{
    return (node->kind == NODE_SCALAR && !is_null(node)) || value_refuse(node, key, "a name or a number", error);
}

bool value_choice(const config_node *node, const char *key, const char *noun, const char *const *names, size_t *index,
                  GError **error)
{
    if (!value_check_scalar(node, key, error))
        return false;
    for (*index = 0; names[*index]; ++*index)
        if (g_str_equal(names[*index], node->text))
            return true;
    return value_refuse_name(node, noun, names, error);
}

bool value_positive(const config_node *node, const char *key, double *value, GError **error)
{
    return (node->kind == NODE_SCALAR && text_to_real(node->text, value) && *value > 0) ||
           value_refuse(node, key, "a positive number", error);
}

bool value_whole(const config_node *node, const char *key, uint64_t least, uint64_t most, uint64_t *value,
                 GError **error)
{
    if (node->kind == NODE_SCALAR && text_to_whole(node->text, value) && *value >= least && *value <= most)
        return true;
    g_autofree char *expected = most == UINT64_MAX
                                    ? g_strdup_printf("a whole number, %" PRIu64 " or more", least)
                                    : g_strdup_printf("a whole number from %" PRIu64 " to %" PRIu64, least, most);
    return value_refuse(node, key, expected, error);
}

bool value_boolean(const config_node *node, const char *key, bool *value, GError **error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; node->kind == NODE_SCALAR && i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(node->text, words[i]) == 0) {
            *value = i % 2;
            return true;
        }
    }
    return value_refuse(node, key, "true or false", error);
}

bool value_count_ids(const config_node *node, const char *key, uint64_t *count, GError **error)
{
    if (node->kind == NODE_LIST) {
        *count = node_length(node);
        return value_check_list(node, key, error);
    }
    return (node->kind == NODE_SCALAR && text_to_whole(node->text, count) && *count > 0) ||
           value_refuse(node, key, "a count of 1 or more, or a list such as [0, 7]", error);
}

uint64_t *value_ids(config_node *node, const char *key, size_t *count, GError **error)
{
    uint64_t length = 0;
    if (!value_count_ids(node, key, &length, error))
        return NULL;
    g_autofree uint64_t *ids = g_new(uint64_t, length);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < length; i++) {
        ids[i] = i;
        if (node->kind != NODE_LIST)
            continue;
        if (!value_whole(node_item(node, i), key, 0, UINT64_MAX, &ids[i], error))
            return NULL;
        if (!g_hash_table_add(seen, &ids[i])) {
            value_refuse_twice(node_item(node, i), key, error);
            return NULL;
        }
    }
    *count = length;
    return g_steal_pointer(&ids);
}
