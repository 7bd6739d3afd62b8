#include "datasets/read/input.h"
#include "common/digest.h"
#include "common/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    LONGEST_MAGIC = 6,
    SAMPLE_LINES = 16,
    /* Real tables compress by less than 100; gzip reaches 1000 on a bomb, and the others far more. */
    MOST_EXPANSION = 300,
    EXPANSION_IGNORED = 32 << 20,
};

typedef struct {
    int descriptor;
    GBytes *bytes;
    struct sha256_ctx hash;
    bool skips_digest;
} stored_state;

static ssize_t stored_read(input *in, char *to, size_t size, GError **error)
{
    stored_state *state = in->state;
    ssize_t count = 0;
    if (state->bytes) {
        count = (ssize_t)MIN(size, g_bytes_get_size(state->bytes) - in->produced);
        if (count)
            memcpy(to, (const char *)g_bytes_get_data(state->bytes, NULL) + in->produced, (size_t)count);
    } else {
        while ((count = read(state->descriptor, to, size)) < 0 && errno == EINTR)
            continue;
    }
    if (count < 0)
        input_error(error, "%s: cannot read the file: %s", in->name, g_strerror(errno));
    else if (!state->skips_digest)
        sha256_update(&state->hash, (size_t)count, (const uint8_t *)to);
    return count;
}

static void stored_close(void *opaque)
{
    stored_state *state = opaque;
    if (state->bytes)
        g_bytes_unref(state->bytes);
    else
        close(state->descriptor);
}

static const decoder stored_decoder = {sizeof(stored_state), NULL, stored_read, stored_close};

static input *input_new(const char *name, const decoder *layer, input *under)
{
    input *in = g_new(input, 1);
    char *buffer = g_malloc0(1);
    *in = (input){g_strdup(name), buffer, buffer, .buffer = buffer, .decoder = layer, .under = under};
    in->state = g_malloc0(layer->state_size);
    return in;
}

static input *stored_new(const char *name, int descriptor, GBytes *bytes)
{
    input *in = input_new(name, &stored_decoder, NULL);
    stored_state *state = in->state;
    *state = (stored_state){descriptor, bytes ? g_bytes_ref(bytes) : NULL};
    sha256_init(&state->hash);
    return in;
}

input *input_of_sample(GBytes *sample)
{
    return stored_new("sample", -1, sample);
}

void input_free(input *in)
{
    if (!in)
        return;
    in->decoder->close(in->state);
    g_free(in->state);
    input_free(in->under);
    g_free(in->buffer);
    g_free(in->name);
    g_free(in->member);
    g_free(in);
}

#define MAGIC(text) text, sizeof(text) - 1

/* In the order in which layers can lie on one another. */
static const struct {
    const char *magic;
    size_t length;
    const decoder *layer;
    size_t at;
} layers[] = {
    {MAGIC("PK\3\4"), &zip_decoder},
    {MAGIC("\x1f\x8b"), &gzip_decoder},
    {MAGIC("BZh"), &bzip2_decoder},
    {MAGIC("\xfd"
           "7zXZ\0"),
     &xz_decoder},
    {MAGIC("\x28\xb5\x2f\xfd"), &zstd_decoder},
    {MAGIC("\x2a\x4d\x18"), &zstd_decoder, 1}, /* a skippable frame, as pzstd starts with */
    {MAGIC("\xff\xfe"), &utf16_decoder},
    {MAGIC("\xfe\xff"), &utf16_decoder},
    {MAGIC("\xef\xbb\xbf"), NULL},
};

input *input_open(const char *path, GBytes *bytes, const char *member, GError **error)
{
    bool is_standard = !bytes && g_str_equal(path, "-");
    int descriptor = bytes ? 0 : is_standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        input_error(error, "%s: cannot open the file: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autoptr(input) in = stored_new(is_standard ? "standard input" : path, descriptor, bytes);
    for (size_t i = 0; i < G_N_ELEMENTS(layers); i++) {
        if (!input_need(in, LONGEST_MAGIC, error))
            return NULL;
        if (input_size(in) < layers[i].at + layers[i].length ||
            memcmp(in->start + layers[i].at, layers[i].magic, layers[i].length) != 0)
            continue;
        if (!layers[i].layer) {
            in->start += layers[i].length;
            continue;
        }
        in = input_new(in->name, layers[i].layer, in);
        if (layers[i].layer == &zip_decoder)
            in->member = g_strdup(g_steal_pointer(&member));
        if (in->decoder->open && !in->decoder->open(in, error))
            return NULL;
    }
    if (member) {
        input_error(error, "%s: this is not an .npz file, so it has no arrays to name", in->name);
        return NULL;
    }
    return g_steal_pointer(&in);
}

static input *stored_layer(input *in)
{
    while (in->under)
        in = in->under;
    return in;
}

/* Moves the unread bytes to the front, and leaves room for a block after them. */
static bool make_room(input *in, GError **error)
{
    size_t size = input_size(in);
    if (in->start != in->buffer)
        memmove(in->buffer, in->start, size + 1);
    if (size + INPUT_BLOCK > in->capacity) {
        char *larger = g_try_realloc(in->buffer, 2 * size + INPUT_BLOCK + 1);
        if (larger) {
            in->buffer = larger;
            in->capacity = 2 * size + INPUT_BLOCK;
        }
    }
    in->start = in->buffer;
    in->end = in->buffer + size;
    return size + INPUT_BLOCK <= in->capacity ||
           input_error(error, "%s: there is no memory to read the file", in->name);
}

bool input_need(input *in, size_t count, GError **error)
{
    while (input_size(in) < count && !in->at_end) {
        ssize_t got = make_room(in, error) ? in->decoder->read(in, in->end, INPUT_BLOCK, error) : -1;
        in->at_end = got <= 0;
        in->end += MAX(got, 0);
        *in->end = '\0';
        if (got < 0)
            return false;
        in->produced += (size_t)got;
        if (in->produced > EXPANSION_IGNORED && in->produced / MOST_EXPANSION > stored_layer(in)->produced)
            return input_error(error,
                               "%s: the file expands past the limit of %d times its size, as a compression bomb does; "
                               "if it is real data, decompress it first",
                               in->name, MOST_EXPANSION);
    }
    return true;
}

char *input_digest(input *in)
{
    stored_state *state = stored_layer(in)->state;
    return digest_finish(&state->hash);
}

void input_skip_digest(input *in)
{
    ((stored_state *)stored_layer(in)->state)->skips_digest = true;
}

void input_blame_damage(input *in, GError **error)
{
    g_autoptr(GError) damage = NULL;
    size_t last = in->produced + EXPANSION_IGNORED;
    while (in->under && !in->at_end && in->produced < last && !damage) {
        in->start = in->end;
        input_need(in, 1, &damage);
    }
    if (damage) {
        g_clear_error(error);
        g_propagate_error(error, g_steal_pointer(&damage));
    }
}

read_result input_line(input *in, char **line, size_t *length, GError **error)
{
    size_t size = strcspn(in->start, "\r\n");
    /* One byte past the line's end must be in sight, to tell CRLF from CR. */
    while (size + 1 >= input_size(in) && !in->at_end && size <= LONGEST_LINE) {
        if (!input_need(in, size + 2, error))
            return READ_FAILED;
        size += strcspn(in->start + size, "\r\n");
    }
    if (in->start == in->end)
        return READ_END;
    in->line++;
    char *stop = in->start + size;
    if (size > LONGEST_LINE) {
        input_error(error, "%s:%zu: the line is longer than the limit of %d MiB", in->name, in->line,
                    LONGEST_LINE >> 20);
        return READ_FAILED;
    }
    if (!*stop && stop != in->end) {
        input_error(error, "%s:%zu: the line holds a NUL byte; save the table as UTF-8 text", in->name, in->line);
        return READ_FAILED;
    }
    bool is_pair = stop[0] == '\r' && stop[1] == '\n';
    in->line_end = is_pair ? "\r\n" : *stop == '\r' ? "\r" : "\n";
    *line = in->start;
    *length = size;
    in->start = stop + (stop != in->end) + is_pair;
    *stop = '\0';
    return READ_OK;
}

read_result input_content_line(input *in, char comment_mark, const char **at, GError **error)
{
    char *line = NULL;
    size_t length = 0;
    read_result result;
    while ((result = input_line(in, &line, &length, error)) == READ_OK) {
        *at = skip_blanks(line);
        if (**at && **at != comment_mark)
            break;
    }
    return result;
}

GBytes *input_sample(input *in, GError **error)
{
    /* The sample depends on the text alone, not on how much of it each read happened to bring. */
    for (size_t size = SAMPLE_BYTES;; size *= 4) {
        if (!input_need(in, size + 1, error))
            return NULL;
        if (input_size(in) <= size)
            return g_bytes_new(in->start, input_size(in));
        size_t lines = 0, whole = 0;
        for (size_t i = 1; i < size; i++) {
            if ((in->start[i] == '\n' || in->start[i] == '\r') && in->start[i - 1] != '\n' &&
                in->start[i - 1] != '\r') {
                lines++;
                whole = i;
            }
        }
        if (lines >= SAMPLE_LINES || size >= LONGEST_LINE || memchr(in->start, '\0', size))
            return g_bytes_new(in->start, whole);
    }
}
