/* The further numbers and words that a data set's `missing_values` makes missing. */
#include "common/number.h"
#include "datasets/read/formats/reader.h"

#include <string.h>

void reader_find_codes(reader *self)
{
    for (char *const *text = self->options.missing_values; text && *text; text++) {
        double code;
        if (!number_parse(*text, strlen(*text), '.', &code))
            continue;
        self->codes = self->codes ? self->codes : g_array_new(false, false, sizeof code);
        /* An array of float32 holds -999.9 as another number than text does. */
        const double forms[] = {code, (float)code};
        g_array_append_vals(self->codes, forms, self->format->is_binary && forms[1] != 0 ? 2 : 1);
    }
}

static bool is_code(const reader *self, double value)
{
    for (size_t i = 0; i < self->codes->len; i++)
        if (value == g_array_index(self->codes, double, i))
            return true;
    return false;
}

bool reader_lists_as_missing(const reader *self, const char *text)
{
    double value;
    return self->options.missing_values &&
           (g_strv_contains((const char *const *)self->options.missing_values, text) ||
            (self->codes && number_parse(text, strlen(text), '.', &value) && is_code(self, value)));
}

bool reader_take_codes(reader *self, raw_row *row, GError **error)
{
    for (size_t j = 0; row->cells != self->cells && j < self->width; j++)
        self->cells[j] = raw_row_get(*row, j);
    *row = (raw_row){self->cells, self->width};
    for (size_t j = 0; j < self->width; j++) {
        if (self->columns[j].kind != COLUMN_NUMBER || !is_code(self, self->cells[j]))
            continue;
        g_autofree char *text = number_format(self->cells[j]);
        if (!reader_take_missing(self, j, text, error))
            return false;
    }
    return true;
}
