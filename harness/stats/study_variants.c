/* What holds for a variant in every panel of a study: its label, its style, and whether it is the baseline. */
#include "common/error.h"
#include "common/params.h"
#include "stats/study.h"

#include <rffbench/variant.h>

char *study_variant_label(const study *self, const char *name, const char *params)
{
    return (self->brief_labels ? params_brief_label : params_label)(name, params);
}

char *study_series_label(const study *self, const cell_key *key)
{
    const char *own = key->text[KEY_VARIANT_PARAMS];
    g_autofree char *params = self->several_precisions
                                  ? g_strconcat(own, *own ? ";" : "", "precision=", key->text[KEY_PRECISION], NULL)
                                  : NULL;
    return study_variant_label(self, key->text[KEY_VARIANT], params ? params : own);
}

static bool labels_differ(const study *self)
{
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < self->variants->len; i++)
        g_hash_table_add(labels, study_series_label(self, &((const study_variant *)self->variants->pdata[i])->key));
    return g_hash_table_size(labels) == self->variants->len;
}

static size_t place_among_built_ins(const char *name)
{
    for (size_t i = 0; rfb_variant_at(i); i++)
        if (g_str_equal(rfb_variant_at(i)->name, name))
            return i;
    return SIZE_MAX;
}

/* A built-in has the same style in every run, so that a paper can take figures from several. Its further settings, and
 * plugins, get the styles left over. */
static void choose_styles(const GPtrArray *variants)
{
    bool taken[STUDY_STYLES] = {false};
    for (guint i = 0; i < variants->len; i++) {
        study_variant *variant = variants->pdata[i];
        size_t own = variants->len > STUDY_STYLES ? SIZE_MAX : place_among_built_ins(variant->key.text[KEY_VARIANT]);
        variant->style = own < STUDY_STYLES && !taken[own] ? own : SIZE_MAX;
        if (variant->style == own && own < STUDY_STYLES)
            taken[own] = true;
    }
    for (size_t i = 0, next = 0; i < variants->len; i++) {
        study_variant *variant = variants->pdata[i];
        while (next < STUDY_STYLES && taken[next])
            next++;
        if (variant->style == SIZE_MAX)
            variant->style = next++;
    }
}

/* A label wins, in full or brief. A bare name otherwise means the first variant of that name. */
static bool choose_baseline(study *self, GError **error)
{
    const char *wanted = self->options.baseline ? self->options.baseline : STUDY_DEFAULT_BASELINE;
    g_autoptr(GPtrArray) labels = g_ptr_array_new_null_terminated(0, g_free, true);
    bool exact = false;
    for (guint i = 0; i < self->variants->len && !exact; i++) {
        const cell_key *key = &((const study_variant *)self->variants->pdata[i])->key;
        const char *name = key->text[KEY_VARIANT], *params = key->text[KEY_VARIANT_PARAMS];
        g_autofree char *full = params_label(name, params), *label = study_variant_label(self, name, params);
        exact = g_str_equal(full, wanted) || g_str_equal(label, wanted);
        if (exact || (!self->baseline && !strstr(params, "=" PARAMS_SELECTED) && g_str_equal(name, wanted))) {
            self->baseline = name;
            self->baseline_params = params;
        }
        if (key->text[KEY_PRECISION] == self->results->cells[0].key.text[KEY_PRECISION])
            g_ptr_array_add(labels, g_steal_pointer(&label));
    }
    if (self->baseline)
        self->baseline_label = study_variant_label(self, self->baseline, self->baseline_params);
    if (self->baseline || !self->options.baseline || labels->len == 0 || results_are_unfinished(self->results))
        return true;
    g_autofree char *suggestion = suggest_name(wanted, (const char *const *)labels->pdata);
    return input_error(error, "the baseline \"%s\" is not among the results%s", wanted, suggestion);
}

bool study_settle_variants(study *self, GError **error)
{
    self->brief_labels = true;
    self->brief_labels = labels_differ(self);
    choose_styles(self->variants);
    return choose_baseline(self, error);
}
