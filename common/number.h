/* Decimal numbers, correctly rounded and independent of the locale. */
#ifndef COMMON_NUMBER_H
#define COMMON_NUMBER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Reads the finite number that starts at `text`, with `mark` as its decimal mark, and returns its end, or NULL if there
 * is none. Some byte that cannot belong to a number, such as NUL, must follow. */
const char *number_scan(const char *text, char mark, double *value);

/* Whether the `length` bytes are exactly one such number. */
static inline bool number_parse(const char *text, size_t length, char mark, double *value)
{
    return number_scan(text, mark, value) == text + length;
}

/* The whole text as a finite decimal number. */
bool text_to_real(const char *text, double *value);
/* The same for a whole number, which may be written 1e3. */
bool text_to_whole(const char *text, uint64_t *value);
/* One spelling for each number; other text is kept. */
char *text_canonical(const char *text);

/* The first of %.15g, %.16g and %.17g that reads back as the same number. */
char *number_format(double value);
/* The shortest digits that read back as the same number, for tables. Writing a large sweep's results through
 * number_format would take longer than computing them. */
void number_append(GString *out, double value);
void number_append_whole(GString *out, uint64_t value);

#endif
