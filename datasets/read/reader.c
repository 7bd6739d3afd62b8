#include "datasets/read/reader.h"
#include "common/error.h"

#include <string.h>

/* ---- Files that people take for tables, and that no format here reads ---- */

enum { TAR_MAGIC_AT = 257 };

static const char SAVE[] = "save the table as CSV, or its arrays as .npz",
                  UNPACK[] = "unpack it and name the file to read";

static const struct {
    size_t at;
    const char *magic, *name, *cure;
} binary_files[] = {
    {0, "MATLAB ", "a MATLAB .mat file", "save it as CSV with writematrix"},
    {0, "\x89HDF\r\n", "an HDF5 file", SAVE},
    {0, "CDF\1", "a netCDF file", SAVE},
    {0, "CDF\2", "a netCDF file", SAVE},
    {0, "PAR1", "a Parquet file", SAVE},
    {0, "ARROW1", "an Arrow or Feather file", SAVE},
    {0, "FEA1", "a Feather file", SAVE},
    {0, "\x80\2", "a Python pickle", SAVE},
    {0, "\x80\3", "a Python pickle", SAVE},
    {0, "\x80\4", "a Python pickle", SAVE},
    {0, "\x80\5", "a Python pickle", SAVE},
    {0, "RDX", "an R data file", "save it as CSV with write.csv"},
    {0, "X\n", "an R data file", "save it as CSV with write.csv"},
    {0, "<stata_dta>", "a Stata file", SAVE},
    {0, "$FL", "an SPSS file", SAVE},
    {12, "\xc2\xea\x81\x60", "a SAS file", SAVE},
    {0, "SQLite format", "an SQLite database", SAVE},
    {0, "\xd0\xcf\x11\xe0", "an Excel workbook or another Office file", "save the sheet as CSV"},
    {0, "7z\xbc\xaf", "a 7-Zip archive", UNPACK},
    {0, "Rar!", "a RAR archive", UNPACK},
    {0, "\x04\x22\x4d\x18", "an LZ4 file", UNPACK},
    {TAR_MAGIC_AT, "ustar", "a tar archive", UNPACK},
};

/* A header such as "PAR1,PAR2" starts with a magic string too, but no text holds a NUL. */
static bool check_not_binary(const input *in, GError **error)
{
    if (!memchr(in->start, '\0', input_size(in)))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(binary_files); i++)
        if (input_size(in) > binary_files[i].at &&
            g_str_has_prefix(in->start + binary_files[i].at, binary_files[i].magic))
            return input_error(error, "%s: this is %s; %s", in->name, binary_files[i].name, binary_files[i].cure);
    return in->start[strcspn(in->start, "\n")] ||
           input_error(
               error, "%s:1: this is neither UTF-8 text nor .npy, .npz or IDX; save it as CSV, LIBSVM or ARFF in UTF-8",
               in->name);
}

static bool check_is_text(const input *in, GError **error)
{
    if (!input_size(in))
        return input_error(error, "%s: the file is empty", in->name);
    const char *first = in->start + strspn(in->start, " \t\r\n");
    if (g_ascii_strncasecmp(first, "<!doctype", strlen("<!doctype")) == 0 ||
        g_ascii_strncasecmp(first, "<html", strlen("<html")) == 0)
        return input_error(error, "%s: this is a web page, not data; the download may have failed", in->name);
    const char *inner = first + strspn(first, "[ \t\r\n");
    if (*inner == '{' && inner[1 + strspn(inner + 1, " \t\r\n")] == '"')
        return input_error(error, "%s: this is JSON; save the table as CSV", in->name);
    if (g_str_has_prefix(first, "version https://git-lfs"))
        return input_error(error, "%s: this is a Git LFS pointer, not the data; run `git lfs pull`", in->name);
    return check_not_binary(in, error);
}

/* ---- The reader ---- */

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
    if (self->state && self->format->close)
        self->format->close(self->state);
    g_free(self->state);
    for (size_t i = 0; self->columns && i < self->width; i++) {
        g_free(self->columns[i].name);
        levels_clear(&self->columns[i].levels);
    }
    input_free(self->in);
    g_string_free(self->notes, true);
    g_free(self->columns);
    g_clear_pointer(&self->codes, g_array_unref);
    g_clear_pointer(&self->faults, g_ptr_array_unref);
    g_free(self->fields);
    g_free(self->large_target);
    g_free(self);
}

shown_text reader_column_title(const reader *self, size_t column)
{
    const char *name = self->columns[column].name;
    shown_text title;
    if (name && *name)
        g_snprintf(title.text, sizeof title.text, "column %zu (%s)", column + 1, text_shown(name).text);
    else
        g_snprintf(title.text, sizeof title.text, "column %zu", column + 1);
    return title;
}

bool reader_error(const reader *self, size_t column, GError **error, const char *format, ...)
{
    g_autoptr(GString) text = g_string_new(self->in->name);
    if (self->line)
        g_string_append_printf(text, ":%zu", self->line);
    else if (self->rows)
        g_string_append_printf(text, ": row %zu", self->rows);
    if (column != NO_COLUMN)
        g_string_append_printf(text, ": %s", reader_column_title(self, column).text);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(g_string_append(text, ": "), format, arguments);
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
    self->fields = g_new0(double, width);
    return true;
}
