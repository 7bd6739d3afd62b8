#include "datasets/read/formats/binary.h"
#include "common/error.h"
#include "datasets/prepare/source.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

bool binary_open(reader *self, const binary_array *array, GError **error)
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
        return source_too_large(self->in->name, bytes, limit, error);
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
    bits = array->is_big_endian ? GUINT64_FROM_BE(bits) >> unused : GUINT64_FROM_LE(bits);
    if (array->kind != 'f')
        return array->kind == 'u' ? (double)bits : (double)((int64_t)(bits << unused) >> unused);
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    return size == 8 ? wide.value : size == 4 ? narrow.value : from_half(bits);
}

static char *digits_of(const char *at, const binary_array *array)
{
    uint64_t bits;
    memcpy(&bits, at, sizeof bits);
    bits = array->is_big_endian ? GUINT64_FROM_BE(bits) : GUINT64_FROM_LE(bits);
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
    return text ? reader_take_cell(self, 0, text, strlen(text), error)
                : reader_error(self, NO_COLUMN, error, "the text is damaged; get the file again");
}

static bool take_elements(reader *self, const char *at, size_t stride, GError **error)
{
    const binary_array *array = self->state;
    if (binary_is_text(array))
        return take_text(self, at, error);
    for (size_t j = 0; j < self->width; j++, at += stride) {
        /* Constant sizes let the compiler make each case one load. */
        double value = self->cells[j] = array->size == 8   ? convert(at, 8, array)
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

read_result binary_next(reader *self, raw_row *row, GError **error)
{
    const binary_array *array = self->state;
    input *in = self->in;
    size_t rows = array->shape[0], size = self->width * array->size;
    bool is_past_end = self->rows > rows;
    *row = (raw_row){self->cells, self->width};
    if (array->is_column_major && is_past_end)
        return READ_END;
    if (array->is_column_major)
        return take_elements(self, in->start + (self->rows - 1) * array->size, rows * array->size, error) ? READ_OK
                                                                                                          : READ_FAILED;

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
    if (array->kind != 'u' || array->size != 1)
        return take_elements(self, at, array->size, error) ? READ_OK : READ_FAILED;
    *row = (raw_row){at, self->width, true};
    return READ_OK;
}
