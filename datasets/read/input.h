/* The bytes of a file, decompressed and decoded, through a buffer. Every error starts with the file's name. */
#ifndef DATASETS_READ_INPUT_H
#define DATASETS_READ_INPUT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { LONGEST_LINE = 32 << 20 };

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
/* Small, so that short inputs cross their ends. */
enum { INPUT_BLOCK = 61, SAMPLE_BYTES = 512 };
#else
/* A block stays in cache between decoding and parsing. */
enum { INPUT_BLOCK = 128 << 10, SAMPLE_BYTES = 128 << 10 };
#endif

typedef enum { READ_FAILED, READ_OK, READ_END } read_result;

typedef struct input {
    char *name;
    char *start, *end;    /* the bytes not yet used, with a NUL after them */
    bool at_end;          /* nothing follows `end` */
    size_t line;          /* the number of lines given out */
    const char *line_end; /* the bytes that ended the last of them */

    /* The rest is for input.c and the decoders. */
    char *buffer;
    size_t capacity, produced;
    const struct decoder *decoder;
    void *state;
    struct input *under;
    char *member; /* of a zip archive */
} input;

/* Reads `bytes` if they are given, standard input if the path is "-", and otherwise the file. `member` names a file
 * in a zip archive; with NULL, the archive must hold only one. */
input *input_open(const char *path, GBytes *bytes, const char *member, GError **error);
/* Adds the names of the files in a zip archive to `names`, which frees them. Any other file, or a pipe, adds none. */
bool input_list_members(const char *path, GPtrArray *names, GError **error);
void input_free(input *in);

static inline size_t input_size(const input *in)
{
    return (size_t)(in->end - in->start);
}

/* Reads on until `count` bytes are at `start`, or the input has ended. */
bool input_need(input *in, size_t count, GError **error);
/* The next line, without its LF, CRLF or CR. It ends with NUL, may be changed, and lasts until the next call. */
read_result input_line(input *in, char **line, size_t *length, GError **error);
/* The next line that is neither empty nor a comment, from its first character that is not a blank. */
read_result input_content_line(input *in, char comment_mark, const char **at, GError **error);
/* A copy of the whole lines among the first few hundred kilobytes, which stay unread. */
GBytes *input_sample(input *in, GError **error);
/* Reads such a copy as it is. */
input *input_of_sample(GBytes *sample);

/* SHA-256 of the bytes as they are stored, for the caller to free. The input must have ended. */
char *input_digest(input *in);
/* Saves the time that it takes, where nobody will ask for it. */
void input_skip_digest(input *in);
/* Damage to a compressed file first shows as nonsense. If reading on finds such damage, that replaces the error. */
void input_blame_damage(input *in, GError **error);

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline const char *skip_blanks(const char *at)
{
    while (is_blank(*at))
        at++;
    return at;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(input, input_free)

/* One layer of an input: it turns the bytes of the layer under it into its own. */
typedef struct decoder {
    size_t state_size; /* `state` starts as so many zeros, and is closed even if `open` fails */
    bool (*open)(input *in, GError **error);
    /* The number of bytes written: 0 at the end, and -1 on failure. */
    ssize_t (*read)(input *in, char *to, size_t size, GError **error);
    void (*close)(void *state);
    int filter; /* libarchive's code for the compression, or 0 */
} decoder;

extern const decoder gzip_decoder, bzip2_decoder, xz_decoder, zstd_decoder, zip_decoder, utf16_decoder;

#endif
