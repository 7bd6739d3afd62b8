#include "common/csv.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>

static char *number_text(double value)
{
    GString *out = g_string_new(NULL);
    csv_append_number(out, value);
    return g_string_free(out, FALSE);
}

Test(csv_writing, spells_numbers_as_people_do)
{
    static const struct {
        double value;
        const char *text;
    } CASES[] = {
        {0, "0"},
        {1, "1"},
        {-2.5, "-2.5"},
        {0.1, "0.1"},
        {0.1 + 0.2, "0.30000000000000004"},
        {1200, "1200"},
        {1e-4, "0.0001"},
        {1e-5, "1e-05"},
        {1e-12, "1e-12"},
        {1.25e-7, "1.25e-07"},
        {1e15, "1e+15"},
        {1e-300, "1e-300"},
        {NAN, ""},
        {-INFINITY, "-inf"},
        {1e14, "100000000000000"},
        {DBL_MAX, "1.7976931348623157e+308"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autofree char *text = number_text(CASES[i].value);
        cr_expect_str_eq(text, CASES[i].text);
    }
}

static int significant_digits(const char *text)
{
    int count = 0, up_to_last_nonzero = 0;
    for (text += strspn(text, "-0."); *text && *text != 'e'; text++) {
        count += *text != '.';
        if (*text != '.' && *text != '0')
            up_to_last_nonzero = count;
    }
    return up_to_last_nonzero;
}

static bool is_exact_and_shortest(double value)
{
    g_autofree char *text = number_text(value);
    int digits = significant_digits(text);

    g_autofree char *shorter = g_strdup_printf("%.*g", digits - 1, value);
    return g_ascii_strtod(text, NULL) == value && (digits == 1 || g_ascii_strtod(shorter, NULL) != value);
}

Test(csv_writing, numbers_read_back_exactly_from_the_fewest_digits)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 100000; i++) {
        double value = ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -60, 60));
        if (!is_exact_and_shortest(value) || !is_exact_and_shortest((float)value))
            cr_assert_fail("%a", value);
    }
    for (int power = -70; power <= 70; power++) {
        double edges[] = {ldexp(1, power), pow(10, power)};
        for (size_t i = 0; i < G_N_ELEMENTS(edges); i++)
            cr_assert(is_exact_and_shortest(edges[i]) && is_exact_and_shortest(nextafter(edges[i], 0)) &&
                          is_exact_and_shortest(nextafter(edges[i], INFINITY)),
                      "%a", edges[i]);
    }
}

Test(csv_writing, quotes_text_and_disarms_formulas_reversibly)
{
    static const struct {
        const char *text, *field;
    } CASES[] = {
        {"", ""},
        {"nu=1;sigma=2", "nu=1;sigma=2"},
        {"=1+1", "'=1+1"},
        {"@x", "'@x"},
        {"'-x", "''-x"},
        {"'x", "'x"},
        {"a,b", "\"a,b\""},
        {"a\nb", "\"a\nb\""},
        {"+\"a\"", "\"'+\"\"a\"\"\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(GString) out = g_string_new(NULL);
        csv_append_text(out, CASES[i].text);
        cr_expect_str_eq(out->str, CASES[i].field);
        if (out->str[0] != '"')
            cr_expect_str_eq(csv_original_text(out->str), CASES[i].text);
    }
}
