#include "common/error.h"

#include <string.h>

enum { LEAST_ABBREVIATION = 3, LONGEST_COMPARED = 64, MOST_LISTED = 24 };

G_DEFINE_QUARK(rffbench_input_error, input_error)

bool input_error(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(INPUT_ERROR, 0, format, arguments));
    va_end(arguments);
    return false;
}

/* What scikit-learn and others call the things that have another name here. A word's first match counts. */
static const struct {
    const char *theirs, *ours;
} other_names[] = {
    {"rbf", "gaussian"},
    {"squared_exponential", "gaussian"},
    {"poly", "polynomial"},
    {"rbf", "rff-offset"},
    {"RBFSampler", "rff-offset"},
    {"rmse", "ridge_test_error"},
    {"accuracy", "ridge_test_error"},
    {"rmse", "ridge"},
    {"accuracy", "ridge"},
    {"mse", "kernel_mse"},
    {"n_components", "D"},
    {"random_state", "seeds"},
    {"alpha", "lambda"},
    {"bandwidth", "sigma"},
    {"lengthscale", "sigma"},
    {"length_scale", "sigma"},
    {"test_size", "test_fraction"},
    {"na_values", "missing_values"},
    {"sep", "separator"},
    {"delimiter", "separator"},
};

static bool are_alike(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

/* Levenshtein's, ignoring case, and with a swap of neighbours as one edit. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows[3][LONGEST_COMPARED + 1] = {0}, length = strnlen(b, LONGEST_COMPARED), i = 0;
    for (size_t j = 0; j <= length; j++)
        rows[0][j] = j;
    for (; a[i] && i < LONGEST_COMPARED; i++) {
        size_t *row = rows[(i + 1) % 3], *above = rows[i % 3], *two_above = rows[(i + 2) % 3];
        row[0] = i + 1;
        for (size_t j = 1; j <= length; j++) {
            row[j] = MIN(above[j - 1] + !are_alike(a[i], b[j - 1]), MIN(above[j], row[j - 1]) + 1);
            if (i > 0 && j > 1 && are_alike(a[i], b[j - 2]) && are_alike(a[i - 1], b[j - 1]))
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[i % 3][length];
}

static const char *our_name_for(const char *word, const char *const *names)
{
    for (size_t i = 0; i < G_N_ELEMENTS(other_names); i++)
        if (g_ascii_strcasecmp(word, other_names[i].theirs) == 0 && g_strv_contains(names, other_names[i].ours))
            return other_names[i].ours;
    return NULL;
}

char *suggest_name(const char *word, const char *const *names)
{
    const char *closest = our_name_for(word, names);
    /* Two edits make another word of a short one, as "drop" is of "group". */
    size_t least = closest ? 0 : MAX(strlen(word) / 4, 1) + 1;
    for (size_t i = 0; names[i]; i++) {
        /* "rff" is nearer to "rff-offset" than to "orf". */
        bool is_short_for = strlen(word) >= LEAST_ABBREVIATION && g_str_has_prefix(names[i], word);
        size_t distance = edit_distance(word, names[i]);
        distance = is_short_for ? MIN(distance, 1) : distance;
        if (distance < least && distance < strlen(names[i])) {
            least = distance;
            closest = names[i];
        }
    }
    if (closest)
        return g_strdup_printf("; did you mean \"%s\"?", closest);

    GString *list = g_string_new(NULL);
    for (size_t i = 0; names[i] && i <= MOST_LISTED; i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "; the choices are ", i < MOST_LISTED ? names[i] : "...");
    return g_string_free(list, false);
}

char *join_some(const GPtrArray *texts)
{
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < MIN(texts->len, MOST_LISTED); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", (const char *)texts->pdata[i]);
    if (texts->len > MOST_LISTED)
        g_string_append_printf(list, " and %u more", texts->len - MOST_LISTED);
    return g_string_free(list, false);
}
