/* NumPy's .npy: a magic string, a version, the length of a Python dictionary, the dictionary, and the elements. */
#include "datasets/read/formats/binary.h"

#include <string.h>

enum { MAGIC_BYTES = 6, VERSION_BYTES = 2, LONGEST_HEADER = 1 << 16 };

static bool npy_recognises(const input *in, G_GNUC_UNUSED GBytes *sample)
{
    return g_str_has_prefix(in->start, "\x93NUMPY");
}

/* What follows the key and its colon; empty if it is not there. */
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

/* As in <U12, which is text of up to 12 characters. */
static bool parse_text_type(const char *at, binary_array *array)
{
    size_t length = g_ascii_strtoull(at + 2, NULL, 10);
    array->is_big_endian = at[0] == '>';
    array->kind = at[1];
    array->size = length * (at[1] == 'U' ? sizeof(gunichar) : 1);
    return length > 0 && length <= LONGEST_HEADER;
}

static bool parse_type(const char *at, binary_array *array)
{
    if (*at && (at[1] == 'U' || at[1] == 'S'))
        return parse_text_type(at, array);
    if (strnlen(at, 4) < 4 || !strchr("<>|", at[0]) || !strchr("fiub", at[1]) || !strchr("1248", at[2]) ||
        !strchr("'\"", at[3]))
        return false;
    array->is_big_endian = at[0] == '>';
    array->kind = (char)(at[1] == 'b' ? 'u' : at[1]);
    array->size = (size_t)(at[2] - '0');
    return array->kind != 'f' || array->size > 1;
}

static bool parse_shape(const char *at, binary_array *array)
{
    if (*at++ != '(')
        return false;
    while (g_ascii_isdigit(*at) && array->axes < MOST_AXES) {
        char *end = NULL;
        array->shape[array->axes++] = g_ascii_strtoull(at, &end, 10);
        at = end + strspn(end, "L, ");
    }
    return *at == ')' && array->axes > 0;
}

static bool npy_open(reader *self, G_GNUC_UNUSED GBytes *sample, GError **error)
{
    input *in = self->in;
    size_t start = MAGIC_BYTES + VERSION_BYTES;
    if (!npy_recognises(in, NULL) || input_size(in) < start + sizeof(uint32_t) || in->start[MAGIC_BYTES] < 1 ||
        in->start[MAGIC_BYTES] > 3)
        return reader_error(self, NO_COLUMN, error, "this is not a .npy file of version 1, 2 or 3");
    uint32_t stored = 0;
    size_t length_bytes = in->start[MAGIC_BYTES] == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
    memcpy(&stored, in->start + start, length_bytes);
    size_t length = GUINT32_FROM_LE(stored);
    start += length_bytes;
    if (length <= LONGEST_HEADER && !input_need(in, start + length, error))
        return false;
    if (length > LONGEST_HEADER || input_size(in) < start + length)
        return reader_error(self, NO_COLUMN, error, "the header is damaged or cut short; get the file again");
    g_autofree char *header = g_strndup(in->start + start, length);
    in->start += start + length;

    const char *order = value_of(header, "fortran_order");
    binary_array array = {.is_column_major = g_str_has_prefix(order, "True")};
    if (!parse_type(value_of(header, "descr"), &array))
        return reader_error(
            self, NO_COLUMN, error,
            "the array does not hold plain numbers or text; save it with astype(float), or labels with astype(str)");
    if (!parse_shape(value_of(header, "shape"), &array) || !(array.is_column_major || g_str_has_prefix(order, "False")))
        return reader_error(self, NO_COLUMN, error, "the header gives no shape and order for an array with rows");
    if (binary_is_text(&array) && !self->options.holds_labels)
        return reader_error(self, NO_COLUMN, error,
                            "the array holds text, which only targets may; save the table as CSV");
    g_string_printf(self->notes, "%s%s", in->member ? in->member : ".npy", in->member ? " of an .npz" : "");
    return binary_open(self, &array, error);
}

const file_format npy_format = {"npy",          {"npz"},  TARGET_MUST_BE_NAMED, true,
                                npy_recognises, npy_open, binary_next,          g_free};
