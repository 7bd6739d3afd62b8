/* Rows from a file of any format, one at a time. */
#ifndef DATASETS_READ_READER_H
#define DATASETS_READ_READER_H

#include "datasets/read/input.h"
#include "datasets/read/layout.h"
#include "datasets/read/levels.h"
#include "datasets/read/row_table.h"

enum { MOST_LEVELS = 100, MOST_CLASSES = 1000, MOST_DECLARED_LEVELS = 10000, MOST_FAULTS = 20 };

typedef enum { HEADER_UNKNOWN, HEADER_PRESENT, HEADER_ABSENT } header_rule;

/* Zeros leave each choice to the content. */
typedef struct {
    const char *format;
    char separator, decimal_mark;
    header_rule header;
    const char *const *names; /* a row with `names_needed` of these is the header */
    size_t names_needed;
    const column_layout *known; /* of the model that the rows are for, or NULL */
    size_t memory_limit;
    bool holds_labels;           /* so spaces among words separate nothing */
    const char *member;          /* as for input_open */
    char *const *missing_values; /* as the key gives them, or NULL */
} reader_options;

/* Before the first row, the caller may change a column's kind, its levels and the fields after them. */
typedef struct {
    char *name; /* NULL without one */
    column_kind kind;
    level_set levels;
    bool is_declared;
    bool is_target;
    bool allows_unknown;      /* a label outside closed levels gets the code after theirs */
    const char *missing_cure; /* ends the error for a missing field; NULL lets it through as NaN */
} reader_column;

typedef struct reader reader;

typedef enum { TARGET_MUST_BE_NAMED, TARGET_IS_LABEL, TARGET_IS_LAST, TARGET_IS_ABSENT } target_rule;

typedef struct {
    const char *name, *other_names[3];
    target_rule target;
    bool is_binary;
    /* Looks at the first bytes, and for text at a sample of lines. NULL accepts anything. */
    bool (*recognises)(const input *in, GBytes *sample);
    bool (*open)(reader *self, GBytes *sample, GError **error);
    read_result (*next)(reader *self, raw_row *row, GError **error);
    void (*close)(void *state); /* frees what the state holds, also after `open` has failed; may be NULL */
} file_format;

extern const file_format npy_format, idx_format, arff_format, libsvm_format, delimited_format;

struct reader {
    input *in;
    const file_format *format;
    reader_options options;
    /* LIBSVM has no columns. Its rows hold the label and then the indices from 0, and `width` grows with them. */
    reader_column *columns;
    size_t width;
    bool has_names;
    size_t header_line;
    GString *notes; /* how the file was understood */

    size_t rows;            /* given out so far */
    size_t line;            /* of the last row; 0 in a binary file */
    bool has_missing;       /* the last row has a NaN */
    char *large_target;     /* the digits of the last row's target if it is a whole number past 2^53, or NULL */
    size_t unknown_labels;  /* fields of the last row that `allows_unknown` let through */
    size_t zero_index_line; /* LIBSVM: the first line with index 0, or 0 */
    bool needs_labels;      /* LIBSVM: a line without one is an error */

    GArray *codes; /* the numbers among `missing_values`, or NULL */
    /* If the caller sets this, a feature's bad field adds its message here, and reading goes on without the column. */
    GPtrArray *faults;
    size_t first_faulty_row;

    double *fields;
    void *state;
};

/* `path` and `bytes` are as for input_open. */
reader *reader_open(const char *path, GBytes *bytes, const reader_options *options, GError **error);
/* The row lasts until the next call. A text field holds its level's code. */
read_result reader_next(reader *self, raw_row *row, GError **error);
void reader_free(reader *self);

static inline bool reader_is_sparse(const reader *self)
{
    return self->format == &libsvm_format;
}

/* `column 3`, or `column 3 (age)`. */
shown_text reader_column_title(const reader *self, size_t column);
/* Sets an error that starts with the file and the last row's line, and a column unless NO_COLUMN. Returns false. */
G_GNUC_PRINTF(4, 5) bool reader_error(const reader *self, size_t column, GError **error, const char *format, ...);

/* For formats: makes unnamed columns of numbers, and their fields. */
bool reader_set_width(reader *self, size_t width, GError **error);
/* For formats: turns a field's text, which ends with NUL, into its value in `fields`. */
bool reader_take_field(reader *self, size_t column, const char *text, size_t length, GError **error);
/* For formats: whether a double of this size may stand for several whole numbers. */
static inline bool is_large(double value)
{
    return value >= 0x1p53 || value <= -0x1p53;
}
/* For formats: sets `large_target` from a number's text, unless that has a fraction or an exponent. */
void reader_keep_digits(reader *self, const char *text);
/* For formats: takes a field that is missing, and that reads `text`. */
bool reader_take_missing(reader *self, size_t column, const char *text, GError **error);

/* `missing_values`: finds its numbers once the format is known, tells its texts, and takes its numbers out of a row. */
void reader_find_codes(reader *self);
bool reader_lists_as_missing(const reader *self, const char *text);
bool reader_take_codes(reader *self, raw_row *row, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(reader, reader_free)

/* ---- dialect.c: what the first rows of delimited text say about the rest ---- */

typedef struct {
    size_t line;              /* of the first row of data, or 0 if the sample has none */
    bool has_distinct_header; /* there is a header, and no row of data could equal it */
} table_start;

/* Sets the reader's separator and decimal mark, and its columns with their names and kinds. */
bool dialect_detect(reader *file, GBytes *sample, table_start *start, GError **error);

#endif
