/* The text form of a GVariant, which reads back exactly. */
#include "datasets/prepare/description.h"
#include "common/error.h"
#include "datasets/prepare/row_stream.h"
#include "datasets/prepare/source.h"

#include <math.h>
#include <string.h>

/* The columns (name, kind, levels), the target's place, whether it is LIBSVM, the index base, the fills, the target's
 * name and the classes. */
#define TYPE "(a(msuas)tbtadmsas)"
#define FIRST_VERSION "columns 1 "
/* Version 2 pairs those with further entries by name. */
#define VERSION "columns 2 "

static GVariant *describe_entries(const column_layout *layout)
{
    GVariantDict entries;
    g_variant_dict_init(&entries, NULL);
    GVariantBuilder declared;
    g_variant_builder_init(&declared, G_VARIANT_TYPE("at"));
    for (size_t j = 0; j < layout->count; j++)
        if (layout->columns[j].is_declared)
            g_variant_builder_add(&declared, "t", (guint64)j);
    g_variant_dict_insert(&entries, "declared", "at", &declared);
    if (layout->missing_values)
        g_variant_dict_insert(&entries, "missing_values", "^as", layout->missing_values);
    const text_dialect *dialect = &layout->dialect;
    if (dialect->separator)
        g_variant_dict_insert(&entries, "dialect", "(yyb)", dialect->separator, dialect->decimal_mark,
                              (gboolean)dialect->has_no_header);
    return g_variant_dict_end(&entries);
}

char *data_split_describe(const data_split *split)
{
    static const char *const none[] = {NULL};
    const dataset *data = split->data;
    const column_layout *layout = &data->source->layout;
    GVariantBuilder columns;
    g_variant_builder_init(&columns, G_VARIANT_TYPE("a(msuas)"));
    for (const layout_column *column = layout->columns; column < layout->columns + layout->count; column++)
        g_variant_builder_add(&columns, "(msu^as)", column->name, (guint32)column->kind,
                              column->levels ? (const char *const *)column->levels : none);
    const double *fills = data_split_fills(split);
    GVariant *basics =
        g_variant_new("(a(msuas)tbt@adms^as)", &columns, (guint64)layout->target, (gboolean)layout->is_sparse,
                      (guint64)layout->index_base,
                      g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, fills, fills ? data->dim : 0, sizeof(double)),
                      data->target, data->class_names ? (const char *const *)data->class_names : none);
    g_autoptr(GVariant) whole =
        g_variant_ref_sink(g_variant_new("(@" TYPE "@a{sv})", basics, describe_entries(layout)));
    return g_string_free(g_variant_print_string(whole, g_string_new(VERSION), false), false);
}

static bool read_columns(GVariant *columns, column_layout *layout)
{
    GVariantIter each;
    g_variant_iter_init(&each, columns);
    bool is_sound = true;
    for (layout_column *column = layout->columns; column < layout->columns + layout->count; column++) {
        guint32 kind = 0;
        g_variant_iter_next(&each, "(msu^as)", &column->name, &kind, &column->levels);
        is_sound &= kind <= COLUMN_UNUSED && !column->name == !layout->columns->name;
        column->kind = (column_kind)MIN(kind, COLUMN_UNUSED);
        is_sound &=
            column->kind != COLUMN_TEXT || *column->levels || (size_t)(column - layout->columns) == layout->target;
    }
    return is_sound;
}

static bool read_description(GVariant *whole, data_description *description)
{
    g_autoptr(GVariant) columns = NULL, fills = NULL;
    guint64 target = 0, index_base = 0;
    gboolean is_sparse = false;
    g_variant_get(whole, "(@a(msuas)tbt@adms^as)", &columns, &target, &is_sparse, &index_base, &fills,
                  &description->target, &description->class_names);
    column_layout *layout = &description->layout;
    *layout = layout_new(g_variant_n_children(columns));
    layout->target = target;
    layout->is_sparse = is_sparse;
    layout->index_base = index_base;
    if (!read_columns(columns, layout) || !layout_dim(layout) || index_base > 1 ||
        (target != NO_COLUMN && target >= layout->count))
        return false;
    if (is_sparse && (layout_is_feature(layout, 0) || (target != 0 && target != NO_COLUMN)))
        return false;
    size_t count = 0;
    const double *values = g_variant_get_fixed_array(fills, &count, sizeof(double));
    description->fills = g_memdup2(values, count * sizeof(double));
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return false;
    return count == 0 || count == layout_dim(layout);
}

static bool read_entries(GVariant *entries, column_layout *layout)
{
    g_autoptr(GVariantIter) declared = NULL;
    if (!g_variant_lookup(entries, "declared", "at", &declared))
        return false;
    for (guint64 column = 0; g_variant_iter_next(declared, "t", &column);) {
        if (column >= layout->count)
            return false;
        layout->columns[column].is_declared = true;
    }
    g_variant_lookup(entries, "missing_values", "^as", &layout->missing_values);
    text_dialect *dialect = &layout->dialect;
    gboolean has_no_header = false;
    if (!g_variant_lookup(entries, "dialect", "(yyb)", &dialect->separator, &dialect->decimal_mark, &has_no_header))
        return true;
    dialect->has_no_header = has_no_header;
    return strchr(",;\t| ", dialect->separator) && (dialect->decimal_mark == '.' || dialect->decimal_mark == ',');
}

static bool read_text(const char *text, data_description *description)
{
    bool is_first = g_str_has_prefix(text, FIRST_VERSION);
    if (!(is_first || g_str_has_prefix(text, VERSION)) || !g_utf8_validate(text, -1, NULL))
        return false;
    g_autoptr(GVariant) whole =
        g_variant_parse(G_VARIANT_TYPE(is_first ? TYPE : "(" TYPE "a{sv})"), text + strlen(VERSION), NULL, NULL, NULL);
    if (!whole)
        return false;
    g_autoptr(GVariant) basics = is_first ? g_variant_ref(whole) : g_variant_get_child_value(whole, 0);
    g_autoptr(GVariant) entries = is_first ? NULL : g_variant_get_child_value(whole, 1);
    if (!read_description(basics, description))
        return false;
    description->layout.merges_numbers = is_first;
    return is_first || read_entries(entries, &description->layout);
}

bool description_parse(const char *text, data_description *description, GError **error)
{
    *description = (data_description){0};
    return read_text(text, description) ||
           input_error(error,
                       "the model's description of its columns is damaged or from another version; fit it again");
}

void description_clear(data_description *description)
{
    layout_clear(&description->layout);
    g_free(description->fills);
    g_free(description->target);
    g_strfreev(description->class_names);
}
