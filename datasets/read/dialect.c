/* Guesses, in this order, the separator, the header, the kinds of the columns and the decimal mark. */
#include "common/number.h"
#include "datasets/read/reader.h"
#include "datasets/read/splitter.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS = 1000, LEAST_ROWS = 64, ENOUGH_FIELDS = 16384, MOST_TITLES = 50 };
enum { LEAST_COUNTED = 3, LEAST_EVEN = 5, LEAST_COMPARED_ROWS = 20, FIRST_YEAR = 1800, LAST_YEAR = 2100 };

typedef struct {
    const char *text;
    double value; /* NaN unless the text is a number, with either decimal mark */
} survey_field;

typedef struct {
    survey_field *fields;
    size_t count, filled, line;     /* as in a splitter */
    size_t written, numbers, words; /* fields that are not empty, are numbers, and are neither numbers nor missing */
    bool is_comment, fits;          /* a row fits if it has the table's width */
} survey_row;

/* The sample, split with one separator. */
typedef struct {
    char separator;
    size_t width; /* of most rows, without the empty columns that a trailing separator makes */
    GStringChunk *texts;
    survey_row *end, rows[MOST_ROWS]; /* none is empty */
} survey;

static void survey_free(survey *self)
{
    for (survey_row *row = self->rows; row < self->end; row++)
        g_free(row->fields);
    g_string_chunk_free(self->texts);
    g_free(self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(survey, survey_free)

static bool is_word(survey_field entry)
{
    return isnan(entry.value) && !text_is_missing(entry.text);
}

static bool may_be_data(const survey_row *row)
{
    return row->fits && !row->is_comment;
}

/* ---- The separator ---- */

/* Ties go to the first: a comma may be a decimal mark, and a space part of a label. */
static const char SEPARATORS[] = "\t;|, ";
static const char *const SEPARATOR_NAMES[] = {"tabs", "semicolons", "bars", "commas", "spaces"};

static void add_row(survey *self, const splitter *from)
{
    survey_row *row = self->end++;
    *row = (survey_row){g_new(survey_field, from->count), from->count, from->filled, from->line,
                        .is_comment = from->is_comment};
    for (size_t j = 0; j < from->count; j++) {
        const char *text = g_string_chunk_insert(self->texts, from->fields[j].text);
        double value = 0;
        bool is_number = number_parse(text, strlen(text), strchr(text, ',') ? ',' : '.', &value);
        row->fields[j] = (survey_field){text, is_number ? value : NAN};
        row->written += *text != '\0';
        row->numbers += is_number;
        row->words += is_word(row->fields[j]);
    }
}

/* The rows with the commonest number of fields give the width. Where there are numbers, a title has half a vote. */
static void find_width(survey *self)
{
    bool has_numbers = false;
    size_t widest = 0, commonest = 0;
    for (const survey_row *row = self->rows; row < self->end; row++) {
        has_numbers |= row->numbers && !row->is_comment;
        widest = MAX(widest, row->count);
    }
    g_autofree uint16_t *votes = g_new0(uint16_t, widest + 1);
    for (const survey_row *row = self->rows; row < self->end; row++) {
        if (!row->is_comment)
            votes[row->count] += row->numbers || !has_numbers ? 2 : 1;
        commonest = votes[row->count] > votes[commonest] ? row->count : commonest;
    }
    for (const survey_row *row = self->rows; row < self->end; row++)
        if (row->count == commonest && !row->is_comment)
            self->width = MAX(self->width, row->filled);
    for (survey_row *row = self->rows; row < self->end; row++)
        row->fits = row->count >= self->width && row->filled <= self->width;
}

static survey *survey_new(GBytes *sample, char separator)
{
    survey *self = g_new(survey, 1);
    *self = (survey){separator, .texts = g_string_chunk_new(ENOUGH_FIELDS), .end = self->rows};
    g_autoptr(input) in = input_of_sample(sample);
    g_auto(splitter) split;
    splitter_init(&split, in, separator);
    char *line = NULL;
    /* An error only ends the sample: reading the file itself will report it. */
    for (size_t length = 0, total = 0; self->end < self->rows + (total < ENOUGH_FIELDS ? MOST_ROWS : LEAST_ROWS) &&
                                       total < 4 * MOST_COLUMNS && input_line(in, &line, &length, NULL) == READ_OK &&
                                       splitter_split(&split, line, length, NULL);) {
        total += split.filled ? split.count : 0;
        if (split.filled)
            add_row(self, &split);
    }
    find_width(self);
    return self;
}

/* Numbers per row, which does not depend on how many rows the sample took. Without numbers, rows of one width count. */
static double merit(const survey *self)
{
    double sum = 0, rows = 0;
    for (const survey_row *row = self->rows; row < MIN(self->end, self->rows + LEAST_ROWS); row++) {
        rows += !row->is_comment;
        sum += may_be_data(row) ? (double)row->numbers + (self->width > 1 ? 0.25 : 0) : 0;
    }
    return rows > 0 ? sum / rows : 0;
}

static survey *survey_with_most_numbers(GBytes *sample)
{
    size_t size = 0;
    const char *text = g_bytes_get_data(sample, &size);
    survey *best = NULL;
    for (const char *mark = SEPARATORS; *mark; mark++) {
        if (*mark != ',' && !(size && (memchr(text, *mark, size) || (*mark == ' ' && memchr(text, '\t', size)))))
            continue;
        g_autoptr(survey) next = survey_new(sample, *mark);
        /* Spaces must do clearly better, or an empty field between tabs could shift its row. */
        if (!best || merit(next) > merit(best) + (*mark == ' ' && best->width > 1 ? 0.2 : 0) ||
            (*mark == ',' && best->width <= 1 && merit(next) == merit(best))) {
            g_clear_pointer(&best, survey_free);
            best = g_steal_pointer(&next);
        }
    }
    return best;
}

/* The first row with enough fields that are numbers or missing to be a row for this model, or `end`. */
static const survey_row *first_row_for(const survey *self, const column_layout *known)
{
    /* A file that lacks some of the columns may start at any of them up to the first feature. */
    size_t start = 0, numbers = layout_numbers(known);
    while (self->width != known->count && known->columns[start].kind != COLUMN_TEXT && !layout_is_feature(known, start))
        start++;
    bool may_start_with_label = numbers < layout_feature_columns(known) && known->columns[start].kind == COLUMN_TEXT;
    for (const survey_row *row = self->rows; row < self->end; row++) {
        bool is_padded_title = !may_start_with_label && row->filled == 1 && row->words;
        if (may_be_data(row) && self->width - row->words >= numbers && !is_padded_title)
            return row;
    }
    return self->end;
}

static survey *choose_separator(GBytes *sample, const reader_options *options)
{
    const column_layout *known = options->known;
    /* A model's separator is kept if it gives the model's columns. Spaces would swallow empty fields between tabs. */
    if (!options->separator && known && known->dialect.separator && known->dialect.separator != ' ') {
        g_autoptr(survey) trained = survey_new(sample, known->dialect.separator);
        const survey_row *row = first_row_for(trained, known);
        size_t most_words = 0;
        for (size_t j = 0; j < known->count; j++)
            most_words += known->columns[j].kind != COLUMN_NUMBER;
        if (trained->width <= known->count && trained->width >= layout_feature_columns(known) && row < trained->end &&
            row->words <= most_words)
            return g_steal_pointer(&trained);
    }
    g_autoptr(survey) best =
        options->separator ? survey_new(sample, options->separator) : survey_with_most_numbers(sample);
    bool splits_labels =
        options->holds_labels && best->separator == ' ' && best->end > best->rows && best->end[-1].words;
    return splits_labels ? survey_new(sample, ',') : g_steal_pointer(&best);
}

/* Makes the words that `missing_values` lists read as any other missing field. */
static void mark_missing(survey_row *row, const reader *file)
{
    for (survey_field *entry = row->fields; entry < row->fields + row->count; entry++) {
        if (is_word(*entry) && reader_lists_as_missing(file, entry->text)) {
            entry->text = "NA";
            row->words--;
        }
    }
}

/* ---- Titles, the header and the first row of data ---- */

static bool is_copy(const survey_row *row, const survey_row *other)
{
    bool same = row->count == other->count;
    /* The first field of a joined file may keep its byte-order mark. */
    for (size_t j = 0; same && j < row->count; j++)
        same = g_ascii_strcasecmp(row->fields[j].text, text_without_mark(other->fields[j].text)) == 0;
    return same;
}

/* Whether a later row, with numbers in it if `among_numbers`, has the same text in this column. A copy of the whole
 * row does not count, since it may be a repeated header. */
static bool recurs(const survey *self, const survey_row *row, size_t column, bool among_numbers)
{
    const char *text = row->fields[column].text;
    for (const survey_row *later = row + 1; *text && later < self->end; later++)
        if (column < later->count && (later->numbers || !among_numbers) &&
            g_str_equal(later->fields[column].text, text) && (self->width == 1 || !is_copy(row, later)))
            return true;
    return false;
}

/* In a table of words alone, a row of data is known by its fields coming up again. With `labels_only`, this counts
 * those that are not missing, and that come up in rows with numbers. */
static size_t count_recurring(const survey *self, const survey_row *row, bool labels_only)
{
    size_t count = 0;
    for (size_t j = 0; j < self->width && row->fits; j++)
        count += recurs(self, row, j, labels_only) && !(labels_only && text_is_missing(row->fields[j].text));
    return count;
}

/* A row of data whose numbers are all missing looks like a header or a title, but has the labels of other rows. */
static bool has_only_names(const survey *self, const survey_row *row)
{
    return row->words == row->written && 2 * count_recurring(self, row, true) <= row->words;
}

/* Starts as comments do in shells and MATLAB. */
static bool is_remark(const survey_row *row)
{
    return row->is_comment || *row->fields->text == '#' || *row->fields->text == '%';
}

static bool is_title(const survey *self, const survey_row *row)
{
    return row->is_comment || (is_remark(row) && !row->fits) ||
           (row->written != self->width && has_only_names(self, row) &&
            count_recurring(self, row, false) < row->written);
}

static bool has_expected_names(const reader_options *options, const survey_row *row)
{
    if (!options->names_needed)
        return false;
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t j = 0; j < row->count; j++)
        g_hash_table_add(texts, text_folded(row->fields[j].text));
    size_t found = 0;
    for (const char *const *name = options->names; *name; name++) {
        g_autofree char *folded = text_folded(*name);
        found += g_hash_table_contains(texts, folded);
    }
    return found >= options->names_needed;
}

static const survey_row *find_first_data(const survey *self, const reader_options *options)
{
    /* A model knows its columns' names and how many numbers a row has, even if those of a short file are all missing.
     */
    const survey_row *row = self->rows, *last_title = MIN(self->end, self->rows + MOST_TITLES);
    for (; options->known && options->header != HEADER_ABSENT && row < self->end; row++) {
        if (row->fits && has_expected_names(options, row))
            return row + 1;
        if (row == last_title || !is_title(self, row))
            break;
    }
    size_t most_numbers = 0;
    for (row = self->rows; row < self->end; row++)
        most_numbers = MAX(most_numbers, may_be_data(row) ? row->numbers : 0);
    for (row = self->rows; row < (most_numbers ? self->end : last_title); row++)
        if (may_be_data(row) &&
            (most_numbers ? 2 * row->numbers > most_numbers : 2 * count_recurring(self, row, false) > self->width))
            break;
    /* The earlier of the two counts, since a row with a spoilt number is still a row, to be refused. */
    const survey_row *for_model = options->known ? first_row_for(self, options->known) : self->end;
    return MIN(row, for_model);
}

typedef enum { NO_HEADER, FORCED, COMMENTED, PARTIAL, FULL, EXPECTED } header_grade;

static header_grade grade(const survey *self, const reader_options *options, const survey_row *row,
                          const survey_row *first_data)
{
    size_t width = self->width;
    bool is_next_to_data = row + 1 == first_data;
    /* R leaves out the name of its column of row names. */
    if (!row->fits && !(row->count + 1 == width && is_next_to_data && !row->is_comment))
        return NO_HEADER;
    if ((!row->is_comment || is_next_to_data) && 2 * (row->words + row->numbers) >= width &&
        has_expected_names(options, row))
        return EXPECTED;
    if (row->is_comment)
        return is_next_to_data && row->words == width ? COMMENTED : NO_HEADER;
    bool names_columns = row < first_data && has_only_names(self, row);
    if (names_columns && row->words + !*row->fields->text == width)
        return FULL;
    if (names_columns && is_next_to_data && 2 * row->words > width)
        return PARTIAL;
    return options->header == HEADER_PRESENT && 2 * row->written > width ? FORCED : NO_HEADER;
}

/* Names the reader's columns if there is a header. Returns the row where the data starts, which may be `end`. */
static const survey_row *read_header(const survey *self, reader *file)
{
    const survey_row *first_data = find_first_data(self, &file->options), *top = self->rows;
    header_grade best = NO_HEADER;
    for (const survey_row *row = top; row <= first_data && row < self->end && file->options.header != HEADER_ABSENT;
         row++) {
        header_grade next = grade(self, &file->options, row, first_data);
        top = next > best ? row : top;
        best = MAX(best, next);
    }
    file->has_names = best != NO_HEADER;
    file->header_line = file->has_names ? top->line : 0;
    for (size_t j = 0, unnamed = top->count < self->width; file->has_names && j < self->width; j++)
        file->columns[j].name = text_normal(j < unnamed ? "" : top->fields[j - unnamed].text);
    while (!file->has_names && top < first_data && is_title(self, top))
        top++;
    g_string_append_printf(file->notes, ", %s header", file->has_names ? "a" : "no");
    if (top > self->rows)
        g_string_append_printf(file->notes, ", %td line%s above the table skipped", top - self->rows,
                               top == self->rows + 1 ? "" : "s");
    return top + file->has_names;
}

/* ---- Headers that would pass for a row of data, or for a title ---- */

/* The numbers along a row. */
typedef struct {
    double first, step;
    bool rises, is_even, is_whole;
} progression;

static progression progression_of(const survey_row *row)
{
    progression found = {.rises = row->numbers > 1, .is_even = true, .is_whole = true};
    double last = 0;
    for (size_t j = 0, seen = 0; j < row->filled; j++) {
        double value = row->fields[j].value;
        if (isnan(value))
            continue;
        found.first = seen == 0 ? value : found.first;
        found.step = seen == 1 ? value - last : found.step;
        found.rises &= seen == 0 || value > last;
        found.is_even &= seen == 0 || value - last == found.step;
        found.is_whole &= !strpbrk(row->fields[j].text, ".,");
        last = value;
        seen++;
    }
    return found;
}

static bool has_fractions_below(const survey *self, const survey_row *row)
{
    for (const survey_row *later = row + 1; later < self->end; later++)
        if (!progression_of(later).is_whole)
            return true;
    return false;
}

/* Whether the row has a word that no other has, above a label that others do have; or whether most of its numbers are
 * further from the rest of their column than that is wide. */
static bool stands_apart(const survey *self, const survey_row *row)
{
    size_t apart = 0;
    for (size_t j = 0; j < row->filled; j++) {
        if (j < row[1].filled && is_word(row->fields[j]) && isnan(row[1].fields[j].value) &&
            !recurs(self, row, j, false) && recurs(self, row + 1, j, false))
            return true;
        double own = row->fields[j].value, least = INFINITY, most = -INFINITY;
        for (const survey_row *later = row + 1; later < self->end; later++) {
            double value = !later->is_comment && j < later->filled ? later->fields[j].value : NAN;
            least = fmin(least, value);
            most = fmax(most, value);
        }
        apart += least < most && fmax(own - most, least - own) > most - least;
    }
    return apart > 1 && 2 * apart > row->numbers;
}

/* pandas names an array's columns 0, 1, 2 and so on, and people name theirs by year or wavelength. */
static bool may_be_numbered(const survey *self, const survey_row *row)
{
    progression own = progression_of(row);
    if (row + 1 == self->end || !own.rises)
        return false;
    if (self->end - row >= LEAST_COMPARED_ROWS && stands_apart(self, row))
        return true;
    if (!own.is_even || !own.is_whole)
        return false;
    if (own.first == 0 && own.step == 1)
        return !*row->fields->text || row->numbers >= (has_fractions_below(self, row) ? LEAST_COUNTED : LEAST_EVEN);
    bool are_years = own.first >= FIRST_YEAR && own.first + own.step * (double)(row->numbers - 1) <= LAST_YEAR;
    return row->numbers >= (are_years ? LEAST_COUNTED : LEAST_EVEN) && !progression_of(row + 1).is_even;
}

/* Refuses a table that seems to have no header if its first row, or the line above that, may be one after all. */
static bool check_no_header(const survey *self, const survey_row *row, reader *file, GError **error)
{
    file->line = row->line;
    if (file->options.header == HEADER_PRESENT)
        return reader_error(file, NO_COLUMN, error, "no line names the %zu columns; check `header`", self->width);
    if (file->options.known && file->options.known->dialect.has_no_header)
        return true;
    /* Decimal commas between commas can double a row's fields. Between spaces, any title has several. */
    if (row > self->rows && self->separator != ' ' && !is_remark(row - 1) && row[-1].words > 1 &&
        2 * row[-1].words >= self->width) {
        file->line = row[-1].line;
        return reader_error(file, NO_COLUMN, error,
                            "the line has %zu names, but the rows below have %zu cells; name each column and quote any "
                            "cell that holds a separator, or set `header: false` if the line is a title",
                            row[-1].words, self->width);
    }
    return !may_be_numbered(self, row) ||
           reader_error(file, NO_COLUMN, error,
                        "these rising numbers may be data, or names of columns, such as the 0, 1, 2 that pandas makes "
                        "up; set `header` to true or false");
}

/* ---- Which columns hold numbers, and how those are written ---- */

/* The majority decides, so that a stray word is reported and does not turn its column into labels. */
static column_kind kind_of(const survey *self, const survey_row *first, size_t column)
{
    int lead_of_words = 0;
    for (const survey_row *row = first; row < self->end; row++)
        if (may_be_data(row))
            lead_of_words += is_word(row->fields[column]) - !isnan(row->fields[column].value);
    return lead_of_words > 0 ? COLUMN_TEXT : COLUMN_NUMBER;
}

/* The numbers that have one of the two marks. */
typedef struct {
    char mark;
    const survey_row *row; /* with `column`, the first of them */
    size_t column, count;
    bool is_sure; /* in one of them, as in 0,234 or 1,23 but not 1,234, the mark cannot group thousands */
} mark_use;

static mark_use find_use(const survey *self, const survey_row *first, char mark)
{
    mark_use use = {mark};
    for (const survey_row *row = first; row < self->end; row++) {
        for (size_t j = 0; j < MIN(row->count, self->width) && !row->is_comment; j++) {
            const char *digits = row->fields[j].text + strspn(row->fields[j].text, "+-"), *at = strchr(digits, mark);
            if (!at || isnan(row->fields[j].value))
                continue;
            use = use.count ? use : (mark_use){mark, row, j};
            use.count++;
            use.is_sure |= *digits == '0' || at == digits || at > digits + 3 || strlen(at) != strlen(",000");
        }
    }
    return use;
}

static bool find_decimal_mark(const survey *self, const survey_row *first, reader *file, GError **error)
{
    mark_use points = find_use(self, first, '.'), commas = find_use(self, first, ',');
    mark_use use = commas.count > points.count ? commas : points;
    text_dialect trained = file->options.known ? file->options.known->dialect : (text_dialect){0};
    bool is_as_trained = trained.separator == self->separator && (!use.row || use.mark == trained.decimal_mark);
    file->options.decimal_mark = (char)(is_as_trained ? trained.decimal_mark : use.mark);
    /* Spreadsheets write semicolons where the comma is the decimal mark and the point groups thousands. */
    bool is_usual = (use.mark == ',') == (self->separator == ';');
    /* A fixed three decimals would give every number of the column its point. */
    bool has_fixed_decimals = use.mark == '.';
    for (const survey_row *row = first; row < self->end; row++)
        if (!row->is_comment && use.column < row->count && !isnan(row->fields[use.column].value))
            has_fixed_decimals &= strchr(row->fields[use.column].text, '.') != NULL;
    if (is_as_trained || !use.row || use.is_sure || is_usual || has_fixed_decimals)
        return true;
    const char *name = use.mark == ',' ? "comma" : "point";
    file->line = use.row->line;
    return reader_error(file, use.column, error,
                        "\"%s\" may have a decimal %s or a thousands separator; set `decimal: %s`, or remove the "
                        "separators",
                        use.row->fields[use.column].text, name, name);
}

bool dialect_detect(reader *file, GBytes *sample, table_start *start, GError **error)
{
    g_autoptr(survey) self = choose_separator(sample, &file->options);
    for (survey_row *row = self->rows; file->options.missing_values && row < self->end; row++)
        mark_missing(row, file);
    file->options.separator = self->separator;
    g_string_printf(file->notes, "text with %s", SEPARATOR_NAMES[strchr(SEPARATORS, self->separator) - SEPARATORS]);
    if (!self->width)
        return true;
    if (!reader_set_width(file, self->width, error))
        return false;
    const survey_row *first = read_header(self, file);
    if (first == self->end)
        return true;
    if (!file->has_names && file->options.header != HEADER_ABSENT && !check_no_header(self, first, file, error))
        return false;
    for (size_t j = 0; j < self->width; j++)
        file->columns[j].kind = kind_of(self, first, j);
    if (!file->options.decimal_mark && !find_decimal_mark(self, first, file, error))
        return false;
    g_string_append(file->notes, file->options.decimal_mark == ',' ? ", decimal commas" : "");
    start->line = first->line;
    start->has_distinct_header =
        file->has_names && (first[-1].words || (self->width > 1 && has_fractions_below(self, first - 1)));
    return true;
}
