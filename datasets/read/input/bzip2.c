/* bzip2 does not go through libarchive, which takes a damaged later stream for the end of the file. */
#include "common/error.h"
#include "datasets/read/input/decoder.h"

#include <bzlib.h>

typedef struct {
    bz_stream stream;
    bool in_stream;
} bzip2_state;

static bool bzip2_open(input *in, G_GNUC_UNUSED GError **error)
{
    in->state = g_new0(bzip2_state, 1);
    return true;
}

static ssize_t bzip2_read(input *in, char *to, size_t size, GError **error)
{
    bzip2_state *state = in->state;
    bz_stream *stream = &state->stream;
    stream->next_out = to;
    stream->avail_out = (unsigned)size;
    while (stream->avail_out == size) {
        if (!input_need(in->under, 1, error))
            return -1;
        if (!state->in_stream && !*in->under->start)
            return decoder_finish_padding(in, error);
        if (!input_size(in->under))
            return decoder_damaged(in, "the bzip2 stream ends early", error);
        if (!state->in_stream && BZ2_bzDecompressInit(stream, 0, false) != BZ_OK) {
            input_error(error, "%s: there is no memory to read the file", in->name);
            return -1;
        }
        stream->next_in = in->under->start;
        stream->avail_in = (unsigned)input_size(in->under);
        int status = BZ2_bzDecompress(stream);
        in->under->start = stream->next_in;
        state->in_stream = status == BZ_OK;
        if (!state->in_stream)
            BZ2_bzDecompressEnd(stream);
        if (status != BZ_OK && status != BZ_STREAM_END)
            return decoder_damaged(in, "bad bzip2 data", error);
    }
    return (ssize_t)(size - stream->avail_out);
}

static void bzip2_close(void *opaque)
{
    bzip2_state *state = opaque;
    if (state->in_stream)
        BZ2_bzDecompressEnd(&state->stream);
    g_free(state);
}

const decoder bzip2_decoder = {bzip2_open, bzip2_read, bzip2_close};
