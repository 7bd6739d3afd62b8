/* Headers that would pass for a row of data, or for a title. */
#include "common/number.h"
#include "datasets/read/formats/survey.h"

#include <math.h>
#include <string.h>

enum { LEAST_COUNTED = 3, LEAST_EVEN = 5, LEAST_COMPARED_ROWS = 20, FIRST_YEAR = 1800, LAST_YEAR = 2100 };

/* The numbers along a row. */
typedef struct {
    double first, step;
    bool rises, is_even, is_whole;
} progression;

static bool read_number(const survey_row *row, size_t column, double *value)
{
    const char *text = column < row->filled ? row->cells[column] : "";
    return number_parse(text, strlen(text), strchr(text, ',') ? ',' : '.', value);
}

static progression progression_of(const survey_row *row)
{
    progression found = {.rises = row->numbers > 1, .is_even = true, .is_whole = true};
    double last = 0, value = 0;
    for (size_t j = 0, seen = 0; j < row->filled; j++) {
        if (!read_number(row, j, &value))
            continue;
        found.first = seen == 0 ? value : found.first;
        found.step = seen == 1 ? value - last : found.step;
        found.rises &= seen == 0 || value > last;
        found.is_even &= seen == 0 || value - last == found.step;
        found.is_whole &= !strpbrk(row->cells[j], ".,");
        last = value;
        seen++;
    }
    return found;
}

bool survey_has_fractions_below(const survey *self, const survey_row *row)
{
    for (const survey_row *later = row + 1; later < self->rows + self->count; later++)
        if (!progression_of(later).is_whole)
            return true;
    return false;
}

/* A word that no other row has, above a label that others do have. */
static bool has_lone_word(const survey *self, const survey_row *row)
{
    for (size_t j = 0; j < MIN(row->filled, row[1].filled); j++)
        if (!survey_is_number(row->cells[j]) && !text_is_missing(row->cells[j]) && !survey_is_number(row[1].cells[j]) &&
            !survey_recurs(self, row, j, false) && survey_recurs(self, row + 1, j, false))
            return true;
    return false;
}

/* Whether most of the row's numbers are further from the rest of their column than that is wide. */
static bool stands_apart(const survey *self, const survey_row *row)
{
    size_t apart = 0;
    for (size_t j = 0; j < row->filled; j++) {
        double own = 0, value = 0, least = INFINITY, most = -INFINITY;
        for (const survey_row *later = row + 1; later < self->rows + self->count; later++) {
            if (!later->is_comment && read_number(later, j, &value)) {
                least = fmin(least, value);
                most = fmax(most, value);
            }
        }
        apart += read_number(row, j, &own) && least < most && fmax(own - most, least - own) > most - least;
    }
    return apart > 1 && 2 * apart > row->numbers;
}

/* pandas names an array's columns 0, 1, 2 and so on, and people name theirs by year or wavelength. */
static bool may_be_numbered(const survey *self, const survey_row *row)
{
    size_t rows = (size_t)(self->rows + self->count - row);
    progression own = progression_of(row);
    if (rows < 2 || !own.rises)
        return false;
    if (rows >= LEAST_COMPARED_ROWS && (has_lone_word(self, row) || stands_apart(self, row)))
        return true;
    if (!own.is_even || !own.is_whole)
        return false;
    if (own.first == 0 && own.step == 1)
        return !*row->cells[0] || row->numbers >= (survey_has_fractions_below(self, row) ? LEAST_COUNTED : LEAST_EVEN);
    bool are_years = own.first >= FIRST_YEAR && own.first + own.step * (double)(row->numbers - 1) <= LAST_YEAR;
    return row->numbers >= (are_years ? LEAST_COUNTED : LEAST_EVEN) && !progression_of(row + 1).is_even;
}

bool survey_check_no_header(const survey *self, size_t first_row, reader *into, GError **error)
{
    const survey_row *row = self->rows + first_row, *above = row - (first_row > 0);
    /* Decimal commas between commas can double a row's cells. Between spaces, any title has several. */
    if (above != row && self->separator != ' ' && !survey_is_remark(above) && above->words > 1 &&
        2 * above->words >= self->width) {
        into->line = above->line;
        return reader_error(into, NO_COLUMN, error,
                            "the line has %zu names, but the rows below have %zu cells; name each column and quote any "
                            "cell that holds a separator, or set `header: false` if the line is a title",
                            above->words, self->width);
    }
    return !may_be_numbered(self, row) ||
           reader_error(into, NO_COLUMN, error,
                        "these rising numbers may be data, or names of columns, such as the 0, 1, 2 that pandas makes "
                        "up; set `header` to true or false");
}
