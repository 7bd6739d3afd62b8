#include "cli/row_command.h"
#include "common/error.h"
#include "common/parallel.h"
#include "config/value.h"

#include <stdio.h>

typedef struct {
    const row_command *how;
    variant_options variants;
    char *number, **where, *output, *memory;
    int jobs;
    size_t threads;
    sweep_config *config;
    sweep_row *row;
    int status;
    GError *error;
} row_job;

static void row_job_clear(row_job *job)
{
    g_clear_pointer(&job->row, sweep_row_free);
    g_clear_pointer(&job->config, config_free);
    variant_options_clear(&job->variants);
    g_free(job->number);
    g_strfreev(job->where);
    g_free(job->output);
    g_free(job->memory);
    g_clear_error(&job->error);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(row_job, row_job_clear)

static bool open_row(row_job *job, int argc, char **argv, GError **error)
{
    const row_command *how = job->how;
    const GOptionEntry entries[] = {
        {"row", 0, 0, G_OPTION_ARG_FILENAME, &job->number, "The row of results.csv, from 1", "R"},
        {"where", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &job->where, "Name the row by its columns and parameters instead",
         "KEY=VALUE,..."},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &job->output, how->output_help, how->output_name},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &job->jobs, "Threads (default: every core)", "N"},
        command_memory_option(&job->memory),
        G_OPTION_ENTRY_NULL,
    };
    if (!command_parse(how->self, entries, &job->variants, 1, 1, &argc, &argv, error))
        return false;
    uint64_t number = 0;
    if (!job->number == !job->where)
        return input_error(error, "name one row of results.csv, with either --row R or --where key=value,...");
    if (job->number && !text_to_whole(job->number, &number))
        return input_error(error, "--row takes a row's number, from 1, not \"%s\"", job->number);
    if (!job->output || !*job->output)
        return input_error(error, "say where to write, with -o %s", how->output_name);
    if (job->jobs < 0)
        return input_error(error, "-j takes a number of threads, not %d", job->jobs);
    job->threads = command_threads(job->jobs);
    size_t memory_limit;
    if (!command_memory(job->memory, &memory_limit, error))
        return false;

    job->config = config_load(argv[1], job->variants.registry, error);
    g_autofree char *where = job->where ? g_strjoinv(",", job->where) : NULL;
    job->row = job->config ? sweep_row_open(job->config, number, where, memory_limit, error) : NULL;
    return job->row && sweep_row_check_memory(job->row, how->metrics, &job->threads, error) &&
           how->check(job->row, job->output, error);
}

static void fit_and_write(void *context)
{
    row_job *job = context;
    job->status = sweep_row_fit(job->row, job->variants.registry, &job->error)
                      ? job->how->write(job->row, job->variants.registry, job->output, &job->error)
                      : STATUS_FAILED;
}

int row_command_run(const row_command *how, int argc, char **argv)
{
    g_auto(row_job) job = {how};
    if (!open_row(&job, argc, argv, &job.error))
        return command_refuse(job.error);
    g_autofree char *label = sweep_row_label(job.row);
    fprintf(stderr, "%s\nRow: %s\n", job.row->data->summary, label);

    parallel_team(job.threads, 1, fit_and_write, &job);
    if (job.status != STATUS_OK)
        fprintf(stderr, "%s%s\n", job.status == STATUS_FAILED ? "the row failed: " : "", job.error->message);
    return job.status;
}
