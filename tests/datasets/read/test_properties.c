/* Seeded random numbers and tables, in random spellings. */
#include "common/number.h"
#include "tests/datasets/support.h"

#include <locale.h>
#include <math.h>

SCRATCH_SUITE(properties);

#define PICK(random, ...)                                                                                              \
    ((const char *[]){__VA_ARGS__})[g_rand_int_range(random, 0, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))]

Test(properties, numbers_round_as_strtod_does)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 200000; i++) {
        g_string_assign(text, PICK(random, "", "-", "+", "000"));
        int digits = g_rand_int_range(random, 1, 24), point = g_rand_int_range(random, 0, 26);
        for (int j = 0; j < digits; j++)
            g_string_append_printf(text, "%s%d", j == point ? "." : "", g_rand_int_range(random, 0, 10));
        if (i % 2)
            g_string_append_printf(text, "e%d",
                                   g_rand_int_range(random, i % 10 == 1 ? -350 : -30, i % 10 == 1 ? 280 : 30));
        /* Above 2^53, odd numbers lie halfway between two doubles. */
        if (i % 7 == 0)
            g_string_printf(text, "%" G_GUINT64_FORMAT ".00", (UINT64_C(1) << 53) + g_rand_int(random));
        double value = NAN;
        if (!number_parse(text->str, text->len, '.', &value) || value != g_ascii_strtod(text->str, NULL))
            cr_assert_fail("%s gave %.17g", text->str, value);
    }
    for (const char *const *bad = (const char *const[]){".", "-", "1e", "1e+", "0x10", "inf", "1e400", "1.2.3", NULL};
         *bad; bad++)
        cr_expect_not(number_parse(*bad, strlen(*bad), '.', &(double){0}), "%s", *bad);
}

typedef struct {
    GString *rows, *csv, *arff, *libsvm;
} spellings;

typedef struct {
    const char *separator, *line_end, *padding;
    bool has_commas;
} dialect;

static void add_cell(GString *out, GRand *random, dialect style, const char *text, bool is_last)
{
    const char *quote = strchr(text, *style.separator) || g_rand_int_range(random, 0, 8) == 0 ? "\"" : "";
    g_string_append_printf(out, "%s%s%s%s%s", style.padding, quote, text, quote, is_last ? "" : style.separator);
}

/* Tables start with small whole numbers for a while, which are stored differently. */
static double draw_value(GRand *random, bool is_whole)
{
    if (g_rand_int_range(random, 0, 4) == 0)
        return 0;
    return is_whole ? g_rand_int_range(random, 0, 257)
                    : g_rand_double_range(random, -1, 1) * pow(10, g_rand_int_range(random, -8, 9));
}

static void add_row(spellings out, GRand *random, dialect style, int width, int row, bool is_whole)
{
    const char *label = row % 2 ? "1" : "-1";
    g_string_append(out.libsvm, label);
    g_string_append(out.rows, row ? " / " : "");
    for (int j = 0; j < width; j++) {
        double value = draw_value(random, is_whole);
        g_autofree char *text = number_format(value);
        g_string_append_printf(out.rows, "%s ", text);
        g_string_append_printf(out.arff, "%s,%s", text, style.padding);
        if (value != 0 || j + 1 == width)
            g_string_append_printf(out.libsvm, " %d:%s", j + 1, text);
        add_cell(out.csv, random, style, style.has_commas ? g_strdelimit(text, ".", ',') : text, false);
    }
    add_cell(out.csv, random, style, label, true);
    g_string_append_printf(out.rows, "| %s", label);
    g_string_append_printf(out.arff, "%s%s", label, style.line_end);
    g_string_append(out.libsvm, style.line_end);
}

static void check_table(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    dialect style = {PICK(random, ",", ";", "\t", " ", "|"), PICK(random, "\n", "\r\n", "\r"),
                     PICK(random, "", "", " "), g_rand_boolean(random)};
    /* Every fiftieth is long enough to cross the ends of blocks. */
    int width = g_rand_int_range(random, 1, 9), count = seed % 50 ? g_rand_int_range(random, 4, 40) : 5000;
    int whole_rows = g_rand_int_range(random, 0, MIN(count, 500) + 1);
    g_autoptr(GString) rows = g_string_new(NULL), csv = g_string_new(PICK(random, "", "\ufeff"));
    g_autoptr(GString) arff = g_string_new("@relation r\n"), libsvm = g_string_new(NULL);
    bool has_header = g_rand_boolean(random);
    if (has_header)
        g_string_append_printf(csv, "%s%s", PICK(random, "", "Measurements", "# by day"), style.line_end);
    for (int j = 0; j <= width; j++) {
        g_autofree char *name = g_strdup_printf("x%d", j);
        g_string_append_printf(arff, "@attribute %s numeric\n", name);
        if (has_header)
            add_cell(csv, random, style, name, j == width);
    }
    g_string_append(arff, "@data\n");
    const char *trailer = PICK(random, "", "", style.separator);
    for (int i = 0; i < count; i++) {
        g_string_append_printf(csv, "%s%s", style.line_end, PICK(random, "", "", "", "", style.line_end));
        add_row((spellings){rows, csv, arff, libsvm}, random, style, width, i, i < whole_rows);
        g_string_append(csv, trailer);
    }
    expect_rows(csv->str, "target=last", rows->str);
    expect_rows(arff->str, "", rows->str);
    expect_rows(libsvm->str, "", rows->str);
}

Test(properties, every_spelling_of_a_table_reads_back_exactly)
{
    for (guint32 seed = 0; seed < 300; seed++)
        check_table(seed);
}

Test(properties, the_locale_changes_nothing)
{
    for (const char *const *name = (const char *const[]){"de_DE.UTF-8", "tr_TR.UTF-8", NULL}; *name; name++) {
        if (!setlocale(LC_ALL, *name))
            cr_skip_test("the locale %s is not installed", *name);
        expect_rows("x,PRICE\n0.5,1.00000000000000000000001\n1.25e-30,2.5\n", "target=price task=regression",
                    "0.5 | 1 / 1.25e-30 | 2.5");
        for (guint32 seed = 1; seed < 10; seed++)
            check_table(seed);
    }
}

Test(properties, spoilt_text_gives_finite_rows_or_a_message)
{
    static const char *const sound[] = {
        "a,b,y\n1.5,red,2.5\n\"3\",blue,4e1\n5,red,-6\n", "1.5 1:2 3:4\n2.5 2:1e3\n3.5 1:7\n",
        "@relation r\n@attribute a {x,y}\n@attribute b real\n@data\nx,1.5\n{0 y, 1 2}\ny,3\n"};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (size_t i = 0; i < 1500; i++) {
        g_autoptr(GString) text = g_string_new(sound[i % G_N_ELEMENTS(sound)]);
        for (size_t edits = 1 + i % 4; edits > 0; edits--) {
            int at = g_rand_int_range(random, 0, (int)text->len);
            g_string_insert(g_string_erase(text, at, g_rand_boolean(random)), at,
                            PICK(random, "", ",", "\"", "\n", "\r", " ", ":", "{", "?", "e", "-", "9", "#", "\xff"));
        }
        write_text("data", text->str);
        g_autofree char *found = rows_of("target=none missing=mean");
        cr_expect(g_str_has_prefix(found, "data:") || !found[strspn(found, "0123456789+-.e /")], "%s", found);
    }
}
