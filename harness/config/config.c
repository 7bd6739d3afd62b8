#include "common/error.h"
#include "config/options.h"
#include "config/report_block.h"
#include "config/section.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

extern const unsigned char embedded_quickstart_yaml[];
extern const unsigned int embedded_quickstart_yaml_len;

static const double MOST_ROWS = 1e7;

static bool check_row_count(const config_node *root, GError **error)
{
    static const config_section *const sections[] = {&dataset_section, &kernel_section, &variant_section};
    config_node *widths = node_get(root, "D"), *precisions = node_get(root, "precision");
    const config_node *largest = node_get(root, "seeds");
    uint64_t seeds = 0;
    if (!value_check_list(widths, "D", error) || !value_check_list(precisions, "precision", error) ||
        !value_count_ids(largest, "seeds", &seeds, error))
        return false;

    double most = (double)seeds, rows = most * (double)node_length(widths) * (double)node_length(precisions);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        config_node *entries = node_get(root, sections[i]->key);
        double count;
        if (!section_count(sections[i], entries, &count, error))
            return false;
        rows *= count;
        largest = count > most ? entries : largest;
        most = MAX(most, count);
    }
    return rows <= MOST_ROWS ||
           error_at_position(error, largest->at,
                             "the sweep has %.15g rows, past the limit of 10 million; split it into several configs",
                             rows);
}

static bool expand_sections(const config_node *root, const variant_registry *registry, sweep_config *config,
                            GError **error)
{
    GError *cause = NULL;
    config->labels = g_array_new(false, false, sizeof(manifest_label));
    config->variants = section_expand(&variant_section, root, registry, config->labels, &config->variant_count, &cause);
    config->kernels = section_expand(&kernel_section, root, registry, config->labels, &config->kernel_count, &cause);
    config->datasets = section_expand(&dataset_section, root, registry, config->labels, &config->dataset_count, &cause);
    if (cause)
        g_propagate_error(error, cause);
    return cause == NULL;
}

static char *name_of(const char *path)
{
    char *name = g_path_get_basename(path), *extension = strrchr(name, '.');
    if (extension && extension > name)
        *extension = '\0';
    return name;
}

sweep_config *config_parse(const char *text, size_t length, const char *path, const variant_registry *registry,
                           GError **error)
{
    const char *file = path ? path : "quickstart.yaml";
    g_autoptr(GPtrArray) pool = node_pool_new();
    config_node *root = node_parse(pool, text, length, file, error);
    if (!root || !options_complete(pool, root, error) || !check_row_count(root, error))
        return NULL;
    dataset_paths_anchor(pool, node_get(root, "datasets"), file);

    g_autoptr(sweep_config) config = g_new0(sweep_config, 1);
    config->name = name_of(file);
    config->path = g_strdup(path);
    if (!options_read(root, config, error) || !expand_sections(root, registry, config, error) ||
        !report_block_check(root, config, error))
        return NULL;
    config->resolved_yaml = node_emit(root, error);
    return config->resolved_yaml ? g_steal_pointer(&config) : NULL;
}

char *config_read_file(const char *path, size_t *length, GError **error)
{
    FILE *file = fopen(path, "rbe");
    g_autofree char *text = g_malloc(CONFIG_MOST_BYTES + 1);
    *length = file ? fread(text, 1, CONFIG_MOST_BYTES + 1, file) : 0;
    bool failed = !file || ferror(file);
    if (failed)
        input_error(error, "%s: cannot read the config: %s", path, g_strerror(errno));
    if (file)
        fclose(file);
    return failed ? NULL : g_steal_pointer(&text);
}

sweep_config *config_load(const char *path, const variant_registry *registry, GError **error)
{
    if (!path)
        return config_parse((const char *)embedded_quickstart_yaml, embedded_quickstart_yaml_len, NULL, registry,
                            error);
    size_t length;
    g_autofree char *text = config_read_file(path, &length, error);
    return text ? config_parse(text, length, path, registry, error) : NULL;
}

void config_free(sweep_config *config)
{
    if (!config)
        return;
    for (size_t i = 0; i < config->dataset_count; i++) {
        dataset_choice *choice = &config->datasets[i];
        g_free(choice->name);
        g_free(choice->params);
        g_free(choice->position);
        g_free(choice->splits);
        g_clear_pointer(&choice->spec, dataset_spec_free);
    }
    for (size_t i = 0; i < config->kernel_count; i++) {
        g_free(config->kernels[i].params);
        g_free(config->kernels[i].position);
        g_free(config->kernels[i].column_sigmas);
    }
    for (size_t i = 0; i < config->variant_count; i++) {
        g_free(config->variants[i].params);
        g_free(config->variants[i].position);
        g_strfreev(config->variants[i].assignments);
    }
    g_clear_pointer(&config->options, g_tree_unref);
    g_clear_pointer(&config->labels, g_array_unref);
    g_free(config->metrics);
    for (metric_phase phase = 0; phase < PHASE_COUNT; phase++)
        g_free(config->phase_metrics[phase]);
    void *owned[] = {config->name,       config->path,   config->datasets, config->kernels,       config->variants,
                     config->precisions, config->widths, config->seeds,    config->resolved_yaml, config};
    for (size_t i = 0; i < G_N_ELEMENTS(owned); i++)
        g_free(owned[i]);
}
