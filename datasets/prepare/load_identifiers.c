/* Features that only name their rows. In a file that was ever sorted, such a feature gives the target away. */
#include "common/error.h"
#include "datasets/prepare/loading.h"

#include <math.h>

enum { LEAST_NUMBERED = 10 };

/* Whole numbers identify rows if chance would make them all differ less than once in e^7, about 1000, times. */
static const double LEAST_SURPRISE = 7;

/* Minus the logarithm of the chance that `count` uniform draws from `choices` all differ, cut off past the limit. */
static double surprise_of(size_t count, double choices)
{
    double surprise = 0;
    for (size_t i = 1; i < count && surprise <= LEAST_SURPRISE; i++)
        surprise -= log1p(-(double)i / choices);
    return surprise;
}

static double common_divisor(double a, double b)
{
    while (b != 0) {
        double rest = fmod(a, b);
        a = b;
        b = rest;
    }
    return a;
}

/* Most columns leave within a few rows, at a fraction, a repeat, or a range too wide to surprise. Numbers that only
 * rise or only fall may have any gaps, and a common step, as in 1000, 3000, 2000, is no gap. */
static bool numbers_rows(const row_table *table, size_t position, GHashTable *seen)
{
    double low = INFINITY, high = -INFINITY, widest = (double)table->rows * (double)table->rows, last = NAN, step = 0;
    bool rises = true, falls = true;
    size_t count = 0;
    g_hash_table_remove_all(seen);
    for (size_t i = 0; i < table->rows; i++) {
        double value = raw_row_get(row_table_get(table, i), position);
        if (isnan(value))
            continue;
        if (value != floor(value) || fabs(value) >= 0x1p63 || !g_hash_table_add(seen, GSIZE_TO_POINTER((gint64)value)))
            return false;
        rises &= value > high;
        falls &= value < low;
        low = fmin(low, value);
        high = fmax(high, value);
        step = count++ ? common_divisor(fabs(value - last), step) : 0;
        last = value;
        if (!rises && !falls && high - low > widest * step)
            return false;
    }
    return count >= LEAST_NUMBERED && (rises || falls || surprise_of(count, (high - low) / step + 1) > LEAST_SURPRISE);
}

/* Each trip through pandas or readr can add one more index, and gives the earlier one such a name. */
static size_t count_unnamed(const column_layout *layout)
{
    size_t count = 0;
    for (const char *name; count < layout->count && (name = layout->columns[count].name); count++)
        if (*name && !g_str_has_prefix(name, "Unnamed: 0") && !g_str_equal(name, "...1"))
            break;
    return count;
}

static char *key_value_for(const column_layout *layout, size_t column)
{
    const char *name = layout->columns[column].name;
    if (name && g_regex_match_simple("^[A-Za-z_]\\w{0,39}$", name, G_REGEX_DOLLAR_ENDONLY, 0))
        return g_strdup(name);
    size_t number = column + !layout->is_sparse;
    return number == 1 ? g_strdup("first") : g_strdup_printf("%zu", number);
}

void load_identifiers(const part_load *load, dataset_source *source)
{
    const column_layout *layout = &source->layout;
    size_t unnamed = count_unnamed(layout), features = 0;
    for (size_t j = 0; j < layout->count; j++)
        features += layout_is_feature(layout, j);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    for (size_t j = 0; j < layout->count; j++) {
        if (!layout_is_feature(layout, j) || layout->columns[j].is_kept)
            continue;
        if (j >= unnamed && (features == 1 || layout->columns[j].kind != COLUMN_NUMBER ||
                             !numbers_rows(&load->part->table, load->sources[j].position, seen)))
            continue;
        g_autofree char *title = columns_title(layout, load->file, j);
        const char *why = j < unnamed ? "has no name, like the row index that pandas and R write" : "numbers the rows";
        g_ptr_array_add(findings, g_strjoin(" ", title, why, NULL));
        g_ptr_array_add(values, key_value_for(layout, j));
    }
    if (!findings->len)
        return;
    g_autofree char *columns = join_some(findings), *joined = join_some(values);
    g_autofree char *list = g_strdup_printf(values->len > 1 ? "[%s]" : "%s", joined);
    load_ask(load, source,
             "%s, which can give the target away; set `drop: %s` to leave %s out, or `keep: %s` to use %s anyway",
             columns, list, values->len > 1 ? "them" : "it", list, values->len > 1 ? "them" : "it");
}
