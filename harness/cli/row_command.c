#include "cli/row_command.h"
#include "common/error.h"
#include "common/number.h"
#include "common/parallel.h"
#include "measure/metric.h"

#include <stdio.h>

typedef struct {
    const row_command *how;
    const variant_registry *registry;
    sweep_row *row;
    const char *output;
    GError **error;
    int status;
} row_task;

static void fit_and_write(void *context)
{
    row_task *task = context;
    task->status =
        sweep_row_tune(task->row, task->registry, task->error) && sweep_row_fit(task->row, task->registry, task->error)
            ? task->how->write(task->row, task->registry, task->output, task->error)
            : STATUS_FAILED;
}

static bool read_number(const char *text, bool has_where, uint64_t *number, GError **error)
{
    if (text ? has_where : !has_where)
        return input_error(error, "name one row of results.csv, with either --row R or --where key=value,...");
    return !text || text_to_whole(text, number) ||
           input_error(error, "--row takes a row's number, from 1, not \"%s\"", text);
}

int row_command_run(const command *self, const row_command *how, int argc, char **argv, GError **error)
{
    g_autofree char *number_text = NULL, *output = NULL, *memory = NULL, *learner_name = NULL;
    g_auto(GStrv) conditions = NULL;
    int jobs = 0;
    const GOptionEntry learner_option = {"learner",
                                         0,
                                         0,
                                         G_OPTION_ARG_STRING,
                                         &learner_name,
                                         "ridge or logistic (default: the first of these that the config measures)",
                                         "NAME"};
    const GOptionEntry entries[] = {
        {"row", 0, 0, G_OPTION_ARG_FILENAME, &number_text, "The row of results.csv, from 1", "R"},
        {"where", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &conditions, "Name the row by its columns and parameters instead",
         "KEY=VALUE,..."},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, how->output_help, how->output_name},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &jobs, "Threads (default: every core)", "N"},
        command_memory_option(&memory),
        how->fits_learner ? learner_option : (GOptionEntry)G_OPTION_ENTRY_NULL,
        G_OPTION_ENTRY_NULL,
    };
    g_auto(variant_options) variants = {0};
    uint64_t number = 0;
    size_t memory_limit = 0;
    bool ready = command_parse(self, entries, &variants, 1, 1, &argc, &argv, error) &&
                 read_number(number_text, conditions != NULL, &number, error) &&
                 ((output && *output) || input_error(error, "say where to write, with -o %s", how->output_name)) &&
                 (jobs >= 0 || input_error(error, "-j takes a number of threads, not %d", jobs)) &&
                 command_memory(memory, &memory_limit, error);

    g_autoptr(sweep_config) config = ready ? config_load(argv[1], variants.registry, error) : NULL;
    g_autofree char *where = conditions ? g_strjoinv(",", conditions) : NULL;
    g_autoptr(sweep_row) row = config ? sweep_row_open(config, number, where, memory_limit, error) : NULL;
    size_t threads = command_threads(jobs);
    if (!row || (how->fits_learner && !sweep_row_choose_learner(row, learner_name, error)))
        return STATUS_BAD_INPUT;
    const metric_info *const of_learner[] = {row->learner ? metric_named(row->learner->metric) : NULL, NULL};
    if (!sweep_row_check_memory(row, row->learner ? of_learner : how->metrics, &threads, error) ||
        !how->check(row, output, error))
        return STATUS_BAD_INPUT;
    g_autofree char *label = sweep_row_label(row);
    fprintf(stderr, "%s\nRow: %s\n", row->data->summary, label);

    row_task task = {how, variants.registry, row, output, error};
    parallel_team(threads, 1, fit_and_write, &task);
    if (task.status == STATUS_FAILED)
        g_prefix_error(error, "the row failed: ");
    return task.status;
}
