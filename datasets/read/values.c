/* From a field's text to its value, or to the reason why it has none. */
#include "common/error.h"
#include "common/number.h"
#include "datasets/read/reader.h"

#include <math.h>
#include <string.h>

/* ---- The further numbers and words that `missing_values` makes missing ---- */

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
    for (size_t j = 0; row->fields != self->fields && j < self->width; j++)
        self->fields[j] = raw_row_get(*row, j);
    *row = (raw_row){self->fields, self->width};
    for (size_t j = 0; j < self->width; j++) {
        if (self->columns[j].kind != COLUMN_NUMBER || !is_code(self, self->fields[j]))
            continue;
        g_autofree char *text = number_format(self->fields[j]);
        if (!reader_take_missing(self, j, text, error))
            return false;
    }
    return true;
}

/* ---- Numbers, labels and missing values ---- */

enum { LONGEST_LABEL = 1000 };

/* Sets a feature's fault aside if the caller collects them, and otherwise makes it the error. Takes it over. */
static bool defer(reader *self, size_t column, GError *fault, GError **error)
{
    if (!self->faults || self->faults->len >= MOST_FAULTS || self->columns[column].is_target) {
        g_propagate_error(error, fault);
        return false;
    }
    self->first_faulty_row = self->faults->len ? self->first_faulty_row : self->rows;
    g_ptr_array_add(self->faults, g_strdup(fault->message));
    g_error_free(fault);
    return true;
}

static void refuse_missing(reader *self, size_t column, const char *text, GError **error)
{
    const reader_column *entry = &self->columns[column];
    const char *cure = entry->missing_cure;
    bool may_be_label = entry->kind == COLUMN_TEXT && !entry->levels.is_closed && !g_str_equal(text, "?") &&
                        !reader_lists_as_missing(self, text);
    if (*text)
        reader_error(self, column, error, "\"%s\" marks a missing value; %s%s", text, cure,
                     may_be_label ? "; if it is a label, list the column under `categorical`" : "");
    else
        reader_error(self, column, error, "the cell is empty; %s", cure);
}

bool reader_take_missing(reader *self, size_t column, const char *text, GError **error)
{
    if (self->columns[column].missing_cure) {
        GError *fault = NULL;
        refuse_missing(self, column, text, &fault);
        if (!defer(self, column, fault, error))
            return false;
        /* One key cures all features. */
        for (reader_column *other = self->columns; other < self->columns + self->width; other++)
            other->missing_cure = other->is_target ? other->missing_cure : NULL;
    }
    self->fields[column] = NAN;
    self->has_missing = true;
    return true;
}

static bool refuse_number(reader *self, size_t column, const char *text, size_t length, GError **error)
{
    char *end = NULL;
    if (isinf(g_ascii_strtod(text, &end)) && !*end)
        return reader_error(self, column, error, "\"%s\" is not a finite number; correct it or remove the row",
                            text_shown(text).text);
    bool uses_comma = self->options.decimal_mark == ',';
    double unused;
    if (number_parse(text, length, uses_comma ? '.' : ',', &unused))
        return reader_error(self, column, error,
                            "\"%s\" is not a number with a decimal %s; remove any thousands separators, or set "
                            "`decimal: %s` if every number is written so",
                            text_shown(text).text, uses_comma ? "comma" : "point", uses_comma ? "point" : "comma");
    bool may_be_header = self->rows == 1 && !self->has_names;
    return reader_error(self, column, error, "\"%s\" is not a number; %s", text_shown(text).text,
                        may_be_header
                            ? "correct it, or set `header: true` if this line names the columns"
                            : "correct it or remove the line, or list the column under `drop` or `categorical`");
}

/* A plain number is not the field at fault, so the message points to the others. */
static bool refuse_number_among_text(reader *self, size_t column, size_t code, const char *shown, GError **error)
{
    double unused;
    bool is_plain = number_parse(shown, strlen(shown), self->options.decimal_mark, &unused);
    g_autofree char *others =
        code ? g_strdup_printf("text such as \"%s\"", text_shown(levels_name(&self->columns[column].levels, 0)).text)
             : g_strdup("other text");
    return reader_error(
        self, column, error,
        "\"%s\" %s%s; write numbers as in -1234.5, with no units, brackets or thousands separators, and "
        "a missing one as an empty cell, or list the column under `drop` or `categorical`",
        shown, is_plain ? "is a number, but most of the column holds " : "is not a plain number",
        is_plain ? others : "");
}

static bool check_spelling(reader *self, size_t column, size_t code, const char *label, GError **error)
{
    const reader_column *entry = &self->columns[column];
    if (entry->is_declared)
        return true;
    g_autofree char *folded = text_folded(label);
    if (text_resembles_number(folded))
        return refuse_number_among_text(self, column, code, text_shown(label).text, error);
    const char *twin = levels_near_twin(&entry->levels, label);
    return !twin || reader_error(self, column, error,
                                 "\"%s\" is nearly the same as \"%s\"; spell them alike, or list the column under "
                                 "`categorical` to keep both",
                                 text_shown(label).text, text_shown(twin).text);
}

static bool check_new_level(reader *self, size_t column, size_t code, GError **error)
{
    const reader_column *entry = &self->columns[column];
    size_t most = entry->is_target ? MOST_CLASSES : entry->is_declared ? MOST_DECLARED_LEVELS : MOST_LEVELS;
    if (code >= most)
        return reader_error(self, column, error, "there are more than %zu different texts; %s", most,
                            most == MOST_LEVELS
                                ? "list the column under `drop`, or under `categorical` to code them all"
                            : entry->is_target ? "check `target`"
                                               : "list the column under `drop`");
    return check_spelling(self, column, code, levels_name(&entry->levels, code), error);
}

static bool take_level(reader *self, size_t column, const char *text, size_t length, GError **error)
{
    reader_column *entry = &self->columns[column];
    if (self->options.missing_values && reader_lists_as_missing(self, text))
        return reader_take_missing(self, column, text, error);
    size_t code = levels_find(&entry->levels, text);
    if (code == NO_LEVEL) {
        if (entry->is_declared ? !*text || g_str_equal(text, "?") : text_is_missing(text))
            return reader_take_missing(self, column, text, error);
        if (length > LONGEST_LABEL)
            return reader_error(self, column, error,
                                "\"%s\" is past the limit of %d bytes for a label; list the column "
                                "under `drop`",
                                text_shown(text).text, LONGEST_LABEL);
        size_t known = levels_count(&entry->levels);
        code = levels_add(&entry->levels, text);
        if (code == NO_LEVEL && entry->allows_unknown) {
            self->fields[column] = (double)known;
            self->unknown_labels++;
            return check_spelling(self, column, known, text, error);
        }
        if (code == NO_LEVEL) {
            g_autofree char *suggestion =
                known ? suggest_name(text_shown(text).text, (const char *const *)entry->levels.names->pdata) : NULL;
            return reader_error(self, column, error, "\"%s\" is not among the column's values%s", text_shown(text).text,
                                suggestion ? suggestion : "");
        }
        if (code == known && !check_new_level(self, column, code, error))
            return false;
    }
    self->fields[column] = (double)code;
    return true;
}

void reader_keep_digits(reader *self, const char *text)
{
    const char *digits = text + strspn(text, "+-0");
    size_t count = strspn(digits, "0123456789");
    const char *rest = digits + count;
    rest += *rest == '.' || *rest == ',' ? 1 + strspn(rest + 1, "0") : 0;
    if (count && !g_ascii_isalnum(*rest))
        self->large_target = g_strdup_printf("%s%.*s", *text == '-' ? "-" : "", (int)count, digits);
}

static bool take_field(reader *self, size_t column, const char *text, size_t length, GError **error)
{
    column_kind kind = self->columns[column].kind;
    if (kind == COLUMN_TEXT)
        return take_level(self, column, text, length, error);
    if (kind == COLUMN_UNUSED)
        return true;
    if (number_parse(text, length, self->options.decimal_mark, &self->fields[column])) {
        if (self->columns[column].is_target && is_large(self->fields[column]))
            reader_keep_digits(self, text);
        return true;
    }
    /* Elsewhere these words are ordinary labels. */
    bool is_missing = text_is_missing(text) || reader_lists_as_missing(self, text) ||
                      g_strv_contains((const char *[]){"None", "missing", NULL}, text);
    return is_missing ? reader_take_missing(self, column, text, error)
                      : refuse_number(self, column, text, length, error);
}

bool reader_take_field(reader *self, size_t column, const char *text, size_t length, GError **error)
{
    GError *fault = NULL;
    if (take_field(self, column, text, length, &fault))
        return true;
    self->columns[column].kind = COLUMN_UNUSED;
    return defer(self, column, fault, error);
}
