/* Splits lines of delimited text into their fields. */
#ifndef DATASETS_READ_SPLITTER_H
#define DATASETS_READ_SPLITTER_H

#include "datasets/read/input.h"

#include <csv.h>

/* Without its quotes and the spaces around it; ends with NUL. */
typedef struct {
    char *text;
    size_t length;
} field;

typedef struct {
    input *in;
    char separator; /* a space stands for any run of spaces and tabs */
    field *fields;
    size_t count, filled; /* the fields, and those up to the last that is not empty */
    size_t line;          /* where the row starts */
    bool is_comment;      /* it began with "# ", which is left out */

    size_t capacity;
    struct csv_parser parser;
    GString *unquoted;
    bool has_ended;
} splitter;

void splitter_init(splitter *self, input *in, char separator);
void splitter_clear(splitter *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(splitter, splitter_clear)

/* Splits the line that the input has just given, and reads on while a quote is open. */
bool splitter_split(splitter *self, char *line, size_t length, GError **error);

#endif
