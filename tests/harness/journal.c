#include "sweep/journal.h"
#include "results/record.h"

#include <criterion/criterion.h>
#include <math.h>

static GByteArray *sample_records(void)
{
    row_record records[2];
    record_init(&records[0]);
    record_set(&records[0], "kernel_mse", 0.1);
    record_set(&records[0], "map_bytes", INFINITY);
    memcpy(record_add_array(&records[0], "gram.csv", 3), (double[]){1, 2, 3}, 3 * sizeof(double));
    record_init(&records[1]);
    record_set(&records[1], "risk", 1);
    record_fail(&records[1], "first");
    record_fail(&records[1], "second");

    GByteArray *bytes = g_byte_array_new();
    records_encode(records, 2, bytes);
    record_clear(&records[0]);
    record_clear(&records[1]);
    return bytes;
}

Test(records, come_back_from_their_bytes)
{
    g_autoptr(GByteArray) bytes = sample_records();
    row_record records[2];
    cr_assert(records_decode(bytes->data, bytes->len, records, 2));
    cr_expect(records[0].status == ROW_OK && !records[0].reason && !record_find_array(&records[0], "profile.csv"));
    cr_expect(record_get(&records[0], "kernel_mse") == 0.1 && isinf(record_get(&records[0], "map_bytes")));
    cr_expect(isnan(record_get(&records[0], "uniform_error")));
    const record_array *gram = record_find_array(&records[0], "gram.csv");
    cr_expect(gram && gram->length == 3 && gram->numbers[2] == 3);
    cr_expect(records[1].status == ROW_FAILED && isnan(record_get(&records[1], "risk")));
    cr_expect_str_eq(records[1].reason, "first");
    record_clear(&records[0]);
    record_clear(&records[1]);
}

/* Journals hold these tags. They are the halves of the published FNV-1a values 0xe40c292c and 0xbf9cf968, combined. */
Test(records, keep_their_tags)
{
    cr_expect_eq(record_tag_of("a"), 0xe40c ^ 0x292c);
    cr_expect_eq(record_tag_of("foobar"), 0xbf9c ^ 0xf968);
}

Test(records, refuse_too_few_or_too_many_bytes)
{
    g_autoptr(GByteArray) bytes = sample_records();
    row_record records[2];
    cr_expect_not(records_decode(bytes->data, bytes->len, records, 1));
    for (size_t length = 1; length < bytes->len; length++) {
        g_autofree guint8 *cut = g_memdup2(bytes->data, length);
        cr_assert_not(records_decode(cut, length, records, 2));
    }
}

enum { ENTRIES = 4, PAYLOAD = 9 };

static journal_key key_for(size_t entry)
{
    return (journal_key){.settings = {7}, .seed = {(guint8)entry}};
}

static void add_entry(GByteArray *file, size_t entry)
{
    guint8 payload[PAYLOAD];
    memset(payload, (int)entry, sizeof payload);
    journal_key key = key_for(entry);
    journal_entry_append(file, &key, payload, sizeof payload);
}

/* ends[0] is where the first line ends, and the others where each entry does. */
static GByteArray *sample_journal(const char *first_line, size_t *ends)
{
    GByteArray *file = g_byte_array_append(g_byte_array_new(), (const guint8 *)first_line, (guint)strlen(first_line));
    ends[0] = file->len;
    for (size_t entry = 0; entry < ENTRIES; entry++) {
        add_entry(file, entry);
        ends[entry + 1] = file->len;
    }
    return file;
}

/* A bit for each entry found. Every payload must be intact. */
static unsigned entries_in(const GByteArray *file)
{
    g_autoptr(GBytes) bytes = g_bytes_new(file->data, file->len);
    g_autoptr(journal_index) index = journal_index_new();
    cr_assert(journal_index_add(index, bytes, NULL));
    unsigned found = 0;
    for (size_t entry = 0, length; entry <= ENTRIES; entry++) {
        journal_key key = key_for(entry);
        const guint8 *payload = journal_index_find(index, &key, &length);
        if (payload && (length != PAYLOAD || payload[0] != entry || memcmp(payload, payload + 1, PAYLOAD - 1) != 0))
            cr_assert_fail("entry %zu has changed", entry);
        found |= payload ? 1U << entry : 0;
    }
    return found;
}

Test(journal, a_cut_at_any_byte_keeps_what_is_before_it_and_what_is_appended)
{
    size_t ends[ENTRIES + 1];
    g_autoptr(GByteArray) whole = sample_journal("rffbench journal 1\n", ends);
    for (size_t cut = 0, kept = 0; cut <= whole->len; cut++) {
        kept += kept < ENTRIES && cut == ends[kept + 1];
        g_autoptr(GByteArray) file = g_byte_array_append(g_byte_array_new(), whole->data, (guint)cut);
        cr_assert_eq(entries_in(file), (1U << kept) - 1, "cut at %zu", cut);
        add_entry(file, ENTRIES);
        cr_assert_eq(entries_in(file), ((1U << kept) - 1) | 1U << ENTRIES, "cut at %zu", cut);
    }
}

Test(journal, a_damaged_byte_costs_only_its_own_entry)
{
    size_t ends[ENTRIES + 1];
    g_autoptr(GByteArray) file = sample_journal("rffbench journal 1\n", ends);
    for (size_t at = 0, part = 0; at < file->len; at++) {
        part += at == ends[part];
        file->data[at] ^= 0x40;
        cr_assert_eq(entries_in(file), ((1U << ENTRIES) - 1) & ~(1U << part >> 1), "byte %zu", at);
        file->data[at] ^= 0x40;
    }
}

Test(journal, one_pass_is_filed_under_each_of_its_makers)
{
    g_autoptr(GByteArray) file = g_byte_array_new();
    for (guint8 entry = 0; entry < 3; entry++)
        journal_entry_append(file, &(journal_key){.maker = {{9 - entry % 2}}, .seed = {entry / 2}}, &entry, 1);
    g_autoptr(GBytes) bytes = g_bytes_new(file->data, file->len);
    g_autoptr(journal_index) index = journal_index_new();
    cr_assert(journal_index_add(index, bytes, NULL));
    size_t count, length;
    const journal_maker *makers = journal_index_makers(index, &count);
    cr_assert_eq(count, 2);
    for (size_t i = 0; i < count; i++)
        cr_expect_eq(*journal_index_find(index, &(journal_key){makers[i]}, &length), i);
}

Test(journal, a_later_format_is_refused)
{
    size_t ends[ENTRIES + 1];
    g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(sample_journal("rffbench journal 12\n", ends));
    g_autoptr(journal_index) index = journal_index_new();
    g_autoptr(GError) error = NULL;
    cr_assert_not(journal_index_add(index, bytes, &error));
    cr_expect(strstr(error->message, "format 12"));
}
