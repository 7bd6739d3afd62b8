/* Tells titles, the header and the first row of data apart. */
#include "datasets/read/formats/survey.h"

enum { MOST_TITLES = 50 };

static bool is_copy(const survey_row *row, const survey_row *other)
{
    bool same = row->count == other->count;
    /* The first cell of a joined file may keep its byte-order mark. */
    for (size_t j = 0; same && j < row->count; j++)
        same = g_ascii_strcasecmp(row->cells[j], text_without_mark(other->cells[j])) == 0;
    return same;
}

bool survey_recurs(const survey *self, const survey_row *row, size_t column, bool among_numbers)
{
    const char *text = column < row->count ? row->cells[column] : "";
    for (const survey_row *later = row + 1; *text && later < self->rows + self->count; later++)
        if (column < later->count && (later->numbers || !among_numbers) && g_str_equal(later->cells[column], text) &&
            (self->width == 1 || !is_copy(row, later)))
            return true;
    return false;
}

/* In a table of words alone, a row of data is known by its cells coming up again. */
static bool recurs(const survey *self, const survey_row *row)
{
    size_t repeated = 0;
    for (size_t j = 0; j < self->width; j++)
        repeated += survey_recurs(self, row, j, false);
    return 2 * repeated > self->width;
}

/* A row of data whose numbers are all missing looks like a header or a title, but has the labels of other rows. */
static bool has_labels(const survey *self, const survey_row *row)
{
    size_t repeated = 0;
    for (size_t j = 0; j < self->width && survey_fits(self, row); j++)
        repeated += survey_recurs(self, row, j, true) && !text_is_missing(row->cells[j]);
    return 2 * repeated > row->words;
}

static size_t find_first_data(const survey *self)
{
    size_t most_numbers = 0, last = MIN(self->count, MOST_TITLES);
    for (const survey_row *row = self->rows; row < self->rows + self->count; row++)
        if (!row->is_comment && survey_fits(self, row))
            most_numbers = MAX(most_numbers, row->numbers);
    for (size_t i = 0; i < (most_numbers ? self->count : last); i++) {
        const survey_row *row = &self->rows[i];
        if (!row->is_comment && survey_fits(self, row) &&
            (most_numbers ? 2 * row->numbers > most_numbers : recurs(self, row)))
            return i;
    }
    return last;
}

static bool has_expected_names(const reader_options *options, const survey_row *row)
{
    if (!options->names_needed)
        return false;
    g_autoptr(GHashTable) cells = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t j = 0; j < row->count; j++)
        g_hash_table_add(cells, text_folded(row->cells[j]));
    size_t found = 0;
    for (const char *const *name = options->names; *name; name++) {
        g_autofree char *folded = text_folded(*name);
        found += g_hash_table_contains(cells, folded);
    }
    return found >= options->names_needed;
}

typedef enum { NO_HEADER, FORCED, COMMENTED, PARTIAL, FULL, EXPECTED } header_grade;

static header_grade grade(const survey *self, const reader_options *options, size_t at, size_t first_data)
{
    const survey_row *row = &self->rows[at];
    size_t width = self->width, empty = 0;
    /* R leaves out the name of its column of row names. */
    if (!survey_fits(self, row) && !(row->count + 1 == width && at + 1 == first_data && !row->is_comment))
        return NO_HEADER;
    if ((!row->is_comment || at + 1 == first_data) && 2 * (row->words + row->numbers) > width - 1 &&
        has_expected_names(options, row))
        return EXPECTED;
    if (row->is_comment)
        return at + 1 == first_data && row->words == width ? COMMENTED : NO_HEADER;
    for (size_t j = 0; j < row->count; j++)
        empty += !*row->cells[j];
    if (at < first_data && row->words + empty == row->count && !has_labels(self, row)) {
        if (row->words + !*row->cells[0] == width)
            return FULL;
        if (at + 1 == first_data && 2 * row->words > width)
            return PARTIAL;
    }
    return options->header == HEADER_PRESENT && 2 * (row->count - empty) > width ? FORCED : NO_HEADER;
}

static bool is_title(const survey *self, const survey_row *row)
{
    size_t written = 0, repeated = 0;
    for (size_t j = 0; j < row->count; j++) {
        written += *row->cells[j] != '\0';
        repeated += survey_fits(self, row) && survey_recurs(self, row, j, false);
    }
    if (row->is_comment || (survey_is_remark(row) && !survey_fits(self, row)))
        return true;
    /* In a table of words alone, a row with empty cells is known by all its others coming up again. */
    return row->words == written && written != self->width && repeated < written && !has_labels(self, row);
}

/* A model knows its columns' names and how many numbers a row has, even if those of a short file are all missing. */
static size_t find_first_known(const survey *self, const reader_options *options)
{
    for (size_t i = 0; i < self->count && options->header != HEADER_ABSENT; i++) {
        if (survey_fits(self, &self->rows[i]) && has_expected_names(options, &self->rows[i]))
            return i + 1;
        if (i == MOST_TITLES || !is_title(self, &self->rows[i]))
            break;
    }
    size_t first = survey_first_row_for(self, options->known);
    /* A row with a spoilt number is still a row, to be refused. */
    size_t spoilt = find_first_data(self);
    return MIN(first, spoilt);
}

static void name_columns(const survey *self, const survey_row *row, reader *into)
{
    size_t unnamed = row->count < self->width;
    for (size_t j = 0; j < self->width; j++)
        into->columns[j].name = text_normal(j < unnamed ? "" : row->cells[j - unnamed]);
    into->has_names = true;
    into->header_line = row->line;
}

bool survey_read_header(const survey *self, reader *into, size_t *first_row, GError **error)
{
    const column_layout *known = into->options.known;
    size_t first_data = known ? find_first_known(self, &into->options) : find_first_data(self), top = 0;
    header_grade best = NO_HEADER;
    for (size_t i = 0; i <= first_data && i < self->count && into->options.header != HEADER_ABSENT; i++) {
        header_grade next = grade(self, &into->options, i, first_data);
        top = next > best ? i : top;
        best = MAX(best, next);
    }
    if (best != NO_HEADER)
        name_columns(self, &self->rows[top], into);
    while (best == NO_HEADER && top < first_data && is_title(self, &self->rows[top]))
        top++;
    *first_row = top + into->has_names;
    g_string_append_printf(into->notes, ", %s header", into->has_names ? "a" : "no");
    if (top)
        g_string_append_printf(into->notes, ", %zu line%s above the table skipped", top, top == 1 ? "" : "s");

    if (into->has_names || top == self->count || into->options.header == HEADER_ABSENT)
        return true;
    into->line = self->rows[top].line;
    if (into->options.header == HEADER_PRESENT)
        return reader_error(into, NO_COLUMN, error, "no line names the %zu columns; check `header`", self->width);
    return (known && known->dialect.has_no_header) || survey_check_no_header(self, top, into, error);
}
