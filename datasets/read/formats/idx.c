/* IDX, the format of MNIST: two zero bytes, a type, the number of axes, and big-endian sizes and elements. */
#include "datasets/read/formats/binary.h"

#include <string.h>

enum { MAGIC_BYTES = 4, FIRST_TYPE = 8 };

static const binary_array types[] = {{'u', 1}, {'i', 1}, {0}, {'i', 2}, {'i', 4}, {'f', 4}, {'f', 8}};

static bool idx_recognises(const input *in, G_GNUC_UNUSED GBytes *sample)
{
    const uint8_t *magic = (const uint8_t *)in->start;
    return input_size(in) >= MAGIC_BYTES && !magic[0] && !magic[1] && magic[2] >= FIRST_TYPE &&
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
    size_t header = MAGIC_BYTES + array.axes * sizeof(uint32_t);
    if (!input_need(in, header, error))
        return false;
    if (input_size(in) < header)
        return reader_error(self, NO_COLUMN, error, "the file is cut short in its header; get it again");
    for (size_t i = 0; i < array.axes; i++) {
        uint32_t size;
        memcpy(&size, in->start + MAGIC_BYTES + i * sizeof size, sizeof size);
        array.shape[i] = GUINT32_FROM_BE(size);
    }
    in->start += header;
    g_string_assign(self->notes, "IDX");
    return binary_open(self, &array, error);
}

const file_format idx_format = {"idx", {NULL}, TARGET_IS_ABSENT, true, idx_recognises, idx_open, binary_next, g_free};
