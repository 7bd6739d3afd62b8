/* Parameters as results.csv has them: "key=value;key=value". Every const text returned is interned. */
#ifndef COMMON_PARAMS_H
#define COMMON_PARAMS_H

#include <glib.h>
#include <stdbool.h>

/* The value of a parameter that selection_apply chose. */
#define PARAMS_SELECTED "selected"

/* The one lasting copy of a text, so that equal texts are equal pointers. NULL gives NULL. */
const char *intern_text(const char *text);

/* Adds an item. A semicolon in the value is written %3B. */
void params_append(GString *params, const char *key, const char *value);
/* Splits one "key=value", whose value may hold anything, and returns the key; or NULL if it has no equals sign.
 * `*value` points into the item. */
const char *params_split(const char *item, const char **value);

/* Gives the next key and value, and moves the cursor past them. False at the end. */
bool params_next(const char **cursor, const char **key, const char **value);
/* NULL if the key is absent. */
const char *params_value(const char *params, const char *key);
/* With another value for the key if it is there, or without the key for a NULL value. */
const char *params_replace(const char *params, const char *key, const char *value);
/* NaN unless the value is a finite number. */
double params_number(const char *value);
/* `name (key=value, key=value)`, or the name alone. The caller frees it. */
char *params_label(const char *name, const char *params);
/* The same without the keys of values that are words, as in `qmc (halton, pool=4)`. */
char *params_brief_label(const char *name, const char *params);
/* `name (key=value;key=value)`, with the parameters as results.csv has them. */
char *params_verbatim_label(const char *name, const char *params);

#endif
