/* Decompression, and UTF-16: the layers that can lie between a file and its text. */
#include "common/error.h"
#include "datasets/read/input.h"

#include <archive.h>
#include <archive_entry.h>
#include <bzlib.h>
#include <string.h>
#include <zlib.h>

static ssize_t decoder_damaged(const input *in, const char *cause, GError **error)
{
    input_error(error, "%s: the file is damaged or cut short (%s); get it again", in->name, cause);
    return -1;
}

/* Ends a compressed file after its last stream, where only the zeros that fill a block may follow. */
static ssize_t decoder_finish_padding(input *in, GError **error)
{
    for (input *under = in->under; input_size(under);) {
        if (*under->start++)
            return decoder_damaged(in, "more data follows a run of zeros", error);
        if (!input_need(under, 1, error))
            return -1;
    }
    return 0;
}

/* ---- gzip and bzip2, whose files may hold several streams. libarchive would leave gzip's checksum unchecked, and take
 * a damaged later bzip2 stream for the end of the file. ---- */

enum { GZIP_WINDOW = 16 + MAX_WBITS };

typedef struct {
    z_stream gzip;
    bz_stream bzip2;
    bool in_stream;
} streams_state;

/* Each step uses some of the bytes under it, and returns the number that it wrote, which may be 0, or else -1. */
static ssize_t gzip_step(input *in, char *to, size_t size, GError **error)
{
    streams_state *state = in->state;
    z_stream *stream = &state->gzip;
    stream->next_out = (Bytef *)to;
    stream->avail_out = (uInt)size;
    stream->next_in = (Bytef *)in->under->start;
    stream->avail_in = (uInt)input_size(in->under);
    int status = inflate(stream, Z_NO_FLUSH);
    in->under->start = (char *)stream->next_in;
    if (status != Z_OK && status != Z_STREAM_END)
        return decoder_damaged(in, stream->msg ? stream->msg : "bad gzip data", error);
    state->in_stream = status == Z_OK;
    if (!state->in_stream)
        inflateReset(stream);
    return (ssize_t)(size - stream->avail_out);
}

static ssize_t bzip2_step(input *in, char *to, size_t size, GError **error)
{
    streams_state *state = in->state;
    bz_stream *stream = &state->bzip2;
    if (!state->in_stream && BZ2_bzDecompressInit(stream, 0, false) != BZ_OK) {
        input_error(error, "%s: there is no memory to read the file", in->name);
        return -1;
    }
    stream->next_out = to;
    stream->avail_out = (unsigned)size;
    stream->next_in = in->under->start;
    stream->avail_in = (unsigned)input_size(in->under);
    int status = BZ2_bzDecompress(stream);
    in->under->start = stream->next_in;
    state->in_stream = status == BZ_OK;
    if (!state->in_stream)
        BZ2_bzDecompressEnd(stream);
    if (status != BZ_OK && status != BZ_STREAM_END)
        return decoder_damaged(in, "bad bzip2 data", error);
    return (ssize_t)(size - stream->avail_out);
}

static bool gzip_open(input *in, GError **error)
{
    streams_state *state = in->state;
    return inflateInit2(&state->gzip, GZIP_WINDOW) == Z_OK || input_error(error, "%s: zlib cannot start", in->name);
}

static ssize_t streams_read(input *in, char *to, size_t size, GError **error)
{
    const streams_state *state = in->state;
    bool is_gzip = in->decoder == &gzip_decoder;
    ssize_t count = 0;
    while (count == 0) {
        if (!input_need(in->under, 1, error))
            return -1;
        if (!state->in_stream && !*in->under->start)
            return decoder_finish_padding(in, error);
        if (!input_size(in->under))
            return decoder_damaged(in, is_gzip ? "the gzip stream ends early" : "the bzip2 stream ends early", error);
        count = is_gzip ? gzip_step(in, to, size, error) : bzip2_step(in, to, size, error);
    }
    return count;
}

/* Both libraries ignore a stream that was never started or has ended. */
static void streams_close(void *opaque)
{
    streams_state *state = opaque;
    inflateEnd(&state->gzip);
    BZ2_bzDecompressEnd(&state->bzip2);
}

const decoder gzip_decoder = {sizeof(streams_state), gzip_open, streams_read, streams_close};
const decoder bzip2_decoder = {sizeof(streams_state), NULL, streams_read, streams_close};

/* ---- xz, zstd, and one file of a zip archive ---- */

typedef struct {
    struct archive *archive;
    input *under;
    GError *failure; /* of the layer under */
    size_t supplied, last_block;
} archive_state;

static la_ssize_t supply(G_GNUC_UNUSED struct archive *archive, void *opaque, const void **bytes)
{
    archive_state *state = opaque;
    if (state->failure || !input_need(state->under, 1, &state->failure))
        return -1;
    size_t size = input_size(state->under);
    *bytes = state->under->start;
    state->under->start += size;
    state->supplied += size;
    state->last_block = size;
    return (la_ssize_t)size;
}

static ssize_t fail(input *in, GError **error)
{
    archive_state *state = in->state;
    const char *cause = archive_error_string(state->archive);
    if (!state->failure)
        return decoder_damaged(in, cause ? cause : "bad compressed data", error);
    g_propagate_error(error, g_error_copy(state->failure));
    return -1;
}

static const char *name_of(struct archive_entry *entry)
{
    return archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "";
}

/* Not a folder, nor the notes that macOS adds. */
static bool is_file(struct archive_entry *entry)
{
    return archive_entry_filetype(entry) != AE_IFDIR && !g_str_has_prefix(name_of(entry), "__MACOSX/");
}

static read_result next_file(input *in, const char **name, GError **error)
{
    archive_state *state = in->state;
    for (;;) {
        struct archive_entry *entry = NULL;
        int status = archive_read_next_header(state->archive, &entry);
        if (status == ARCHIVE_EOF)
            return READ_END;
        if (status < ARCHIVE_WARN) {
            fail(in, error);
            return READ_FAILED;
        }
        *name = name_of(entry);
        if (is_file(entry) && (!in->member || g_str_equal(*name, in->member)))
            return READ_OK;
    }
}

static bool archive_open(input *in, GError **error)
{
    archive_state *state = in->state;
    *state = (archive_state){archive_read_new(), in->under};
    int filter = in->decoder->filter;
    if (filter) {
        archive_read_support_format_raw(state->archive);
        archive_read_support_filter_by_code(state->archive, filter);
    } else {
        archive_read_support_format_zip_streamable(state->archive);
    }
    if (archive_read_open(state->archive, state, NULL, supply, NULL) != ARCHIVE_OK)
        return fail(in, error) >= 0;
    const char *name = "";
    read_result result = next_file(in, &name, error);
    if (result == READ_END)
        return input_error(error, "%s: the archive holds no %s", in->name, in->member ? in->member : "file");
    if (result == READ_OK && (g_str_has_suffix(name, ".xml") || strstr(name, ".rels") || g_str_equal(name, "mimetype")))
        return input_error(error, "%s: this is a spreadsheet's own format; save the sheet as CSV", in->name);
    if (result == READ_OK && g_str_has_suffix(name, "/data.pkl"))
        return input_error(error, "%s: this is a PyTorch file; save its arrays as .npz", in->name);
    /* libarchive passes on as plain bytes a file whose start it does not recognise. */
    if (result == READ_OK && archive_filter_code(state->archive, 0) != filter)
        return decoder_damaged(in, "a bad start", error) >= 0;
    return result == READ_OK;
}

/* The digest covers a zip's directory too. libarchive stops there, and would miss a second zip joined to the first. */
static bool read_rest(input *in, GError **error)
{
    enum { ZIP_FILE_MARK = 0x504b0304 };
    archive_state *state = in->state;
    input *under = in->under;
    under->start -= MIN(state->last_block, state->supplied - (size_t)archive_filter_bytes(state->archive, -1));
    for (uint32_t recent = 0;;) {
        for (; input_size(under); under->start++) {
            recent = recent << 8 | (unsigned char)*under->start;
            if (recent == ZIP_FILE_MARK)
                return input_error(error, "%s: several archives are joined here; unpack each and join their contents",
                                   in->name);
        }
        if (under->at_end)
            return true;
        if (!input_need(under, 1, error))
            return false;
    }
}

static ssize_t archive_read(input *in, char *to, size_t size, GError **error)
{
    archive_state *state = in->state;
    la_ssize_t count = archive_read_data(state->archive, to, size);
    if (count != 0)
        return count > 0 ? count : fail(in, error);
    const char *name = "";
    read_result result = next_file(in, &name, error);
    if (result == READ_OK)
        input_error(error, "%s: the archive holds more than one file; unpack it and name the one to read", in->name);
    return result == READ_END && read_rest(in, error) ? 0 : -1;
}

static void archive_close(void *opaque)
{
    archive_state *state = opaque;
    archive_read_free(state->archive);
    g_clear_error(&state->failure);
}

const decoder zip_decoder = {sizeof(archive_state), archive_open, archive_read, archive_close};
const decoder xz_decoder = {sizeof(archive_state), archive_open, archive_read, archive_close, ARCHIVE_FILTER_XZ};
const decoder zstd_decoder = {sizeof(archive_state), archive_open, archive_read, archive_close, ARCHIVE_FILTER_ZSTD};

bool input_list_members(const char *path, GPtrArray *names, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    struct archive *archive = archive_read_new();
    archive_read_support_format_zip(archive);
    struct archive_entry *entry = NULL;
    int status = archive_read_open_filename(archive, path, INPUT_BLOCK);
    while (status >= ARCHIVE_WARN && status != ARCHIVE_EOF) {
        status = archive_read_next_header(archive, &entry);
        if (status >= ARCHIVE_WARN && status != ARCHIVE_EOF && is_file(entry))
            g_ptr_array_add(names, g_strdup(name_of(entry)));
    }
    archive_read_free(archive);
    return status == ARCHIVE_EOF || !names->len ||
           input_error(error, "%s: the archive is damaged or cut short; get it again", path);
}

/* ---- UTF-16 with a byte-order mark, as Excel's "Unicode text" and PowerShell write it ---- */

enum { LONGEST_CHARACTER = 4 };

static bool utf16_open(input *in, GError **error)
{
    GIConv *converter = in->state;
    *converter = g_iconv_open("UTF-8", "UTF-16");
    return (intptr_t)*converter != -1 ||
           input_error(error, "%s: this system cannot read UTF-16; save the file as UTF-8", in->name);
}

static ssize_t utf16_read(input *in, char *to, size_t size, GError **error)
{
    gsize room = size;
    while (room == size) {
        if (!input_need(in->under, LONGEST_CHARACTER, error))
            return -1;
        gsize before = input_size(in->under), left = before;
        if (!before)
            return 0;
        g_iconv(*(GIConv *)in->state, &in->under->start, &left, &to, &room);
        if (left == before)
            return decoder_damaged(in, "it is not the UTF-16 that its first bytes declare", error);
    }
    return (ssize_t)(size - room);
}

static void utf16_close(void *state)
{
    GIConv *converter = state;
    if ((intptr_t)*converter != -1)
        g_iconv_close(*converter);
}

const decoder utf16_decoder = {sizeof(GIConv), utf16_open, utf16_read, utf16_close};
