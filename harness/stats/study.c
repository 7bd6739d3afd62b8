#include "stats/study.h"
#include "common/error.h"
#include "common/params.h"
#include "stats/selection.h"

#include <math.h>
#include <rffbench/variant.h>

/* The data set, kernel or variant alone, by its label or by its name. The width tells the two kinds of key apart. */
static cell_key owner_of(const study *self, const cell_key *key, key_id name, bool labelled)
{
    cell_key owner = cell_key_part(key, name, name);
    owner.width = labelled;
    if (labelled)
        owner.text[name] = label_index_find(self->labels, key, name);
    return owner;
}

/* Keeps, for each name and each label, the parameters that all of its bearers have in common. */
static void note_shared_params(study *self, const cell_key *key, key_id name)
{
    for (int labelled = 0; labelled < 2; labelled++) {
        cell_key owner = owner_of(self, key, name, labelled);
        const char *params = key->text[name + 1], *shared = g_hash_table_lookup(self->shared_params, &owner);
        if (shared == params)
            continue;
        for (const char *at = shared, *parameter, *value; at && params_next(&at, &parameter, &value);)
            if (params_value(params, parameter) != value)
                shared = params_replace(shared, parameter, NULL);
        g_hash_table_insert(self->shared_params, g_memdup2(&owner, sizeof owner), (gpointer)(shared ? shared : params));
    }
}

/* Only those that tell the owner's bearers apart. */
static const char *telling_params(const study *self, const cell_key *owner, const char *params)
{
    for (const char *at = g_hash_table_lookup(self->shared_params, owner), *parameter, *value;
         at && params_next(&at, &parameter, &value);)
        params = params_replace(params, parameter, NULL);
    return params;
}

static char *part_text(const study *self, const cell_key *key, key_id name, bool labelled)
{
    cell_key owner = owner_of(self, key, name, labelled);
    return params_label(owner.text[name], telling_params(self, &owner, key->text[name + 1]));
}

static char *panel_text(const study *self, const cell_key *key, bool labelled)
{
    g_autofree char *data = part_text(self, key, KEY_DATASET, labelled),
                    *kernel = part_text(self, key, KEY_KERNEL, labelled);
    return g_strconcat(data, ", ", kernel, NULL);
}

char *study_part_label(const study *self, const cell_key *key, key_id name)
{
    return part_text(self, key, name, true);
}

char *study_part_name(const study *self, const cell_key *key, key_id name)
{
    return part_text(self, key, name, false);
}

char *study_panel_label(const study *self, const cell_key *key)
{
    return panel_text(self, key, true);
}

char *study_panel_name(const study *self, const cell_key *key)
{
    return panel_text(self, key, false);
}

/* A variant's name comes with all its parameters, and its label only with the telling ones. */
static char *variant_text(const study *self, const cell_key *key, bool with_precision)
{
    cell_key owner = owner_of(self, key, KEY_VARIANT, true);
    const char *name = owner.text[KEY_VARIANT], *own = key->text[KEY_VARIANT_PARAMS];
    g_autoptr(GString) params = g_string_new(name == key->text[KEY_VARIANT] ? own : telling_params(self, &owner, own));
    if (with_precision)
        params_append(params, "precision", key->text[KEY_PRECISION]);
    return (self->brief_labels ? params_brief_label : params_label)(name, params->str);
}

char *study_variant_label(const study *self, const cell_key *key)
{
    return variant_text(self, key, false);
}

char *study_series_label(const study *self, const cell_key *key)
{
    return variant_text(self, key, self->several_precisions);
}

/* Brief labels serve unless two variants would share one. */
static void choose_labels(study *self)
{
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->brief_labels = true;
    for (guint i = 0; i < self->variants->len; i++)
        g_hash_table_add(labels, study_series_label(self, &((const study_variant *)self->variants->pdata[i])->key));
    self->brief_labels = g_hash_table_size(labels) == self->variants->len;
}

typedef enum { CALLED_OTHERWISE, CALLED_LOOSELY, CALLED_EXACTLY } naming;

/* A bare name or label fits all of a variant's settings loosely. */
static naming naming_of(const study *self, const cell_key *key, const char *wanted)
{
    const char *name = key->text[KEY_VARIANT], *params = key->text[KEY_VARIANT_PARAMS];
    g_autofree char *full = params_label(name, params), *brief = params_brief_label(name, params);
    g_autofree char *label = study_variant_label(self, key);
    if (g_str_equal(full, wanted) || g_str_equal(label, wanted) || (self->brief_labels && g_str_equal(brief, wanted)))
        return CALLED_EXACTLY;
    bool loosely = g_str_equal(name, wanted) || g_str_equal(brief, wanted) ||
                   g_str_equal(label_index_find(self->labels, key, KEY_VARIANT), wanted);
    return loosely ? CALLED_LOOSELY : CALLED_OTHERWISE;
}

/* The variant that is called exactly that, or else the first one that it fits; or NULL. */
static const cell_key *find_variant(const study *self, const char *wanted)
{
    const cell_key *first = NULL;
    for (guint i = 0; wanted && i < self->variants->len; i++) {
        const cell_key *key = &((const study_variant *)self->variants->pdata[i])->key;
        naming called = naming_of(self, key, wanted);
        if (called == CALLED_EXACTLY)
            return key;
        if (called == CALLED_LOOSELY && !first && !strstr(key->text[KEY_VARIANT_PARAMS], "=" PARAMS_SELECTED))
            first = key;
    }
    return first;
}

static bool check_variant(const study *self, const char *noun, const char *wanted, GError **error)
{
    if (!wanted || self->variants->len == 0 || results_are_unfinished(self->results) || find_variant(self, wanted))
        return true;
    g_autoptr(GPtrArray) labels = g_ptr_array_new_null_terminated(0, g_free, true);
    for (guint i = 0; i < self->variants->len; i++) {
        const cell_key *key = &((const study_variant *)self->variants->pdata[i])->key;
        if (key->text[KEY_PRECISION] == self->results->cells[0].key.text[KEY_PRECISION])
            g_ptr_array_add(labels, study_variant_label(self, key));
    }
    g_autofree char *suggestion = suggest_name(wanted, (const char *const *)labels->pdata);
    return input_error(error, "the %s \"%s\" is not among the results%s", noun, wanted, suggestion);
}

static bool check_variants(const study *self, GError **error)
{
    const report_block *block = &self->options.block;
    for (size_t i = 0; block->variants && block->variants[i]; i++)
        if (!check_variant(self, "variant to show", block->variants[i], error))
            return false;
    return check_variant(self, "baseline", block->baseline, error) &&
           check_variant(self, "variant to highlight", block->highlight, error);
}

static int compare_listings(gconstpointer a, gconstpointer b)
{
    return (*(const study_variant *const *)a)->listed - (*(const study_variant *const *)b)->listed;
}

/* Marks the variants as the options say, and puts them in the order listed there. */
static void arrange_variants(study *self)
{
    const report_block *block = &self->options.block;
    for (guint i = 0; i < self->variants->len; i++) {
        study_variant *variant = self->variants->pdata[i];
        variant->highlighted = block->highlight && naming_of(self, &variant->key, block->highlight);
        variant->listed = block->variants ? -1 : 0;
        for (int j = 0; variant->listed < 0 && block->variants[j]; j++)
            variant->listed = naming_of(self, &variant->key, block->variants[j]) ? j : -1;
    }
    g_ptr_array_sort(self->variants, compare_listings);
    for (guint i = 0; i < self->variants->len; i++)
        ((study_variant *)self->variants->pdata[i])->place = (int)i;
}

const char *study_wanted_baseline(const study *self, const study_panel *panel)
{
    if (self->options.block.baseline)
        return self->options.block.baseline;
    const rfb_kernel_type *type = rfb_kernel_type_find(panel->key.text[KEY_KERNEL]);
    return type ? rfb_plain_variant(type)->name : STUDY_DEFAULT_BASELINE;
}

static bool variant_applies(const study_panel *panel, const cell_key *variant)
{
    for (guint i = 0; variant && i < panel->series->len; i++) {
        const study_series *series = panel->series->pdata[i];
        for (guint j = 0; series->key.text[KEY_VARIANT] == variant->text[KEY_VARIANT] && j < series->cells->len; j++)
            if (cell_has_status(series->cells->pdata[j], ROW_OK) ||
                cell_has_status(series->cells->pdata[j], ROW_FAILED))
                return true;
    }
    return false;
}

/* The one named, or else the usual one where it applies, or else the kernel's plain Monte Carlo variant. */
static void choose_baselines(study *self)
{
    const char *named = self->options.block.baseline;
    const cell_key *usual = find_variant(self, named ? named : STUDY_DEFAULT_BASELINE);
    for (guint i = 0; i < self->panels->len; i++) {
        study_panel *panel = self->panels->pdata[i];
        bool is_usual = named || variant_applies(panel, usual);
        panel->baseline = is_usual ? usual : find_variant(self, study_wanted_baseline(self, panel));
    }
}

cell_key study_panel_key(const cell_key *key)
{
    return cell_key_part(key, KEY_DATASET, KEY_KERNEL_PARAMS);
}

static void series_free(gpointer data)
{
    study_series *series = data;
    g_ptr_array_unref(series->cells);
    g_free(series->label);
    g_free(series->has_values);
    g_free(series);
}

static void panel_free(gpointer data)
{
    study_panel *panel = data;
    g_ptr_array_unref(panel->series);
    g_free(panel->label);
    g_free(panel->name);
    g_free(panel->has_values);
    g_free(panel->exact);
    g_free(panel);
}

static study_panel *panel_for(study *self, const result_cell *cell)
{
    study_panel *panel = (study_panel *)study_find_panel(self, &cell->key);
    if (panel)
        return panel;
    panel = g_new(study_panel, 1);
    *panel = (study_panel){study_panel_key(&cell->key), .first_row = cell->rows[0], .series = g_ptr_array_new()};
    panel->has_values = g_new0(bool, column_count());
    g_hash_table_insert(self->panel_index, &panel->key, panel);
    g_ptr_array_add(self->panels, panel);
    note_shared_params(self, &panel->key, KEY_DATASET);
    note_shared_params(self, &panel->key, KEY_KERNEL);
    return panel;
}

static study_series *series_for(study *self, study_panel *panel, const result_cell *cell)
{
    study_series *series = (study_series *)study_find_series(self, &cell->key);
    if (series)
        return series;
    series = g_new(study_series, 1);
    *series = (study_series){cell_key_part(&cell->key, KEY_DATASET, KEY_PRECISION), .panel = panel,
                             .cells = g_ptr_array_new(), .has_values = g_new0(bool, column_count())};
    g_hash_table_insert(self->series_index, &series->key, series);
    g_ptr_array_add(panel->series, series);

    cell_key variant = cell_key_part(&cell->key, KEY_VARIANT, KEY_PRECISION);
    series->variant = g_hash_table_lookup(self->variant_index, &variant);
    if (!series->variant) {
        study_variant *added = g_memdup2(&(study_variant){variant, .rank = cell->variant_rank}, sizeof *added);
        g_hash_table_insert(self->variant_index, &added->key, added);
        g_ptr_array_add(self->variants, added);
        series->variant = added;
        note_shared_params(self, &added->key, KEY_VARIANT);
    }
    return series;
}

static void add_cell(study *self, const result_cell *cell)
{
    study_panel *panel = panel_for(self, cell);
    study_series *series = series_for(self, panel, cell);
    g_ptr_array_add(series->cells, (gpointer)cell);
    for (column_id column = 0; column < column_count(); column++)
        if (self->results->has_values[column] && cell_has_values(cell, column))
            series->has_values[column] = true;
    self->several_splits |= cell_has_several_splits(cell);
    self->several_precisions |= cell->key.text[KEY_PRECISION] != self->results->cells[0].key.text[KEY_PRECISION];
}

static int compare_widths(gconstpointer a, gconstpointer b)
{
    const result_cell *first = *(const result_cell *const *)a, *second = *(const result_cell *const *)b;
    return (first->key.width > second->key.width) - (first->key.width < second->key.width);
}

static int compare_ranks(gconstpointer a, gconstpointer b)
{
    const study_variant *first = *(const study_variant *const *)a, *second = *(const study_variant *const *)b;
    return (first->rank > second->rank) - (first->rank < second->rank);
}

/* The mean over splits of a column that is the same in all rows of a split. */
static double mean_over_splits(const study_panel *panel, column_id column)
{
    if (!panel->has_values[column])
        return NAN;
    g_autoptr(GHashTable) splits = g_hash_table_new(g_int64_hash, g_int64_equal);
    double mean = 0;
    for (guint i = 0; i < panel->series->len; i++) {
        const GPtrArray *cells = ((const study_series *)panel->series->pdata[i])->cells;
        for (guint j = 0; j < cells->len; j++) {
            const result_cell *cell = cells->pdata[j];
            for (size_t k = 0; k < cell->row_count; k++) {
                const result_row *row = cell->rows[k];
                if (!isnan(row->values[column]) && g_hash_table_add(splits, (gpointer)&row->split))
                    mean += (row->values[column] - mean) / g_hash_table_size(splits);
            }
        }
    }
    return mean;
}

static int compare_series(gconstpointer a, gconstpointer b)
{
    return compare_listings(&(*(const study_series *const *)a)->variant, &(*(const study_series *const *)b)->variant);
}

static void keep_shown(const study *self, study_panel *panel)
{
    g_ptr_array_sort(panel->series, compare_series);
    guint hidden = 0;
    while (hidden < panel->series->len && ((const study_series *)panel->series->pdata[hidden])->variant->listed < 0)
        hidden++;
    g_ptr_array_remove_range(panel->series, 0, hidden);
    const bool *shown = self->options.block.metrics;
    for (column_id column = 0; column < column_count(); column++)
        for (guint i = 0; i < panel->series->len && (!shown || shown[column] || !column_is_ranked(column)); i++)
            panel->has_values[column] |= ((const study_series *)panel->series->pdata[i])->has_values[column];
}

bool panel_is_tuned_each(const study_panel *panel)
{
    return g_strcmp0(params_value(panel->key.text[KEY_KERNEL_PARAMS], "sigma"), "tuned-each") == 0;
}

static bool sigmas_differ(const study_panel *panel)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < panel->series->len; i++) {
        const GPtrArray *cells = ((const study_series *)panel->series->pdata[i])->cells;
        for (guint j = 0; j < cells->len; j++) {
            const result_cell *cell = cells->pdata[j];
            for (size_t k = 0; k < cell->row_count; k++) {
                const result_row *row = cell->rows[k], *first = g_hash_table_lookup(firsts, &row->split);
                if (!first || isnan(first->sigma))
                    g_hash_table_insert(firsts, (gpointer)&row->split, (gpointer)row);
                else if (islessgreater(first->sigma, row->sigma))
                    return true;
            }
        }
    }
    return false;
}

static void finish_panel(const study *self, study_panel *panel)
{
    for (guint i = 0; i < panel->series->len; i++) {
        study_series *series = panel->series->pdata[i];
        series->label = study_series_label(self, &series->key);
        g_ptr_array_sort(series->cells, compare_widths);
    }
    bool is_selected = strstr(panel->key.text[KEY_KERNEL_PARAMS], "=" PARAMS_SELECTED);
    panel->mixes_sigmas = panel_is_tuned_each(panel) || (is_selected && sigmas_differ(panel));
    keep_shown(self, panel);
    panel->exact = g_new(double, column_count());
    for (column_id column = 0; column < column_count(); column++) {
        const column_info *info = column_at(column);
        /* With a sigma for each cell, the exact kernel has no one error. Selection gives it one. */
        bool has_exact = info->reference && info->compares == COMPARES_PREDICTIONS && !panel_is_tuned_each(panel);
        panel->exact[column] = has_exact ? mean_over_splits(panel, column_named(info->reference)) : NAN;
    }
    if (!panel->mixes_sigmas)
        panel->trivial_kernel = trivial_kernel(mean_over_splits(panel, column_named("kernel_off_diagonal")),
                                               mean_over_splits(panel, column_named("kernel_variation")));
    panel->label = study_panel_label(self, &panel->key);
    panel->name = study_panel_name(self, &panel->key);
}

study *study_new(const run_results *results, const study_options *options, GError **error)
{
    g_autoptr(study) self = g_new(study, 1);
    *self = (study){
        results,
        *options,
        g_ptr_array_new_with_free_func(panel_free),
        g_ptr_array_new_with_free_func(g_free),
        .panel_index = g_hash_table_new(cell_key_hash, cell_key_equal),
        .labels = label_index_new(results->manifest),
        .series_index = g_hash_table_new_full(cell_key_hash, cell_key_equal, NULL, series_free),
        .variant_index = g_hash_table_new(cell_key_hash, cell_key_equal),
        .shared_params = g_hash_table_new_full(cell_key_hash, cell_key_equal, g_free, NULL),
    };
    for (size_t i = 0; i < results->cell_count; i++)
        add_cell(self, &results->cells[i]);
    g_ptr_array_sort(self->variants, compare_ranks);
    choose_labels(self);
    if (!check_variants(self, error))
        return NULL;
    choose_baselines(self);
    arrange_variants(self);
    for (guint i = 0; i < self->panels->len; i++)
        finish_panel(self, self->panels->pdata[i]);
    return g_steal_pointer(&self);
}

void study_free(study *self)
{
    g_hash_table_unref(self->panel_index);
    g_hash_table_unref(self->series_index);
    g_hash_table_unref(self->variant_index);
    g_ptr_array_unref(self->variants);
    g_hash_table_unref(self->shared_params);
    g_ptr_array_unref(self->panels);
    label_index_free(self->labels);
    g_free(self);
}

bool column_is_ranked(column_id column)
{
    return column_at(column)->role == ROLE_SCORE || column_at(column)->role == ROLE_COST;
}

bool panel_is_unranked(const study_panel *panel, column_id column)
{
    return (panel->trivial_kernel && column_is_kernel_error(column)) ||
           (panel->mixes_sigmas && column_needs_one_sigma(column));
}

uint64_t panel_width(const study_panel *panel, width_choice width)
{
    double dim = width.times_dim ? panel->first_row->dim : 1;
    return dim >= 1 && dim <= G_MAXINT ? width.count * (uint64_t)dim : 0;
}

bool series_reaches_floor(const study_series *series, column_id column)
{
    for (guint i = 0; i < series->cells->len; i++)
        if (cell_is_at_floor(series->cells->pdata[i], column))
            return true;
    return false;
}

const study_panel *study_find_panel(const study *self, const cell_key *key)
{
    cell_key wanted = study_panel_key(key);
    return g_hash_table_lookup(self->panel_index, &wanted);
}

const study_series *study_find_series(const study *self, const cell_key *key)
{
    cell_key wanted = *key;
    wanted.width = 0;
    return g_hash_table_lookup(self->series_index, &wanted);
}

const result_cell *study_cell(const study *self, const study_series *series, uint64_t width)
{
    if (!series)
        return NULL;
    cell_key wanted = series->key;
    wanted.width = width;
    return results_find(self->results, &wanted);
}

const study_series *study_baseline(const study *self, const cell_key *key, column_id column)
{
    const study_panel *panel = study_find_panel(self, key);
    if (!panel || !panel->baseline)
        return NULL;
    cell_key wanted = *key;
    const char *params = panel->baseline->text[KEY_VARIANT_PARAMS];
    const char *const *selected = (const char *const *)self->options.block.select;
    wanted.text[KEY_VARIANT] = panel->baseline->text[KEY_VARIANT];
    wanted.text[KEY_VARIANT_PARAMS] =
        selected && selection_covers(column) ? selection_params(params, selected) : params;
    const study_series *series = study_find_series(self, &wanted);
    return series && series->has_values[column] ? series : NULL;
}

const result_cell *study_float64_cell(const study *self, const result_cell *cell, column_id column)
{
    if (study_find_panel(self, &cell->key)->mixes_sigmas && column_needs_one_sigma(column))
        return NULL;
    cell_key wanted = cell->key;
    wanted.text[KEY_PRECISION] = intern_text("float64");
    const result_cell *other = results_find(self->results, &wanted);
    return other && other != cell && cell_is_estimable(cell, column) && cell_is_estimable(other, column) ? other : NULL;
}

interval study_change(const study *self, const result_cell *cell, column_id column)
{
    const result_cell *baseline = study_cell(self, study_baseline(self, &cell->key, column), cell->key.width);
    if (!baseline || !column_is_ranked(column) || cell_is_heavy_tailed(cell, column) ||
        cell_is_heavy_tailed(baseline, column))
        return NO_INTERVAL;
    if (panel_is_unranked(study_find_panel(self, &cell->key), column) || cell_is_at_floor(cell, column) ||
        cell_is_at_floor(baseline, column))
        return NO_INTERVAL;
    contrast pair = cell_contrast(cell, baseline, column);
    interval change = contrast_change(&pair);
    if (cell == baseline && !isnan(change.low))
        return pair.is_signed ? (interval){0, 0, 0} : (interval){1, 1, 1};
    return change;
}

interval series_slope(const study_series *series, column_id column, size_t *widths, size_t *replicates)
{
    *widths = *replicates = 0;
    if (column_is_signed(column) || panel_is_unranked(series->panel, column) || series_reaches_floor(series, column))
        return NO_INTERVAL;
    return cells_slope((const result_cell *const *)series->cells->pdata, series->cells->len, column, widths,
                       replicates);
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* The D of each cell that has values, with repeats. */
static GArray *measured_widths(const GPtrArray *series, column_id column)
{
    GArray *widths = g_array_new(false, false, sizeof(uint64_t));
    for (guint i = 0; i < series->len; i++) {
        const GPtrArray *cells = ((const study_series *)series->pdata[i])->cells;
        for (guint j = 0; j < cells->len; j++)
            if (cell_has_values(cells->pdata[j], column))
                g_array_append_vals(widths, &((const result_cell *)cells->pdata[j])->key.width, 1);
    }
    return widths;
}

GArray *series_widths(const GPtrArray *series, column_id column)
{
    GArray *widths = measured_widths(series, column);
    g_array_sort(widths, compare_numbers);
    uint64_t *at = (uint64_t *)widths->data;
    guint distinct = 0;
    for (guint i = 0; i < widths->len; i++)
        if (distinct == 0 || at[i] != at[distinct - 1])
            at[distinct++] = at[i];
    return g_array_set_size(widths, distinct);
}

uint64_t commonest_width(GArray *widths, bool greatest)
{
    g_array_sort(widths, compare_numbers);
    const uint64_t *at = (const uint64_t *)widths->data;
    uint64_t common = 0;
    for (guint i = 0, repeats = 0, most = 0; i < widths->len; i++) {
        repeats = i > 0 && at[i] == at[i - 1] ? repeats + 1 : 1;
        if (repeats > most || (repeats == most && greatest)) {
            most = repeats;
            common = at[i];
        }
    }
    return common;
}

uint64_t series_common_width(const GPtrArray *series, column_id column)
{
    g_autoptr(GArray) widths = measured_widths(series, column);
    return commonest_width(widths, true);
}

static GArray *keep_shown_widths(const study *self, const study_panel *panel, GArray *widths)
{
    const GArray *shown = self->options.block.widths;
    uint64_t *at = (uint64_t *)widths->data;
    guint kept = 0;
    for (guint i = 0; shown && i < widths->len; i++) {
        bool is_shown = false;
        for (guint j = 0; j < shown->len; j++)
            is_shown |= at[i] == panel_width(panel, g_array_index(shown, width_choice, j));
        if (is_shown)
            at[kept++] = at[i];
    }
    return kept ? g_array_set_size(widths, kept) : widths;
}

GArray *panel_shown_widths(const study *self, const study_panel *panel, column_id column)
{
    return keep_shown_widths(self, panel, series_widths(panel->series, column));
}

uint64_t panel_main_width(const study *self, const study_panel *panel, column_id column)
{
    g_autoptr(GArray) widths = keep_shown_widths(self, panel, measured_widths(panel->series, column));
    return commonest_width(widths, true);
}

const result_cell *panel_best(const study *self, const study_panel *panel, column_id column, uint64_t width)
{
    if (panel_is_unranked(panel, column))
        return NULL;
    const result_cell *best = NULL;
    double least = INFINITY;
    for (guint i = 0; i < panel->series->len; i++) {
        const result_cell *cell = study_cell(self, panel->series->pdata[i], width);
        double mean = cell && cell_is_estimable(cell, column) ? cell_mean(cell, column) : NAN;
        if (column_loss(column, mean) < least) {
            least = column_loss(column, mean);
            best = cell;
        }
    }
    return best;
}

contrast_order order_against_best(const result_cell *cell, const result_cell *best, column_id column)
{
    if (cells_tie_at_floor(cell, best, column))
        return ORDER_TIED;
    contrast pair = cell_contrast(cell, best, column);
    contrast_order order = contrast_verdict(&pair);
    /* The contrast uses only the splits that both cells have, and on those the other cell may beat the best. */
    contrast_order better = column_at(column)->higher_is_better ? ORDER_HIGHER : ORDER_LOWER;
    if (order == ORDER_TIED || order == better ||
        (!pair.is_signed && fabs(pair.mean_a - pair.mean_b) <= TIED_SHARE * fabs(pair.mean_b)))
        return ORDER_TIED;
    return order == ORDER_UNKNOWN ? ORDER_UNKNOWN : ORDER_HIGHER;
}
