/* An encoded record is a head, the values that are not NaN, and then its reason and arrays, each after its length in
 * bytes. Only the program that wrote one reads it, so columns go by number and the byte order is the machine's. */
#include "results/record.h"

#include <math.h>
#include <string.h>

typedef struct __attribute__((packed)) {
    guint8 status;
    guint8 parts;    /* a bit for each array, and then one for the reason */
    guint32 columns; /* a bit for each value */
} record_head;

enum { PART_REASON = ARRAY_COUNT, PART_COUNT };
G_STATIC_ASSERT(COLUMN_COUNT < 32 && PART_COUNT <= 8);

void cell_record_init(cell_record *record)
{
    *record = (cell_record){.status = CELL_OK};
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        record->values[column] = NAN;
}

void cell_record_clear(cell_record *record)
{
    g_free(record->reason);
    for (size_t array = 0; array < ARRAY_COUNT; array++)
        g_free(record->arrays[array]);
    cell_record_init(record);
}

void cell_record_fail(cell_record *record, const char *reason)
{
    char *kept = record->reason ? g_steal_pointer(&record->reason) : g_strdup(reason);
    cell_record_clear(record);
    record->status = CELL_FAILED;
    record->reason = kept;
}

void cell_record_merge(cell_record *record, cell_record *part)
{
    if (part->status != CELL_OK) {
        g_autofree char *earlier = record->reason;
        record->reason = earlier ? g_strconcat(earlier, ". ", part->reason, NULL) : g_strdup(part->reason);
        record->status = part->status;
    }
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        if (!isnan(part->values[column]))
            record->values[column] = part->values[column];
    for (size_t array = 0; array < ARRAY_COUNT; array++)
        if (part->arrays[array]) {
            g_free(record->arrays[array]);
            record->arrays[array] = g_steal_pointer(&part->arrays[array]);
            record->array_lengths[array] = part->array_lengths[array];
        }
    cell_record_clear(part);
}

static void append_part(GByteArray *out, const void *data, guint64 bytes)
{
    g_byte_array_append(out, (const guint8 *)&bytes, sizeof bytes);
    g_byte_array_append(out, data, (guint)bytes);
}

static void encode_record(const cell_record *record, GByteArray *out)
{
    record_head head = {.status = (guint8)record->status, .parts = record->reason ? 1U << PART_REASON : 0};
    double values[COLUMN_COUNT];
    size_t count = 0;
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        if (!isnan(record->values[column])) {
            head.columns |= 1U << column;
            values[count++] = record->values[column];
        }
    for (size_t array = 0; array < ARRAY_COUNT; array++)
        head.parts |= record->arrays[array] ? 1U << array : 0;

    g_byte_array_append(out, (const guint8 *)&head, sizeof head);
    g_byte_array_append(out, (const guint8 *)values, (guint)(count * sizeof(double)));
    for (size_t array = 0; array < ARRAY_COUNT; array++)
        if (record->arrays[array])
            append_part(out, record->arrays[array], record->array_lengths[array] * sizeof(double));
    if (record->reason)
        append_part(out, record->reason, strlen(record->reason));
}

void cell_records_encode(const cell_record *records, size_t count, GByteArray *out)
{
    for (size_t i = 0; i < count; i++)
        encode_record(&records[i], out);
}

size_t cell_record_length(const guint8 *bytes, size_t length)
{
    record_head head;
    if (length < sizeof head)
        return 0;
    memcpy(&head, bytes, sizeof head);
    bool has_reason = head.parts >> PART_REASON & 1;
    if (head.status > CELL_FAILED || head.parts >> PART_COUNT || head.columns >> COLUMN_COUNT ||
        has_reason != (head.status != CELL_OK))
        return 0;

    size_t used = sizeof head + (size_t)__builtin_popcount(head.columns) * sizeof(double);
    for (size_t part = 0; part < PART_COUNT; part++) {
        guint64 size;
        if (!(head.parts >> part & 1))
            continue;
        if (used + sizeof size > length)
            return 0;
        memcpy(&size, bytes + used, sizeof size);
        used += sizeof size;
        if (size > length - used || (part != PART_REASON && size % sizeof(double) != 0))
            return 0;
        used += size;
    }
    return used <= length ? used : 0;
}

cell_status cell_record_status(const guint8 *bytes)
{
    return bytes[offsetof(record_head, status)];
}

bool cell_record_has_values(const guint8 *bytes)
{
    record_head head;
    memcpy(&head, bytes, sizeof head);
    return head.columns != 0 || head.parts & ~(1U << PART_REASON);
}

void cell_record_read(const guint8 *bytes, cell_record *record)
{
    record_head head;
    memcpy(&head, bytes, sizeof head);
    bytes += sizeof head;
    cell_record_init(record);
    record->status = head.status;
    for (guint32 columns = head.columns; columns; columns &= columns - 1, bytes += sizeof(double))
        memcpy(&record->values[__builtin_ctz(columns)], bytes, sizeof(double));

    for (size_t part = 0; part < PART_COUNT; part++) {
        guint64 size;
        if (!(head.parts >> part & 1))
            continue;
        memcpy(&size, bytes, sizeof size);
        bytes += sizeof size;
        if (part == PART_REASON) {
            record->reason = g_strndup((const char *)bytes, size);
        } else {
            record->arrays[part] = g_memdup2(bytes, size);
            record->array_lengths[part] = size / sizeof(double);
        }
        bytes += size;
    }
}

bool cell_records_decode(const guint8 *bytes, size_t length, cell_record *records, size_t count)
{
    size_t used = 0, whole = 0;
    for (size_t size; whole < count && (size = cell_record_length(bytes + used, length - used)) > 0; whole++)
        used += size;
    bool valid = whole == count && used == length;

    used = 0;
    for (size_t i = 0; i < count; i++) {
        if (!valid) {
            cell_record_init(&records[i]);
            continue;
        }
        cell_record_read(bytes + used, &records[i]);
        used += cell_record_length(bytes + used, length - used);
    }
    return valid;
}
