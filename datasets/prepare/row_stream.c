#include "datasets/prepare/row_stream.h"
#include "common/error.h"
#include "datasets/prepare/columns.h"
#include "datasets/prepare/description.h"
#include "datasets/prepare/scaling.h"
#include "datasets/read/npz.h"

#include <math.h>

typedef struct stream_state {
    data_description description;
    reader *file;
    row_plan *plan;
    bool has_ended;
} stream_state;

static reader *open_file(const column_layout *layout, const char *path, const dataset_spec *spec, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    for (size_t j = 0; j < layout->count; j++)
        if (layout_is_feature(layout, j) && layout->columns[j].name)
            g_ptr_array_add(names, layout->columns[j].name);
    reader_options options = spec ? spec_reader_options(spec, SIZE_MAX) : (reader_options){.memory_limit = SIZE_MAX};
    options.names = (const char *const *)names->pdata;
    options.names_needed = names->len;
    options.known = layout;
    options.missing_values = layout->missing_values;
    g_autofree char *member = NULL;
    if (!npz_choose_rows(spec, path, &member, error))
        return NULL;
    options.member = member;
    return reader_open(path, NULL, &options, error);
}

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
    const column_layout *layout = &state->description.layout;
    if (!description_parse(description, &state->description, error) ||
        !(state->file = open_file(layout, path, spec, error)))
        return NULL;
    input_skip_digest(state->file->in);
    g_autofree column_source *sources = columns_match(layout, state->file, false, error);
    if (!sources)
        return NULL;
    for (size_t j = 0; j < layout->count && !reader_is_sparse(state->file); j++) {
        if (!layout_is_feature(layout, j))
            continue;
        reader_column *column = &state->file->columns[sources[j].position];
        column->missing_cure = state->description.fills ? NULL : "fill it in, or fit the model with `missing: mean`";
        if (column->kind == COLUMN_TEXT)
            sources[j].ranks = close_levels(column, &layout->columns[j], layout->merges_numbers);
    }
    state->plan = row_plan_new(layout, sources);
    stream->dim = layout_dim(layout);
    stream->target = state->description.target;
    stream->class_names = state->description.class_names;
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
        strange += file->columns[j].kind != COLUMN_UNUSED && isnan(file->cells[j]);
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
        if (result == READ_FAILED)
            return false;
        if (result == READ_END)
            break;
        if (reader_is_sparse(state->file) && !check_indices(&state->description.layout, state->file, error))
            return false;
        if (state->file->unknown_labels) {
            if (!check_first_row(&state->description.layout, state->file, error))
                return false;
            if (stream->unknown_rows++ == 0)
                stream->first_unknown_line = state->file->line;
        }
        row_plan_apply(state->plan, row, rfb_matrix_row(block, *rows));
        if (state->file->has_missing)
            scaling_fill(rfb_matrix_block(block, *rows, 0, 1, stream->dim), state->description.fills);
        ++*rows;
    }
    return true;
}

void row_stream_free(row_stream *stream)
{
    if (!stream)
        return;
    description_clear(&stream->state->description);
    reader_free(stream->state->file);
    row_plan_free(stream->state->plan);
    g_free(stream->state);
    g_free(stream);
}
