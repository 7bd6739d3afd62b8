#include "datasets/read/input.h"
#include "datasets/sources/sources.h"
#include "tests/datasets/support.h"

SCRATCH_SUITE(catalogue);

static bool passes(const catalogue_file *file, const char *before, const char *rows)
{
    g_autofree char *text = g_strconcat(before, rows, NULL);
    write_text("data", text);
    return catalogue_check_sum(file, "data", NULL);
}

Test(catalogue, a_checksum_covers_every_row_and_allows_a_header)
{
    g_autoptr(GString) rows = g_string_new(NULL);
    for (int i = 0; rows->len < (size_t)3 * INPUT_BLOCK; i++)
        g_string_append_printf(rows, "%d,0\r\n", i);
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, rows->str, -1);
    const catalogue_file file = {"data", NULL, sum};
    cr_expect(passes(&file, "", rows->str));
    cr_expect(passes(&file, "x,y\n", rows->str));
    cr_expect_not(passes(&file, "x,y\n1,0\n", rows->str));
    rows->str[rows->len - strlen("0\r\n")] = '1';
    cr_expect_not(passes(&file, "", rows->str));
}
