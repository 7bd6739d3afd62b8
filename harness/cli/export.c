#include "cli/row_command.h"
#include "common/error.h"
#include "datasets/datasets.h"
#include "learners/tuner.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Features are written this many values at a time, so that no n x D array is held. */
enum { BLOCK_VALUES = 1 << 21 };

typedef struct {
    const rfb_map *map;
    rfb_view x;
} feature_source;

#define ROW_NAME "row.json"
static const char *const ARRAY_NAMES[] = {"x_train.npy",       "x_test.npy", "x_eval.npy",     "z_train.npy",
                                          "z_test.npy",        "z_eval.npy", "y_train.npy",    "y_test.npy",
                                          "is_validation.npy", "signs.npy",  "frequencies.npy"};

static const char *draft_array(owned_files *files, const char *kind, const char *part)
{
    g_autofree char *name = g_strdup_printf("%s_%s.npy", kind, part);
    return owned_files_draft(files, name);
}

static void fill_features(const void *context, size_t first, rfb_matrix block)
{
    const feature_source *source = context;
    pass_features(source->map, rfb_view_block(source->x, first, 0, block.rows, source->x.cols), block);
}

static bool write_rows(const sweep_row *row, owned_files *files, const char *part, rfb_view x, GError **error)
{
    const char *inputs = draft_array(files, "x", part), *features = draft_array(files, "z", part);
    return npy_write_matrix(inputs, x, error) &&
           npy_write_blocks(features, x.rows, row->width, MAX(BLOCK_VALUES / row->width, 1), fill_features,
                            &(feature_source){row->map, x}, error);
}

/* Without values, an earlier export's file goes, lest it be taken for this row's. */
static bool write_vector(owned_files *files, const char *kind, const char *part, const double *values, size_t count,
                         GError **error)
{
    const char *path = draft_array(files, kind, part);
    return !values || npy_write_vector(path, values, count, error);
}

static bool write_targets(const sweep_row *row, owned_files *files, GError **error)
{
    const data_split *split = row->split;
    size_t rows = split->x_train.rows;
    size_t first_held_out = folds_of(row->stage, row->map).first;
    g_autofree double *is_validation = split->y_train ? g_new(double, rows) : NULL;
    for (size_t i = 0; is_validation && i < rows; i++)
        is_validation[i] = i >= first_held_out;
    return write_vector(files, "y", "train", split->y_train, rows, error) &&
           write_vector(files, "y", "test", split->y_test, split->x_test.rows, error) &&
           write_vector(files, "is", "validation", is_validation, rows, error);
}

static bool write_signs(const sweep_row *row, owned_files *files, GError **error)
{
    const char *path = owned_files_draft(files, "signs.npy");
    rfb_view signs = rfb_map_signs(row->map);
    g_autofree double *values = signs.data ? g_new(double, row->width) : NULL;
    for (size_t j = 0; values && j < row->width; j++)
        values[j] = rfb_get(signs, 0, j);
    return !values || npy_write_vector(path, values, row->width, error);
}

static bool write_frequencies(const sweep_row *row, owned_files *files, GError **error)
{
    const char *path = owned_files_draft(files, "frequencies.npy");
    size_t count = rfb_map_frequency_count(row->map, row->width);
    if (!count)
        return true;
    g_auto(owned_matrix) frequencies = owned_matrix_new(count, row->data->dim);
    rfb_error cause;
    rfb_status status = rfb_map_frequencies(row->map, frequencies, &cause);
    if (status == RFB_OK)
        return npy_write_matrix(path, rfb_as_view(frequencies), error);
    return status == RFB_DECLINED || input_error(error, "%s", cause.message);
}

static bool write_description(const sweep_row *row, owned_files *files, GError **error)
{
    json_t *description = sweep_row_json(row);
    g_autofree char *text = json_dumps(description, JSON_INDENT(2)), *lines = g_strconcat(text, "\n", NULL);
    json_decref(description);
    return owned_files_append(files, ROW_NAME, lines, strlen(lines), error);
}

static owned_files *open_files(const char *folder)
{
    owned_files *files = owned_files_open(folder, "export", 0);
    if (owned_files_inherit(files, ROW_NAME, "{\n  \"dataset\": "))
        for (size_t i = 0; i < G_N_ELEMENTS(ARRAY_NAMES); i++)
            owned_files_inherit(files, ARRAY_NAMES[i], "\x93NUMPY");
    return files;
}

/* Even an earlier export's array must stay if the config now takes its data from it. */
static bool check_not_input(const sweep_config *config, const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    for (size_t i = 0; i < config->dataset_count; i++)
        if (dataset_spec_reads(config->datasets[i].spec, path))
            return input_error(error,
                               "%s: `rffbench export` would overwrite this file, which the config reads; name "
                               "another folder with -o",
                               path);
    return true;
}

static bool check_folder(const sweep_row *row, const char *folder, GError **error)
{
    g_autoptr(owned_files) files = open_files(folder);
    for (size_t i = 0; i < G_N_ELEMENTS(ARRAY_NAMES); i++)
        if (!check_not_input(row->config, folder, ARRAY_NAMES[i], error) ||
            !owned_files_check(files, ARRAY_NAMES[i], error))
            return false;
    return owned_files_check(files, ROW_NAME, error) &&
           ((g_mkdir_with_parents(folder, 0777) == 0 && access(folder, W_OK) == 0) ||
            input_error(error, "cannot write to the folder %s: %s", folder, g_strerror(errno)));
}

static int write_arrays(const sweep_row *row, G_GNUC_UNUSED const variant_registry *registry, const char *folder,
                        GError **error)
{
    g_autoptr(owned_files) files = open_files(folder);
    if (!owned_files_begin(files, error))
        return STATUS_BAD_INPUT;
    /* row.json goes first and comes last, so a folder that has it holds one row's arrays. */
    owned_files_draft(files, ROW_NAME);
    bool written = write_targets(row, files, error) && write_signs(row, files, error) &&
                   write_frequencies(row, files, error) &&
                   write_rows(row, files, "train", row->split->x_train, error) &&
                   write_rows(row, files, "test", row->split->x_test, error) &&
                   write_rows(row, files, "eval", row->split->x_eval, error);
    if (written && !python_class_check(row->entrant.variant->entry->python, error))
        return STATUS_FAILED;
    if (!written || !command_commit(files, error) || !write_description(row, files, error) ||
        !command_commit(files, error))
        return STATUS_BAD_INPUT;
    printf("Wrote the row's arrays and row.json to %s\n", folder);
    return STATUS_OK;
}

int export_main(const command *self, int argc, char **argv, GError **error)
{
    const row_command how = {"DIR", "Folder for the arrays", NO_METRICS, check_folder, write_arrays};
    return row_command_run(self, &how, argc, argv, error);
}
