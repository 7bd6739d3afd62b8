#include "datasets/read/splitter.h"
#include "common/error.h"
#include "datasets/read/layout.h"

#include <string.h>

static int is_padding_between_tabs(unsigned char c)
{
    return c == ' ';
}

static int is_no_padding(G_GNUC_UNUSED unsigned char c)
{
    return false;
}

void splitter_init(splitter *self, input *in, char separator)
{
    *self = (splitter){in, separator, .unquoted = g_string_new(NULL)};
    csv_init(&self->parser, CSV_EMPTY_IS_NULL);
    csv_set_delim(&self->parser, (unsigned char)separator);
    if (is_blank(separator))
        csv_set_space_func(&self->parser, separator == ' ' ? is_no_padding : is_padding_between_tabs);
}

void splitter_clear(splitter *self)
{
    csv_free(&self->parser);
    g_string_free(self->unquoted, true);
    g_free(self->fields);
}

static inline void add_field(splitter *self, char *start, char *end)
{
    if (self->count == self->capacity) {
        if (self->count > MOST_COLUMNS)
            return;
        self->capacity = MIN(2 * self->capacity + 16, MOST_COLUMNS + 1);
        self->fields = g_renew(field, self->fields, self->capacity);
    }
    while (start < end && is_blank(*start))
        start++;
    while (start < end && is_blank(end[-1]))
        end--;
    *end = '\0';
    self->fields[self->count++] = (field){start, (size_t)(end - start)};
    if (start < end)
        self->filled = self->count;
}

static void split_plain(splitter *self, char *at, const char *end)
{
    char separator = self->separator, other = (char)(separator == ' ' ? '\t' : separator);
    for (; at <= end; at++) {
        char *start = at;
        while (at < end && *at != separator && *at != other)
            at++;
        if (at > start || separator != ' ')
            add_field(self, start, at);
    }
}

static void keep_field(void *text, size_t length, void *opaque)
{
    splitter *self = opaque;
    /* libcsv gives NULL for an empty field without quotes, which between spaces is only more space. */
    if (!text && self->separator == ' ')
        return;
    g_string_append_len(self->unquoted, text ? text : "", (gssize)length);
    g_string_append_c(self->unquoted, '\0');
}

static void end_row(G_GNUC_UNUSED int terminator, void *opaque)
{
    ((splitter *)opaque)->has_ended = true;
}

static bool split_quoted(splitter *self, char *line, size_t length, GError **error)
{
    g_string_truncate(self->unquoted, 0);
    self->has_ended = false;
    for (size_t total = 0;;) {
        if (self->separator == ' ')
            g_strdelimit(line, "\t", ' ');
        const char *line_end = self->in->line_end;
        csv_parse(&self->parser, line, length, keep_field, end_row, self);
        csv_parse(&self->parser, line_end, strlen(line_end), keep_field, end_row, self);
        if (self->has_ended)
            break;
        total += length + 1;
        read_result result = total > LONGEST_LINE ? READ_END : input_line(self->in, &line, &length, error);
        if (result == READ_END)
            input_error(error, "%s:%zu: a quote that opens here is never closed; close it, or double it if it is text",
                        self->in->name, self->line);
        if (result != READ_OK)
            return false;
    }
    for (char *at = self->unquoted->str, *end = NULL; at < self->unquoted->str + self->unquoted->len; at = end + 1)
        add_field(self, at, end = at + strlen(at));
    return true;
}

bool splitter_split(splitter *self, char *line, size_t length, GError **error)
{
    self->count = self->filled = 0;
    self->line = self->in->line;
    self->is_comment = line[0] == '#' && (line[1] == ' ' || !line[1]);
    if (self->is_comment)
        split_plain(self, line + 1, line + length);
    else if (memchr(line, '"', length))
        return split_quoted(self, line, length, error);
    else
        split_plain(self, line, line + length);
    return true;
}
