/* The distinct labels of a text column, and the tests on fields that keep a spoilt number from passing as one. */
#ifndef DATASETS_READ_LEVELS_H
#define DATASETS_READ_LEVELS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Empty when zeroed. */
typedef struct {
    GPtrArray *names;  /* by code, as text_normal gives them */
    GHashTable *codes; /* by any spelling met */
    GHashTable *by_likeness;
    bool is_closed;      /* takes no new labels */
    bool merges_numbers; /* 1.0 is 1, as in the models of version 0.1.0 */
} level_set;

#define NO_LEVEL SIZE_MAX

size_t levels_count(const level_set *levels);
const char *levels_name(const level_set *levels, size_t code);
/* Looks for this very spelling. */
size_t levels_find(const level_set *levels, const char *text);
/* The code of a spelling: that of its normal form, or else a new one, or NO_LEVEL if closed. */
size_t levels_add(level_set *levels, const char *text);
/* The first label that differs from this one only in letter case, width, spaces or a final period; or NULL. */
const char *levels_near_twin(const level_set *levels, const char *label);
void levels_clear(level_set *levels);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(level_set, levels_clear)

/* Sorts by value if all are numbers, and otherwise by bytes: neither a format nor an order of rows changes it. */
void sort_labels(GPtrArray *labels);

/* Short and free of control characters, for messages. It is passed by value, so nothing is freed. */
typedef struct {
    char text[192];
} shown_text;

shown_text text_shown(const char *text);
/* Valid UTF-8 in composed form. */
char *text_normal(const char *text);
/* The same without letter case, for comparing the names of columns. */
char *text_folded(const char *text);
/* Past a byte-order mark, if one starts it. */
const char *text_without_mark(const char *text);
/* Empty, or a usual mark such as NA. */
bool text_is_missing(const char *text);
/* A number, perhaps with a unit, a currency, brackets, thousands separators or a typographic sign. */
bool text_resembles_number(const char *text);

#endif
