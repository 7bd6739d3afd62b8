/* The cells of delimited text. */
#ifndef DATASETS_READ_FORMATS_RECORD_H
#define DATASETS_READ_FORMATS_RECORD_H

#include "datasets/read/input/input.h"

#include <csv.h>

/* Without its quotes and the spaces around it; ends with NUL. */
typedef struct {
    char *text;
    size_t length;
} cell;

typedef struct {
    input *in;
    char separator; /* a space stands for any run of spaces and tabs */
    cell *cells;
    size_t count, filled; /* the cells, and those up to the last that is not empty */
    size_t line;          /* where the record starts */
    bool is_comment;      /* it began with "# ", which is left out */

    size_t capacity;
    struct csv_parser parser;
    GString *unquoted;
    bool has_ended;
} record;

void record_init(record *self, input *in, char separator);
void record_clear(record *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(record, record_clear)

/* Splits the line that the input has just given, and reads on while a quote is open. */
bool record_split(record *self, char *line, size_t length, GError **error);

#endif
