#include "common/csv.h"

#include "common/number.h"

#include <math.h>
#include <stdbool.h>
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

void csv_append_integer(GString *out, guint64 value)
{
    number_append_whole(out, value);
}
