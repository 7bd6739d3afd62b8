#include "common/error.h"
#include "datasets/prepare/columns.h"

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
        g_autofree char *key = text_folded(name), *shown = text_shown(name);
        const reader_column *found = g_hash_table_lookup(exact, name);
        found = found ? found : g_hash_table_lookup(folded, key);
        if (!found || taken[found - file->columns]) {
            lacks_target |= j == layout->target && !g_hash_table_contains(folded, key);
            g_ptr_array_add(lacking, g_strdup_printf("\"%s\"", shown));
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
    if (reader_is_sparse(file))
        match_indices(layout, sources);
    else if (!(file->has_names && layout->columns[0].name && !has_same_names(layout, file)
                   ? match_names
                   : match_places)(layout, file, needs_target, sources, error))
        return NULL;
    return adopt_kinds(layout, file, needs_target, sources, error) ? g_steal_pointer(&sources) : NULL;
}
