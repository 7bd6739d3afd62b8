#include "cli/row_command.h"
#include "common/buffer.h"
#include "common/error.h"
#include "learners/learner.h"
#include "model/model.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* A model ends with its own checksum, so its folder needs no record. Each name has its own drafts, since fits to one
 * folder may run at the same time. */
static owned_files *open_model_file(const char *path, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(path);
    owned_files *files = owned_files_open(folder, name, OWNED_DURABLE | OWNED_UNRECORDED);
    if (model_archive_may_replace(path))
        owned_files_claim(files, name);
    return files;
}

static bool replace_model(const char *path, const char *bytes, size_t length, GError **error)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autoptr(owned_files) files = open_model_file(path, name);
    return owned_files_begin(files, error) && owned_files_append(files, name, bytes, length, error) &&
           command_commit(files, error);
}

static bool check_fit(const sweep_row *row, const char *path, GError **error)
{
    const variant_entry *entry = row->entrant.variant->entry;
    if (entry->python)
        return input_error(error,
                           "\"%s\" is a Python class, and a model holds no code; `rffbench export` writes its features",
                           entry->variant->name);
    if (row->data->task == TASK_NONE)
        return input_error(error, "%s: \"%s\" has no targets, so there is no ridge model to keep",
                           row->dataset->position, row->dataset->name);
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    if (g_str_has_suffix(path, "/"))
        return input_error(error, "%s is a folder; give -o a file's name", path);
    if (access(folder, W_OK) != 0)
        return input_error(error, "cannot write %s: %s", path, g_strerror(errno));
    g_autoptr(owned_files) files = open_model_file(path, name);
    return owned_files_check(files, name, NULL) ||
           input_error(error,
                       "%s exists and is not a model as `fit` wrote it, so it is left alone; give -o another name",
                       path);
}

static void print_outcome(const sweep_row *row, const saved_model *model, double lambda, const char *path)
{
    rfb_view x = row->split->x_test;
    g_auto(owned_matrix) scores = buffer_matrix(x.rows, model->linear.weights.rows, RFB_FLOAT64);
    linear_model_predict(model->map, &model->linear, x, scores);
    printf("Wrote %s: lambda %g, test %s %.6g\n", path, lambda, model->class_count ? "error rate" : "RMSE",
           test_error_of_scores(row->stage, rfb_as_view(scores)));
}

/* Only a model that loads again is written, and the error that is printed is the loaded model's. */
static int save(const sweep_row *row, const variant_registry *registry, const linear_model *fitted, double lambda,
                const char *path, GError **error)
{
    if (!fitted->weights.data) {
        input_error(error, "%s", row->learner->unsolved);
        return STATUS_FAILED;
    }
    g_autoptr(GBytes) file = model_encode(row, fitted, lambda, error);
    if (!file)
        return STATUS_BAD_INPUT;
    size_t length;
    const char *bytes = g_bytes_get_data(file, &length);
    g_autoptr(saved_model) model = model_parse(bytes, length, registry, SIZE_MAX, NULL);
    if (!model) {
        input_error(error,
                    "the map cannot be saved, because its seed and arrays do not give the same finite features again");
        return STATUS_FAILED;
    }
    if (!replace_model(path, bytes, length, error))
        return STATUS_BAD_INPUT;
    print_outcome(row, model, lambda, path);
    return STATUS_OK;
}

static int write_model(const sweep_row *row, const variant_registry *registry, const char *path, GError **error)
{
    const learner *method = row->learner;
    learner_fit *fit = learner_run(method, &row->pass, row->map, error);
    if (!fit)
        return STATUS_FAILED;
    size_t index = 0;
    while (row->pass.widths[index] != row->width)
        index++;
    int status = save(row, registry, &fit->models[index], fit->choices[index].lambda, path, error);
    method->work.release(fit);
    return status;
}

int fit_main(const command *self, int argc, char **argv, GError **error)
{
    const row_command how = {"MODEL", "The model's file", NULL, check_fit, write_model, .fits_learner = true};
    return row_command_run(self, &how, argc, argv, error);
}
