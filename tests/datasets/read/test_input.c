/* Compression, encodings and limits. */
#include "datasets/read/input.h"
#include "tests/datasets/support.h"

#include <archive.h>
#include <archive_entry.h>

SCRATCH_SUITE(input);

static const char TABLE[] = "x,colour\n1.5,gr\u00fcn\n2,rot\n", ROWS[] = "1.5 | gr\u00fcn / 2 | rot";

/* ARCHIVE_FILTER_NONE stands for zip. */
static GBytes *compressed(int filter, const char *text, size_t size)
{
    size_t capacity = 1 << 20, used = 0;
    char *bytes = g_malloc(capacity);
    struct archive *out = archive_write_new();
    struct archive_entry *entry = archive_entry_new();
    archive_write_add_filter(out, filter);
    archive_write_set_format(out, filter == ARCHIVE_FILTER_NONE ? ARCHIVE_FORMAT_ZIP : ARCHIVE_FORMAT_RAW);
    archive_write_set_bytes_in_last_block(out, 1);
    archive_write_open_memory(out, bytes, capacity, &used);
    archive_entry_set_pathname(entry, "table.csv");
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_write_header(out, entry);
    cr_assert_eq(archive_write_data(out, text, size), (la_ssize_t)size);
    cr_assert_eq(archive_write_close(out), ARCHIVE_OK);
    archive_write_free(out);
    archive_entry_free(entry);
    return g_bytes_new_take(bytes, used);
}

static void write_compressed(int filter, const char *text, size_t size)
{
    g_autoptr(GBytes) bytes = compressed(filter, text, size);
    write_bytes("data", g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static void expect_table(void)
{
    g_autofree char *rows = rows_of("target=last");
    cr_expect_str_eq(rows, ROWS);
}

Test(input, every_compression)
{
    const int filters[] = {ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_BZIP2, ARCHIVE_FILTER_XZ, ARCHIVE_FILTER_ZSTD,
                           ARCHIVE_FILTER_NONE};
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        write_compressed(filters[i], TABLE, strlen(TABLE));
        expect_table();
    }
}

Test(input, gzip_members_are_joined)
{
    g_autoptr(GByteArray) whole = g_bytes_unref_to_array(compressed(ARCHIVE_FILTER_GZIP, TABLE, 11));
    g_autoptr(GBytes) rest = compressed(ARCHIVE_FILTER_GZIP, TABLE + 11, strlen(TABLE) - 11);
    g_byte_array_append(whole, g_bytes_get_data(rest, NULL), g_bytes_get_size(rest));
    write_bytes("data", whole->data, whole->len);
    expect_table();
}

Test(input, utf16)
{
    g_autofree char *marked = g_strconcat("\ufeff", TABLE, NULL);
    for (const char *const *name = (const char *const[]){"UTF-16LE", "UTF-16BE", NULL}; *name; name++) {
        gsize size = 0;
        g_autofree char *bytes = g_convert(marked, -1, *name, "UTF-8", NULL, &size, NULL);
        write_bytes("data", bytes, size);
        expect_table();
    }
}

Test(input, damage_never_gives_other_numbers)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 40; i++)
        g_string_append_printf(text, "%d.5,%d\n", i * i % 97, i * 31 % 101);
    write_text("data", text->str);
    g_autofree char *right = rows_of("target=none");
    const int filters[] = {ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_BZIP2, ARCHIVE_FILTER_XZ};
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        g_autoptr(GByteArray) file = g_bytes_unref_to_array(compressed(filters[i], text->str, text->len));
        for (size_t at = 6; at < file->len; at++) {
            write_bytes("data", file->data, at);
            expect_refusal(NULL, "target=none", "data:");
            file->data[at] ^= 1 << at % 8;
            write_bytes("data", file->data, file->len);
            file->data[at] ^= 1 << at % 8;
            /* Some bits, such as those of gzip's time stamp, do not matter. */
            g_autofree char *found = rows_of("target=none");
            cr_expect(g_str_has_prefix(found, "data:") || g_str_equal(found, right), "%zu, byte %zu: %s", i, at, found);
        }
    }
}

Test(input, a_compression_bomb)
{
    size_t size = 40 << 20;
    g_autofree char *text = g_malloc(size);
    memset(text, ' ', size);
    for (size_t at = 0; at < size; at += 4096)
        text[at] = '\n';
    text[1] = '7';
    write_compressed(ARCHIVE_FILTER_ZSTD, text, size);
    expect_refusal(NULL, "target=none", "limit of 300 times");
}

Test(input, limits)
{
    expect_refusal("1 1:1\n1 2000000000:1\n", "", "data:2*limit of 1048576 columns");
    expect_refusal("1 1:1\n1 18446744073709551617:1\n", "", "data:2*limit");
    g_autofree char *line = g_strnfill(LONGEST_LINE + 1, '7');
    expect_refusal(line, "target=none", "data:1*limit of 32 MiB");

    write_text("data", "1 1000000:1\n2 1:1\n1 1:1\n");
    static const char *const too_large[] = {"path=data", "generator=friedman1 n=1e9", "generator=grid n=1000 d=50"};
    for (size_t i = 0; i < G_N_ELEMENTS(too_large); i++) {
        g_autoptr(GError) error = NULL;
        cr_expect_null(try_load(too_large[i], 16 << 20, &error));
        expect_message(error, "limit");
    }
}

Test(input, what_is_not_a_table)
{
    expect_refusal(NULL, "", "data: cannot open");
    expect_refusal("\n<!DOCTYPE html>\n<p>1,2</p>\n", "", "web page");
    write_bytes("data", "MATLAB 5.0 MAT-file\0\1IM", 23);
    expect_refusal(NULL, "", "MATLAB*save it as CSV");
}

Test(input, the_digest_is_that_of_the_bytes)
{
    write_text("data", TABLE);
    g_autoptr(dataset) data = load("path=data target=last");
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, TABLE, -1);
    cr_expect_str_eq(data->digest, digest);
}
