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

/* ---- gzip, through zlib, since libarchive leaves its checksum unchecked ---- */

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

/* ---- bzip2, through libbz2, since libarchive takes a damaged later stream for the end of the file ---- */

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

static struct archive *archive_new(input *in)
{
    archive_state *state = in->state = g_new(archive_state, 1);
    *state = (archive_state){archive_read_new(), in->under};
    return state->archive;
}

static bool archive_start(input *in, GError **error)
{
    archive_state *state = in->state;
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
    return result == READ_OK;
}

static bool zip_open(input *in, GError **error)
{
    archive_read_support_format_zip_streamable(archive_new(in));
    return archive_start(in, error);
}

/* libarchive passes on as plain bytes a file whose start it does not recognise. */
static bool filter_open(input *in, int filter, GError **error)
{
    struct archive *archive = archive_new(in);
    archive_read_support_format_raw(archive);
    archive_read_support_filter_by_code(archive, filter);
    return archive_start(in, error) &&
           (archive_filter_code(archive, 0) == filter || decoder_damaged(in, "a bad start", error) >= 0);
}

static bool xz_open(input *in, GError **error)
{
    return filter_open(in, ARCHIVE_FILTER_XZ, error);
}

static bool zstd_open(input *in, GError **error)
{
    return filter_open(in, ARCHIVE_FILTER_ZSTD, error);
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
    g_free(state);
}

const decoder zip_decoder = {zip_open, archive_read, archive_close};
const decoder xz_decoder = {xz_open, archive_read, archive_close};
const decoder zstd_decoder = {zstd_open, archive_read, archive_close};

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
    GIConv converter = g_iconv_open("UTF-8", "UTF-16");
    in->state = (intptr_t)converter == -1 ? NULL : converter;
    return in->state || input_error(error, "%s: this system cannot read UTF-16; save the file as UTF-8", in->name);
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
        g_iconv(in->state, &in->under->start, &left, &to, &room);
        if (left == before)
            return decoder_damaged(in, "it is not the UTF-16 that its first bytes declare", error);
    }
    return (ssize_t)(size - room);
}

static void utf16_close(void *state)
{
    g_iconv_close(state);
}

const decoder utf16_decoder = {utf16_open, utf16_read, utf16_close};
