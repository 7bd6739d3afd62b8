/* One layer of an input: it turns the bytes of the layer under it into its own. */
#ifndef DATASETS_READ_INPUT_DECODER_H
#define DATASETS_READ_INPUT_DECODER_H

#include "datasets/read/input/input.h"

typedef struct decoder {
    /* Sets `state`, which is closed even after a failure. */
    bool (*open)(input *in, GError **error);
    /* The number of bytes written: 0 at the end, and -1 on failure. */
    ssize_t (*read)(input *in, char *to, size_t size, GError **error);
    void (*close)(void *state);
} decoder;

extern const decoder gzip_decoder, bzip2_decoder, xz_decoder, zstd_decoder, zip_decoder, utf16_decoder;

/* Sets the error and returns -1. */
ssize_t decoder_damaged(const input *in, const char *cause, GError **error);
/* Ends a compressed file after its last stream, where only the zeros that fill a block may follow. Returns as `read`.
 */
ssize_t decoder_finish_padding(input *in, GError **error);

#endif
