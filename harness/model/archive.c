#include "model/archive.h"
#include "common/digest.h"
#include "common/error.h"

#include <stdlib.h>
#include <string.h>

#define MAGIC "rffbench model "
#define FIRST_LINE MAGIC "1\n"

enum { ALIGNMENT = 8, MOST_ARRAYS = 256 };

static const size_t MOST_BYTES = (size_t)2 << 30;

static size_t padded(size_t bytes)
{
    return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* Reads one entry of the header's "arrays". The view has no data. */
static bool read_shape(json_t *entry, const char **name, rfb_view *shape)
{
    json_int_t rows, cols;
    const char *type;
    if (json_unpack(entry, "{s:s, s:I, s:I, s:s}", "name", name, "rows", &rows, "cols", &cols, "type", &type) != 0 ||
        rows < 0 || cols < 0 || rows > G_MAXINT || cols > G_MAXINT || (double)rows * (double)cols > (double)MOST_BYTES)
        return false;
    rfb_precision precision = g_str_equal(type, rfb_precision_name(RFB_FLOAT32)) ? RFB_FLOAT32 : RFB_FLOAT64;
    *shape = rfb_view_of(NULL, (size_t)rows, (size_t)cols, precision);
    return g_str_equal(type, rfb_precision_name(precision));
}

static size_t array_bytes(rfb_view array)
{
    return array.rows * array.cols * rfb_element_size(array.precision);
}

model_archive *model_archive_new(json_t *header)
{
    model_archive *archive = g_new(model_archive, 1);
    *archive =
        (model_archive){header, g_byte_array_sized_new(ALIGNMENT), g_array_new(false, false, sizeof(rfb_named_array))};
    return archive;
}

void model_archive_free(model_archive *archive)
{
    json_decref(archive->header);
    g_byte_array_unref(archive->values);
    g_array_unref(archive->arrays);
    g_free(archive);
}

bool model_archive_add(model_archive *archive, const char *name, rfb_view array, GError **error)
{
    if (!json_object_get(archive->header, "arrays"))
        json_object_set_new(archive->header, "arrays", json_array());
    json_t *entries = json_object_get(archive->header, "arrays");
    size_t bytes = array_bytes(array);
    if (archive->values->len + bytes > MOST_BYTES || json_array_size(entries) == MOST_ARRAYS)
        return input_error(error, "the model is past the limit of 2 GiB and %d arrays; lower D", MOST_ARRAYS);
    size_t row_bytes = array.cols * rfb_element_size(array.precision);
    for (size_t i = 0; i < array.rows; i++)
        g_byte_array_append(archive->values, rfb_view_block(array, i, 0, 1, array.cols).data, (guint)row_bytes);
    g_byte_array_append(archive->values, (guint8[ALIGNMENT]){0}, (guint)(padded(bytes) - bytes));

    json_t *entry = json_pack("{s:s, s:I, s:I, s:s}", "name", name, "rows", (json_int_t)array.rows, "cols",
                              (json_int_t)array.cols, "type", rfb_precision_name(array.precision));
    return json_array_append_new(entries, entry) == 0 ||
           input_error(error, "the name of one of the map's arrays is not UTF-8");
}

GBytes *model_archive_encode(const model_archive *archive)
{
    g_autofree char *header = json_dumps(archive->header, JSON_COMPACT);
    GString *out = g_string_new(FIRST_LINE);
    g_string_append(out, header);
    while ((out->len + 1) % ALIGNMENT)
        g_string_append_c(out, ' ');
    g_string_append_c(out, '\n');
    g_string_append_len(out, (const char *)archive->values->data, archive->values->len);

    guint8 digest[ARCHIVE_CHECKSUM_BYTES];
    digest_raw(out->str, out->len, digest);
    g_string_append_len(out, (const char *)digest, sizeof digest);
    return g_string_free_to_bytes(out);
}

static bool starts_with(const char *bytes, size_t length, const char *prefix)
{
    return length >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

static bool check_envelope(const char *bytes, size_t length, GError **error)
{
    if (!starts_with(bytes, length, MAGIC))
        return input_error(error, "this is not a model; `rffbench fit` makes one");
    if (length >= strlen(FIRST_LINE) + ARCHIVE_CHECKSUM_BYTES) {
        if (!starts_with(bytes, length, FIRST_LINE) && !starts_with(bytes, length, MAGIC "1\r"))
            return input_error(error, "this model has a later format version than 1; use a newer rffbench");
        guint8 digest[ARCHIVE_CHECKSUM_BYTES];
        digest_raw(bytes, length - sizeof digest, digest);
        if (memcmp(digest, bytes + length - sizeof digest, sizeof digest) == 0)
            return true;
    }
    return input_error(error,
                       "the model is damaged or cut short, as its checksum shows; copy it again, or fit it again");
}

bool model_archive_may_replace(const char *path)
{
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    size_t length = file ? g_mapped_file_get_length(file) : 0;
    return file && (length == 0 || check_envelope(g_mapped_file_get_contents(file), length, NULL));
}

static bool read_arrays(model_archive *archive, const char *values, size_t length)
{
    json_t *entries = json_object_get(archive->header, "arrays");
    if (length > MOST_BYTES || json_array_size(entries) > MOST_ARRAYS)
        return false;
    g_byte_array_append(archive->values, (const guint8 *)values, (guint)length);
    size_t start = 0;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        rfb_named_array array;
        if (start > length || !read_shape(json_array_get(entries, i), &array.name, &array.values))
            return false;
        array.values.data = archive->values->data + start;
        g_array_append_val(archive->arrays, array);
        start += padded(array_bytes(array.values));
    }
    return start == length;
}

model_archive *model_archive_decode(const void *bytes, size_t length, GError **error)
{
    if (!check_envelope(bytes, length, error))
        return NULL;
    const char *header = (const char *)bytes + strlen(FIRST_LINE);
    const char *end = (const char *)bytes + length - ARCHIVE_CHECKSUM_BYTES;
    const char *newline = memchr(header, '\n', (size_t)(end - header));
    g_autoptr(model_archive) archive = model_archive_new(
        newline ? json_loadb(header, (size_t)(newline - header), JSON_REJECT_DUPLICATES, NULL) : NULL);
    if (!newline || !json_is_object(archive->header) ||
        !read_arrays(archive, newline + 1, (size_t)(end - newline - 1))) {
        input_error(error, "the model is damaged: its header does not describe its arrays; fit it again");
        return NULL;
    }
    return g_steal_pointer(&archive);
}

rfb_view model_archive_array(const model_archive *archive, const char *name)
{
    for (size_t i = 0; i < archive->arrays->len; i++)
        if (g_str_equal(g_array_index(archive->arrays, rfb_named_array, i).name, name))
            return g_array_index(archive->arrays, rfb_named_array, i).values;
    return (rfb_view){0};
}
