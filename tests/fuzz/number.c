/* One number as text, against the C library's strtod. */
#include "common/number.h"
#include "common/csv.h"
#include "config/value.h"
#include "fuzz.h"

#include <math.h>
#include <string.h>

static bool same_number(double a, double b)
{
    return a == b && signbit(a) == signbit(b);
}

static void check_scan(const char *text, char mark)
{
    static const char minus[] = "\u2212";
    size_t skipped = g_str_has_prefix(text, minus) ? strlen(minus) - 1 : 0;
    g_autofree char *plain = g_strdup(text + skipped);
    if (skipped)
        *plain = '-';
    /* Cut where a decimal number must end, since strtod also takes spaces, hexadecimal, inf and nan. */
    const char allowed[] = {mark, '+', '-', 'e', 'E', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9', '\0'};
    plain[strspn(plain, allowed)] = '\0';
    g_strdelimit(plain, ",", '.');
    char *expected_end = NULL;
    double expected = g_ascii_strtod(plain, &expected_end), value = NAN;
    const char *end = number_scan(text, mark, &value);
    if (expected_end == plain || isinf(expected))
        g_assert(!end);
    else
        g_assert(end == text + skipped + (expected_end - plain) && same_number(value, expected));
}

static void check_written(double value)
{
    g_autofree char *text = number_format(value);
    g_autoptr(GString) field = g_string_new(NULL);
    csv_append_number(field, value);
    double back = NAN;
    g_assert(number_parse(text, strlen(text), '.', &back) && same_number(back, value));
    g_assert(g_ascii_strtod(field->str, NULL) == value);
}

/* A config's numbers have a grammar of their own, but the same values. */
static void check_config_numbers(const char *text)
{
    g_autofree char *canonical = text_canonical(text), *again = text_canonical(canonical);
    g_assert_cmpstr(canonical, ==, again);
    double real = NAN, canonical_real = NAN;
    bool is_real = text_to_real(text, &real);
    if (is_real) {
        g_assert(isfinite(real) && real == g_ascii_strtod(text, NULL));
        g_assert(text_to_real(canonical, &canonical_real) && canonical_real == real);
    }
    uint64_t whole = 0;
    if (text_to_whole(text, &whole))
        g_assert(is_real && (double)whole == real);
}

bool fuzz_target(GBytes *input)
{
    g_autofree char *text = fuzz_text(input);
    check_scan(text, '.');
    check_scan(text, ',');
    check_config_numbers(text);
    double value = NAN;
    bool is_number = number_parse(text, strlen(text), '.', &value);
    if (is_number)
        check_written(value);
    return is_number;
}
