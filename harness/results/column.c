#include "results/column.h"

#include <glib.h>
#include <string.h>

static const column_info **columns;
static size_t count;

void column_register(const column_info *column)
{
    columns = g_renew(const column_info *, columns, count + 1);
    size_t place = count++;
    for (; place > 0 && columns[place - 1]->comes_last && !column->comes_last; place--)
        columns[place] = columns[place - 1];
    columns[place] = column;
}

size_t column_count(void)
{
    return count;
}

const column_info *column_at(column_id column)
{
    return columns[column];
}

column_id column_named(const char *name)
{
    /* Callers ask once per row, and the linker nearly always gives equal literals one address. */
    for (column_id column = 0; column < count; column++)
        if (columns[column]->name == name)
            return column;
    for (column_id column = 0; column < count; column++)
        if (strcmp(columns[column]->name, name) == 0)
            return column;
    g_error("no metric declares the column %s", name);
}
