/* Numbers for readers: no more digits than their intervals support. */
#ifndef REPORT_NUMBER_H
#define REPORT_NUMBER_H

#include "stats/statistics.h"

/* Whether a number is too small or large to write out, as 0.0001 is. */
bool number_wants_exponent(double value);
/* `0.0123`, or `1.23×10⁻⁴`. */
const char *number_text(double value, int digits);
/* For an axis: `0.02`, or with an exponent `2×10⁻²` and `10⁻²`. */
const char *number_tick(double value, bool with_exponent);
/* `0.412 (0.399 to 0.426)`, or `4.12 (3.99 to 4.26)×10⁻⁴`. */
const char *number_mean(interval range, bool with_exponent);
/* The same with at least this many digits. */
const char *number_mean_to(interval range, bool with_exponent, int least_digits);
/* `±0.014`: the wider side of that interval, in the units of its mean. NULL if it is absent or too lopsided for that.
 */
const char *number_margin(interval range, bool with_exponent, int least_digits);
/* `−0.98 ± 0.04`: digits past the third decimal mean nothing in an exponent. */
const char *number_slope(interval slope);
/* A ratio: `0.41 (0.35 to 0.48)`. */
const char *number_with_range(interval range);

#endif
