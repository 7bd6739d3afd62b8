/* Weka's ARFF, with dense or sparse rows. */
#include "common/number.h"
#include "datasets/read/reader.h"

#include <string.h>

typedef struct {
    GString *word;
    GPtrArray *first_values; /* by column: what a sparse row means by leaving it out, or NULL for 0 */
} arff_state;

static inline bool ends_line(char c)
{
    return !c || c == '%';
}

static bool has_keyword(const char *at, const char *keyword)
{
    return g_ascii_strncasecmp(at, keyword, strlen(keyword)) == 0 && !g_ascii_isalnum(at[strlen(keyword)]);
}

static bool arff_recognises(G_GNUC_UNUSED const input *in, GBytes *sample)
{
    g_autoptr(input) lines = input_of_sample(sample);
    const char *at = NULL;
    return input_content_line(lines, '%', &at, NULL) == READ_OK &&
           (has_keyword(at, "@relation") || has_keyword(at, "@attribute"));
}

/* Reads a quoted word, or a bare one up to one of `stops`. Returns what follows it and its blanks, or NULL. */
static const char *scan_word(reader *self, const char *at, const char *stops, GError **error)
{
    GString *word = g_string_truncate(((arff_state *)self->state)->word, 0);
    char quote = *(at = skip_blanks(at));
    if (quote == '\'' || quote == '"') {
        for (at++; *at != quote; at++) {
            at += *at == '\\';
            if (!*at) {
                reader_error(self, NO_COLUMN, error, "a quote is never closed");
                return NULL;
            }
            g_string_append_c(word, *at);
        }
        at++;
    } else {
        g_string_append_len(word, at, (gssize)strcspn(at, stops));
        at += word->len;
    }
    word->len = strlen(g_strstrip(word->str));
    return skip_blanks(at);
}

/* Weka takes blanks for commas. Where a line has commas, a blank may also be part of a label without quotes. */
static bool has_commas(const char *at)
{
    for (char quote = 0, last = ' '; *at && (quote || !(ends_line(*at) || *at == '}')); last = *at++) {
        if (!quote && *at == ',')
            return true;
        if (quote && *at == '\\' && at[1])
            at++;
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '\'' || *at == '"') && strchr(" \t{", last))
            quote = *at;
    }
    return false;
}

static bool read_nominal(reader *self, const char *at, reader_column *column, GError **error)
{
    arff_state *state = self->state;
    column->is_declared = true;
    const char *stops = has_commas(at) ? ",}" : ",} \t";
    for (at++; *at != '}'; at += *at == ',') {
        if (!(at = scan_word(self, at, stops, error)))
            return false;
        if (!*at)
            return reader_error(self, NO_COLUMN, error, "the list of values needs a closing brace");
        if (state->word->len && levels_add(&column->levels, state->word->str) >= MOST_DECLARED_LEVELS)
            return reader_error(self, NO_COLUMN, error, "there are more values than the limit of %d",
                                MOST_DECLARED_LEVELS);
    }
    column->levels.is_closed = true;
    return true;
}

static bool read_attribute(reader *self, const char *at, reader_column *column, GError **error)
{
    arff_state *state = self->state;
    if (!(at = scan_word(self, at + strlen("@attribute"), " \t{", error)))
        return false;
    column->name = text_normal(state->word->str);
    if (has_keyword(at, "numeric") || has_keyword(at, "real") || has_keyword(at, "integer"))
        return true;
    column->kind = COLUMN_TEXT;
    if (*at == '{')
        return read_nominal(self, at, column, error);
    return has_keyword(at, "string") || has_keyword(at, "date") ||
           reader_error(self, NO_COLUMN, error,
                        "an attribute takes a name and then numeric, string, date or {a,b,...}");
}

static bool arff_open(reader *self, G_GNUC_UNUSED GBytes *sample, GError **error)
{
    arff_state *state = self->state = g_new(arff_state, 1);
    *state = (arff_state){g_string_new(NULL), g_ptr_array_new_with_free_func(g_free)};
    g_string_assign(self->notes, "ARFF");
    self->options.decimal_mark = '.';
    self->has_names = true;
    for (size_t capacity = 0;;) {
        const char *at = NULL;
        read_result result = input_content_line(self->in, '%', &at, error);
        self->header_line = self->line = self->in->line;
        if (result == READ_FAILED)
            return false;
        if (result == READ_OK && has_keyword(at, "@data") && self->width)
            break;
        if (result == READ_OK && has_keyword(at, "@relation"))
            continue;
        if (result == READ_END || !has_keyword(at, "@attribute"))
            return reader_error(self, NO_COLUMN, error, "ARFF needs @attribute lines and then @data");
        if (self->width == MOST_COLUMNS)
            return reader_error(self, NO_COLUMN, error, "there are more columns than the limit of %d", MOST_COLUMNS);
        if (self->width == capacity)
            self->columns = g_renew(reader_column, self->columns, capacity = 2 * capacity + 1);
        reader_column *column = &self->columns[self->width++];
        *column = (reader_column){0};
        if (!read_attribute(self, at, column, error))
            return false;
        g_ptr_array_add(state->first_values,
                        levels_count(&column->levels) ? g_strdup(levels_name(&column->levels, 0)) : NULL);
    }
    self->fields = g_new0(double, self->width);
    return true;
}

/* Each returns what follows the value and its blanks, or NULL. */
static const char *take_value(reader *self, size_t column, const char *at, const char *stops, GError **error)
{
    const char *end =
        self->columns[column].kind == COLUMN_NUMBER ? number_scan(skip_blanks(at), '.', &self->fields[column]) : NULL;
    if (end && (*end == ',' || !*end || skip_blanks(end) > end)) {
        if (self->columns[column].is_target && is_large(self->fields[column]))
            reader_keep_digits(self, skip_blanks(at));
        return skip_blanks(end);
    }
    const GString *word = ((arff_state *)self->state)->word;
    at = scan_word(self, at, stops, error);
    return at && reader_take_field(self, column, word->str, word->len, error) ? at : NULL;
}

static bool take_dense(reader *self, const char *at, GError **error)
{
    const char *stops = self->width == 1 || has_commas(at) ? ",\t%" : ", \t%";
    for (size_t j = 0; j < self->width; j++) {
        if (j && ends_line(*at))
            return reader_error(self, NO_COLUMN, error, "the row has %zu of the %zu values; complete it", j,
                                self->width);
        if (!(at = take_value(self, j, at + (j && *at == ','), stops, error)))
            return false;
    }
    return ends_line(*skip_blanks(at + (*at == ','))) ||
           reader_error(self, NO_COLUMN, error, "the row has more than the %zu values; weights are not supported",
                        self->width);
}

static bool take_omitted(reader *self, size_t from, size_t to, GError **error)
{
    for (size_t j = from; j < to; j++) {
        const char *value = ((arff_state *)self->state)->first_values->pdata[j];
        self->fields[j] = 0;
        if (value ? !reader_take_field(self, j, value, strlen(value), error)
                  : self->columns[j].kind == COLUMN_TEXT && !reader_take_field(self, j, "0", 1, error))
            return false;
    }
    return true;
}

static bool take_sparse(reader *self, const char *at, GError **error)
{
    size_t next = 0;
    for (at = skip_blanks(at + 1); *at != '}'; at = skip_blanks(at + (*at == ','))) {
        char *end = NULL;
        size_t index = g_ascii_isdigit(*at) ? g_ascii_strtoull(at, &end, 10) : SIZE_MAX;
        if (!end || index < next || index >= self->width || skip_blanks(end) == end)
            return reader_error(self, NO_COLUMN, error,
                                "a sparse row reads {index value, ...}, with rising indices from 0 to %zu",
                                self->width - 1);
        if (!take_omitted(self, next, index, error) || !(at = take_value(self, index, end, ",}", error)))
            return false;
        next = index + 1;
    }
    if (!ends_line(*skip_blanks(at + 1)))
        return reader_error(self, NO_COLUMN, error, "text follows the closing brace; weights are not supported");
    return take_omitted(self, next, self->width, error);
}

static read_result arff_next(reader *self, raw_row *row, GError **error)
{
    const char *at = NULL;
    read_result result = input_content_line(self->in, '%', &at, error);
    if (result != READ_OK)
        return result;
    self->line = self->in->line;
    *row = (raw_row){self->fields, self->width};
    bool is_read = *at == '{' ? take_sparse(self, at, error) : take_dense(self, at, error);
    return is_read ? READ_OK : READ_FAILED;
}

static void arff_close(void *opaque)
{
    arff_state *state = opaque;
    g_string_free(state->word, true);
    g_ptr_array_unref(state->first_values);
}

const file_format arff_format = {"arff",          {NULL},    TARGET_IS_LAST, false,
                                 arff_recognises, arff_open, arff_next,      arff_close};
