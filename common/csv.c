#include "common/csv.h"

#include "common/error.h"
#include "common/number.h"

#include <csv.h>
#include <math.h>
#include <string.h>

static bool looks_like_formula(const char *text)
{
    /* Apostrophes before it count too, so that removing one always gives the original back. */
    text += strspn(text, "'");
    return *text && strchr("=+-@\t\r", *text);
}

void csv_append_text(GString *out, const char *text)
{
    bool quoted = strpbrk(text, ",\"\r\n") != NULL;
    if (quoted)
        g_string_append_c(out, '"');
    if (looks_like_formula(text))
        g_string_append_c(out, '\'');
    for (const char *at = text; *at; at++) {
        if (*at == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *at);
    }
    if (quoted)
        g_string_append_c(out, '"');
}

const char *csv_original_text(const char *field)
{
    return field[0] == '\'' && looks_like_formula(field) ? field + 1 : field;
}

void csv_append_number(GString *out, double value)
{
    if (!isnan(value))
        number_append(out, value);
}

#define CURE "; run the sweep again to rewrite the file"

typedef struct {
    csv_row row;
    size_t count, required;
    csv_visitor visit;
    void *context;
    GError *error;

    bool has_header;
    GArray *wanted; /* for each column of the file, its place in `names`, or `count` */
    size_t *starts; /* for each name, where its field starts in `text` */
    GString *text;  /* the row's fields, each ending with a zero byte; the first is empty */
    size_t field, line;
} scanner;

static void take_heading(scanner *scan, const char *name)
{
    size_t place = 0;
    while (place < scan->count && !g_str_equal(scan->row.names[place], name))
        place++;
    g_array_append_val(scan->wanted, place);
    if (place < scan->count && scan->starts[place]++)
        input_error(&scan->error, "%s:%zu: the column \"%s\" appears twice" CURE, scan->row.file, scan->line, name);
}

static void take_field(void *bytes, size_t length, void *context)
{
    scanner *scan = context;
    const char *field = length ? bytes : "";
    if (scan->error)
        return;
    if (!scan->has_header) {
        take_heading(scan, field);
    } else if (scan->field < scan->wanted->len) {
        size_t place = g_array_index(scan->wanted, size_t, scan->field);
        if (place < scan->count && length) {
            scan->starts[place] = scan->text->len;
            g_string_append_len(scan->text, field, (gssize)length + 1);
        }
    }
    for (const char *end = strchr(field, '\n'); end; end = strchr(end + 1, '\n'))
        scan->line++;
    scan->field++;
}

static void check_header(scanner *scan)
{
    scan->has_header = true;
    for (size_t i = 0; i < scan->required && !scan->error; i++)
        if (!scan->starts[i])
            input_error(&scan->error, "%s:%zu: there is no column \"%s\", so `rffbench run` did not write this file",
                        scan->row.file, scan->row.line, scan->row.names[i]);
}

static void visit_row(scanner *scan)
{
    if (scan->field != scan->wanted->len) {
        input_error(&scan->error, "%s:%zu: the row has %zu fields but the header has %u" CURE, scan->row.file,
                    scan->row.line, scan->field, scan->wanted->len);
        return;
    }
    for (size_t i = 0; i < scan->count; i++)
        scan->row.fields[i] = scan->text->str + scan->starts[i];
    scan->visit(&scan->row, scan->context, &scan->error);
}

static void end_row(int terminator, void *context)
{
    scanner *scan = context;
    if (scan->error)
        return;
    if (scan->field) {
        if (scan->has_header)
            visit_row(scan);
        else
            check_header(scan);
        memset(scan->starts, 0, scan->count * sizeof *scan->starts);
        g_string_truncate(scan->text, 1);
    }
    scan->field = 0;
    scan->line += terminator == '\n';
    scan->row.line = scan->line;
}

static int never_space(unsigned char byte G_GNUC_UNUSED)
{
    return false;
}

static void parse(scanner *scan, const char *bytes, size_t length)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL | CSV_REPALL_NL);
    csv_set_space_func(&parser, never_space);
    /* libcsv grows its buffer by one block at a time. */
    csv_set_blk_size(&parser, MAX(length / 16, 4096));
    bool parsed = csv_parse(&parser, bytes, length, take_field, end_row, scan) == length &&
                  csv_fini(&parser, take_field, end_row, scan) == 0;
    csv_free(&parser);
    if (!scan->error && !parsed)
        input_error(&scan->error, "%s:%zu: a quotation mark is misplaced or never closed" CURE, scan->row.file,
                    scan->line);
    if (!scan->error && !scan->has_header)
        input_error(&scan->error, "%s: the file is empty" CURE, scan->row.file);
}

bool csv_scan(const char *bytes, size_t length, const char *file, const char *const *names, size_t count,
              size_t required, csv_visitor visit, void *context, GError **error)
{
    const char *invalid = NULL;
    if (length && !g_utf8_validate_len(bytes, length, &invalid))
        return input_error(error, "%s: byte %td is not UTF-8 text" CURE, file, invalid - bytes + 1);
    size_t mark = length >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;

    g_autofree const char **fields = g_new(const char *, count);
    g_autofree size_t *starts = g_new0(size_t, count);
    g_autoptr(GArray) wanted = g_array_new(false, false, sizeof(size_t));
    g_autoptr(GString) text = g_string_new_len("", 1);
    scanner scan = {{file, 1, names, fields}, count,        required, visit, context, .wanted = wanted,
                    .starts = starts,         .text = text, .line = 1};
    parse(&scan, length ? bytes + mark : "", length - mark);
    if (scan.error)
        g_propagate_error(error, scan.error);
    return !scan.error;
}

bool csv_row_refuse(const csv_row *row, size_t column, const char *expected, GError **error)
{
    g_autofree char *start = g_utf8_substring(row->fields[column], 0, MIN(g_utf8_strlen(row->fields[column], -1), 40));
    return input_error(error, "%s:%zu: %s is \"%s\" but should be %s" CURE, row->file, row->line, row->names[column],
                       start, expected);
}

/* R writes NA for an empty field. */
static bool is_absent(const char *field)
{
    return !*field || g_str_equal(field, "NA");
}

bool csv_row_number(const csv_row *row, size_t column, double *value, GError **error)
{
    *value = NAN;
    if (is_absent(row->fields[column]))
        return true;
    /* Unlike text_to_real, this reads the "inf" that a result may be. */
    char *end = NULL;
    *value = g_ascii_strtod(row->fields[column], &end);
    return !*end || csv_row_refuse(row, column, "a number", error);
}

bool csv_row_whole(const csv_row *row, size_t column, uint64_t *value, GError **error)
{
    return g_ascii_string_to_unsigned(row->fields[column], 10, 0, G_MAXUINT64, value, NULL) ||
           csv_row_refuse(row, column, "a whole number", error);
}

bool csv_row_flag(const csv_row *row, size_t column, double *value, GError **error)
{
    const char *field = row->fields[column];
    if (is_absent(field))
        *value = NAN;
    else if (g_ascii_strcasecmp(field, "true") == 0)
        *value = 1;
    else if (g_ascii_strcasecmp(field, "false") == 0)
        *value = 0;
    else
        return csv_row_refuse(row, column, "true or false", error);
    return true;
}
