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
    return intern_text(label->str);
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
        if (g_strv_contains(settings, key) && (g_str_equal(value, PARAMS_SELECTED) || g_str_has_prefix(value, "tuned")))
            return true;
    return false;
}

const char *wording_caveat(const study_panel *panel, column_id column)
{
    if (panel_is_unranked(panel, column) && panel->mixes_sigmas)
        return " Sigma differs by variant and D, so these errors are from different kernels and are not ranked.";
    if (panel_is_unranked(panel, column))
        return text_format(" K is %s at this sigma, so no variant is ranked.", panel->trivial_kernel);
    return column_at(column)->validation && !sigma_is_tuned(panel) ? " Sigma was not tuned." : "";
}

const char *wording_overview_metric(const overview *view)
{
    const char *first = wording_metric(view->panels->pdata[0], view->column);
    for (guint i = 1; i < view->panels->len; i++)
        if (wording_metric(view->panels->pdata[i], view->column) != first)
            return column_at(view->column)->label;
    return first;
}

const char *wording_overview(const overview *view)
{
    g_autofree char *kernel = study_part_label(view->study, &view->kernel, KEY_KERNEL);
    return text_format("%s for %s", wording_overview_metric(view), kernel);
}

const char *wording_overview_means(const overview *view)
{
    g_autoptr(GPtrArray) series = g_ptr_array_new();
    for (guint i = 0; i < view->panels->len; i++)
        g_ptr_array_extend(series, ((const study_panel *)view->panels->pdata[i])->series, NULL, NULL);
    return wording_means(series, view->column);
}

const char *wording_overview_caveats(const overview *view)
{
    g_autoptr(GPtrArray) trivial = g_ptr_array_new();
    const char *caveat = "";
    for (guint i = 0; i < view->panels->len; i++) {
        const study_panel *panel = view->panels->pdata[i];
        if (panel_is_unranked(panel, view->column))
            g_ptr_array_add(trivial, (gpointer)wording_dataset(view, panel));
        caveat = *caveat ? caveat : wording_caveat(panel, view->column);
    }
    if (trivial->len == 0 || (trivial->len == view->panels->len && column_needs_one_sigma(view->column) &&
                              ((const study_panel *)view->panels->pdata[0])->mixes_sigmas))
        return caveat;
    return text_format(" No variant is ranked on %s, where %s.", wording_list(trivial),
                       column_is_kernel_error(view->column) ? "K is nearly the identity or nearly constant"
                                                            : "sigma differs by variant and D");
}

const char *wording_overview_baseline(const overview *view)
{
    for (guint i = 0; i < view->panels->len; i++) {
        const cell_key *baseline = ((const study_panel *)view->panels->pdata[i])->baseline;
        if (baseline)
            return text_keep(study_variant_label(view->study, baseline));
    }
    return NULL;
}

const char *wording_dataset(const overview *view, const study_panel *panel)
{
    const char *label = text_keep(study_part_label(view->study, &panel->key, KEY_DATASET));
    if (g_str_equal(wording_metric(panel, view->column), wording_overview_metric(view)))
        return label;
    return text_format("%s (%s)", label, g_str_equal(panel->first_row->task, "regression") ? "RMSE" : "error rate");
}

const char *wording_file_name(const overview *view, const char *kind)
{
    bool other_kernel = false, other_setting = false;
    for (guint i = 0; i < view->study->panels->len; i++) {
        const study_panel *panel = view->study->panels->pdata[i];
        if (panel->key.text[KEY_KERNEL] != view->kernel.text[KEY_KERNEL])
            other_kernel = true;
        else if (panel->has_values[view->column])
            other_setting |= panel->key.text[KEY_KERNEL_PARAMS] != view->kernel.text[KEY_KERNEL_PARAMS];
    }
    const char *kernel = other_setting  ? text_keep(study_part_name(view->study, &view->kernel, KEY_KERNEL))
                         : other_kernel ? view->kernel.text[KEY_KERNEL]
                                        : "";
    return text_format("%s %s %s", kind, column_at(view->column)->name, kernel);
}

const char *wording_width(width_choice width)
{
    return text_format("%zu%s", width.count, width.times_dim ? "d" : "");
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
