/* What the first rows of delimited text say about the rest. */
#ifndef DATASETS_READ_FORMATS_SURVEY_H
#define DATASETS_READ_FORMATS_SURVEY_H

#include "datasets/read/formats/reader.h"

typedef struct {
    char **cells;
    size_t count, filled, line; /* as in a record */
    size_t numbers, words;      /* cells that are numbers, and those that are neither numbers nor missing */
    bool is_comment;
} survey_row;

typedef struct {
    char separator;
    survey_row *rows; /* none is empty */
    size_t count;
    size_t width; /* of most rows, without the empty columns that a trailing separator makes */
    GStringChunk *texts;
} survey;

/* Splits the sample with the separator given, or else with the one that finds the most numbers. */
survey *survey_new(GBytes *sample, char separator);
/* Makes the words that `missing_values` lists read as any other missing cell. */
void survey_mark_missing(survey *self, const reader *file);
void survey_free(survey *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(survey, survey_free)

/* "commas", "tabs" and so on. */
const char *separator_name(char separator);
/* With either decimal mark. */
bool survey_is_number(const char *text);
/* A number that has this decimal mark. */
bool survey_has_mark(const char *text, char mark);

static inline bool survey_fits(const survey *self, const survey_row *row)
{
    return row->count >= self->width && row->filled <= self->width;
}

/* Starts as comments do in shells and MATLAB. */
static inline bool survey_is_remark(const survey_row *row)
{
    return row->is_comment || *row->cells[0] == '#' || *row->cells[0] == '%';
}

/* The first row with enough cells that are numbers or missing to be a row for this model, or `count`. */
size_t survey_first_row_for(const survey *self, const column_layout *known);
/* Whether a later row has a number that is not whole. */
bool survey_has_fractions_below(const survey *self, const survey_row *row);
/* Whether a later row, with numbers in it if `among_numbers`, has the same text in this column. A copy of the whole
 * row does not count, since it may be a repeated header. */
bool survey_recurs(const survey *self, const survey_row *row, size_t column, bool among_numbers);
/* Refuses a table that seems to have no header if its first row, or the line above that, may be one after all. */
bool survey_check_no_header(const survey *self, size_t first_row, reader *into, GError **error);
/* Names the reader's columns if there is a header, and finds the row where the data starts, which may be `count`. */
bool survey_read_header(const survey *self, reader *into, size_t *first_row, GError **error);
/* Sets the reader's decimal mark and the kinds of its columns. */
bool survey_read_kinds(const survey *self, size_t first_row, reader *into, GError **error);

#endif
