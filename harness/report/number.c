#include "report/number.h"
#include "report/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_DIGITS = 3, MOST_DIGITS = 5 };

/* The power of ten of the leading digit, after rounding to `digits`. */
static int exponent_of(double value, int digits)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(text, sizeof text, "%.*e", digits - 1, value);
    const char *mark = strchr(text, 'e');
    return mark ? (int)strtol(mark + 1, NULL, 10) : 0;
}

static const char *finish(GString *out, int exponent, bool with_exponent)
{
    static const char *const RAISED[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    g_string_replace(out, "-", "−", 0);
    g_string_replace(out, "inf", "∞", 0);
    if (with_exponent) {
        g_string_append(out, out->len ? "×10" : "10");
        for (const char *at = text_format("%d", exponent); *at; at++)
            g_string_append(out, *at == '-' ? "⁻" : RAISED[*at - '0']);
    }
    return text_keep(g_string_free(out, false));
}

bool number_wants_exponent(double value)
{
    return isfinite(value) && value != 0 && (fabs(value) < 1e-3 || fabs(value) >= 1e6);
}

const char *number_text(double value, int digits)
{
    bool scaled = number_wants_exponent(value);
    int exponent = exponent_of(value, digits), decimals = digits - 1 - (scaled ? 0 : exponent);
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%.*f", value == 0 ? 0 : MAX(decimals, 0), scaled ? value / pow(10, exponent) : value);
    return finish(out, exponent, scaled);
}

const char *number_tick(double value, bool with_exponent)
{
    bool scaled = with_exponent && value != 0;
    int exponent = scaled ? exponent_of(value, 7) : 0;
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%.7g", value / pow(10, exponent) + 0.0);
    if (scaled && g_str_equal(out->str, "1"))
        g_string_truncate(out, 0);
    return finish(out, exponent, scaled);
}

/* A positive end never reads as 0. */
static int decimals_for(interval range, int exponent, int last)
{
    return MAX(exponent - (range.low > 0 ? MIN(last, exponent_of(range.low, 1)) : last), 0);
}

/* `last` is the power of ten of the last digit shown. An interval too narrow for the digits is left out. */
static const char *range_text(interval range, int exponent, int last)
{
    if (range.high > 1e3 * range.low && range.low > 0)
        return text_format("%s (%s to %s)", number_text(range.value, 2), number_text(range.low, 1),
                           number_text(range.high, 1));
    int decimals = decimals_for(range, exponent, last);
    double scale = pow(10, exponent), step = pow(10, exponent - decimals);
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%.*f", decimals, range.value / scale);
    if (round(range.low / step) < round(range.high / step))
        g_string_append_printf(out, " (%.*f to %.*f)", decimals, range.low / scale, decimals, range.high / scale);
    return finish(out, exponent, exponent != 0);
}

static int last_digit(interval range, int least_digits)
{
    int leading = exponent_of(range.value, USUAL_DIGITS);
    double shorter = fmin(range.value - range.low, range.high - range.value);
    /* A half-width is itself uncertain, so it keeps a second digit only if its first is 1 or 2. */
    return shorter > 0 ? CLAMP(exponent_of(shorter / 3, 7), leading - MOST_DIGITS + 1, leading - least_digits + 1)
                       : leading - USUAL_DIGITS + 1;
}

const char *number_mean_to(interval range, bool with_exponent, int least_digits)
{
    if (range.value == 0 || !isfinite(range.value))
        return number_text(range.value, USUAL_DIGITS);
    return range_text(range, with_exponent ? exponent_of(range.value, USUAL_DIGITS) : 0,
                      last_digit(range, least_digits));
}

const char *number_mean(interval range, bool with_exponent)
{
    return number_mean_to(range, with_exponent, 2);
}

const char *number_margin(interval range, bool with_exponent, int least_digits)
{
    double below = range.value - range.low, above = range.high - range.value;
    if (range.value == 0 || !(below > 0 && above > 0 && fmax(below, above) < 2 * fmin(below, above)))
        return NULL;
    int exponent = with_exponent ? exponent_of(range.value, USUAL_DIGITS) : 0;
    int decimals = decimals_for(range, exponent, last_digit(range, least_digits));
    return text_format("±%.*f", decimals, fmax(fmax(below, above) / pow(10, exponent), pow(10, -decimals)));
}

const char *number_with_range(interval range)
{
    double half = (range.high - range.low) / 2;
    if (!(half > 0) || isinf(half))
        return number_text(range.value, USUAL_DIGITS);
    int leading = exponent_of(range.value, USUAL_DIGITS);
    /* Near 1, a ratio's second decimal may decide which side it is on. */
    int coarsest = range.value < 2 ? MIN(leading - 1, -2) : leading - 1;
    return range_text(range, number_wants_exponent(range.value) ? leading : 0,
                      CLAMP(exponent_of(half, 1), leading - MOST_DIGITS + 1, coarsest));
}

const char *number_slope(interval slope)
{
    double half = (slope.high - slope.low) / 2;
    int decimals = half < 0.025 ? 3 : 2;
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%.*f", decimals, fabs(slope.value) < 0.5 * pow(10, -decimals) ? 0 : slope.value);
    if (half > 0)
        g_string_append_printf(out, " ± %.*f", decimals, fmax(half, 0.001));
    return finish(out, 0, false);
}
