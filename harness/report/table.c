#include "report/table.h"
#include "report/text.h"

text_table *table_new(const char *title, const char *const *headings)
{
    text_table *table = g_new(text_table, 1);
    *table = (text_table){NULL, title, g_string_new(NULL), .entries = g_array_new(false, false, sizeof(table_entry))};
    for (; *headings; headings++)
        table_add_column(table, *headings);
    return table;
}

void table_free(text_table *table)
{
    g_string_free(table->caption, true);
    g_array_unref(table->entries);
    g_free(table);
}

void table_add(text_table *table, const char *text, bool bold)
{
    g_array_append_vals(table->entries, &(table_entry){text, bold}, 1);
}

void table_add_variant(text_table *table, const char *label, const study_variant *variant)
{
    g_array_append_vals(table->entries, &(table_entry){label, .highlighted = variant->highlighted}, 1);
}

void table_add_column(text_table *table, const char *heading)
{
    table_add(table, heading, false);
    table->columns++;
}

size_t table_rows(const text_table *table)
{
    return table->entries->len / table->columns - 1;
}

const table_entry *table_entry_at(const text_table *table, size_t row, size_t column)
{
    return &g_array_index(table->entries, table_entry, row * table->columns + column);
}

static void append_markdown_entry(GString *out, const table_entry *entry)
{
    const char *mark = entry->bold ? "**" : entry->highlighted ? "_" : "";
    g_string_append_printf(out, "%s%s%s", mark, text_for_markdown(entry->text), mark);
}

GString *table_as_markdown(const text_table *table)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%s. %s\n\n", text_for_markdown(table->title), text_for_markdown(table->caption->str));
    for (size_t row = 0; row <= table_rows(table); row++) {
        for (size_t column = 0; column < table->columns; column++)
            append_markdown_entry(g_string_append(out, column ? " | " : "| "), table_entry_at(table, row, column));
        g_string_append(out, " |\n");
        if (row > 0)
            continue;
        for (size_t column = 0; column < table->columns; column++)
            g_string_append(out, column && table->numeric ? "|--:" : "|:--");
        g_string_append(out, "|\n");
    }
    return out;
}

void table_append_html(const text_table *table, GString *out)
{
    g_string_append_printf(out, "<div class=\"scroll\" tabindex=\"0\"><table%s>\n",
                           table->numeric ? " class=\"numbers\"" : "");
    for (size_t row = 0; row <= table_rows(table); row++) {
        g_string_append(out, table_entry_at(table, row, 0)->highlighted ? "<tr class=\"highlighted\">" : "<tr>");
        for (size_t column = 0; column < table->columns; column++) {
            const table_entry *entry = table_entry_at(table, row, column);
            const char *text = text_for_html(entry->text), *range = strstr(text, " (");
            /* A line may break before an interval, unless that would part a mean from its exponent. */
            range = range && g_str_has_suffix(text, ")") ? range + 1 : text;
            if (row && column && table->numeric)
                text = text_format("%.*s<span>%s</span>", (int)(range - text), text, range);
            g_string_append_printf(out, row ? "<td>%s</td>" : "<th scope=\"col\">%s</th>",
                                   entry->bold ? text_format("<b>%s</b>", text) : text);
        }
        g_string_append(out, "</tr>\n");
    }
    g_string_append(out, "</table></div>\n");
}
