#include "cli/command.h"
#include "common/csv.h"
#include "common/error.h"
#include "common/number.h"
#include "common/parallel.h"
#include "datasets/datasets.h"
#include "model/model.h"
#include "sweep/budget.h"

#include <rffbench/linalg.h>
#include <stdio.h>

/* A block is large enough to share among threads, and bounded in bytes for wide rows. */
enum { MOST_BLOCK_ROWS = 8192, MOST_BLOCK_VALUES = 1 << 21 };

typedef struct {
    const saved_model *model;
    row_stream *stream;
    const char *path;
    gboolean with_scores;
    char **labels; /* each class as a field of the output */
    size_t rows_done;
    GError **error;
} prediction;

/* A label such as -1 stays a number; any other that a spreadsheet would run as a formula is made text. */
static char **format_labels(const saved_model *model)
{
    char **labels = g_new0(char *, model->class_count + 1);
    for (size_t i = 0; i < model->class_count; i++) {
        GString *field = g_string_new(NULL);
        double number;
        if (text_to_real(model->class_names[i], &number))
            g_string_append(field, model->class_names[i]);
        else
            csv_append_text(field, model->class_names[i]);
        labels[i] = g_string_free(field, false);
    }
    return labels;
}

static void append_class_columns(const saved_model *model, const char *prefix, GString *out)
{
    for (size_t i = 0; i < model->class_count; i++) {
        g_autofree char *name = g_strconcat(prefix, model->class_names[i], NULL);
        g_string_append_c(out, ',');
        csv_append_text(out, name);
    }
}

static void append_numbers(const double *values, size_t count, GString *out)
{
    for (size_t i = 0; i < count; i++) {
        g_string_append_c(out, ',');
        csv_append_number(out, values[i]);
    }
}

static void append_header(const prediction *job, GString *out)
{
    g_string_append(out, "prediction");
    if (job->model->learner->probabilities)
        append_class_columns(job->model, "probability_", out);
    if (job->with_scores)
        append_class_columns(job->model, "score_", out);
    g_string_append_c(out, '\n');
}

static bool append_rows(prediction *job, rfb_view scores, GString *out)
{
    size_t classes = job->model->class_count;
    g_autofree double *probabilities = g_new(double, classes);
    bool all_finite = rfb_all_finite(scores);
    for (size_t i = 0; i < scores.rows; i++, job->rows_done++) {
        if (!all_finite && !rfb_all_finite(rfb_view_block(scores, i, 0, 1, scores.cols)))
            return input_error(job->error,
                               "%s: data row %zu lies so far from the training rows that its prediction overflows",
                               job->path, job->rows_done + 1);
        const double *row = rfb_view_row(scores, i);
        if (classes)
            g_string_append(out, job->labels[best_class(row, classes)]);
        else
            csv_append_number(out, row[0]);
        if (classes && job->model->learner->probabilities) {
            job->model->learner->probabilities(row, classes, probabilities);
            append_numbers(probabilities, classes, out);
        }
        if (job->with_scores)
            append_numbers(row, classes, out);
        g_string_append_c(out, '\n');
    }
    return true;
}

static void predict_stream(void *context)
{
    prediction *job = context;
    const saved_model *model = job->model;
    size_t outputs = model->linear.weights.rows, rows;
    size_t most = CLAMP(MOST_BLOCK_VALUES / (model->dim + outputs), 1, MOST_BLOCK_ROWS);
    g_autofree double *inputs = g_new(double, most * model->dim), *results = g_new(double, most *outputs);
    g_autoptr(GString) out = g_string_new(NULL);
    append_header(job, out);
    do {
        if (!row_stream_read(job->stream, rfb_matrix_of(inputs, most, model->dim, RFB_FLOAT64), &rows, job->error))
            return;
        rfb_matrix x = rfb_matrix_of(inputs, rows, model->dim, RFB_FLOAT64);
        rfb_matrix scores = rfb_matrix_of(results, rows, outputs, RFB_FLOAT64);
        scaling_apply(x, model->offset, model->divisor);
        linear_model_predict(model->map, &model->linear, rfb_as_view(x), scores);
        if (!append_rows(job, rfb_as_view(scores), out))
            return;
        fwrite(out->str, 1, out->len, stdout);
        g_string_truncate(out, 0);
    } while (rows > 0 && fflush(stdout) == 0);
}

/* Options that stand for the data set keys of the same names. */
static const char *const READING_KEYS[] = {"format", "separator", "decimal", "header", "array"};
enum { READING_KEY_COUNT = G_N_ELEMENTS(READING_KEYS) };

static row_stream *open_rows(const saved_model *model, const char *path, char **values, GError **error)
{
    g_autoptr(dataset_spec) spec = dataset_spec_new(path, NULL);
    for (size_t i = 0; i < READING_KEY_COUNT; i++)
        if (values[i] && !dataset_spec_set(spec, READING_KEYS[i], (const char *[]){values[i]}, 1, error))
            return NULL;
    return row_stream_open(model->columns, path, spec, error);
}

/* At least one, since model_load has refused a model that is too large for that. */
static size_t fitting_threads(const saved_model *model, size_t threads, size_t memory_limit)
{
    size_t width = model->linear.weights.cols, rows = pass_block_rows(width);
    size_t thread_bytes = rfb_map_scratch_bytes(model->map, rows) + rows * width * sizeof(double);
    workload load = {.fixed_bytes = BUDGET_PROGRAM_BYTES,
                     .memory = {.per_pass = thread_bytes, .per_helper = thread_bytes}};
    cache_footprint data = {.kept_bytes = rfb_map_bytes(model->map) + MOST_BLOCK_VALUES * sizeof(double),
                            .most_splits = 2};
    return budget_reserve(&load, data, threads, memory_limit).threads;
}

int predict_main(const command *self, int argc, char **argv, GError **error)
{
    prediction job = {.error = error};
    int threads = 0;
    g_autofree char *format = NULL, *separator = NULL, *decimal = NULL, *header = NULL, *array = NULL, *memory = NULL;
    const GOptionEntry entries[] = {
        {"scores", 0, 0, G_OPTION_ARG_NONE, &job.with_scores, "Also print each class's score", NULL},
        {"format", 0, 0, G_OPTION_ARG_STRING, &format, "csv, libsvm, arff, npy or idx", "NAME"},
        {"separator", 0, 0, G_OPTION_ARG_STRING, &separator, "comma, semicolon, tab, bar or space", "NAME"},
        {"decimal", 0, 0, G_OPTION_ARG_STRING, &decimal, "point or comma", "NAME"},
        {"header", 0, 0, G_OPTION_ARG_STRING, &header, "Whether a row names the columns", "true|false"},
        {"array", 0, 0, G_OPTION_ARG_STRING, &array, "The array to read from an .npz (default: X)", "NAME"},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &threads, "Threads (default: every core)", "N"},
        command_memory_option(&memory),
        G_OPTION_ENTRY_NULL,
    };
    g_auto(variant_options) variants = {0};
    size_t memory_limit;
    if (!command_parse(self, entries, &variants, 1, 2, &argc, &argv, error) ||
        !command_memory(memory, &memory_limit, error) ||
        (threads < 0 && !input_error(error, "-j takes a number of threads, not %d", threads)))
        return STATUS_BAD_INPUT;
    job.path = argc > 2 ? argv[2] : "-";
    g_autoptr(saved_model) model = model_load(argv[1], variants.registry, memory_limit, error);
    char *reading[READING_KEY_COUNT] = {format, separator, decimal, header, array};
    g_autoptr(row_stream) stream = model ? open_rows(model, job.path, reading, error) : NULL;
    if (stream && stream->dim != model->dim)
        input_error(error, "%s: the model is damaged (its columns do not fit its map); fit it again", argv[1]);
    if (!stream || *error)
        return STATUS_BAD_INPUT;

    job.labels = format_labels(model);
    job.model = model;
    job.stream = stream;
    parallel_team(fitting_threads(model, command_threads(threads), memory_limit), 1, predict_stream, &job);
    g_strfreev(job.labels);
    if (stream->unknown_rows)
        fprintf(stderr,
                "%s:%zu: note: a label that the model never saw counts as none of its column's labels (%zu row%s in "
                "all)\n",
                job.path, stream->first_unknown_line, stream->unknown_rows, stream->unknown_rows == 1 ? "" : "s");
    return *error ? STATUS_BAD_INPUT : STATUS_OK;
}
