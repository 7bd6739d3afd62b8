/* Opens a data set's files, reads the training and test rows side by side, and joins what was found in them. */
#include "common/error.h"
#include "datasets/prepare/loading.h"
#include "datasets/read/npz.h"

static const char MISSING_FEATURE[] =
    "fill it in, or set `missing: drop` to leave out such rows or `missing: mean` to use the column's mean";
static const char MISSING_TARGET[] = "a target has no stand-in, so fill it in or set `missing: drop`";

typedef struct {
    part_load parts[PART_COUNT];
    size_t count;
    column_layout *layout;
} loading;

static void loading_clear(loading *self)
{
    for (part_load *load = self->parts; load < self->parts + self->count; load++) {
        for (size_t j = 0; load->sources && j < self->layout->count; j++)
            g_free(load->sources[j].ranks);
        g_free(load->sources);
        reader_free(load->file);
        reader_free(load->labels);
        g_clear_pointer(&load->lines, g_array_unref);
        g_clear_pointer(&load->large_rows, g_array_unref);
        levels_clear(&load->target_digits);
        g_clear_error(&load->error);
    }
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(loading, loading_clear)

static bool open_part(part_load *load, size_t part, const char *const paths[FILE_COUNT], GBytes *bytes, GError **error)
{
    const char *path = paths[KEY_PATH + part], *labels_path = paths[KEY_LABELS_PATH + part];
    g_auto(npz_choice) arrays = {0};
    if (!bytes && !npz_choose(load->spec, part, path, labels_path, &arrays, error))
        return false;
    if (!labels_path && arrays.labels)
        labels_path = path;
    g_autoptr(GPtrArray) names = columns_expected_names(load->spec);
    reader_options options = spec_reader_options(load->spec, load->memory_limit);
    options.names = (const char *const *)names->pdata;
    options.names_needed = names->len > 0;
    options.member = arrays.rows;
    if (!(load->file = reader_open(path, bytes, &options, error)))
        return false;
    if (!labels_path)
        return true;
    options = (reader_options){.decimal_mark = options.decimal_mark,
                               .header = options.header,
                               .missing_values = options.missing_values,
                               .memory_limit = load->memory_limit,
                               .holds_labels = true,
                               .member = arrays.labels};
    /* One column needs no separator, and this one leaves decimal commas alone. */
    options.separator = load->file->options.decimal_mark == ',' ? ';' : 0;
    if (!(load->labels = reader_open(labels_path, NULL, &options, error)))
        return false;
    if (!load->labels->columns || load->labels->width != 1)
        return input_error(error, "%s: %s of labels must have one column", labels_path,
                           arrays.labels ? "the array" : "a file");
    load->labels->columns->is_target = true;
    if (arrays.labels)
        g_string_append_printf(load->file->notes, ", with the targets in %s", arrays.labels);
    return true;
}

static void set_missing_rule(const dataset_spec *spec, reader *file)
{
    for (size_t j = 0; file && file->columns && j < file->width; j++) {
        reader_column *column = &file->columns[j];
        if (column->is_target)
            column->missing_cure = spec_is(spec, KEY_MISSING, "drop") ? NULL : MISSING_TARGET;
        else
            column->missing_cure = spec->values[KEY_MISSING] ? NULL : MISSING_FEATURE;
    }
}

/* Chooses the columns in the training file, and finds them in every file. */
static bool match_columns(loading *self, size_t width, size_t index_base, GError **error)
{
    if (!columns_choose(self->parts->spec, self->parts->file, width, self->layout, error))
        return false;
    self->layout->index_base = index_base;
    const reader *file = self->parts->file;
    if (file->format == &delimited_format)
        self->layout->dialect =
            (text_dialect){file->options.separator, file->options.decimal_mark, file->options.header == HEADER_ABSENT};
    for (part_load *load = self->parts; load < self->parts + self->count; load++)
        if (!(load->sources = columns_match(self->layout, load->file, true, error)))
            return false;
    return true;
}

/* The base and the width of LIBSVM files are decided once, from all of them. */
static bool match_sparse_columns(loading *self, dataset_source *source, GError **error)
{
    size_t base = 1, width = 0;
    for (const part_load *load = self->parts; load < self->parts + self->count; load++) {
        base = load->file->zero_index_line ? 0 : base;
        width = MAX(width, load->file->width);
    }
    g_string_append_printf(source->notes, " with indices from %zu", base);
    return match_columns(self, MAX(width - base, 1), base, error);
}

static bool prepare(loading *self, GError **error)
{
    const part_load *train = self->parts;
    bool is_sparse = reader_is_sparse(train->file);
    if (is_sparse != reader_is_sparse(self->parts[self->count - 1].file))
        return input_error(error, "%s: only one of the training and test files is LIBSVM; use one format for both",
                           self->parts[PART_TEST].file->in->name);
    if (!train->labels != !self->parts[self->count - 1].labels)
        return input_error(error,
                           "%s: only one of the training and test files has an array of targets; save them alike",
                           self->parts[PART_TEST].file->in->name);
    if (!is_sparse && !match_columns(self, train->file->width, 1, error))
        return false;
    for (part_load *load = self->parts; load < self->parts + self->count; load++) {
        if (load->labels) {
            column_kind kind = train->labels->columns->kind;
            if (kind == COLUMN_TEXT && load->labels->format->is_binary && load->labels->columns->kind != kind)
                return input_error(error, "%s: these labels are numbers, and the training labels are text",
                                   load->labels->in->name);
            load->labels->columns->kind = kind;
            load->labels->columns->is_declared |= train->labels->columns->is_declared;
            load->target_file = load->labels;
        } else if (is_sparse ? !spec_is(load->spec, KEY_TARGET, "none") : self->layout->target != NO_COLUMN) {
            load->target_file = load->file;
            load->target_position = is_sparse ? 0 : load->sources[self->layout->target].position;
            load->file->needs_labels = true;
        }
        load->lines = load != train ? g_array_new(false, false, sizeof(size_t)) : NULL;
        set_missing_rule(load->spec, load->file);
        set_missing_rule(load->spec, load->labels);
    }
    return true;
}

static void *run_part(void *load)
{
    part_load_run(load);
    return NULL;
}

static bool read_parts(loading *self, GError **error)
{
    part_load *test = self->count > 1 ? &self->parts[PART_TEST] : NULL;
    GThread *thread = test ? g_thread_try_new("test rows", run_part, test, NULL) : NULL;
    part_load_run(self->parts);
    if (thread)
        g_thread_join(thread);
    else if (test)
        part_load_run(test);
    for (part_load *load = self->parts; load < self->parts + self->count; load++) {
        if (load->error) {
            g_propagate_error(error, g_steal_pointer(&load->error));
            return false;
        }
    }
    return true;
}

bool source_read_files(const dataset_spec *spec, const char *const paths[FILE_COUNT], GBytes *bundled,
                       size_t memory_limit, dataset *data, GError **error)
{
    dataset_source *source = data->source;
    g_auto(loading) self = {.count = paths[KEY_TEST_PATH] ? 2 : 1, .layout = &source->layout};
    /* Only the files show whether an .npz brings its own targets. */
    dataset_spec settled = *spec;
    for (size_t i = 0; i < self.count; i++) {
        self.parts[i] = (part_load){&settled, &source->parts[i], memory_limit};
        if (!open_part(&self.parts[i], i, paths, i ? NULL : bundled, error))
            return false;
    }
    settled.has_labels_file |= self.parts->labels != NULL;
    g_string_append_printf(source->notes, "; read as %s", self.parts->file->notes->str);
    if (!prepare(&self, error) || !read_parts(&self, error) || !large_classes_settle(self.parts, self.count, error))
        return false;
    if (reader_is_sparse(self.parts->file) && !match_sparse_columns(&self, source, error))
        return false;
    load_levels(self.parts, self.count, source);
    if (!load_targets(self.parts, self.count, data, error))
        return false;
    load_conclude(self.parts, self.count, data);
    return true;
}
