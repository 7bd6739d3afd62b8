/* Decimal numbers, correctly rounded and independent of the locale. */
#ifndef COMMON_NUMBER_H
#define COMMON_NUMBER_H

#include <stdbool.h>
#include <stddef.h>

/* Reads the finite number that starts at `text`, with `mark` as its decimal mark, and returns its end, or NULL if there
 * is none. Some byte that cannot belong to a number, such as NUL, must follow. */
const char *number_scan(const char *text, char mark, double *value);

/* Whether the `length` bytes are exactly one such number. */
static inline bool number_parse(const char *text, size_t length, char mark, double *value)
{
    return number_scan(text, mark, value) == text + length;
}

/* Short text that reads back as the same number. */
char *number_format(double value);

#endif
