#include "datasets/read/formats/survey.h"
#include "common/number.h"
#include "datasets/read/formats/record.h"

#include <string.h>

enum { MOST_ROWS = 1000, LEAST_ROWS = 64, ENOUGH_CELLS = 16384 };

/* Ties go to the first: a comma may be a decimal mark, and a space part of a label. */
static const struct {
    char separator;
    const char *name;
} separators[] = {{'\t', "tabs"}, {';', "semicolons"}, {'|', "bars"}, {',', "commas"}, {' ', "spaces"}};

const char *separator_name(char separator)
{
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(separators) && separators[i].separator != separator)
        i++;
    return separators[i].name;
}

bool survey_has_mark(const char *text, char mark)
{
    double unused;
    return strchr(text, mark) && number_parse(text, strlen(text), mark, &unused);
}

bool survey_is_number(const char *text)
{
    double unused;
    return number_parse(text, strlen(text), '.', &unused) || survey_has_mark(text, ',');
}

static void add_row(survey *self, const record *from)
{
    survey_row *row = &self->rows[self->count++];
    *row =
        (survey_row){g_new(char *, from->count), from->count, from->filled, from->line, .is_comment = from->is_comment};
    for (size_t j = 0; j < from->count; j++) {
        const char *text = row->cells[j] = g_string_chunk_insert(self->texts, from->cells[j].text);
        if (survey_is_number(text))
            row->numbers++;
        else
            row->words += !text_is_missing(text);
    }
}

/* The rows with the commonest number of cells give the width. Titles have no vote where there are numbers. */
static void find_width(survey *self)
{
    bool has_numbers = false;
    size_t widest = 0, commonest = 0;
    for (const survey_row *row = self->rows; row < self->rows + self->count; row++) {
        has_numbers |= row->numbers && !row->is_comment;
        widest = MAX(widest, row->count);
    }
    g_autofree uint16_t *votes = g_new0(uint16_t, widest + 1);
    for (const survey_row *row = self->rows; row < self->rows + self->count; row++) {
        if (row->is_comment)
            continue;
        votes[row->count] += row->numbers || !has_numbers ? 2 : 1;
        if (votes[row->count] > votes[commonest])
            commonest = row->count;
    }
    for (const survey_row *row = self->rows; row < self->rows + self->count; row++)
        if (row->count == commonest && !row->is_comment)
            self->width = MAX(self->width, row->filled);
}

static survey *split_sample(GBytes *sample, char separator)
{
    survey *self = g_new(survey, 1);
    *self = (survey){separator, g_new(survey_row, MOST_ROWS), .texts = g_string_chunk_new(ENOUGH_CELLS)};
    g_autoptr(input) in = input_of_sample(sample);
    g_auto(record) cells;
    record_init(&cells, in, separator);
    char *line = NULL;
    size_t length = 0, total = 0;
    /* An error only ends the sample: reading the file itself will report it. */
    while (self->count < MOST_ROWS && (self->count < LEAST_ROWS || total < ENOUGH_CELLS) && total < 4 * MOST_COLUMNS &&
           input_line(in, &line, &length, NULL) == READ_OK && record_split(&cells, line, length, NULL)) {
        total += cells.filled ? cells.count : 0;
        if (cells.filled)
            add_row(self, &cells);
    }
    find_width(self);
    return self;
}

/* Numbers a row, which does not depend on how many rows the sample took. Without numbers, rows of one width count. */
static double merit(const survey *self)
{
    double sum = 0, rows = 0;
    for (const survey_row *row = self->rows; row < self->rows + MIN(self->count, LEAST_ROWS); row++) {
        rows += !row->is_comment;
        if (!row->is_comment && survey_fits(self, row))
            sum += (double)row->numbers + (self->width > 1 ? 0.25 : 0);
    }
    return rows > 0 ? sum / rows : 0;
}

survey *survey_new(GBytes *sample, char separator)
{
    if (separator)
        return split_sample(sample, separator);
    size_t size = 0;
    const char *text = g_bytes_get_data(sample, &size);
    survey *best = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(separators); i++) {
        char mark = separators[i].separator;
        if (mark != ',' && !(size && (memchr(text, mark, size) || (mark == ' ' && memchr(text, '\t', size)))))
            continue;
        survey *next = split_sample(sample, mark);
        /* Spaces must do clearly better, or an empty cell between tabs could shift its row. */
        bool is_better = !best || merit(next) > merit(best) + (mark == ' ' && best->width > 1 ? 0.2 : 0) ||
                         (mark == ',' && best->width <= 1 && merit(next) == merit(best));
        survey_free(is_better ? best : next);
        best = is_better ? next : best;
    }
    return best;
}

/* A file that lacks some of the columns may start at any of them up to the first feature. */
static bool starts_with_text(const column_layout *known, size_t width)
{
    size_t j = 0;
    while (width != known->count && known->columns[j].kind != COLUMN_TEXT && !layout_is_feature(known, j))
        j++;
    return known->columns[j].kind == COLUMN_TEXT;
}

size_t survey_first_row_for(const survey *self, const column_layout *known)
{
    size_t numbers = layout_numbers(known);
    bool may_start_with_label = numbers < layout_feature_columns(known) && starts_with_text(known, self->width);
    for (size_t i = 0; i < self->count; i++) {
        const survey_row *row = &self->rows[i];
        /* A spreadsheet pads a title with empty cells. */
        bool is_padded = !may_start_with_label && row->filled == 1 && row->words;
        if (!row->is_comment && survey_fits(self, row) && self->width - row->words >= numbers && !is_padded)
            return i;
    }
    return self->count;
}

void survey_mark_missing(survey *self, const reader *file)
{
    for (survey_row *row = self->rows; file->options.missing_values && row < self->rows + self->count; row++) {
        for (char **text = row->cells; text < row->cells + row->count; text++) {
            if (survey_is_number(*text) || text_is_missing(*text) || !reader_lists_as_missing(file, *text))
                continue;
            *text = g_string_chunk_insert_const(self->texts, "NA");
            row->words--;
        }
    }
}

void survey_free(survey *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->count; i++)
        g_free(self->rows[i].cells);
    g_string_chunk_free(self->texts);
    g_free(self->rows);
    g_free(self);
}
