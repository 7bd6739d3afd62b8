#include "datasets/read/formats/reader.h"
#include "common/error.h"

#include <string.h>

enum { FIRST_BYTES = 512 };

/* Bounds the reading that only looks for more faults. */
enum { MOST_ROWS_PAST_FAULT = 100000 };

/* The first to recognise a file reads it. */
static const file_format *const formats[] = {&npy_format, &idx_format, &arff_format, &libsvm_format, &delimited_format};

static bool suits(const file_format *format, const char *name, const input *in, GBytes *sample)
{
    if (name)
        return g_str_equal(name, format->name) || g_strv_contains(format->other_names, name);
    return !format->recognises || format->recognises(in, sample);
}

static bool open_format(reader *self, GError **error)
{
    if (!input_need(self->in, FIRST_BYTES, error))
        return false;
    g_autoptr(GBytes) sample = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (!formats[i]->is_binary && !sample &&
            !(check_is_text(self->in, error) && (sample = input_sample(self->in, error))))
            return false;
        if (suits(formats[i], self->options.format, self->in, sample)) {
            self->format = formats[i];
            if (self->options.missing_values && reader_is_sparse(self))
                return input_error(error, "%s: a LIBSVM file cannot have `missing_values`; save it as CSV",
                                   self->in->name);
            reader_find_codes(self);
            return formats[i]->open(self, sample, error);
        }
    }
    return input_error(error, "%s: unknown format \"%s\"", self->in->name, self->options.format);
}

reader *reader_open(const char *path, GBytes *bytes, const reader_options *options, GError **error)
{
    input *in = input_open(path, bytes, options->member, error);
    if (!in)
        return NULL;
    g_autoptr(reader) self = g_new(reader, 1);
    *self = (reader){in, .options = *options, .notes = g_string_new(NULL)};
    if (!open_format(self, error)) {
        input_blame_damage(in, error);
        return NULL;
    }
    return g_steal_pointer(&self);
}

/* Puts the faults that were set aside before the error, if there is one. */
static void report_faults(const reader *self, GError **error)
{
    g_autofree char *lines = g_strjoinv("\n", (char **)self->faults->pdata);
    if (error && *error)
        g_prefix_error(error, "%s\n", lines);
    else
        input_error(error, "%s", lines);
}

read_result reader_next(reader *self, raw_row *row, GError **error)
{
    self->has_missing = false;
    self->unknown_labels = 0;
    g_clear_pointer(&self->large_target, g_free);
    self->rows++;
    read_result result = self->format->next(self, row, error);
    if (result == READ_OK && self->codes && !reader_take_codes(self, row, error))
        result = READ_FAILED;
    if (self->first_faulty_row && (result == READ_FAILED || self->faults->len >= MOST_FAULTS ||
                                   self->rows - self->first_faulty_row > MOST_ROWS_PAST_FAULT)) {
        report_faults(self, error);
        result = READ_FAILED;
    }
    self->rows -= result != READ_OK;
    if (result == READ_FAILED)
        input_blame_damage(self->in, error);
    return result;
}

void reader_free(reader *self)
{
    if (!self)
        return;
    if (self->state)
        self->format->close(self->state);
    for (size_t i = 0; self->columns && i < self->width; i++) {
        g_free(self->columns[i].name);
        levels_clear(&self->columns[i].levels);
    }
    input_free(self->in);
    g_string_free(self->notes, true);
    g_free(self->columns);
    g_clear_pointer(&self->codes, g_array_unref);
    g_clear_pointer(&self->faults, g_ptr_array_unref);
    g_free(self->cells);
    g_free(self->large_target);
    g_free(self);
}

char *reader_column_title(const reader *self, size_t column)
{
    const char *name = self->columns[column].name;
    g_autofree char *shown = name && *name ? text_shown(name) : NULL;
    return shown ? g_strdup_printf("column %zu (%s)", column + 1, shown) : g_strdup_printf("column %zu", column + 1);
}

bool reader_error(const reader *self, size_t column, GError **error, const char *format, ...)
{
    g_autoptr(GString) text = g_string_new(self->in->name);
    if (self->line)
        g_string_append_printf(text, ":%zu", self->line);
    else if (self->rows)
        g_string_append_printf(text, ": row %zu", self->rows);
    g_autofree char *title = column == NO_COLUMN ? NULL : reader_column_title(self, column);
    g_string_append_printf(text, ": %s%s", title ? title : "", title ? ": " : "");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
    return input_error(error, "%s", text->str);
}

bool reader_set_width(reader *self, size_t width, GError **error)
{
    if (width == 0)
        return reader_error(self, NO_COLUMN, error, "the file has no columns");
    if (width > MOST_COLUMNS)
        return reader_error(self, NO_COLUMN, error, "there are more columns than the limit of %d", MOST_COLUMNS);
    self->width = width;
    self->columns = g_new0(reader_column, width);
    self->cells = g_new0(double, width);
    return true;
}
