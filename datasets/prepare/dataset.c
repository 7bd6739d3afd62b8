/* Makes a data set from its generator, the catalogue or its files, and counts the rows of its splits. */
#include "common/digest.h"
#include "common/error.h"
#include "datasets/prepare/prepare.h"

#include <math.h>

static const double DEFAULT_TEST_FRACTION = 0.2;

void source_ask(dataset_source *source, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append(source->questions, source->questions->len ? "\n" : "");
    g_string_append_vprintf(source->questions, format, arguments);
    va_end(arguments);
}

static bool generate(const dataset_spec *spec, size_t memory_limit, dataset *data, GError **error)
{
    const generator *maker = spec->generator;
    dataset_source *source = data->source;
    generator_settings settings;
    if (!generator_run(spec, memory_limit, source->parts, &settings, error))
        return false;
    g_autofree char *fingerprint = dataset_spec_fingerprint(spec);
    data->digest = digest_text(fingerprint);
    data->task = maker->listing.task;
    data->cube_low = settings.low;
    data->cube_high = settings.high;
    source->noise_deviation = settings.noise;
    source->layout = layout_new(settings.dim + (maker->target != NULL));
    g_string_append_printf(source->notes, "; from the generator %s", maker->listing.name);
    if (maker->target) {
        source->layout.target = settings.dim;
        data->target = g_strdup("y");
    }
    if (data->task == TASK_CLASSIFICATION) {
        data->class_count = 2;
        data->class_names = g_strdupv((char *[]){"0", "1", NULL});
    }
    for (size_t part = 0; part < PART_COUNT; part++)
        source->plans[part] = row_plan_new(&source->layout, NULL);
    return true;
}

static bool check_shape(const catalogue_entry *entry, const char *path, const dataset_source *source, GError **error)
{
    size_t test_rows = source->parts[PART_TEST].table.rows, rows = source->parts[PART_MAIN].table.rows;
    size_t dim = source->layout.count - !entry->files[KEY_LABELS_PATH].name;
    size_t wanted_rows = entry->listing.rows - entry->test_rows;
    if (rows == wanted_rows && test_rows == entry->test_rows && dim == entry->listing.dim)
        return true;
    return input_error(error,
                       "%s: %s should have %zu rows, %zu test rows and %zu features, but has %zu, %zu and %zu; this "
                       "copy is incomplete or is other data",
                       path, entry->listing.name, wanted_rows, entry->test_rows, entry->listing.dim, rows, test_rows,
                       dim);
}

static bool fill_source(const dataset_spec *spec, size_t memory_limit, dataset *data, GError **error)
{
    const catalogue_entry *entry = spec->entry;
    if (spec->generator)
        return generate(spec, memory_limit, data, error);
    if (entry && entry->bundled) {
        g_autoptr(GBytes) bytes = g_bytes_new_static(entry->bundled, *entry->bundled_size);
        return source_read_files(spec, (const char *[FILE_COUNT]){spec->name}, bytes, memory_limit, data, error);
    }
    if (entry) {
        g_auto(GStrv) found = catalogue_paths(spec, error);
        return found && source_read_files(spec, (const char *const *)found, NULL, memory_limit, data, error) &&
               check_shape(entry, found[KEY_PATH], data->source, error);
    }
    const char *paths[FILE_COUNT];
    for (spec_key key = 0; key <= KEY_TEST_LABELS_PATH; key++)
        paths[key] = spec_text(spec, key);
    return source_read_files(spec, paths, NULL, memory_limit, data, error);
}

static bool count_rows(const dataset_spec *spec, dataset *data, GError **error)
{
    dataset_source *source = data->source;
    double fraction = spec_number(spec, KEY_TEST_FRACTION, DEFAULT_TEST_FRACTION);
    data->train_rows = source->parts[PART_MAIN].table.rows;
    data->test_rows = source->parts[PART_TEST].table.rows;
    source->in_sample = fraction == 0;
    if (!data->test_rows && !source->in_sample) {
        if (data->train_rows < 2)
            return input_error(error, "%s: one row cannot be split; add rows or set `test_fraction: 0`", spec->name);
        size_t share = (size_t)round(fraction * (double)data->train_rows);
        data->test_rows = CLAMP(share, 1, data->train_rows - 1);
        data->train_rows -= data->test_rows;
    }
    data->train_rows = (size_t)fmin((double)data->train_rows, spec_number(spec, KEY_MAX_TRAIN, INFINITY));
    if (source->in_sample)
        data->test_rows = data->train_rows;
    return true;
}

static bool check_memory(dataset *data, size_t memory_limit, GError **error)
{
    const dataset_source *source = data->source;
    for (const source_part *part = source->parts; part < source->parts + PART_COUNT; part++)
        data->bytes +=
            part->table.bytes + ((part->targets != NULL) + (part->truth != NULL)) * part->table.rows * sizeof(double);
    size_t split_rows = data->train_rows + (source->in_sample ? 0 : data->test_rows);
    double needed = (double)data->bytes + (double)split_rows * (double)data->dim * sizeof(double);
    return needed <= (double)memory_limit || refuse_too_large(source->name, needed, memory_limit, error);
}

static char *summarise(const dataset *data)
{
    GString *text = g_string_new(NULL);
    if (data->source->in_sample)
        g_string_printf(text, "%zu rows for both training and testing", data->train_rows);
    else
        g_string_printf(text, "%zu training and %zu test rows", data->train_rows, data->test_rows);
    g_string_append_printf(text, ", %zu feature%s; ", data->dim, data->dim == 1 ? "" : "s");
    if (data->task == TASK_CLASSIFICATION)
        g_string_append_printf(text, "%zu classes in %s", data->class_count, data->target);
    else if (data->task == TASK_REGRESSION)
        g_string_append_printf(text, "regression on %s", data->target);
    else
        g_string_append(text, "no targets");
    g_string_append_printf(text, "%s; scaling: %s", data->source->notes->str, data->scaling);
    return g_string_free(text, false);
}

dataset *dataset_load(const dataset_spec *spec, size_t memory_limit, GError **error)
{
    g_autoptr(dataset) data = g_new0(dataset, 1);
    dataset_source *source = data->source = g_new0(dataset_source, 1);
    source->name = g_strdup(spec->name);
    source->notes = g_string_new(NULL);
    source->questions = g_string_new(NULL);
    source->fills_missing = spec_is(spec, KEY_MISSING, "mean");
    for (scaling_rule rule = 0; scaling_names[rule]; rule++)
        if (spec_is(spec, KEY_SCALING, scaling_names[rule]))
            source->scaling = rule;
    g_autoptr(GError) cause = NULL;
    if (!fill_source(spec, memory_limit, data, &cause))
        source_ask(source, "%s", cause->message);
    if (source->questions->len) {
        input_error(error, "%s", source->questions->str);
        return NULL;
    }
    data->dim = layout_dim(&source->layout);
    data->scaling = scaling_names[source->scaling];
    if (!count_rows(spec, data, error) || !check_memory(data, memory_limit, error))
        return NULL;
    data->summary = summarise(data);
    return g_steal_pointer(&data);
}

void dataset_free(dataset *data)
{
    if (!data)
        return;
    dataset_source *source = data->source;
    for (source_part *part = source->parts; part < source->parts + PART_COUNT; part++) {
        row_table_clear(&part->table);
        row_plan_free(source->plans[part - source->parts]);
        g_clear_pointer(&part->targets, g_array_unref);
        g_free(part->truth);
    }
    layout_clear(&source->layout);
    g_string_free(source->notes, true);
    g_string_free(source->questions, true);
    g_free(source->name);
    g_free(source);
    g_free(data->target);
    g_strfreev(data->class_names);
    g_free(data->digest);
    g_free(data->summary);
    g_free(data);
}

/* ---- A copy of a catalogue entry is sound only if it loads ---- */

bool catalogue_check(const catalogue_entry *entry, const char *folder, GError **error)
{
    g_autoptr(dataset_spec) spec = dataset_spec_new(entry->listing.name, NULL);
    spec->catalogue_folder = folder;
    g_autoptr(dataset) data = dataset_spec_finish(spec, error) ? dataset_load(spec, SIZE_MAX, error) : NULL;
    bool is_sound = data != NULL;
    for (size_t i = 0; is_sound && i < FILE_COUNT && entry->files[i].name; i++) {
        g_autofree char *path = catalogue_file_in(&entry->files[i], folder);
        is_sound = catalogue_check_sum(&entry->files[i], path, error);
    }
    return is_sound;
}

bool cache_draft(const catalogue_entry *entry, const char *mirror, const char *drafts, download_progress *progress,
                 GError **error)
{
    if (!catalogue_download(entry, mirror, drafts, progress, error))
        return false;
    g_autoptr(GError) cause = NULL;
    if (catalogue_check(entry, drafts, &cause))
        return true;
    const char *message = cause->message;
    return input_error(error, "what %s gave is not the data: %s", mirror ? mirror : entry->listing.source,
                       message + (g_str_has_prefix(message, drafts) ? strlen(drafts) + 1 : 0));
}
