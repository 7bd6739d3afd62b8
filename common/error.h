/* Errors for users. The harness shares them, so that every message has one form. */
#ifndef COMMON_ERROR_H
#define COMMON_ERROR_H

#include <glib.h>
#include <stdbool.h>

#define INPUT_ERROR (input_error_quark())
GQuark input_error_quark(void);

/* Sets an error in the INPUT_ERROR domain and returns false. */
G_GNUC_PRINTF(2, 3) bool input_error(GError **error, const char *format, ...);

/* `; did you mean "orf"?` for the one of `names` (which ends with NULL) that the word misspells, or that other software
 * calls so; or else a list of them. */
char *suggest_name(const char *word, const char *const *names);

/* Joins texts with commas. A long list ends with how many more there are. */
char *join_some(const GPtrArray *texts);

#endif
