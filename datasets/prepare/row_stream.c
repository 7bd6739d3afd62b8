/* Describes a split's columns for a saved model, and reads new rows by that description. */
#include "common/error.h"
#include "datasets/prepare/prepare.h"

#include <math.h>
#include <rffbench/linalg.h>
#include <string.h>

typedef struct stream_state {
    column_layout layout;
    double *fills; /* one per feature, or NULL */
    reader *file;
    row_plan *plan;
    bool has_ended;
} stream_state;

/* ---- The description: the text form of a GVariant, which reads back exactly ---- */

/* The columns (name, kind, levels), the target's place, whether it is LIBSVM, the index base, the fills, the target's
 * name and the classes. */
#define TYPE "(a(msuas)tbtadmsas)"
#define FIRST_VERSION "columns 1 "
/* Version 2 pairs those with further entries by name. */
#define VERSION "columns 2 "

static GVariant *describe_entries(const column_layout *layout)
{
    GVariantDict entries;
    g_variant_dict_init(&entries, NULL);
    GVariantBuilder declared;
    g_variant_builder_init(&declared, G_VARIANT_TYPE("at"));
    for (size_t j = 0; j < layout->count; j++)
        if (layout->columns[j].is_declared)
            g_variant_builder_add(&declared, "t", (guint64)j);
    g_variant_dict_insert(&entries, "declared", "at", &declared);
    if (layout->missing_values)
        g_variant_dict_insert(&entries, "missing_values", "^as", layout->missing_values);
    const text_dialect *dialect = &layout->dialect;
    if (dialect->separator)
        g_variant_dict_insert(&entries, "dialect", "(yyb)", dialect->separator, dialect->decimal_mark,
                              (gboolean)dialect->has_no_header);
    return g_variant_dict_end(&entries);
}

char *data_split_describe(const data_split *split)
{
    static const char *const none[] = {NULL};
    const dataset *data = split->data;
    const column_layout *layout = &data->source->layout;
    GVariantBuilder columns;
    g_variant_builder_init(&columns, G_VARIANT_TYPE("a(msuas)"));
    for (const layout_column *column = layout->columns; column < layout->columns + layout->count; column++)
        g_variant_builder_add(&columns, "(msu^as)", column->name, (guint32)column->kind,
                              column->levels ? (const char *const *)column->levels : none);
    const double *fills = split->fills;
    GVariant *basics =
        g_variant_new("(a(msuas)tbt@adms^as)", &columns, (guint64)layout->target, (gboolean)layout->is_sparse,
                      (guint64)layout->index_base,
                      g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, fills, fills ? data->dim : 0, sizeof(double)),
                      data->target, data->class_names ? (const char *const *)data->class_names : none);
    g_autoptr(GVariant) whole =
        g_variant_ref_sink(g_variant_new("(@" TYPE "@a{sv})", basics, describe_entries(layout)));
    return g_string_free(g_variant_print_string(whole, g_string_new(VERSION), false), false);
}

static bool read_columns(GVariantIter *columns, column_layout *layout)
{
    bool is_sound = true;
    for (layout_column *column = layout->columns; column < layout->columns + layout->count; column++) {
        guint32 kind = 0;
        g_variant_iter_next(columns, "(msu^as)", &column->name, &kind, &column->levels);
        is_sound &= kind <= COLUMN_UNUSED && !column->name == !layout->columns->name;
        column->kind = (column_kind)MIN(kind, COLUMN_UNUSED);
        is_sound &=
            column->kind != COLUMN_TEXT || *column->levels || (size_t)(column - layout->columns) == layout->target;
    }
    return is_sound;
}

static bool read_description(GVariant *whole, row_stream *stream)
{
    g_autoptr(GVariantIter) columns = NULL;
    g_autoptr(GVariant) fills = NULL;
    guint64 target = 0, index_base = 0;
    gboolean is_sparse = false;
    g_variant_get(whole, "(a(msuas)tbt@adms^as)", &columns, &target, &is_sparse, &index_base, &fills, &stream->target,
                  &stream->class_names);
    column_layout *layout = &stream->state->layout;
    *layout = layout_new(g_variant_iter_n_children(columns));
    layout->target = target;
    layout->is_sparse = is_sparse;
    layout->index_base = index_base;
    if (!read_columns(columns, layout) || !layout_dim(layout) || index_base > 1 ||
        (target != NO_COLUMN && target >= layout->count))
        return false;
    if (is_sparse && (layout_is_feature(layout, 0) || (target != 0 && target != NO_COLUMN)))
        return false;
    size_t count = 0;
    const double *values = g_variant_get_fixed_array(fills, &count, sizeof(double));
    stream->state->fills = g_memdup2(values, count * sizeof(double));
    return count == 0 || (count == layout_dim(layout) && rfb_all_finite(rfb_view_of(values, 1, count, RFB_FLOAT64)));
}

static bool read_entries(GVariant *entries, column_layout *layout)
{
    g_autoptr(GVariantIter) declared = NULL;
    if (!g_variant_lookup(entries, "declared", "at", &declared))
        return false;
    for (guint64 column = 0; g_variant_iter_next(declared, "t", &column);) {
        if (column >= layout->count)
            return false;
        layout->columns[column].is_declared = true;
    }
    g_variant_lookup(entries, "missing_values", "^as", &layout->missing_values);
    text_dialect *dialect = &layout->dialect;
    gboolean has_no_header = false;
    if (!g_variant_lookup(entries, "dialect", "(yyb)", &dialect->separator, &dialect->decimal_mark, &has_no_header))
        return true;
    dialect->has_no_header = has_no_header;
    return strchr(",;\t| ", dialect->separator) && (dialect->decimal_mark == '.' || dialect->decimal_mark == ',');
}

/* Checks everything that reading rows relies on. */
static bool read_text(const char *text, row_stream *stream)
{
    bool is_first = g_str_has_prefix(text, FIRST_VERSION);
    if (!(is_first || g_str_has_prefix(text, VERSION)) || !g_utf8_validate(text, -1, NULL))
        return false;
    g_autoptr(GVariant) whole =
        g_variant_parse(G_VARIANT_TYPE(is_first ? TYPE : "(" TYPE "a{sv})"), text + strlen(VERSION), NULL, NULL, NULL);
    if (!whole)
        return false;
    g_autoptr(GVariant) basics = is_first ? g_variant_ref(whole) : g_variant_get_child_value(whole, 0);
    g_autoptr(GVariant) entries = is_first ? NULL : g_variant_get_child_value(whole, 1);
    if (!read_description(basics, stream))
        return false;
    stream->state->layout.merges_numbers = is_first;
    return is_first || read_entries(entries, &stream->state->layout);
}

/* ---- The stream ---- */

/* Gives the column the model's levels. Any other label gets the code after theirs, which sets no feature. */
static size_t *close_levels(reader_column *column, const layout_column *trained, bool merges_numbers)
{
    levels_clear(&column->levels);
    column->levels.merges_numbers = merges_numbers;
    size_t *ranks = g_new0(size_t, g_strv_length(trained->levels) + 1);
    for (size_t rank = 0; trained->levels[rank]; rank++)
        ranks[levels_add(&column->levels, trained->levels[rank])] = rank;
    ranks[levels_count(&column->levels)] = NO_COLUMN;
    column->levels.is_closed = column->allows_unknown = true;
    column->is_declared = trained->is_declared;
    return ranks;
}

row_stream *row_stream_open(const char *description, const char *path, const dataset_spec *spec, GError **error)
{
    g_autoptr(row_stream) stream = g_new0(row_stream, 1);
    stream_state *state = stream->state = g_new0(stream_state, 1);
    const column_layout *layout = &state->layout;
    if (!read_text(description, stream)) {
        input_error(error, "the model's description of its columns is damaged or from another version; fit it again");
        return NULL;
    }
    if (!(state->file = files_open_for_model(layout, path, spec, error)))
        return NULL;
    input_skip_digest(state->file->in);
    g_autofree column_source *sources = columns_match(layout, state->file, false, error);
    if (!sources)
        return NULL;
    for (size_t j = 0; j < layout->count && !reader_is_sparse(state->file); j++) {
        if (!layout_is_feature(layout, j))
            continue;
        reader_column *column = &state->file->columns[sources[j].position];
        column->missing_cure = state->fills ? NULL : "fill it in, or fit the model with `missing: mean`";
        if (column->kind == COLUMN_TEXT)
            sources[j].ranks = close_levels(column, &layout->columns[j], layout->merges_numbers);
    }
    state->plan = row_plan_new(layout, sources);
    stream->dim = layout_dim(layout);
    return g_steal_pointer(&stream);
}

/* A value at an index that the model lacks must not vanish. */
static bool check_indices(const column_layout *layout, const reader *file, GError **error)
{
    size_t inputs = layout->count - (layout->is_sparse || layout->target != NO_COLUMN);
    if (file->width <= 1 + layout->index_base + inputs && !(file->zero_index_line && layout->index_base))
        return true;
    return reader_error(file, NO_COLUMN, error, "the line has an index outside the training data's %zu to %zu",
                        layout->index_base, layout->index_base + inputs - 1);
}

/* A first line with no number and no known label may be a title, or a header with other names. */
static bool check_first_row(const column_layout *layout, const reader *file, GError **error)
{
    if (file->rows > 1 || file->has_names || file->options.header == HEADER_ABSENT)
        return true;
    size_t strange = file->unknown_labels;
    for (size_t j = 0; j < file->width; j++)
        strange += file->columns[j].kind != COLUMN_UNUSED && isnan(file->fields[j]);
    if (strange < layout_feature_columns(layout))
        return true;
    return reader_error(
        file, NO_COLUMN, error,
        "the model knows none of this line's labels, so it may not be a row; remove it, or set `header` to true or "
        "false");
}

bool row_stream_read(row_stream *stream, rfb_matrix block, size_t *rows, GError **error)
{
    stream_state *state = stream->state;
    for (*rows = 0; *rows < block.rows && !state->has_ended;) {
        raw_row row = {0};
        read_result result = reader_next(state->file, &row, error);
        state->has_ended = result != READ_OK;
        if (state->has_ended)
            return result == READ_END;
        if (reader_is_sparse(state->file) && !check_indices(&state->layout, state->file, error))
            return false;
        if (state->file->unknown_labels) {
            if (!check_first_row(&state->layout, state->file, error))
                return false;
            if (stream->unknown_rows++ == 0)
                stream->first_unknown_line = state->file->line;
        }
        row_plan_apply(state->plan, row, rfb_matrix_row(block, *rows));
        if (state->file->has_missing)
            scaling_fill(rfb_matrix_block(block, *rows, 0, 1, stream->dim), state->fills);
        ++*rows;
    }
    return true;
}

void row_stream_free(row_stream *stream)
{
    if (!stream)
        return;
    g_free(stream->target);
    g_strfreev(stream->class_names);
    layout_clear(&stream->state->layout);
    g_free(stream->state->fills);
    reader_free(stream->state->file);
    row_plan_free(stream->state->plan);
    g_free(stream->state);
    g_free(stream);
}
