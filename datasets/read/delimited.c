/* CSV and its relatives. */
#include "common/error.h"
#include "common/number.h"
#include "datasets/read/reader.h"
#include "datasets/read/splitter.h"

#include <string.h>

typedef struct {
    splitter split;
    GString *header;                      /* its line, or NULL if there is none or a row of data could equal it */
    size_t totals, total_row, total_line; /* rows that start with "Total", and the last of them */
} delimited_state;

static bool skip_to_line(reader *self, size_t line_number, GError **error)
{
    GString *header = ((delimited_state *)self->state)->header;
    char *line = NULL;
    size_t length = 0;
    read_result result = READ_OK;
    while (self->in->line + 1 < line_number && (result = input_line(self->in, &line, &length, error)) == READ_OK)
        if (header && self->in->line == self->header_line)
            g_string_assign(header, line);
    return result != READ_FAILED;
}

/* Reads on to whatever kept the sample from having rows of data. */
static bool refuse_empty(reader *self, splitter *split, GError **error)
{
    char *line = NULL;
    size_t length = 0;
    for (read_result result; (result = input_line(self->in, &line, &length, error)) != READ_END;)
        if (result == READ_FAILED || !splitter_split(split, line, length, error))
            return false;
    return input_error(error, "%s: no rows of data were found%s", self->in->name,
                       self->has_names ? " under the header" : "");
}

static bool delimited_open(reader *self, GBytes *sample, GError **error)
{
    table_start start = {0};
    if (!dialect_detect(self, sample, &start, error))
        return false;
    delimited_state *state = self->state = g_new0(delimited_state, 1);
    splitter_init(&state->split, self->in, self->options.separator);
    state->header = start.has_distinct_header ? g_string_new(NULL) : NULL;
    return start.line ? skip_to_line(self, start.line, error) : refuse_empty(self, &state->split, error);
}

static bool is_total(const char *first)
{
    static const char *const words[] = {"total", "totals", "grand total", "sum", "average"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if ((*first | ' ') == *words[i] && g_ascii_strcasecmp(first, words[i]) == 0)
            return true;
    return false;
}

/* Takes a label that was met before, or passes over an unused field. Returns the field's end, or NULL. */
static char *take_known_text(reader *self, size_t column, char *at, char stop)
{
    char *end = at;
    while (*end && *end != stop && *end != '"' && *end != '\t')
        end++;
    if (end == at || end[-1] == ' ')
        return NULL;
    char after = *end;
    *end = '\0';
    const reader_column *entry = &self->columns[column];
    size_t code = entry->kind == COLUMN_TEXT ? levels_find(&entry->levels, at) : 0;
    bool is_known = code != NO_LEVEL && (column || !(*at == '#' || is_total(at)));
    *end = after;
    self->fields[column] = (double)code;
    return is_known ? end : NULL;
}

/* Takes a number or a known text, perhaps after spaces and in quotes. Returns the field's end, or NULL. */
static char *take_padded(reader *self, size_t column, char *at, char separator)
{
    while (*at == ' ')
        at++;
    bool is_quoted = *at == '"';
    at += is_quoted;
    if (self->columns[column].kind == COLUMN_NUMBER)
        at = (char *)number_scan(at, self->options.decimal_mark, &self->fields[column]);
    else
        at = *at == ' ' ? NULL : take_known_text(self, column, at, (char)(is_quoted ? '"' : separator));
    return at && (!is_quoted || *at++ == '"') ? at : NULL;
}

/* Reads an ordinary line in one pass. Any other is left as it was, for take_fields to read or refuse. */
static bool take_quickly(reader *self, char *at, char separator)
{
    char mark = self->options.decimal_mark;
    const reader_column *column = self->columns, *last = column + self->width - 1;
    for (double *value = self->fields;; column++, value++) {
        /* Most fields are bare numbers, which need no look for spaces or quotes. */
        char *end = column->kind == COLUMN_NUMBER ? (char *)number_scan(at, mark, value) : NULL;
        at = end ? end : take_padded(self, (size_t)(column - self->columns), at, separator);
        if (!at || (column->is_target && is_large(*value)))
            return false;
        if (column == last)
            return !at[*at == separator];
        if (*at++ != separator)
            return false;
    }
}

/* As where two files were joined. Their quotes, spaces and letter case may differ. */
static bool has_header_fields(const reader *self, const splitter *split)
{
    bool same = split->count >= self->width;
    for (size_t j = 0; same && j < self->width; j++)
        same = g_ascii_strcasecmp(text_without_mark(split->fields[j].text), self->columns[j].name) == 0;
    return same;
}

static bool refuse_header(reader *self, GError **error)
{
    return reader_error(self, NO_COLUMN, error,
                        "the line repeats the header of line %zu; remove it, or set `header: false` if both are data",
                        self->header_line);
}

static bool take_fields(reader *self, delimited_state *state, GError **error)
{
    const splitter *split = &state->split;
    if (state->header && has_header_fields(self, split))
        return refuse_header(self, error);
    if (split->count < self->width || split->filled > self->width)
        return reader_error(
            self, NO_COLUMN, error, "the row has %zu cell%s where the table has %zu columns; %s, or remove the line",
            MIN(split->count, MAX(split->filled, self->width)), split->count == 1 ? "" : "s", self->width,
            split->count < self->width ? "complete it" : "quote any cell that holds a separator");
    if (is_total(split->fields[0].text)) {
        state->totals++;
        state->total_row = self->rows;
        state->total_line = self->line;
    }
    for (size_t j = 0; j < self->width; j++)
        if (!reader_take_field(self, j, split->fields[j].text, split->fields[j].length, error))
            return false;
    return true;
}

/* Only a first column of numbers shows that a line such as "# 7,1.5,2" is not a row. */
static bool check_comment(reader *self, const splitter *split, GError **error)
{
    if (self->columns->kind == COLUMN_NUMBER || split->separator == ' ' || self->width == 1 ||
        split->count < self->width || split->filled > self->width)
        return true;
    return reader_error(self, 0, error,
                        "the line starts with \"# \" but has a row's cells; remove it if it is a comment, or put its "
                        "first cell in double quotes");
}

static read_result check_last_row(reader *self, const delimited_state *state, GError **error)
{
    if (state->totals != 1 || state->total_row + 1 != self->rows)
        return READ_END;
    self->line = state->total_line;
    reader_error(self, NO_COLUMN, error, "the last row looks like totals, not data; remove it");
    return READ_FAILED;
}

static read_result delimited_next(reader *self, raw_row *row, GError **error)
{
    delimited_state *state = self->state;
    splitter *split = &state->split;
    bool may_be_plain = split->separator != self->options.decimal_mark;
    *row = (raw_row){self->fields, self->width};
    for (;;) {
        char *line = NULL;
        size_t length = 0;
        read_result result = input_line(self->in, &line, &length, error);
        if (result != READ_OK)
            return result == READ_END ? check_last_row(self, state, error) : result;
        self->line = self->in->line;
        if (state->header && *line != '#' && strcmp(text_without_mark(line), state->header->str) == 0) {
            refuse_header(self, error);
            return READ_FAILED;
        }
        if (may_be_plain && take_quickly(self, line, split->separator))
            return READ_OK;
        if (!splitter_split(split, line, length, error) || (split->is_comment && !check_comment(self, split, error)))
            return READ_FAILED;
        if (split->filled && !split->is_comment)
            return take_fields(self, state, error) ? READ_OK : READ_FAILED;
    }
}

static void delimited_close(void *opaque)
{
    delimited_state *state = opaque;
    splitter_clear(&state->split);
    if (state->header)
        g_string_free(state->header, true);
}

const file_format delimited_format = {
    "csv",
    {"tsv", "delimited"},
    TARGET_MUST_BE_NAMED,
    .open = delimited_open,
    .next = delimited_next,
    .close = delimited_close,
};
