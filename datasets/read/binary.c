/* .npy and IDX: a shape, and then its elements. The first axis counts rows and the others are flattened. */
#include "common/error.h"
#include "datasets/read/reader.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

enum { MOST_AXES = 32 };

typedef struct {
    char kind; /* NumPy's letters: f, i or u, or for text S (bytes) or U (UTF-32) */
    size_t size;
    bool is_big_endian, is_column_major;
    size_t shape[MOST_AXES], axes;
} binary_array;

static inline bool binary_is_text(const binary_array *array)
{
    return array->kind == 'S' || array->kind == 'U';
}

/* The input must stand at the first element. */
static bool binary_open(reader *self, const binary_array *array, GError **error)
{
    self->state = g_memdup2(array, sizeof *array);
    size_t width = 1;
    for (size_t i = 1; i < array->axes; i++)
        width = MIN(width * MIN(array->shape[i], MOST_COLUMNS + 1), MOST_COLUMNS + 1);
    if (!reader_set_width(self, width, error))
        return false;
    for (size_t j = 0; j < width && binary_is_text(array); j++)
        self->columns[j] = (reader_column){.kind = COLUMN_TEXT, .is_declared = true};
    double bytes = (double)array->shape[0] * (double)width * (double)array->size;
    size_t limit = MIN(self->options.memory_limit, SIZE_MAX / 2);
    if (bytes > (double)limit)
        return refuse_too_large(self->in->name, bytes, limit, error);
    if (!array->is_column_major)
        return true;
    if (array->axes > 2)
        return reader_error(self, NO_COLUMN, error, "Fortran order is read for two axes only; save it in C order");
    /* Each row is spread over the whole file. */
    if (!input_need(self->in, (size_t)bytes + 1, error))
        return false;
    return input_size(self->in) == (size_t)bytes ||
           reader_error(self, NO_COLUMN, error,
                        "the file's size does not match its header; it is damaged or cut short");
}

static double from_half(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double size = exponent == 31 ? (fraction > 0 ? NAN : INFINITY)
                  : exponent     ? ldexp(fraction + 1024, exponent - 25)
                                 : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

static inline double convert(const char *at, size_t size, const binary_array *array)
{
    uint64_t bits = 0;
    memcpy(&bits, at, size);
    unsigned unused = (unsigned)(64 - 8 * size);
    bits = array->is_big_endian ? GUINT64_FROM_BE(bits) >> unused : bits;
    if (array->kind != 'f')
        return array->kind == 'u' ? (double)bits : (double)((int64_t)(bits << unused) >> unused);
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } number = {bits};
    return size == 8 ? number.wide : size == 4 ? number.narrow : from_half(bits);
}

static char *digits_of(const char *at, const binary_array *array)
{
    uint64_t bits;
    memcpy(&bits, at, sizeof bits);
    bits = array->is_big_endian ? GUINT64_FROM_BE(bits) : bits;
    return array->kind == 'u' ? g_strdup_printf("%" PRIu64, bits) : g_strdup_printf("%" PRId64, (int64_t)bits);
}

/* Only a file of labels may hold text, so there is one column. NULs fill an element after its text. */
static bool take_text(reader *self, const char *at, GError **error)
{
    const binary_array *array = self->state;
    const char *encoding = array->is_big_endian ? "UTF-32BE" : "UTF-32LE";
    g_autofree char *text = array->kind == 'S'
                                ? g_strndup(at, array->size)
                                : g_convert(at, (gssize)array->size, "UTF-8", encoding, NULL, NULL, NULL);
    return text ? reader_take_field(self, 0, text, strlen(text), error)
                : reader_error(self, NO_COLUMN, error, "the text is damaged; get the file again");
}

/* Takes a row of native floats at once, if all are finite. That is the usual row of a large file. */
static bool take_quickly(const binary_array *array, const char *at, size_t count, double *restrict values)
{
    if (array->kind != 'f' || array->is_big_endian || array->size < sizeof(float))
        return false;
    if (array->size == sizeof(double))
        memcpy(values, at, count * sizeof(double));
    for (size_t j = 0; array->size == sizeof(float) && j < count; j++) {
        float value;
        memcpy(&value, at + j * sizeof value, sizeof value);
        values[j] = value;
    }
    /* Zero times an infinity or a NaN is NaN. */
    double zero = 0;
    for (size_t j = 0; j < count; j++)
        zero += values[j] * 0;
    return !isnan(zero);
}

static bool take_elements(reader *self, const char *at, size_t stride, GError **error)
{
    const binary_array *array = self->state;
    if (binary_is_text(array))
        return take_text(self, at, error);
    for (size_t j = 0; j < self->width; j++, at += stride) {
        /* Constant sizes let the compiler make each case one load. */
        double value = self->fields[j] = array->size == 8   ? convert(at, 8, array)
                                         : array->size == 4 ? convert(at, 4, array)
                                         : array->size == 2 ? convert(at, 2, array)
                                                            : convert(at, 1, array);
        if (array->kind != 'f' && is_large(value) && self->columns[j].is_target)
            self->large_target = digits_of(at, array);
        if (isfinite(value) || self->columns[j].kind == COLUMN_UNUSED)
            continue;
        if (isinf(value))
            return reader_error(self, j, error, "the value is infinite; correct it or remove the row");
        if (!reader_take_missing(self, j, "NaN", error))
            return false;
    }
    return true;
}

static read_result binary_next(reader *self, raw_row *row, GError **error)
{
    const binary_array *array = self->state;
    input *in = self->in;
    size_t rows = array->shape[0], size = self->width * array->size;
    bool is_past_end = self->rows > rows;
    *row = (raw_row){self->fields, self->width};
    if (array->is_column_major && is_past_end)
        return READ_END;
    if (array->is_column_major) {
        const char *first = in->start + (self->rows - 1) * array->size;
        return take_elements(self, first, rows * array->size, error) ? READ_OK : READ_FAILED;
    }

    if (!input_need(in, size, error))
        return READ_FAILED;
    if (is_past_end && !input_size(in))
        return READ_END;
    if (is_past_end || input_size(in) < size) {
        reader_error(self, NO_COLUMN, error, "the file %s the %zu rows that its header gives; get it again",
                     is_past_end ? "goes on after" : "is cut short before", rows);
        return READ_FAILED;
    }
    const char *at = in->start;
    in->start += size;
    if (take_quickly(array, at, self->width, self->fields))
        return READ_OK;
    if (array->kind != 'u' || array->size != 1)
        return take_elements(self, at, array->size, error) ? READ_OK : READ_FAILED;
    *row = (raw_row){at, self->width, true};
    return READ_OK;
}

/* ---- NumPy's .npy: a magic string, a version, the length of a Python dictionary, the dictionary, the elements ---- */

enum { NPY_MAGIC_BYTES = 6, VERSION_BYTES = 2, LONGEST_HEADER = 1 << 16 };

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

static bool parse_type(const char *at, binary_array *array)
{
    array->is_big_endian = at[0] == '>';
    /* <U12 is text of up to 12 characters. */
    if (*at && (at[1] == 'U' || at[1] == 'S')) {
        size_t length = g_ascii_strtoull(at + 2, NULL, 10);
        array->kind = at[1];
        array->size = length * (at[1] == 'U' ? sizeof(gunichar) : 1);
        return length > 0 && length <= LONGEST_HEADER;
    }
    if (strnlen(at, 4) < 4 || !strchr("<>|", at[0]) || !strchr("fiub", at[1]) || !strchr("1248", at[2]) ||
        !strchr("'\"", at[3]))
        return false;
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
    size_t start = NPY_MAGIC_BYTES + VERSION_BYTES;
    if (!npy_recognises(in, NULL) || input_size(in) < start + sizeof(uint32_t) || in->start[NPY_MAGIC_BYTES] < 1 ||
        in->start[NPY_MAGIC_BYTES] > 3)
        return reader_error(self, NO_COLUMN, error, "this is not a .npy file of version 1, 2 or 3");
    size_t length = 0;
    size_t length_bytes = in->start[NPY_MAGIC_BYTES] == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
    memcpy(&length, in->start + start, length_bytes);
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

const file_format npy_format = {"npy", {"npz"}, TARGET_MUST_BE_NAMED, true, npy_recognises, npy_open, binary_next};

/* ---- IDX, the format of MNIST: two zero bytes, a type, the number of axes, and big-endian sizes and elements ---- */

enum { IDX_MAGIC_BYTES = 4, FIRST_TYPE = 8 };

static const binary_array types[] = {{'u', 1}, {'i', 1}, {0}, {'i', 2}, {'i', 4}, {'f', 4}, {'f', 8}};

static bool idx_recognises(const input *in, G_GNUC_UNUSED GBytes *sample)
{
    const uint8_t *magic = (const uint8_t *)in->start;
    return input_size(in) >= IDX_MAGIC_BYTES && !magic[0] && !magic[1] && magic[2] >= FIRST_TYPE &&
           magic[2] < FIRST_TYPE + G_N_ELEMENTS(types) && types[magic[2] - FIRST_TYPE].kind && magic[3] >= 1 &&
           magic[3] <= MOST_AXES;
}

static bool idx_open(reader *self, G_GNUC_UNUSED GBytes *sample, GError **error)
{
    input *in = self->in;
    if (!idx_recognises(in, NULL))
        return reader_error(self, NO_COLUMN, error, "this is not an IDX file; check `format`");
    binary_array array = types[in->start[2] - FIRST_TYPE];
    array.is_big_endian = true;
    array.axes = (uint8_t)in->start[3];
    size_t header = IDX_MAGIC_BYTES + array.axes * sizeof(uint32_t);
    if (!input_need(in, header, error))
        return false;
    if (input_size(in) < header)
        return reader_error(self, NO_COLUMN, error, "the file is cut short in its header; get it again");
    for (size_t i = 0; i < array.axes; i++) {
        uint32_t size;
        memcpy(&size, in->start + IDX_MAGIC_BYTES + i * sizeof size, sizeof size);
        array.shape[i] = GUINT32_FROM_BE(size);
    }
    in->start += header;
    g_string_assign(self->notes, "IDX");
    return binary_open(self, &array, error);
}

const file_format idx_format = {"idx", {NULL}, TARGET_IS_ABSENT, true, idx_recognises, idx_open, binary_next};
