#include "common/csv.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static bool looks_like_formula(const char *text)
{
    /* Apostrophes before it count too, so that removing one always gives the original back. */
    text += strspn(text, "'");
    return *text && strchr("=+-@\t\r", *text);
}

void csv_append_text(GString *out, const char *text)
{
    bool quoted = strpbrk(text, ",\"\r\n") != NULL;
    if (quoted)
        g_string_append_c(out, '"');
    if (looks_like_formula(text))
        g_string_append_c(out, '\'');
    for (const char *at = text; *at; at++) {
        if (*at == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *at);
    }
    if (quoted)
        g_string_append_c(out, '"');
}

const char *csv_original_text(const char *field)
{
    return field[0] == '\'' && looks_like_formula(field) ? field + 1 : field;
}

enum { INTEGER_DIGITS = 20 };

/* Writes the digits just before `end`, and returns where they start. */
static char *write_digits(uint64_t value, char *end)
{
    do
        *--end = (char)('0' + value % 10);
    while (value /= 10);
    return end;
}

void csv_append_integer(GString *out, guint64 value)
{
    char buffer[INTEGER_DIGITS];
    const char *first = write_digits(value, buffer + INTEGER_DIGITS);
    g_string_append_len(out, first, buffer + INTEGER_DIGITS - first);
}

typedef struct {
    uint64_t digits;
    int exponent; /* the number is digits x 10^exponent */
} decimal;

/* Between these, a double's rounding interval, scaled to 17 digits, is exact in 128 bits. */
static const double LEAST_SCALABLE = 1e-14, GREATEST_SCALABLE = 1e15;

static decimal shortest_decimal(double value)
{
    int binary_exponent;
    const uint64_t unit_bit = UINT64_C(1) << 52;
    uint64_t mantissa = (uint64_t)(frexp(value, &binary_exponent) * (double)(2 * unit_bit));
    int scale = 16 - (int)floor((binary_exponent - 1) * (M_LN2 / M_LN10));
    int shift = 55 - binary_exponent - scale;
    unsigned __int128 fives = 1;
    for (int i = 0; i < scale; i++)
        fives *= 5;

    /* In quarters of the last place. The gap below a power of two is half as wide as the one above. */
    unsigned __int128 middle = fives * (4 * mantissa);
    uint64_t least = (uint64_t)((middle - fives * (mantissa == unit_bit ? 1 : 2)) >> shift) + 1;
    uint64_t greatest = (uint64_t)((middle + 2 * fives - 1) >> shift);
    uint64_t step = 1;
    for (; (least + 9) / 10 <= greatest / 10; scale--, step *= 10) {
        least = (least + 9) / 10;
        greatest /= 10;
    }
    uint64_t nearest = ((uint64_t)(middle >> (shift - 1)) + step) / (2 * step);
    return (decimal){CLAMP(nearest, least, greatest), -scale};
}

/* In the notation of printf's %g. */
static void append_decimal(GString *out, decimal number)
{
    static const char ZEROS[] = "0000000000000000";
    char buffer[INTEGER_DIGITS];
    const char *digits = write_digits(number.digits, buffer + INTEGER_DIGITS);
    int count = (int)(buffer + INTEGER_DIGITS - digits), point = count + number.exponent;
    bool scientific = point < -3;
    int whole = scientific ? 1 : CLAMP(point, 0, count);

    g_string_append_len(out, whole ? digits : ZEROS, MAX(whole, 1));
    if (point > count)
        g_string_append_len(out, ZEROS, point - count);
    if (whole < count) {
        g_string_append_c(out, '.');
        if (whole == 0)
            g_string_append_len(out, ZEROS, -point);
        g_string_append_len(out, digits + whole, count - whole);
    }
    if (scientific) {
        g_string_append(out, 1 - point < 10 ? "e-0" : "e-");
        csv_append_integer(out, (uint64_t)(1 - point));
    }
}

static void append_by_trial(GString *out, double value)
{
    static const char *const FORMATS[] = {"%.15g", "%.16g", "%.17g"};
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++)
        if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, FORMATS[i], value), NULL) == value)
            break;
    g_string_append(out, text);
}

void csv_append_number(GString *out, double value)
{
    if (isnan(value))
        return;
    if (signbit(value))
        g_string_append_c(out, '-');
    value = fabs(value);
    if (value == 0)
        g_string_append_c(out, '0');
    else if (value >= LEAST_SCALABLE && value < GREATEST_SCALABLE)
        append_decimal(out, shortest_decimal(value));
    else
        append_by_trial(out, value);
}
