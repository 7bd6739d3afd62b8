/* gzip does not go through libarchive, which leaves its checksum unchecked. */
#include "common/error.h"
#include "datasets/read/input/decoder.h"

#include <zlib.h>

enum { GZIP_WINDOW = 16 + MAX_WBITS };

typedef struct {
    z_stream stream;
    bool in_member;
} gzip_state;

static bool gzip_open(input *in, GError **error)
{
    gzip_state *state = in->state = g_new0(gzip_state, 1);
    return inflateInit2(&state->stream, GZIP_WINDOW) == Z_OK || input_error(error, "%s: zlib cannot start", in->name);
}

static ssize_t gzip_read(input *in, char *to, size_t size, GError **error)
{
    gzip_state *state = in->state;
    z_stream *stream = &state->stream;
    stream->next_out = (Bytef *)to;
    stream->avail_out = (uInt)size;
    while (stream->avail_out == size) {
        if (!input_need(in->under, 1, error))
            return -1;
        if (!state->in_member && !*in->under->start)
            return decoder_finish_padding(in, error);
        if (!input_size(in->under))
            return decoder_damaged(in, "the gzip stream ends early", error);
        stream->next_in = (Bytef *)in->under->start;
        stream->avail_in = (uInt)input_size(in->under);
        int status = inflate(stream, Z_NO_FLUSH);
        in->under->start = (char *)stream->next_in;
        if (status != Z_OK && status != Z_STREAM_END)
            return decoder_damaged(in, stream->msg ? stream->msg : "bad gzip data", error);
        state->in_member = status == Z_OK;
        if (!state->in_member)
            inflateReset(stream);
    }
    return (ssize_t)(size - stream->avail_out);
}

static void gzip_close(void *state)
{
    inflateEnd(&((gzip_state *)state)->stream);
    g_free(state);
}

const decoder gzip_decoder = {gzip_open, gzip_read, gzip_close};
