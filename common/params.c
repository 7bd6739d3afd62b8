#include "common/params.h"

#include "common/number.h"

#include <math.h>
#include <string.h>

static const char *intern_part(const char *start, size_t length)
{
    g_autofree char *part = g_strndup(start, length);
    return intern_text(part);
}

void params_append(GString *params, const char *key, const char *value)
{
    g_autoptr(GString) escaped = g_string_new(value);
    g_string_replace(escaped, ";", "%3B", 0);
    g_string_append_printf(params, "%s%s=%s", params->len ? ";" : "", key, escaped->str);
}

const char *params_split(const char *item, const char **value)
{
    const char *equals = strchr(item, '=');
    if (!equals)
        return NULL;
    *value = equals + 1;
    return intern_part(item, (size_t)(equals - item));
}

static const char *next_item(const char *item)
{
    const char *end = strchrnul(item, ';');
    return *end ? end + 1 : end;
}

bool params_next(const char **cursor, const char **key, const char **value)
{
    const char *item = *cursor;
    if (!*item)
        return false;
    size_t key_length = strcspn(item, "=;");
    const char *rest = item + key_length + (item[key_length] == '=');
    *key = intern_part(item, key_length);
    *value = intern_part(rest, strcspn(rest, ";"));
    *cursor = next_item(item);
    return true;
}

static const char *find_item(const char *params, const char *key)
{
    size_t length = strlen(key);
    for (const char *item = params; *item; item = next_item(item))
        if (strncmp(item, key, length) == 0 && item[length] == '=')
            return item;
    return NULL;
}

const char *params_value(const char *params, const char *key)
{
    const char *item = find_item(params, key), *value = NULL;
    if (item)
        params_next(&item, &key, &value);
    return value;
}

const char *params_replace(const char *params, const char *key, const char *value)
{
    const char *item = find_item(params, key);
    if (!item)
        return intern_text(params);
    g_autoptr(GString) text = g_string_new_len(params, item - params);
    if (value)
        g_string_append_printf(text, "%s=%s;", key, value);
    const char *rest = next_item(item);
    if (*rest)
        g_string_append(text, rest);
    else if (text->len)
        g_string_truncate(text, text->len - 1);
    return intern_text(text->str);
}

double params_number(const char *value)
{
    double number;
    return value && text_to_real(value, &number) ? number : NAN;
}

static bool speaks_for_itself(const char *value)
{
    static const char *const vague[] = {"true", "false", "none", "automatic", PARAMS_SELECTED, NULL};
    return g_ascii_isalpha(value[0]) && value[1] && !g_strv_contains(vague, value);
}

static char *label_of(const char *name, const char *params, bool brief)
{
    GString *label = g_string_new(name);
    const char *before = " (";
    for (const char *at = params, *key, *value; params_next(&at, &key, &value); before = ", ") {
        g_string_append(label, before);
        if (!brief || !speaks_for_itself(value))
            g_string_append_printf(label, "%s=", key);
        g_string_append(label, value);
    }
    return g_string_free(g_string_append(label, *params ? ")" : ""), false);
}

char *params_label(const char *name, const char *params)
{
    return label_of(name, params, false);
}

char *params_brief_label(const char *name, const char *params)
{
    return label_of(name, params, true);
}

char *params_verbatim_label(const char *name, const char *params)
{
    return *params ? g_strdup_printf("%s (%s)", name, params) : g_strdup(name);
}

/* g_intern_string would do, but it leaks its table each time that it grows. */
const char *intern_text(const char *text)
{
    static GMutex lock;
    static GStringChunk *texts;
    if (!text)
        return NULL;
    g_mutex_lock(&lock);
    if (!texts)
        texts = g_string_chunk_new(4096);
    const char *kept = g_string_chunk_insert_const(texts, text);
    g_mutex_unlock(&lock);
    return kept;
}
