/* CSV and its relatives. */
#include "common/error.h"
#include "common/number.h"
#include "datasets/read/formats/record.h"
#include "datasets/read/formats/survey.h"

#include <string.h>

typedef struct {
    record cells;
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
static bool refuse_empty(reader *self, record *cells, GError **error)
{
    char *line = NULL;
    size_t length = 0;
    for (read_result result; (result = input_line(self->in, &line, &length, error)) != READ_END;)
        if (result == READ_FAILED || !record_split(cells, line, length, error))
            return false;
    return input_error(error, "%s: no rows of data were found%s", self->in->name,
                       self->has_names ? " under the header" : "");
}

/* Splits the sample as a model's training file was split, if that gives the model's columns; or else NULL. */
static survey *survey_as_known(GBytes *sample, const column_layout *known)
{
    /* Blanks would swallow the empty cells of a file with tabs. */
    if (!known || !known->dialect.separator || known->dialect.separator == ' ')
        return NULL;
    g_autoptr(survey) first = survey_new(sample, known->dialect.separator);
    size_t row = survey_first_row_for(first, known), most_words = 0;
    for (size_t j = 0; j < known->count; j++)
        most_words += known->columns[j].kind != COLUMN_NUMBER;
    bool fits = first->width <= known->count && first->width >= layout_feature_columns(known) && row < first->count &&
                first->rows[row].words <= most_words;
    return fits ? g_steal_pointer(&first) : NULL;
}

static bool delimited_open(reader *self, GBytes *sample, GError **error)
{
    g_autoptr(survey) first = self->options.separator ? NULL : survey_as_known(sample, self->options.known);
    first = first ? first : survey_new(sample, self->options.separator);
    if (self->options.holds_labels && first->separator == ' ' && first->count && first->rows[first->count - 1].words) {
        survey_free(first);
        first = survey_new(sample, ',');
    }
    survey_mark_missing(first, self);
    self->options.separator = first->separator;
    delimited_state *state = self->state = g_new0(delimited_state, 1);
    record_init(&state->cells, self->in, first->separator);
    g_string_printf(self->notes, "text with %s", separator_name(first->separator));
    if (!first->width)
        return refuse_empty(self, &state->cells, error);
    size_t first_row = 0;
    if (!reader_set_width(self, first->width, error) || !survey_read_header(first, self, &first_row, error))
        return false;
    if (first_row == first->count)
        return refuse_empty(self, &state->cells, error);
    if (!survey_read_kinds(first, first_row, self, error))
        return false;
    if (self->options.decimal_mark == ',')
        g_string_append(self->notes, ", decimal commas");
    const survey_row *header = first->rows + first_row - self->has_names;
    if (self->has_names && (header->words || (self->width > 1 && survey_has_fractions_below(first, header))))
        state->header = g_string_new(NULL);
    return skip_to_line(self, first->rows[first_row].line, error);
}

static bool is_total(const char *first)
{
    static const char *const words[] = {"total", "totals", "grand total", "sum", "average"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if ((*first | ' ') == *words[i] && g_ascii_strcasecmp(first, words[i]) == 0)
            return true;
    return false;
}

/* Takes a label that was met before, or passes over an unused cell. Returns the cell's end, or NULL. */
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
    self->cells[column] = (double)code;
    return is_known ? end : NULL;
}

/* Reads an ordinary line in one pass. Any other is left as it was, for take_cells to read or refuse. */
static bool take_quickly(reader *self, char *at, char separator)
{
    char mark = self->options.decimal_mark;
    for (size_t j = 0; j < self->width; j++) {
        if (j && *at++ != separator)
            return false;
        while (*at == ' ')
            at++;
        bool is_quoted = *at == '"';
        at += is_quoted;
        if (self->columns[j].kind != COLUMN_NUMBER)
            at = *at == ' ' ? NULL : take_known_text(self, j, at, (char)(is_quoted ? '"' : separator));
        else
            at = (char *)number_scan(at, mark, &self->cells[j]);
        if (!at || (is_quoted && *at++ != '"') || (self->columns[j].is_target && is_large(self->cells[j])))
            return false;
    }
    return !at[*at == separator];
}

/* As where two files were joined. Their quotes, spaces and letter case may differ. */
static bool has_header_cells(const reader *self, const record *cells)
{
    bool same = cells->count >= self->width;
    for (size_t j = 0; same && j < self->width; j++)
        same = g_ascii_strcasecmp(text_without_mark(cells->cells[j].text), self->columns[j].name) == 0;
    return same;
}

static bool refuse_header(reader *self, GError **error)
{
    return reader_error(self, NO_COLUMN, error,
                        "the line repeats the header of line %zu; remove it, or set `header: false` if both are data",
                        self->header_line);
}

static bool take_cells(reader *self, delimited_state *state, GError **error)
{
    const record *cells = &state->cells;
    if (state->header && has_header_cells(self, cells))
        return refuse_header(self, error);
    if (cells->count < self->width || cells->filled > self->width)
        return reader_error(
            self, NO_COLUMN, error, "the row has %zu cell%s where the table has %zu columns; %s, or remove the line",
            MIN(cells->count, MAX(cells->filled, self->width)), cells->count == 1 ? "" : "s", self->width,
            cells->count < self->width ? "complete it" : "quote any cell that holds a separator");
    if (is_total(cells->cells[0].text)) {
        state->totals++;
        state->total_row = self->rows;
        state->total_line = self->line;
    }
    for (size_t j = 0; j < self->width; j++)
        if (!reader_take_cell(self, j, cells->cells[j].text, cells->cells[j].length, error))
            return false;
    return true;
}

/* Only a first column of numbers shows that a line such as "# 7,1.5,2" is not a row. */
static bool check_comment(reader *self, const record *cells, GError **error)
{
    if (self->columns->kind == COLUMN_NUMBER || cells->separator == ' ' || self->width == 1 ||
        cells->count < self->width || cells->filled > self->width)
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
    record *cells = &state->cells;
    bool may_be_plain = cells->separator != self->options.decimal_mark;
    *row = (raw_row){self->cells, self->width};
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
        if (may_be_plain && take_quickly(self, line, cells->separator))
            return READ_OK;
        if (!record_split(cells, line, length, error) || (cells->is_comment && !check_comment(self, cells, error)))
            return READ_FAILED;
        if (cells->filled && !cells->is_comment)
            return take_cells(self, state, error) ? READ_OK : READ_FAILED;
    }
}

static void delimited_close(void *opaque)
{
    delimited_state *state = opaque;
    record_clear(&state->cells);
    if (state->header)
        g_string_free(state->header, true);
    g_free(state);
}

const file_format delimited_format = {
    "csv",
    {"tsv", "delimited"},
    TARGET_MUST_BE_NAMED,
    .open = delimited_open,
    .next = delimited_next,
    .close = delimited_close,
};
