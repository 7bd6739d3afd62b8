/* An encoded record is a head, its values, its arrays and then its reason, if it has one. Each array and the reason
 * follow a part_head. The byte order is the machine's. */
#include "results/record.h"

#include <math.h>
#include <string.h>

/* The counts cannot overflow, since no two values or arrays share a tag. */
typedef struct __attribute__((packed)) {
    guint8 status;
    guint16 value_count, array_count;
} record_head;

typedef struct __attribute__((packed)) {
    record_tag tag;
    guint32 bytes;
} part_head;

/* The status in the head of an ok record that has a reason. */
enum { OK_WITH_REASON = ROW_FAILED + 1 };

/* Values are allocated this many at a time. */
enum { VALUE_STEP = 8 };

/* FNV-1a, folded in half. Journals hold these tags, so a change here needs a new format. */
record_tag record_tag_of(const char *name)
{
    guint32 hash = 2166136261U;
    for (; *name; name++)
        hash = (hash ^ (guint8)*name) * 16777619U;
    return (record_tag)(hash ^ hash >> 16U);
}

/* For each tag, its name; and for each column_id, its tag. */
static GHashTable *reserved;
static record_tag *column_tags;

void record_reserve_tag(const char *name)
{
    if (!reserved)
        reserved = g_hash_table_new(NULL, NULL);
    void *tag = GUINT_TO_POINTER(record_tag_of(name));
    const char *earlier = g_hash_table_lookup(reserved, tag);
    if (earlier)
        g_error("records cannot tell \"%s\" from \"%s\"; rename the newer one", name, earlier);
    g_hash_table_insert(reserved, tag, (void *)name);
}

static record_tag column_tag(column_id column)
{
    if (g_once_init_enter(&column_tags)) {
        record_tag *tags = g_new(record_tag, column_count());
        for (column_id i = 0; i < column_count(); i++)
            tags[i] = record_tag_of(column_at(i)->name);
        g_once_init_leave(&column_tags, tags);
    }
    return column_tags[column];
}

void record_init(row_record *record)
{
    *record = (row_record){.status = ROW_OK};
}

void record_clear(row_record *record)
{
    for (size_t i = 0; i < record->array_count; i++)
        g_free(record->arrays[i].numbers);
    g_free(record->arrays);
    g_free(record->values);
    g_free(record->reason);
    record_init(record);
}

void record_fail(row_record *record, const char *reason)
{
    char *kept = record->reason ? g_steal_pointer(&record->reason) : g_strdup(reason);
    record_clear(record);
    record->status = ROW_FAILED;
    record->reason = kept;
}

/* The count of values if there is none with this tag. */
static size_t find_value(const row_record *record, record_tag tag)
{
    size_t place = 0;
    while (place < record->value_count && record->values[place].tag != tag)
        place++;
    return place;
}

static void put_value(row_record *record, record_value value)
{
    size_t place = find_value(record, value.tag);
    if (place == record->value_count && record->value_count++ % VALUE_STEP == 0)
        record->values = g_renew(record_value, record->values, place + VALUE_STEP);
    record->values[place] = value;
}

static double get_value(const row_record *record, record_tag tag)
{
    size_t place = find_value(record, tag);
    return place < record->value_count ? record->values[place].number : NAN;
}

void record_set(row_record *record, const char *column, double number)
{
    record_tag tag = column_tag(column_named(column));
    size_t place = find_value(record, tag);
    if (!isnan(number))
        put_value(record, (record_value){tag, number});
    else if (place < record->value_count)
        record->values[place] = record->values[--record->value_count];
}

double record_get(const row_record *record, const char *column)
{
    return get_value(record, column_tag(column_named(column)));
}

void record_get_all(const row_record *record, double *numbers)
{
    for (column_id column = 0, count = column_count(); column < count; column++)
        numbers[column] = get_value(record, column_tag(column));
}

static void put_array(row_record *record, record_array array)
{
    record->arrays = g_renew(record_array, record->arrays, record->array_count + 1);
    record->arrays[record->array_count++] = array;
}

double *record_add_array(row_record *record, const char *name, size_t length)
{
    double *numbers = g_new(double, length);
    put_array(record, (record_array){record_tag_of(name), length, numbers});
    return numbers;
}

const record_array *record_find_array(const row_record *record, const char *name)
{
    for (size_t i = 0; i < record->array_count; i++)
        if (record->arrays[i].tag == record_tag_of(name))
            return &record->arrays[i];
    return NULL;
}

void record_merge(row_record *record, row_record *part)
{
    if (part->reason) {
        g_autofree char *earlier = record->reason;
        record->reason = earlier ? g_strconcat(earlier, ". ", part->reason, NULL) : g_strdup(part->reason);
    }
    if (part->status != ROW_OK)
        record->status = part->status;
    for (size_t i = 0; i < part->value_count; i++)
        put_value(record, part->values[i]);
    for (size_t i = 0; i < part->array_count; i++)
        put_array(record, part->arrays[i]);
    part->array_count = 0;
    record_clear(part);
}

static void append_part(GByteArray *out, record_tag tag, const void *data, size_t bytes)
{
    part_head head = {tag, (guint32)bytes};
    g_byte_array_append(out, (const guint8 *)&head, sizeof head);
    g_byte_array_append(out, data, head.bytes);
}

void records_encode(const row_record *records, size_t count, GByteArray *out)
{
    for (const row_record *record = records; record < records + count; record++) {
        guint8 status = record->status == ROW_OK && record->reason ? OK_WITH_REASON : (guint8)record->status;
        record_head head = {status, (guint16)record->value_count, (guint16)record->array_count};
        g_byte_array_append(out, (const guint8 *)&head, sizeof head);
        g_byte_array_append(out, (const guint8 *)record->values, (guint)(head.value_count * sizeof(record_value)));
        for (size_t i = 0; i < record->array_count; i++)
            append_part(out, record->arrays[i].tag, record->arrays[i].numbers,
                        record->arrays[i].length * sizeof(double));
        if (status != ROW_OK)
            append_part(out, 0, record->reason, strlen(record->reason));
    }
}

static record_head head_of(const guint8 *bytes)
{
    record_head head;
    memcpy(&head, bytes, sizeof head);
    return head;
}

static size_t part_count(record_head head)
{
    return head.array_count + (head.status != ROW_OK);
}

size_t record_length(const guint8 *bytes, size_t length)
{
    if (length < sizeof(record_head) || head_of(bytes).status > OK_WITH_REASON)
        return 0;
    record_head head = head_of(bytes);
    size_t used = sizeof head + head.value_count * sizeof(record_value);
    for (size_t i = 0; i < part_count(head); i++) {
        part_head part;
        if (used + sizeof part > length)
            return 0;
        memcpy(&part, bytes + used, sizeof part);
        if (i < head.array_count && part.bytes % sizeof(double) != 0)
            return 0;
        used += sizeof part + part.bytes;
    }
    return used <= length ? used : 0;
}

row_status record_status(const guint8 *bytes)
{
    guint8 status = head_of(bytes).status;
    return status == OK_WITH_REASON ? ROW_OK : status;
}

bool record_has_values(const guint8 *bytes)
{
    return head_of(bytes).value_count > 0 || head_of(bytes).array_count > 0;
}

void record_read(const guint8 *bytes, row_record *record)
{
    record_head head = head_of(bytes);
    *record = (row_record){.status = record_status(bytes)};
    bytes += sizeof head;
    for (size_t i = 0; i < head.value_count; i++, bytes += sizeof(record_value)) {
        record_value value;
        memcpy(&value, bytes, sizeof value);
        put_value(record, value);
    }
    for (size_t i = 0; i < part_count(head); i++) {
        part_head part;
        memcpy(&part, bytes, sizeof part);
        bytes += sizeof part;
        if (i < head.array_count)
            put_array(record, (record_array){part.tag, part.bytes / sizeof(double), g_memdup2(bytes, part.bytes)});
        else
            record->reason = g_strndup((const char *)bytes, part.bytes);
        bytes += part.bytes;
    }
}

bool record_abridge(const guint8 *bytes, const guint8 *model, GByteArray *out)
{
    if (part_count(head_of(bytes)) > 0 || memcmp(bytes, model, sizeof(record_head)) != 0)
        return false;
    for (size_t i = 0, at = sizeof(record_head); i < head_of(bytes).value_count; i++, at += sizeof(record_value)) {
        if (memcmp(bytes + at, model + at, sizeof(record_tag)) != 0)
            return false;
        g_byte_array_append(out, bytes + at + sizeof(record_tag), sizeof(double));
    }
    return true;
}

bool records_are_whole(const guint8 *bytes, size_t length, size_t count)
{
    size_t used = 0, whole = 0;
    for (size_t size; whole < count && (size = record_length(bytes + used, length - used)) > 0; whole++)
        used += size;
    return whole == count && used == length;
}

bool records_decode(const guint8 *bytes, size_t length, row_record *records, size_t count)
{
    for (size_t i = 0; i < count; i++)
        record_init(&records[i]);
    if (!records_are_whole(bytes, length, count))
        return false;
    for (size_t i = 0, at = 0; i < count; i++, at += record_length(bytes + at, length - at))
        record_read(bytes + at, &records[i]);
    return true;
}
