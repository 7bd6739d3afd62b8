#include "report/wording.h"
#include "common/params.h"
#include "report/number.h"

const char *wording_metric(const study_panel *panel, column_id column)
{
    g_autoptr(GString) label = g_string_new(column_at(column)->label);
    const char *task = column_at(column)->range == VALUES_TEST_ERROR ? panel->first_row->task : "";
    if (g_str_equal(task, "regression"))
        g_string_replace(label, "error", "RMSE", 1);
    if (g_str_equal(task, "classification"))
        g_string_replace(label, "error", "error rate", 1);
    return g_intern_string(label->str);
}

const char *wording_best(column_id column)
{
    return column_at(column)->higher_is_better ? "highest" : "lowest";
}

const char *wording_change(column_id column, interval change)
{
    return column_is_signed(column) ? number_mean(change, number_wants_exponent(change.value))
                                    : number_with_range(change);
}

const char *wording_means(const GPtrArray *series, column_id column)
{
    size_t fewest = SIZE_MAX, most = 0;
    bool by_split = false, by_seed = false;
    for (guint i = 0; i < series->len; i++) {
        const GPtrArray *cells = ((const study_series *)series->pdata[i])->cells;
        for (guint j = 0; j < cells->len; j++) {
            bool are_splits = false;
            size_t replicates = cell_replicates(cells->pdata[j], column, &are_splits);
            if (replicates == 0)
                continue;
            fewest = MIN(fewest, replicates);
            most = MAX(most, replicates);
            by_split |= are_splits;
            by_seed |= !are_splits;
        }
    }
    if (most < 2)
        return "values from one seed, without intervals";
    if (by_split && by_seed)
        return "means with 95% intervals over splits, or over seeds where there is one split";
    const char *replicates = wording_count(most, by_split ? "split" : "seed");
    return fewest == most ? text_format("means with 95%% intervals over %s", replicates)
                          : text_format("means with 95%% intervals over %zu to %s", fewest, replicates);
}

static bool sigma_is_tuned(const study_panel *panel)
{
    static const char *const settings[] = {"sigma", "sigma_factor", "gamma", "neighbour", "column_sigmas", NULL};
    for (const char *at = panel->key.text[KEY_KERNEL_PARAMS], *key, *value; params_next(&at, &key, &value);)
        if (g_strv_contains(settings, key) && g_str_equal(value, PARAMS_SELECTED))
            return true;
    return false;
}

const char *wording_caveat(const study_panel *panel, column_id column)
{
    if (panel_is_trivial(panel, column))
        return text_format(" K is %s at this sigma, so no variant is ranked.", panel->trivial_kernel);
    return column_at(column)->validation && !sigma_is_tuned(panel) ? " Sigma was not tuned." : "";
}

void add_sentence(GPtrArray *sentences, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(sentences, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

const char *wording_count(size_t count, const char *noun)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%zu", count);
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    g_string_append_printf(text, " %s%s", noun, count == 1 ? "" : "s");
    return text_keep(g_string_free(text, false));
}

const char *wording_list(const GPtrArray *items)
{
    enum { MOST_NAMED = 8 };
    GString *text = g_string_new(NULL);
    guint named = items->len > MOST_NAMED ? MOST_NAMED - 1 : items->len;
    for (guint i = 0; i < named; i++) {
        if (i > 0)
            g_string_append(text, i + 1 == items->len ? " and " : ", ");
        g_string_append(text, items->pdata[i]);
    }
    if (named < items->len)
        g_string_append_printf(text, " and %u more", items->len - named);
    return text_keep(g_string_free(text, false));
}
