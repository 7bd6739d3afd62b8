/* How a data set's columns were understood. A saved model keeps this, so that new rows are read the same way. */
#ifndef DATASETS_READ_LAYOUT_H
#define DATASETS_READ_LAYOUT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define NO_COLUMN SIZE_MAX

/* Rows are held dense, so this bounds what one line or header can ask for. */
enum { MOST_COLUMNS = 1 << 20 };

typedef enum { COLUMN_NUMBER, COLUMN_TEXT, COLUMN_UNUSED } column_kind;

typedef struct {
    char *name; /* NULL without one */
    column_kind kind;
    bool is_declared; /* known to hold labels, so that none of them is suspect */
    bool is_kept;     /* a feature even if it numbers the rows */
    char **levels;    /* of a text column: one feature each, in this order */
} layout_column;

/* How a training file of delimited text was written. Zeros for any other source. */
typedef struct {
    char separator, decimal_mark;
    bool has_no_header; /* its config said so */
} text_dialect;

typedef struct {
    layout_column *columns;
    size_t count;
    size_t target;         /* or NO_COLUMN */
    bool is_sparse;        /* from LIBSVM: column 0 is the label */
    size_t index_base;     /* the LIBSVM index of the first feature */
    char **missing_values; /* as the key gives them, or NULL */
    text_dialect dialect;
    bool merges_numbers; /* the labels 1.0 and 1 are one, as in the models of version 0.1.0 */
} column_layout;

/* `count` unnamed columns of numbers, with no target. */
column_layout layout_new(size_t count);
void layout_clear(column_layout *layout);
bool layout_is_feature(const column_layout *layout, size_t column);
/* The columns that are features, and those of them that hold numbers. */
size_t layout_feature_columns(const column_layout *layout);
size_t layout_numbers(const column_layout *layout);
/* The number of features, with text columns one-hot coded. */
size_t layout_column_dim(const layout_column *column);
size_t layout_dim(const column_layout *layout);

#endif
