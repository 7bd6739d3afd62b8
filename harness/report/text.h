/* Users' names as text in each language that the report writes.
 *
 * The report's texts are interned, here and in its other headers, so nobody frees them. */
#ifndef REPORT_TEXT_H
#define REPORT_TEXT_H

#include <glib.h>

G_GNUC_PRINTF(1, 2) const char *text_format(const char *format, ...);
/* Takes over a text from g_malloc. */
const char *text_keep(char *text);

const char *text_for_html(const char *text);
const char *text_for_markdown(const char *text);
/* Needs no package. It also sets the signs and superscripts of number.h. */
const char *text_for_latex(const char *text);
/* A string literal, with its quotes. */
const char *text_for_gnuplot(const char *text);
/* Lower-case letters, digits, `_`, `-` and inner decimal points, cut to a length that any file system takes. */
const char *text_for_file_name(const char *text);

/* On one line, with a space for each character that does not print. */
const char *text_on_one_line(const char *text);
/* A rough width in a sans-serif font, where an ordinary letter has 1. */
double text_width(const char *text);
/* Replaces the middle with an ellipsis if the text is wider than `width`. */
const char *text_shortened(const char *text, double width);
/* Takes the first line of at most `width` off a text, breaking at a space, hyphen or underscore where it can. */
const char *text_take_line(const char **rest, double width);

#endif
