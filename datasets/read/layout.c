#include "datasets/read/layout.h"

column_layout layout_new(size_t count)
{
    return (column_layout){g_new0(layout_column, count), count, NO_COLUMN, .index_base = 1};
}

void layout_clear(column_layout *layout)
{
    for (size_t i = 0; i < layout->count; i++) {
        g_free(layout->columns[i].name);
        g_strfreev(layout->columns[i].levels);
    }
    g_free(layout->columns);
    g_strfreev(layout->missing_values);
}

bool layout_is_feature(const column_layout *layout, size_t column)
{
    return column != layout->target && layout->columns[column].kind != COLUMN_UNUSED;
}

size_t layout_feature_columns(const column_layout *layout)
{
    size_t count = 0;
    for (size_t i = 0; i < layout->count; i++)
        count += layout_is_feature(layout, i);
    return count;
}

size_t layout_numbers(const column_layout *layout)
{
    size_t count = 0;
    for (size_t i = 0; i < layout->count; i++)
        count += layout_is_feature(layout, i) && layout->columns[i].kind == COLUMN_NUMBER;
    return count;
}

size_t layout_column_dim(const layout_column *column)
{
    return column->kind == COLUMN_TEXT ? g_strv_length(column->levels) : 1;
}

size_t layout_dim(const column_layout *layout)
{
    size_t dim = 0;
    for (size_t i = 0; i < layout->count; i++)
        dim += layout_is_feature(layout, i) ? layout_column_dim(&layout->columns[i]) : 0;
    return dim;
}
