#include "datasets/read/levels.h"
#include "common/number.h"

#include <string.h>

enum { LONGEST_SHOWN = 40, LONGEST_UNIT = 2 };

char *text_normal(const char *text)
{
    /* Escaping keeps distinct labels of an older encoding distinct. */
    return g_utf8_validate(text, -1, NULL) ? g_utf8_normalize(text, -1, G_NORMALIZE_NFC) : g_strescape(text, NULL);
}

char *text_folded(const char *text)
{
    g_autofree char *normal = text_normal(text);
    g_autofree char *plain = g_utf8_normalize(normal, -1, G_NORMALIZE_NFKC);
    return g_utf8_casefold(g_strstrip(plain), -1);
}

const char *text_without_mark(const char *text)
{
    static const char mark[] = "\ufeff";
    return *text == *mark && g_str_has_prefix(text, mark) ? text + strlen(mark) : text;
}

shown_text text_shown(const char *text)
{
    size_t length = strnlen(text, LONGEST_SHOWN);
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)length);
    for (char *at = valid; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    shown_text shown;
    g_snprintf(shown.text, sizeof shown.text, "%s%s", valid, text[length] ? "..." : "");
    return shown;
}

bool text_is_missing(const char *text)
{
    static const char *const marks[] = {"",     "?",    "NA",   "N/A",  "n/a",  "NaN", "nan", "NAN",
                                        "-nan", "null", "NULL", "#N/A", "<NA>", ".",   "\\N", NULL};
    return g_strv_contains(marks, text);
}

bool text_resembles_number(const char *text)
{
    double unused;
    if (number_parse(text, strlen(text), '.', &unused))
        return true;
    /* Weka's exports put labels in single quotes. */
    if (*text == '\'' && g_str_has_suffix(text + 1, "'"))
        return false;
    const char *at = text;
    while (*at && !g_ascii_isalnum(*at) && !strchr("<>=#", *at) && !g_unichar_isalnum(g_utf8_get_char(at)))
        at = g_utf8_next_char(at);
    if (!g_ascii_isdigit(*at))
        return false;
    bool has_mark = false;
    for (; g_ascii_isdigit(*at) || (*at && strchr(".,' ", *at) && g_ascii_isdigit(at[1])); at++)
        has_mark |= !g_ascii_isdigit(*at);
    /* "1st", "10-19" and "1.5Fin" are labels; "12 kg", "1.5kg" and "12%" are measurements. */
    size_t letters = 0;
    while (g_ascii_isalpha(at[letters]))
        letters++;
    if ((*at == '-' && at[1]) || letters > LONGEST_UNIT)
        return false;
    return has_mark || (!strpbrk(at, "0123456789") && !g_ascii_isalpha(*at) && *at != '+');
}

size_t levels_count(const level_set *levels)
{
    return levels->names ? levels->names->len : 0;
}

const char *levels_name(const level_set *levels, size_t code)
{
    return levels->names->pdata[code];
}

size_t levels_find(const level_set *levels, const char *text)
{
    const size_t *code = levels->codes ? g_hash_table_lookup(levels->codes, text) : NULL;
    return code ? *code : NO_LEVEL;
}

static char *likeness(const char *name)
{
    char *key = text_folded(name);
    if (g_str_has_suffix(key, "."))
        key[strlen(key) - 1] = '\0';
    return key;
}

static char *normal_form(const level_set *levels, const char *text)
{
    double number;
    return levels->merges_numbers && number_parse(text, strlen(text), '.', &number) ? number_format(number + 0.0)
                                                                                    : text_normal(text);
}

size_t levels_add(level_set *levels, const char *text)
{
    if (!levels->names) {
        levels->names = g_ptr_array_new_null_terminated(1, g_free, true);
        levels->codes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        levels->by_likeness = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    g_autofree char *name = normal_form(levels, text);
    size_t code = levels_find(levels, name);
    if (code == NO_LEVEL && levels->is_closed)
        return NO_LEVEL;
    if (code == NO_LEVEL) {
        code = levels->names->len;
        g_ptr_array_add(levels->names, g_strdup(name));
        g_hash_table_insert(levels->codes, g_strdup(name), g_memdup2(&code, sizeof code));
        g_autofree char *key = likeness(name);
        if (!g_hash_table_contains(levels->by_likeness, key))
            g_hash_table_insert(levels->by_likeness, g_steal_pointer(&key), levels->names->pdata[code]);
    }
    g_hash_table_insert(levels->codes, g_strdup(text), g_memdup2(&code, sizeof code));
    return code;
}

const char *levels_near_twin(const level_set *levels, const char *label)
{
    g_autofree char *key = likeness(label);
    const char *first = g_hash_table_lookup(levels->by_likeness, key);
    return g_strcmp0(first, label) == 0 ? NULL : first;
}

void levels_clear(level_set *levels)
{
    if (levels->names) {
        g_ptr_array_unref(levels->names);
        g_hash_table_unref(levels->codes);
        g_hash_table_unref(levels->by_likeness);
    }
    *levels = (level_set){0};
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static int compare_numbers(const void *a, const void *b)
{
    double first = g_ascii_strtod(*(char *const *)a, NULL), second = g_ascii_strtod(*(char *const *)b, NULL);
    return first == second ? compare_texts(a, b) : (first > second) - (first < second);
}

void sort_labels(GPtrArray *labels)
{
    bool are_numbers = true;
    double unused;
    for (size_t i = 0; i < labels->len; i++)
        are_numbers &= number_parse(labels->pdata[i], strlen(labels->pdata[i]), '.', &unused);
    g_ptr_array_sort(labels, are_numbers ? compare_numbers : compare_texts);
}
