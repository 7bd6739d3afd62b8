/* Parts: the start of a journal, a payload and the rest. The payload goes between the two as a whole entry, and must
 * be found whatever lies around it. It is then read as records, in today's encoding and in that of version 0.1.0. */
#include "sweep/journal.h"
#include "fuzz.h"
#include "results/record.h"
#include "sweep/migration.h"

#include <string.h>

/* From the whole input, so that no other entry in it can have this key, or a checksum that spans this entry. */
static journal_key key_of(GBytes *input)
{
    journal_key key = {0};
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, input);
    memcpy(&key, digest, MIN(sizeof key, strlen(digest)));
    return key;
}

static void append_part(GByteArray *out, GBytes *part)
{
    g_byte_array_append(out, g_bytes_get_data(part, NULL), (guint)g_bytes_get_size(part));
}

static void check_same(const row_record *a, const row_record *b)
{
    g_assert(a->status == b->status && (a->status == ROW_OK) == !a->reason);
    g_assert_cmpstr(a->reason, ==, b->reason);
    g_assert(a->value_count == b->value_count && a->array_count == b->array_count);
    g_assert_cmpmem(a->values, a->value_count * sizeof *a->values, b->values, b->value_count * sizeof *b->values);
    for (size_t i = 0; i < a->array_count; i++) {
        record_array first = a->arrays[i], second = b->arrays[i];
        g_assert(first.tag == second.tag);
        g_assert_cmpmem(first.numbers, first.length * sizeof(double), second.numbers, second.length * sizeof(double));
    }
}

static bool check_records(const guint8 *payload, size_t length)
{
    size_t count = 0, used = 0;
    for (size_t size; (size = record_length(payload + used, length - used)) > 0; count++)
        used += size;
    g_autofree row_record *records = g_new(row_record, count), *again = g_new(row_record, count);
    bool is_whole = records_decode(payload, length, records, count);
    g_assert(is_whole == (used == length));
    if (!is_whole)
        return false;
    g_autoptr(GByteArray) encoded = g_byte_array_new();
    records_encode(records, count, encoded);
    bool reads_back = records_decode(encoded->data, encoded->len, again, count);
    g_assert(reads_back);
    for (size_t i = 0; i < count; i++) {
        check_same(&records[i], &again[i]);
        record_clear(&records[i]);
        record_clear(&again[i]);
    }
    return true;
}

bool fuzz_target(GBytes *input)
{
    g_autoptr(GPtrArray) parts = fuzz_parts(input, 3);
    size_t length = 0, found_length = 0;
    const guint8 *payload = g_bytes_get_data(parts->pdata[1], &length);
    journal_key key = key_of(input);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    append_part(bytes, parts->pdata[0]);
    journal_entry_append(bytes, &key, payload, length);
    append_part(bytes, parts->pdata[2]);

    g_autoptr(GBytes) file = g_bytes_new(bytes->data, bytes->len);
    g_autoptr(journal_index) index = journal_index_new();
    g_autoptr(GError) error = NULL;
    if (!fuzz_outcome(journal_index_add(index, file, &error), &error))
        return false;
    const guint8 *found = journal_index_find(index, &key, &found_length);
    g_assert(found && found_length == length && (!length || memcmp(found, payload, length) == 0));
    g_autoptr(GByteArray) converted = g_byte_array_new();
    bool is_of_0_1 = migration_convert_records(payload, length, converted);
    g_assert(!is_of_0_1 || check_records(converted->data, converted->len));
    return (length && check_records(payload, length)) || is_of_0_1;
}
