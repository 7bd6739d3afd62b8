#include "common/error.h"
#include "datasets/read/input/input.h"

#include <string.h>

enum { SAMPLE_LINES = 16 };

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
