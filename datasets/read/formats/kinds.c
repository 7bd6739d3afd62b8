/* Which columns hold numbers, and how those are written. */
#include "datasets/read/formats/survey.h"

#include <string.h>

/* The numbers that have one of the two marks. */
typedef struct {
    char mark;
    size_t count, sure; /* the latter cannot be thousands separators */
    const survey_row *row;
    size_t column; /* with `row`, the first of them */
} mark_use;

/* As 1,234 does and 0,234 or 1,23 does not. */
static bool may_group_thousands(const char *text, char mark)
{
    const char *digits = text + (*text == '-' || *text == '+'), *at = strchr(digits, mark);
    return *digits != '0' && at > digits && at <= digits + 3 && strlen(at) == strlen(",000");
}

static mark_use find_use(const survey *self, size_t first_row, char mark)
{
    mark_use use = {mark};
    for (const survey_row *row = self->rows + first_row; row < self->rows + self->count; row++) {
        for (size_t j = 0; j < MIN(row->count, self->width) && !row->is_comment; j++) {
            if (!survey_has_mark(row->cells[j], mark))
                continue;
            use.sure += !may_group_thousands(row->cells[j], mark);
            if (use.count++ == 0) {
                use.row = row;
                use.column = j;
            }
        }
    }
    return use;
}

/* A fixed three decimals would give every number of the column its mark. */
static bool has_unmarked(const survey *self, size_t first_row, mark_use use)
{
    for (const survey_row *row = self->rows + first_row; row < self->rows + self->count; row++)
        if (!row->is_comment && use.column < row->count && survey_is_number(row->cells[use.column]) &&
            !strchr(row->cells[use.column], use.mark))
            return true;
    return false;
}

static bool find_decimal_mark(const survey *self, size_t first_row, reader *into, GError **error)
{
    mark_use points = find_use(self, first_row, '.'), commas = find_use(self, first_row, ',');
    mark_use use = commas.count > points.count ? commas : points;
    const column_layout *known = into->options.known;
    if (known && known->dialect.separator == self->separator && (!use.row || use.mark == known->dialect.decimal_mark)) {
        into->options.decimal_mark = known->dialect.decimal_mark;
        return true;
    }
    into->options.decimal_mark = use.mark;
    /* Spreadsheets write semicolons where the comma is the decimal mark and the point groups thousands. */
    bool is_usual = (use.mark == ',') == (self->separator == ';');
    if (!use.row || use.sure || is_usual || (use.mark == '.' && !has_unmarked(self, first_row, use)))
        return true;
    const char *name = use.mark == ',' ? "comma" : "point";
    into->line = use.row->line;
    return reader_error(into, use.column, error,
                        "\"%s\" may have a decimal %s or a thousands separator; set `decimal: %s`, or remove the "
                        "separators",
                        use.row->cells[use.column], name, name);
}

bool survey_read_kinds(const survey *self, size_t first_row, reader *into, GError **error)
{
    /* The majority decides, so that a stray word is reported and does not turn its column into labels. */
    for (size_t j = 0; j < self->width; j++) {
        size_t numbers = 0, words = 0;
        for (const survey_row *row = self->rows + first_row; row < self->rows + self->count; row++) {
            if (row->is_comment || !survey_fits(self, row))
                continue;
            if (survey_is_number(row->cells[j]))
                numbers++;
            else
                words += !text_is_missing(row->cells[j]);
        }
        into->columns[j].kind = words > numbers ? COLUMN_TEXT : COLUMN_NUMBER;
    }
    return into->options.decimal_mark || find_decimal_mark(self, first_row, into, error);
}
