#include "common/error.h"
#include "datasets/prepare/prepare.h"

#include <string.h>

/* ---- Choosing the columns of the training file ---- */

enum { LONGEST_FAULTS = 4000 };

/* By its place: "3", "column 3", "first" or "last". NO_COLUMN for any other text, and `count` if out of range. */
static size_t find_by_place(const char *text, size_t count)
{
    if (g_ascii_strcasecmp(text, "first") == 0 || g_ascii_strcasecmp(text, "last") == 0)
        return g_ascii_tolower(*text) == 'f' || !count ? 0 : count - 1;
    gint64 number = 0;
    if (!g_ascii_string_to_signed(text + (g_str_has_prefix(text, "column ") ? strlen("column ") : 0), 10, G_MININT64,
                                  G_MAXINT64, &number, NULL))
        return NO_COLUMN;
    return number >= 1 && (size_t)number <= count ? (size_t)number - 1 : count;
}

/* An exact name beats one in another letter case. */
static size_t find_by_name(const reader *file, const char *text, size_t *matches)
{
    size_t found = NO_COLUMN;
    *matches = 0;
    for (int folds = 0; file->has_names && folds < 2 && !*matches; folds++) {
        g_autofree char *wanted = folds ? text_folded(text) : text_normal(text);
        for (size_t j = 0; j < file->width; j++) {
            g_autofree char *folded = folds ? text_folded(file->columns[j].name) : NULL;
            if (g_str_equal(wanted, folds ? folded : file->columns[j].name) && ++*matches == 1)
                found = j;
        }
    }
    return found;
}

static bool refuse_unknown(const reader *file, size_t count, const char *key, const char *text, GError **error)
{
    if (!file->has_names)
        return reader_error(file, NO_COLUMN, error,
                            "`%s` names \"%s\", but the %zu columns have no names (%s); give a number", key, text,
                            count, file->notes->str);
    g_auto(GStrv) names = g_new0(char *, file->width + 1);
    for (size_t j = 0; j < file->width; j++)
        names[j] = g_strdup(text_shown(file->columns[j].name).text);
    g_autofree char *suggestion = suggest_name(text, (const char *const *)names);
    return reader_error(file, NO_COLUMN, error, "`%s` names \"%s\", but there is no such column%s", key, text,
                        suggestion);
}

/* A spec counts only the features of a LIBSVM file. */
static bool find_column(const reader *file, const column_layout *layout, spec_key key, const char *text, size_t *column,
                        GError **error)
{
    size_t count = layout->count - layout->is_sparse;
    const char *key_name = dataset_key_at(key)->name;
    size_t matches = 0, named = find_by_name(file, text, &matches), placed = find_by_place(text, count);
    *column = matches ? named : placed;
    if (matches > 1)
        return reader_error(file, NO_COLUMN, error, "%zu columns are named \"%s\"; give `%s` a number", matches, text,
                            key_name);
    if (matches && placed < count && placed != named)
        return reader_error(
            file, NO_COLUMN, error,
            "\"%s\" is both a column's name and another's place; give `%s` as \"column %zu\" or \"column %zu\"", text,
            key_name, named + 1, placed + 1);
    if (*column == count)
        return reader_error(file, NO_COLUMN, error, "`%s` is %s, but the columns count from 1 to %zu", key_name, text,
                            count);
    return *column != NO_COLUMN || refuse_unknown(file, count, key_name, text, error);
}

static bool ask_for_target(const reader *file, GError **error)
{
    static const char *const usual[] = {"target", "label", "class", "y", "outcome", "response"};
    g_autoptr(GString) candidates = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++) {
        size_t matches = 0, column = find_by_name(file, usual[i], &matches);
        if (matches)
            g_string_append_printf(candidates, "`target: %s`, ", file->columns[column].name);
    }
    return reader_error(file, NO_COLUMN, error,
                        "say which column to predict: %s`target: last` for %s, `target: first` for %s, any name or "
                        "number, or `target: none`",
                        candidates->str, reader_column_title(file, file->width - 1).text,
                        reader_column_title(file, 0).text);
}

/* Other tools call the target a label, so `label: y` must not leave another column to be predicted. */
static bool check_label(const dataset_spec *spec, const reader *file, const column_layout *layout, GError **error)
{
    size_t matches = 0;
    size_t column = spec->suspect_label ? find_by_name(file, spec->suspect_label, &matches) : NO_COLUMN;
    return !matches || column == layout->target ||
           reader_error(file, NO_COLUMN, error,
                        "`label` only names the data set in reports, but \"%s\" is also a column; say which column to "
                        "predict with `target`",
                        text_shown(spec->suspect_label).text);
}

static bool choose_target(const dataset_spec *spec, const reader *file, column_layout *layout, GError **error)
{
    const char *text = spec_text(spec, KEY_TARGET);
    target_rule rule = file->format->target;
    if (spec_is(spec, KEY_TARGET, "none") || (!text && rule == TARGET_IS_ABSENT))
        return true;
    if (rule == TARGET_IS_LABEL) {
        layout->target = 0;
        return !text || g_strv_contains((const char *[]){"label", "first", "last", NULL}, text) ||
               reader_error(file, NO_COLUMN, error, "the target of a LIBSVM file is its label; remove `target`");
    }
    if (!text && rule == TARGET_MUST_BE_NAMED)
        return check_label(spec, file, layout, error) && ask_for_target(file, error);
    if (text)
        return find_column(file, layout, KEY_TARGET, text, &layout->target, error) &&
               check_label(spec, file, layout, error);
    layout->target = file->width - 1;
    return check_label(spec, file, layout, error);
}

/* With `target: none`, a column that is known to hold the targets must not become a feature. */
static bool drop_known_target(const dataset_spec *spec, const reader *file, column_layout *layout, GError **error)
{
    size_t column = layout->is_sparse ? 0 : NO_COLUMN;
    const char *known = spec->entry ? spec->entry->target : NULL;
    if (spec->entry && file->format->target == TARGET_IS_LAST && !known)
        known = "last";
    if (known && !find_column(file, layout, KEY_TARGET, known, &column, error))
        return false;
    if (column != NO_COLUMN)
        layout->columns[column].kind = COLUMN_UNUSED;
    return true;
}

static bool drop_listed_targets(const dataset_spec *spec, const reader *file, column_layout *layout, GError **error)
{
    for (char **text = spec->listed_targets; text && *text && !layout->is_sparse; text++) {
        size_t column = layout->target;
        if (!g_str_equal(*text, "none") && !find_column(file, layout, KEY_TARGET, *text, &column, error))
            return false;
        if (column != layout->target)
            layout->columns[column].kind = COLUMN_UNUSED;
    }
    return true;
}

static bool apply_entry(const dataset_spec *spec, const reader *file, spec_key key, const char *text,
                        column_layout *layout, GError **error)
{
    size_t place = 0;
    if (!find_column(file, layout, key, text, &place, error))
        return false;
    place += layout->is_sparse;
    layout_column *column = &layout->columns[place];
    if (key == KEY_CATEGORICAL) {
        column->kind = column->kind == COLUMN_UNUSED ? COLUMN_UNUSED : COLUMN_TEXT;
        column->is_declared = true;
    } else if (key == KEY_KEEP) {
        column->is_kept = true;
        if (!layout_is_feature(layout, place))
            return reader_error(file, NO_COLUMN, error,
                                "`keep` lists \"%s\", which is a target or under `drop`; change one", text);
    } else if (place != layout->target) {
        column->kind = COLUMN_UNUSED;
    } else if (!spec->listed_targets) {
        return reader_error(file, place, error, "this is the target, and `drop` lists it too; change one");
    }
    return true;
}

/* Reports every wrong entry, on a line of its own. */
static bool apply_lists(const dataset_spec *spec, const reader *file, column_layout *layout, GError **error)
{
    if (spec->values[KEY_CATEGORICAL] && (layout->is_sparse || file->format->is_binary))
        return reader_error(file, NO_COLUMN, error, "`categorical` applies to delimited text and ARFF; remove it");
    g_autoptr(GString) faults = g_string_new(NULL);
    for (spec_key key = KEY_DROP; key <= KEY_CATEGORICAL; key++) {
        for (char **text = spec->values[key]; text && *text && faults->len < LONGEST_FAULTS; text++) {
            g_autoptr(GError) fault = NULL;
            if (!apply_entry(spec, file, key, *text, layout, &fault))
                g_string_append_printf(faults, "%s%s", faults->len ? "\n" : "", fault->message);
        }
    }
    return !faults->len || input_error(error, "%s", faults->str);
}

bool columns_choose(const dataset_spec *spec, reader *file, size_t width, bool has_labels_file, column_layout *layout,
                    GError **error)
{
    *layout = layout_new(width);
    layout->missing_values = g_strdupv(spec->values[KEY_MISSING_VALUES]);
    layout->is_sparse = reader_is_sparse(file);
    for (size_t j = 0; j < width && !layout->is_sparse; j++) {
        const reader_column *column = &file->columns[j];
        layout->columns[j] = (layout_column){g_strdup(column->name), column->kind, column->is_declared};
    }
    file->line = file->header_line;
    file->rows = 0;
    if (!has_labels_file && !choose_target(spec, file, layout, error))
        return false;
    if (layout->target == NO_COLUMN && !drop_known_target(spec, file, layout, error))
        return false;
    if (!drop_listed_targets(spec, file, layout, error) || !apply_lists(spec, file, layout, error))
        return false;
    return layout_feature_columns(layout) ||
           reader_error(file, NO_COLUMN, error,
                        "no column is left as a feature (%s); check `target`, `drop` and `separator`",
                        file->notes->str);
}

shown_text columns_title(const column_layout *layout, const reader *file, size_t column)
{
    shown_text feature;
    g_snprintf(feature.text, sizeof feature.text, "feature %zu", column);
    return layout->is_sparse ? feature : reader_column_title(file, column);
}

GPtrArray *columns_expected_names(const dataset_spec *spec)
{
    GPtrArray *names = g_ptr_array_new_null_terminated(1, NULL, true);
    for (spec_key key = KEY_TARGET; key <= KEY_CATEGORICAL; key++)
        for (char **text = spec->values[key]; text && *text; text++)
            if (find_by_place(*text, 1) == NO_COLUMN && !g_str_equal(*text, "none"))
                g_ptr_array_add(names, *text);
    return names;
}

/* ---- Finding them in any file ---- */

/* The layout and the file have the same names in the same order, which settles even repeated ones. */
static bool has_same_names(const column_layout *layout, const reader *file)
{
    bool same = layout->count == file->width;
    for (size_t j = 0; same && j < layout->count; j++)
        same = g_strcmp0(layout->columns[j].name, file->columns[j].name) == 0;
    return same;
}

/* Maps each name to its column, or to NULL if several have it. */
static GHashTable *index_names(reader *file, char *(*key_of)(const char *))
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (reader_column *column = file->columns; column < file->columns + file->width; column++) {
        char *key = key_of(column->name);
        g_hash_table_insert(index, key, g_hash_table_contains(index, key) ? NULL : column);
    }
    return index;
}

static bool refuse_unlabelled(const reader *file, GError **error)
{
    return reader_error(file, NO_COLUMN, error,
                        "the file seems to lack the target, which test rows need; to predict for such rows, leave out "
                        "`test_path` and use `rffbench fit` and `rffbench predict`");
}

static bool match_names(const column_layout *layout, reader *file, bool needs_target, column_source *sources,
                        GError **error)
{
    g_autoptr(GHashTable) exact = index_names(file, text_normal), folded = index_names(file, text_folded);
    g_autofree bool *taken = g_new0(bool, file->width);
    g_autoptr(GPtrArray) lacking = g_ptr_array_new_with_free_func(g_free);
    bool lacks_target = false;
    for (size_t j = 0; j < layout->count; j++) {
        const char *name = layout->columns[j].name;
        if (!layout_is_feature(layout, j) && !(j == layout->target && needs_target))
            continue;
        g_autofree char *key = text_folded(name);
        const reader_column *found = g_hash_table_lookup(exact, name);
        found = found ? found : g_hash_table_lookup(folded, key);
        if (!found || taken[found - file->columns]) {
            lacks_target |= j == layout->target && !g_hash_table_contains(folded, key);
            g_ptr_array_add(lacking, g_strdup_printf("\"%s\"", text_shown(name).text));
            continue;
        }
        sources[j].position = (size_t)(found - file->columns);
        taken[sources[j].position] = true;
    }
    if (lacks_target && lacking->len == 1 && file->width < layout->count)
        return refuse_unlabelled(file, error);
    g_autofree char *names = join_some(lacking);
    return !lacking->len ||
           reader_error(file, NO_COLUMN, error,
                        "exactly one column must be named %s%s, as in the training data; check the header",
                        lacking->len > 1 ? "each of " : "", names);
}

/* Without names, the file has every column, or all but the target, or only the features. */
static bool match_places(const column_layout *layout, reader *file, bool needs_target, column_source *sources,
                         GError **error)
{
    size_t features = layout_feature_columns(layout);
    size_t inputs = layout->count - (layout->is_sparse || layout->target != NO_COLUMN);
    bool has_all = file->width == layout->count && !layout->is_sparse, has_inputs = file->width == inputs;
    if (needs_target && has_inputs && !has_all)
        return refuse_unlabelled(file, error);
    if (!has_all && (needs_target || (!has_inputs && file->width != features)))
        return reader_error(file, NO_COLUMN, error, "there are %zu columns (%s), but the training data has %zu%s",
                            file->width, file->notes->str, needs_target ? layout->count : inputs,
                            needs_target ? "" : " beside any target");
    for (size_t j = 0, next = 0; j < layout->count; j++) {
        bool is_input = j != layout->target && !(layout->is_sparse && j == 0);
        if (has_all || (has_inputs ? is_input : layout_is_feature(layout, j)))
            sources[j].position = next++;
    }
    return true;
}

/* A row holds the label and then the indices from 0. */
static void match_indices(const column_layout *layout, column_source *sources)
{
    for (size_t j = 0, next = 1 + layout->index_base; j < layout->count; j++)
        sources[j].position = j == layout->target || (layout->is_sparse && j == 0) ? 0 : next++;
}

static bool adopt_kinds(const column_layout *layout, reader *file, bool needs_target, const column_source *sources,
                        GError **error)
{
    for (size_t j = 0; file->columns && j < file->width; j++)
        file->columns[j].kind = COLUMN_UNUSED;
    for (size_t j = 0; j < layout->count; j++) {
        const layout_column *wanted = &layout->columns[j];
        if (!layout_is_feature(layout, j) && !(j == layout->target && needs_target))
            continue;
        if (wanted->kind == COLUMN_TEXT && (reader_is_sparse(file) || file->format->is_binary))
            return reader_error(file, NO_COLUMN, error,
                                "column %zu of the training data holds text, which this format cannot; use CSV", j + 1);
        if (!file->columns)
            continue;
        reader_column *column = &file->columns[sources[j].position];
        column->kind = wanted->kind;
        column->is_declared |= wanted->is_declared;
        column->is_target = j == layout->target;
    }
    return true;
}

column_source *columns_match(const column_layout *layout, reader *file, bool needs_target, GError **error)
{
    g_autofree column_source *sources = g_new(column_source, layout->count);
    for (size_t j = 0; j < layout->count; j++)
        sources[j] = (column_source){NO_COLUMN};
    needs_target &= layout->target != NO_COLUMN;
    file->line = file->header_line;
    bool is_matched = true;
    if (reader_is_sparse(file))
        match_indices(layout, sources);
    else if (file->has_names && layout->columns[0].name && !has_same_names(layout, file))
        is_matched = match_names(layout, file, needs_target, sources, error);
    else
        is_matched = match_places(layout, file, needs_target, sources, error);
    return is_matched && adopt_kinds(layout, file, needs_target, sources, error) ? g_steal_pointer(&sources) : NULL;
}
