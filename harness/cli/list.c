#include "cli/command.h"
#include "common/error.h"
#include "config/config.h"
#include "measure/metric.h"

#include <math.h>
#include <stdio.h>

enum { NAME_WIDTH = 18 };

static void print_entry(const char *name, const char *summary)
{
    printf("  %-*s %s\n", NAME_WIDTH, name, summary ? summary : "");
}

static void print_detail(const char *label, const char *text)
{
    if (text && *text)
        printf("  %-*s %s%s\n", NAME_WIDTH, "", label, text);
}

static void append_accepted(GString *out, const rfb_param *param)
{
    if (param->type == RFB_PARAM_CHOICE) {
        for (size_t i = 0; param->choices[i]; i++)
            g_string_append_printf(out, "%s%s", i ? " | " : "", param->choices[i]);
    } else if (param->type == RFB_PARAM_BOOLEAN) {
        g_string_append(out, "true | false");
    } else {
        g_string_append(out, param->type == RFB_PARAM_INTEGER ? "whole number" : "number");
        if (isfinite(param->low))
            g_string_append_printf(out, " %s %.10g", param->above_low ? ">" : ">=", param->low);
        if (isfinite(param->high))
            g_string_append_printf(out, "%s <= %.10g", isfinite(param->low) ? "," : "", param->high);
    }
}

static void print_params(const rfb_param *params)
{
    for (; params && params->name; params++) {
        g_autoptr(GString) line = g_string_new(NULL);
        g_string_printf(line, "%s: ", params->name);
        append_accepted(line, params);
        g_string_append_printf(line, " (default: %s)", params->default_value ? params->default_value : "automatic");
        print_detail("  ", line->str);
        print_detail("      ", params->summary);
    }
}

static void list_variants(const variant_registry *registry)
{
    puts("Variants");
    const variant_entry *entry;
    for (size_t i = 0; (entry = variant_registry_at(registry, i)); i++) {
        print_entry(entry->variant->name, entry->variant->summary);
        print_detail("", entry->variant->citation);
        print_detail(entry->python                     ? "Python: "
                     : entry->origin == ORIGIN_SAMPLER ? "Sampler: "
                                                       : "Plugin: ",
                     entry->source);
        g_autofree const char **keys = entry->python ? python_class_keys(entry->python) : NULL;
        g_autofree char *joined = keys ? g_strjoinv(", ", (char **)keys) : NULL;
        print_detail("Keys: ", joined);
        print_params(entry->variant->params);
    }
}

static void list_kernels(G_GNUC_UNUSED const variant_registry *registry)
{
    puts("Kernels");
    const rfb_kernel_type *type;
    for (size_t i = 0; (type = rfb_kernel_type_at(i)); i++) {
        print_entry(type->name, type->summary);
        print_params(type->params);
    }
    puts("\nKeys of every kernel");
    for (size_t i = 0; bandwidth_keys[i].name; i++)
        print_entry(bandwidth_keys[i].name, bandwidth_keys[i].summary);
}

static void append_columns(GString *out, const metric_info *metric)
{
    for (const column_info *column = metric_columns(metric); column->name; column++)
        g_string_append_printf(out, "%s%s", out->len ? ", " : "", column->name);
}

static void list_metrics(G_GNUC_UNUSED const variant_registry *registry)
{
    puts("Metrics");
    /* The columns of an automatic metric stand under the first metric that it accompanies. */
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (metric_list metric = metrics_all(); *metric; metric++) {
        if ((*metric)->accompanies)
            continue;
        print_entry((*metric)->name, (*metric)->summary);
        g_autoptr(GString) columns = g_string_new(NULL);
        append_columns(columns, *metric);
        for (metric_list other = metrics_all(); *other; other++)
            if ((*other)->accompanies && (*other)->accompanies(*metric) && g_hash_table_add(listed, (void *)*other))
                append_columns(columns, *other);
        if (!g_str_equal(columns->str, (*metric)->name))
            print_detail("Columns: ", columns->str);
    }
}

static void print_listings(const char *heading, const char *size_label,
                           const dataset_listing *(*listing_at)(size_t index))
{
    puts(heading);
    const dataset_listing *listing;
    for (size_t i = 0; (listing = listing_at(i)); i++) {
        print_entry(listing->name, listing->summary);
        g_autofree char *shape = g_strdup_printf("%s%zu rows, d = %zu, ", size_label, listing->rows, listing->dim);
        print_detail(shape, listing->task == TASK_NONE ? "no targets" : dataset_task_name(listing->task));
        print_detail("Credit: ", listing->credit);
        print_detail("Source: ", listing->source);
    }
}

static void list_datasets(G_GNUC_UNUSED const variant_registry *registry)
{
    print_listings("Data sets", "", dataset_catalogue_at);
    print_listings("\nGenerators", "By default ", dataset_generator_at);
    puts("\nKeys of a data set");
    print_entry("name", "a catalogue entry, or the name to show for a file or generator");
    for (size_t i = 0; dataset_key_at(i); i++)
        print_entry(dataset_key_at(i)->name, dataset_key_at(i)->summary);
    print_entry("splits", "shuffled splits: a count (default: 1), or a list that names them");
}

static const struct {
    const char *name;
    void (*print)(const variant_registry *registry);
} topics[] = {
    {"variants", list_variants}, {"kernels", list_kernels}, {"metrics", list_metrics}, {"datasets", list_datasets}};

int list_main(const command *self, int argc, char **argv, GError **error)
{
    g_auto(variant_options) variants = {0};
    if (!command_parse(self, NULL, &variants, 0, 1, &argc, &argv, error))
        return STATUS_BAD_INPUT;

    const char *names[G_N_ELEMENTS(topics) + 1] = {NULL};
    size_t printed = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++) {
        names[i] = topics[i].name;
        if (argc > 1 && !g_str_equal(argv[1], names[i]))
            continue;
        if (printed++)
            putchar('\n');
        topics[i].print(variants.registry);
    }
    if (printed)
        return STATUS_OK;
    g_autofree char *suggestion = suggest_name(argv[1], names);
    input_error(error, "cannot list \"%s\"%s", argv[1], suggestion);
    return STATUS_BAD_INPUT;
}
